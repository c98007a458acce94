//! A trial's search for new code, and what it adds to the test's corpus.

use super::corpus;
use super::faults::shorten_caught_panic;
use super::pipeline::Pipeline;
use crate::Error;
use crate::collections::{CollectVec, SortedSet};
use crate::exec::{Executor, Stop};
use crate::explore::CoverageSearch;
use crate::model::variant_of;
use crate::report::Difference;
use crate::snapshot::Snapshot;
use crate::store::{Sequence, Stored};
use std::time::Instant;

/// A run adds no more sequences than this to a corpus. `cargo pac fuzz` has no such limit.
const MOST_ADDED: usize = 160;

/// What the search for new code has found.
pub(super) struct Guidance {
    /// The sequences that reach code which the corpus does not. There are none where coverage is not measured.
    pub added: Vec<Sequence>,
    /// Those that were taken out of `added`, since they end in an action that the snapshot has already.
    withheld: Vec<Sequence>,
    /// The variants that it was the first to make succeed.
    pub first_successes: Vec<String>,
    /// It found something that the model did not know: a state, or a call's first success.
    pub opens_the_way: bool,
}

fn successes(executor: &Executor) -> SortedSet<String> {
    let kinds = executor.outcomes_by_kind().into_iter().filter(|it| it.1.has_succeeded);
    kinds.map(|it| variant_of(&it.0).to_owned()).collect()
}

impl Guidance {
    /// Under `--time` the search ends at `deadline`, which is no failure.
    pub fn search(
        executor: &mut Executor,
        pipeline: &Pipeline,
        deadline: Option<Instant>,
    ) -> Result<Self, Stop> {
        // A recheck writes no corpus, and so need not know which calls this makes succeed.
        let before = (!pipeline.is_recheck).then(|| successes(executor));
        let mut search = CoverageSearch::start(executor, pipeline.effort, &[])?;
        // Where the actions are listed, the model already stands for the code that the run had reached.
        let is_listed = executor.drawn.is_none();
        let (added, caught) = executor.until(deadline, |executor| {
            let mut outcome = search.run(executor);
            if outcome.is_ok() && !is_listed && !pipeline.is_recheck {
                outcome = search.recover_earlier(executor);
            }
            if let Err(stop @ (Stop::Faults | Stop::Error(_))) = outcome {
                return Err(stop);
            }
            Ok((search.additions(executor, MOST_ADDED, is_listed), shorten_caught_panic(executor)))
        })?;
        let mut added = added?.iter().map(|it| corpus::sequence(executor, it)).collect_vec();
        let first_successes = before.map_or(Vec::new(), |before| {
            successes(executor).difference(&before).cloned().collect_vec()
        });
        let opens_the_way = !added.is_empty() && (is_listed || !first_successes.is_empty());
        // A recheck searches less, and must give the same warning.
        added.extend(caught?.filter(|_| !is_listed).map(|it| corpus::sequence(executor, &it)));
        Ok(Self { added, withheld: Vec::new(), first_successes, opens_the_way })
    }

    /// For a snapshot that is only brought up to date. Each sequence of the corpus is pinned under its last action,
    /// and the lines of an action that has not changed must stay as they are.
    pub fn keep_to_new_actions(&mut self, snapshot: &Snapshot) {
        let owners = snapshot.actions.owners();
        (self.added, self.withheld) = std::mem::take(&mut self.added)
            .into_iter()
            .partition(|it| owners.of_last(it).is_none());
    }

    /// The sequences that a snapshot should pin. Those of an action that has changed stay out of the corpus, where
    /// the lines of two branches could meet.
    pub fn to_pin(&self, changes: &[Difference]) -> Vec<Sequence> {
        let has_changed = |actions: &&Sequence| {
            let last = actions.last().map(|it| variant_of(it));
            changes.iter().any(|it| Some(it.variant()) == last)
        };
        self.added.iter().chain(self.withheld.iter().filter(has_changed)).cloned().collect_vec()
    }

    /// Says whether the file changed.
    pub fn save(&self, file: Option<&Stored>, executor: &Executor) -> Result<bool, Error> {
        file.map_or(Ok(false), |file| corpus::add(&file.path, executor, &self.added))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_code_is_pinned_under_a_new_or_changed_action_and_under_no_other() {
        let [new, changed, same] = ["Drop", "Take(750)", "Put(1)"].map(|it| vec![it.to_owned()]);
        let guidance = Guidance {
            added: vec![new.clone()],
            withheld: vec![same, changed.clone()],
            first_successes: Vec::new(),
            opens_the_way: false,
        };
        let change = Difference::of_digest(vec!["Take(128)".to_owned()], "ok".to_owned());
        assert_eq!(guidance.to_pin(&[change]), [new, changed]);
    }
}
