//! One stretch of `cargo pac fuzz`: the search for new code, with no model and no score.
//!
//! `cargo pac` starts many stretches, since a process keeps all that it has executed. They hand on their
//! sequences through the files in one folder.

use super::{Plan, corpus};
use crate::collections::{CollectVec, SortedSet};
use crate::exec::{Executor, Stop};
use crate::explore::{CoverageSearch, Effort};
use crate::report::{FuzzNote, Judgement};
use crate::{Report, Verdict};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A stretch ends here, so that its memory stays within bounds.
const MOST_STEPS: usize = 4_000_000;
/// With a journal, a stretch is run again to find its crash. It gets this many times as long to get there.
const JOURNAL_SLOWDOWN: usize = 8;

/// What a test is to do under `cargo pac fuzz`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fuzzing {
    /// Holds the files of what earlier stretches have found for this test.
    pub folder: PathBuf,
    /// How long the test may search. With none, it adds those finds to its committed corpus.
    pub time: Option<Duration>,
}

impl Fuzzing {
    /// Where a stretch leaves its own file with this extension.
    pub fn output(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("output.{extension}"))
    }

    pub(super) fn run(&self, plan: &Plan, executor: &mut Executor) -> Result<Report, Stop> {
        let started = Instant::now();
        let files = self.folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
        let mut others = Vec::new();
        for file in SortedSet::from_iter(
            files.filter(|it| it.extension().is_some_and(|it| it == corpus::EXTENSION)),
        ) {
            others.extend(corpus::read(&file, executor)?);
        }
        let mut search = CoverageSearch::start(executor, Effort::of(executor.options), &others)?;
        let (mut note, mut outcome) = (FuzzNote::default(), Ok(false));
        if let Some(time) = self.time {
            let last_step = executor.statistics.steps + MOST_STEPS;
            let time = match plan.instruments.journal {
                // A journal also does without the test's threads.
                Some(_) => time * (JOURNAL_SLOWDOWN * executor.options.threads) as u32,
                None => time,
            };
            // The replay of a large corpus must not take all the time.
            executor.budget.deadline = Some((started + time).max(Instant::now() + time / 2));
            while outcome.is_ok() && executor.statistics.steps < last_step {
                outcome = search.round(executor);
            }
            executor.budget.deadline = None;
            corpus::add(
                &self.output(corpus::EXTENSION),
                executor,
                &search.sequences().iter().map(|it| corpus::sequence(executor, it)).collect_vec(),
            )?;
            note.seconds_since_find = search.last_find.map(|it| it.elapsed().as_secs_f64());
        } else if let Some(stored) =
            plan.corpus.as_ref().filter(|_| executor.options.meter.is_some())
        {
            let added = search.additions(executor, usize::MAX, false)?;
            let added = added.iter().map(|it| corpus::sequence(executor, it)).collect_vec();
            note.added = added.len();
            note.written =
                corpus::add(&stored.path, executor, &added)?.then(|| stored.shown.clone());
        }
        if let Err(stop @ (Stop::Faults | Stop::Error(_))) = outcome {
            return Err(stop);
        }
        let judgement = Judgement {
            verdict: Verdict::Unscored,
            reason: "the search found no fault".to_owned(),
            next_step: None,
        };
        let mut report = Report::new(&plan.name, executor.options, judgement);
        report.details.fuzz = Some(note);
        Ok(report)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Adequacy;
    use pac_engine::coverage::Meter;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    #[test]
    fn a_stretch_ends_in_time_and_keeps_what_it_found_before_a_round_was_over() {
        static COUNTERS: [AtomicU64; 1] = [AtomicU64::new(0)];
        let start_slowly = || std::thread::sleep(Duration::from_millis(2));
        let count = |_: &mut (), _: bool| _ = COUNTERS[0].fetch_add(1, Relaxed);
        let mut plan = Adequacy::steps(|| vec![false, true], start_slowly, count).plan;
        let folder = std::env::temp_dir().join(format!("pac-stretch-{}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        let fuzzing = Fuzzing { folder: folder.clone(), time: Some(Duration::from_millis(100)) };
        plan.options.meter = Some(Arc::new(Meter::new(&COUNTERS, vec![vec![(0, 1)]])));
        plan.instruments.journal = Some(folder.join("journal"));
        plan.fuzzing = Some(fuzzing.clone());
        let report = plan.assess().unwrap();
        assert!(report.executions < Effort::of(&plan.options).round);
        assert!(report.details.fuzz.unwrap().seconds_since_find.is_some());
        assert!(fuzzing.output(corpus::EXTENSION).exists());
        std::fs::remove_dir_all(folder).unwrap();
    }
}
