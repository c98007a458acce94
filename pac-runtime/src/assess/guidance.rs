//! A trial's search for new code, and what it adds to the test's corpus.

use super::corpus::{self, Sequence};
use crate::exec::{Executor, Stop};
use crate::explore::{CoverageSearch, Effort};
use crate::store::Stored;
use crate::{Error, Report};
use std::time::Instant;

/// A run adds no more sequences than this to a corpus. `cargo pac fuzz` has no such limit.
const MOST_ADDED: usize = 160;

/// The corpus as it would be written after the search.
pub(super) struct Guidance<'p> {
    /// `None` where no coverage was measured, so that the stored corpus must stay as it is.
    file: Option<&'p Stored>,
    pub sequences: Vec<Sequence>,
    /// The search found something that the model did not know: a state, or a call's first success.
    pub opens_the_way: bool,
}

impl<'p> Guidance<'p> {
    /// Under `--time` the search ends at `deadline`, which is no failure.
    pub fn search(
        executor: &mut Executor,
        file: Option<&'p Stored>,
        deadline: Option<Instant>,
    ) -> Result<Self, Stop> {
        let successes = |executor: &Executor| {
            executor.outcomes_by_variant().values().filter(|it| it.has_succeeded).count()
        };
        let (before, outer) = (successes(executor), executor.budget.deadline);
        let mut search = CoverageSearch::start(executor, Effort::of(executor.options), &[])?;
        executor.budget.deadline = deadline;
        let outcome = search.run(executor);
        executor.budget.deadline = outer;
        if let Err(stop @ (Stop::Faults | Stop::Error(_))) = outcome {
            return Err(stop);
        }
        if executor.options.meter.is_none() {
            return Ok(Self {
                file: None,
                sequences: executor.corpus.clone(),
                opens_the_way: false,
            });
        }
        // Where the actions are listed, the model already stands for the code that the run had reached.
        let is_listed = executor.drawn.is_none();
        let [kept, added] = search.cover(MOST_ADDED, is_listed);
        Ok(Self {
            file,
            sequences: kept.iter().chain(&added).map(|it| corpus::sequence(executor, it)).collect(),
            opens_the_way: !added.is_empty() && (is_listed || successes(executor) > before),
        })
    }

    /// Says whether the file changed.
    pub fn save(&self) -> Result<bool, Error> {
        self.file.map_or(Ok(false), |file| corpus::write(&file.path, &self.sequences))
    }
}

pub(super) fn mention_written(file: &Stored, report: &mut Report) {
    report.note(format!("wrote {}, the sequences that reach the code; commit it", file.shown));
}
