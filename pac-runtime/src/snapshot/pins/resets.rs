//! Finds the kinds of action that only start the system anew, as `new`, `default` and `clear` do.
//!
//! A generated driver has several. Left among the others, they would end what a walk has built every few steps.

use super::{Sequence, run};
use crate::collections::{CollectVec, Order, SortedSet};
use crate::exec::{Executor, Stop};
use crate::snapshot::Snapshot;
use crate::system::Wants;
use std::ops::RangeInclusive;

const WALKS: usize = 128;
const STEPS_OF_A_PROBE: usize = 12;
/// How many different pasts a kind must undo. Where many kinds reset, few walks have a past that shows.
const TRIALS: RangeInclusive<usize> = 4..=12;

/// Marks those of the `new` kinds after which the past no longer shows.
pub(super) fn mark(
    executor: &mut Executor,
    snapshot: &mut Snapshot,
    new: &SortedSet<String>,
) -> Result<(), Stop> {
    let depth = snapshot.depth.map(|it| it.saturating_sub(1));
    let mut walks = snapshot.actions.walks(Vec::new(), depth).walks(WALKS);
    walks.retain(|it| it.len() > STEPS_OF_A_PROBE);
    walks.order_by_key(Vec::len);
    let mut trials = Vec::new();
    for walk in &walks {
        if trials.len() < *TRIALS.end() && past_shows(executor, walk, None)? {
            trials.push(walk);
        }
    }
    for kind in snapshot.actions.0.iter_mut().filter(|it| new.contains(&it.name)) {
        kind.resets = TRIALS.contains(&trials.len());
        // `truncate(0)` resets, but its kind does not.
        for (walk, action) in trials.iter().zip(kind.actions.iter().cycle()) {
            kind.resets = kind.resets && !past_shows(executor, walk, Some(action))?;
        }
    }
    Ok(())
}

/// Whether the last steps of `walk` have other outcomes without the steps before them, if `action` comes in between.
/// It also counts if `action` returns something else, as `drain` does, since it then reads what a walk has built.
fn past_shows(
    executor: &mut Executor,
    walk: &Sequence,
    action: Option<&String>,
) -> Result<bool, Stop> {
    let (past, probe) = walk.split_at(walk.len() - STEPS_OF_A_PROBE);
    let after = |past: &[String]| past.iter().chain(action).chain(probe).cloned().collect_vec();
    let cases = run(executor, &[after(past), after(&[])], Wants::VALUES)?;
    let [with, without] = [(&cases[0], past.len()), (&cases[1], 0)].map(|(case, step)| {
        let value = action.and_then(|_| case.values.get(step)?.as_ref());
        (case.answer.get(step..), value)
    });
    Ok(with != without)
}
