//! An assessment that takes answers from a cache, but only while the system still gives them.
//!
//! The hold-out, snapshots and suites always ask the system. So does a sample of the cache before
//! the run, and a tour of the model after it. Any contradiction empties the cache and starts over.

use super::Plan;
use crate::lab::{Halt, Instruments, Lab};
use crate::model::{Model, Word};
use crate::report::CacheNote;
use crate::system::{Cache, Source};
use crate::{Error, Report, suite};
use std::path::Path;
use std::sync::Arc;

const SAMPLE: usize = 32;

impl Plan {
    /// `identity` is whatever is known to change when the system does, such as its command line.
    pub fn assess_with_cache(&self, path: &Path, identity: &str) -> Result<Report, Error> {
        self.options.validate()?;
        let identity =
            format!("{identity}\0{:?}\0{:?}", self.source.actions(), self.options.refusal);
        let cache =
            Cache::open(Arc::clone(&self.source), path, crate::text::stable_hash(&identity))?;
        let plan = Self { source: Arc::new(cache.clone()), ..self.clone() };
        let mut checks = 0;
        if !cache.is_stale() {
            let resumed = plan.resume(&cache, &mut checks);
            if !cache.is_stale() {
                let (mut report, recalled) = (resumed?, cache.recalled().len());
                report.executions = (report.executions + checks).saturating_sub(recalled);
                report.details.cache = Some(CacheNote { recalled, was_stale: false });
                return Ok(report);
            }
        }
        cache.clear()?;
        let mut report = plan.assess()?;
        report.details.cache = Some(CacheNote { recalled: 0, was_stale: true });
        Ok(report)
    }

    fn resume(&self, cache: &Cache, checks: &mut usize) -> Result<Report, Error> {
        let stored = cache.stored();
        let sample: Vec<Word> =
            stored.iter().rev().step_by(stored.len().div_ceil(SAMPLE).max(1)).cloned().collect();
        self.agrees(cache, &sample, None, checks)?;
        let report = self.assess()?;
        let recalled = cache.recalled();
        // The tour would expose any change to one transition. If it or a hold-out disagrees with
        // the model, only running everything again tells a changed system from a poor model.
        if let Some(model) = report.details.model.as_ref().filter(|_| !recalled.is_empty()) {
            let tour = suite::tour(&model.machine, self.options.max_len.unwrap_or(usize::MAX));
            if report.details.looks > 1
                || !report.details.differences.is_empty()
                || !self.agrees(cache, &tour, Some(model), checks)?
            {
                self.agrees(cache, &recalled, None, checks)?;
            }
        }
        Ok(report)
    }

    /// Runs `words` on the system itself, and says whether it answers as `model` does. The cache
    /// compares each answer with its own on the way.
    fn agrees(
        &self,
        cache: &Cache,
        words: &[Word],
        model: Option<&Model>,
        checks: &mut usize,
    ) -> Result<bool, Error> {
        let instruments = Instruments { journal: None, ..self.instruments.clone() };
        let mut lab = Lab::new(Arc::clone(&self.source), &self.options, &instruments)?;
        lab.limit = usize::MAX;
        cache.allow_recall(false);
        let answers = lab.execute(words);
        *checks += lab.tally.executions;
        let agrees = |(word, labels): (&Word, &Vec<_>)| {
            let said = labels.iter().map(|&label| lab.vocabulary.reply(label));
            model.is_none_or(|model| {
                said.eq(model
                    .machine
                    .predict(word)
                    .into_iter()
                    .map(|label| model.vocabulary.reply(label)))
            })
        };
        match answers {
            Ok(answers) => Ok(words.iter().zip(&answers).all(agrees)),
            // A sequence that once had an answer and now has a fault is a change too.
            Err(Halt::Fault(_)) => {
                cache.distrust();
                Err(Error::Driver("the system has changed since the cache was written".to_owned()))
            }
            Err(other) => Err(other.into_error()),
        }
    }
}
