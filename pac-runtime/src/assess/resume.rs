//! An assessment that takes answers from a cache, but only while the system still gives them.
//!
//! The hold-out and suites always ask the system. So does a sample of the cache before the run,
//! and a tour of the model after it. Any contradiction empties the cache and starts over.

use super::{Measured, Plan};
use crate::cache::Cache;
use crate::collections::CollectVec;
use crate::exec::{Executor, Instruments, Stop};
use crate::model::{Label, Word};
use crate::report::CacheNote;
use crate::system::Source;
use crate::{Error, Report, suite};
use std::path::Path;
use std::sync::Arc;

const SAMPLE: usize = 32;

impl Plan {
    /// `identity` is whatever is known to change when the system does, such as its command line.
    pub fn open_cache(&self, path: &Path, identity: &str) -> Result<Cache, Error> {
        self.options.validate()?;
        let identity =
            format!("{identity}\0{:?}\0{:?}", self.source.actions(), self.options.refusal);
        Cache::open(Arc::clone(&self.source), path, crate::text::stable_hash(&identity))
    }

    pub fn assess_from(&self, cache: Cache) -> Result<Report, Error> {
        let plan =
            Self { source: Arc::new(cache.clone()), cache: Some(cache.clone()), ..self.clone() };
        if !cache.is_stale() {
            let resumed = plan.spot_check(&cache).and_then(|checks| Ok((checks, plan.assess()?)));
            if !cache.is_stale() {
                let ((checks, mut report), recalled) = (resumed?, cache.recalled().len());
                report.executions = (report.executions + checks).saturating_sub(recalled);
                report.details.cache = Some(CacheNote { recalled, was_stale: false });
                return Ok(report);
            }
        }
        cache.clear();
        let mut report = plan.assess()?;
        report.details.cache = Some(CacheNote { recalled: 0, was_stale: true });
        Ok(report)
    }

    /// Returns its executions. It has an executor of its own, so that it changes no later choice.
    fn spot_check(&self, cache: &Cache) -> Result<usize, Error> {
        let stored = cache.stored();
        let sample: Vec<Word> = stored
            .iter()
            .rev()
            .step_by(stored.len().div_ceil(SAMPLE).max(1))
            .cloned()
            .collect_vec();
        let instruments = Instruments { journal: None, ..self.instruments.clone() };
        let mut executor = Executor::new(Arc::clone(&self.source), &self.options, &instruments)?;
        cache.allow_recall(false);
        execute_again(&mut executor, cache, &sample).map_err(Stop::into_error)?;
        Ok(executor.statistics.executions)
    }
}

/// Stops if the model rests on an answer that the system no longer gives. A change may lie in any
/// of them, so where there is a snapshot to compare or to write, none is taken on trust.
pub(super) fn confirm(
    executor: &mut Executor,
    cache: &Cache,
    measured: &Measured,
    has_snapshot: bool,
) -> Result<(), Stop> {
    let recalled = cache.recalled();
    if recalled.is_empty() {
        return Ok(());
    }
    // The tour would expose any change to one transition. If it or a hold-out disagrees with the
    // model, only running everything again tells a changed system from a poor model.
    if let (Some(machine), Some(look), 1) = (measured.closed(), &measured.look, measured.looks)
        && look.mistakes().is_empty()
        && !has_snapshot
    {
        let tour = suite::tour(machine, executor.max_len());
        let answers = execute_again(executor, cache, &tour)?;
        if tour.iter().map(|word| machine.predict(word)).eq(answers) {
            return Ok(());
        }
    }
    execute_again(executor, cache, &recalled).map(drop)
}

/// The cache compares each answer with its own on the way.
fn execute_again(
    executor: &mut Executor,
    cache: &Cache,
    words: &[Word],
) -> Result<Vec<Vec<Label>>, Stop> {
    executor.beside_budget(|executor| executor.execute(words)).map_err(|stop| match stop {
        // A fault may be a change too. If it is not, the run that starts over meets it again.
        Stop::Faults => {
            cache.distrust();
            Stop::Error(Error::Driver("the system has changed since the cache was written".into()))
        }
        other => other,
    })
}
