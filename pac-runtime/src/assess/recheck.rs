//! When a test may check its system again in brief, in place of searching it in full.
//!
//! A snapshot is written only by a search that passed, and says if that was a small one. As long as its pins hold,
//! the same search would mostly repeat itself.
//!
//! A *recheck* runs the pins and the corpus, searches a little, learns guards from fewer walks, and
//! bounds them on a fresh hold-out. If that is no pass, the full search follows.

use super::{Pipeline, Plan, snapshots};
use crate::Sampler;
use crate::exec::Executor;
use crate::explore::Effort;
use crate::snapshot::{Search, Snapshot};
use crate::verdict::Demand;

/// The part of `delta` that a recheck's hold-outs may spend. The full search has the rest, whether or not a
/// recheck came before it, so that its result is the same either way.
const SHARE_OF_DELTA: f64 = 0.25;

/// Each hang or crash starts the test anew. After so many, it searches only as much as a recheck does.
const MOST_FULL_RESTARTS: usize = 2;

/// Over listed actions most of a run is the tests that find added states, and no pin stands in for those.
fn is_possible(plan: &Plan, executor: &Executor) -> bool {
    plan.snapshot.is_some() && executor.drawn.is_some() && plan.options.sampler == Sampler::Steered
}

/// Whether a run that finds its snapshot starts with a recheck. It does not if it has a question that the snapshot says nothing about.
pub(super) fn applies(plan: &Plan, executor: &Executor, demands: &[Demand]) -> bool {
    let asks_more = !demands.is_empty()
        || !plan.options.rules.is_empty()
        || plan.options.laws.iter().any(|it| it.name == "invariant")
        || plan.options.searches_in_full
        || executor.options.budget.is_some()
        || executor.options.time.is_some()
        || plan.reference.is_some()
        || plan.against.is_some()
        || plan.recorded.is_some()
        || plan.fuzzing.is_some()
        || plan.instruments.tap.is_some()
        || plan.explains;
    is_possible(plan, executor) && !asks_more
}

/// Whether `snapshot` was written by a search like today's, of all of today's actions.
pub(super) fn can_rest_on(snapshot: &Snapshot, executor: &Executor) -> bool {
    snapshots::is_current(snapshot, executor)
        && snapshot.last_search >= Search::of(executor)
        && snapshot.automaton.is_none()
        && snapshot.pins.is_some()
        && snapshot.actions.lacks(executor).is_empty()
}

/// The pipeline of a recheck, or of a full search.
pub(super) fn pipeline(plan: &Plan, executor: &Executor, is_recheck: bool) -> Pipeline {
    let effort = Effort::of(executor.options);
    let has_failed_often = plan.restart.earlier.len() > MOST_FULL_RESTARTS
        && executor.drawn.is_some()
        && !plan.saved_faults.as_ref().is_some_and(|it| it.accept);
    let is_brief = is_recheck || has_failed_often;
    let (effort, share) = if is_brief {
        (effort.for_recheck(), SHARE_OF_DELTA)
    } else if is_possible(plan, executor) {
        (effort.for_snapshot(), 1.0 - SHARE_OF_DELTA)
    } else if plan.snapshot.is_some() {
        (effort.for_snapshot(), 1.0)
    } else {
        (effort, 1.0)
    };
    let mut pipeline = Pipeline::new(executor, effort);
    pipeline.delta *= share;
    (pipeline.is_recheck, pipeline.is_brief) = (is_recheck, is_brief);
    pipeline
}
