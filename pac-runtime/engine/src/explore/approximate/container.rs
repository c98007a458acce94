//! Tells a container from a protocol, before any model is learned.
//!
//! Random walks see little of a protocol, so its states must be found one by one. In a container they get
//! everywhere, and the same search would cost most of the run and find nothing.

use crate::exec::Executor;

/// With fewer kinds of action, the search for a protocol costs little.
const FEWEST_KINDS: usize = 12;
/// A kind of action is rare if it is ok in fewer than one of this many steps.
const RARE: usize = 20;
/// At most one kind in this many is rare in a container.
const FEW: usize = 4;

/// Whether the system's arguments are data, and most of its kinds of action have mostly succeeded in the random walks so far.
pub fn is_container(executor: &Executor) -> bool {
    let Executor { tree, kinds, .. } = executor;
    if !executor.has_open_sample_values() || kinds.count() < FEWEST_KINDS {
        return false;
    }
    let mut counts = vec![(0, 0); kinds.count()];
    for node in tree.answered() {
        let (successes, steps) = &mut counts[kinds.of(tree.symbol(node)).index()];
        (*successes, *steps) = (*successes + usize::from(tree.label(node).is_ok()), *steps + 1);
    }
    let rare = counts.iter().filter(|(successes, steps)| RARE * successes < *steps).count();
    let easy = counts.iter().filter(|(successes, steps)| 2 * successes >= *steps).count();
    FEW * rare <= counts.len() && 2 * easy >= counts.len()
}
