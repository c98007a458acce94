//! An assessment that takes answers from a cache, but only while the system still gives them.
//!
//! The hold-out and suites always ask the system. So does a sample of the cache before the run,
//! and a tour of the model after it. Any contradiction empties the cache and starts over.

use super::Cache;
use pac_engine::Error;
use pac_engine::exec::{Executor, Instruments, Stop};
use pac_engine::model::{Label, Word};
use pac_engine::system::Source;
use pac_runtime::__tooling::{CacheNote, Measured, Plan, tour};
use pac_runtime::Report;
use std::sync::Arc;

const SAMPLE: usize = 32;

impl Cache {
    pub fn assess(&self, plan: &Plan) -> Result<Report, Error> {
        let (cache, has_snapshot) = (self.clone(), plan.snapshot.is_some());
        let mut plan = Plan { source: Arc::new(self.clone()), ..plan.clone() };
        plan.confirm_answers = Some(Arc::new(move |executor, measured| {
            confirm(executor, &cache, measured, has_snapshot)
        }));
        if !self.is_stale() {
            let resumed = self.spot_check(&plan).and_then(|checks| Ok((checks, plan.assess()?)));
            if !self.is_stale() {
                let ((checks, mut report), recalled) = (resumed?, self.recalled().len());
                report.executions = (report.executions + checks).saturating_sub(recalled);
                report.details.cache = Some(CacheNote { recalled, was_stale: false });
                return Ok(report);
            }
        }
        self.clear();
        let mut report = plan.assess()?;
        report.details.cache = Some(CacheNote { recalled: 0, was_stale: true });
        Ok(report)
    }

    /// Returns its executions. It has an executor of its own, so that it changes no later choice.
    fn spot_check(&self, plan: &Plan) -> Result<usize, Error> {
        let stored = self.stored();
        let stride = stored.len().div_ceil(SAMPLE).max(1);
        let sample = Vec::from_iter(stored.into_iter().rev().step_by(stride));
        let instruments = Instruments { journal: None, ..plan.instruments.clone() };
        let mut executor = Executor::new(Arc::clone(&plan.source), &plan.options, &instruments)?;
        self.allow_recall(false);
        execute_again(&mut executor, self, &sample).map_err(Stop::into_error)?;
        Ok(executor.statistics.executions)
    }
}

/// Stops if the model rests on an answer that the system no longer gives. A change may lie in any
/// of them, so where there is a snapshot to compare or to write, none is taken on trust.
fn confirm(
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
        let tour = tour(machine, executor.max_len());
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
