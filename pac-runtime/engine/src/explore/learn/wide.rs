//! A machine is *wide* if it has many actions, and most of its steps are *fatal*: they enter a trap or
//! end the sequence. The other steps are *live*, and effort follows their number.

use crate::model::Machine;

/// With fewer actions, to ask everything costs little more.
pub const FEWEST_ACTIONS: usize = 24;
/// Of a hundred transitions, those that must be fatal.
pub const FATAL_SHARE: usize = 75;
/// Up to this many, pairs whose first step enters the trap are tried as well.
const AFFORDABLE_PAIRS: usize = 20_000;

/// The number of live transitions, if `machine` is wide.
pub fn live_transitions(machine: &Machine) -> Option<usize> {
    let (states, actions) = (machine.state_count(), machine.action_count());
    if !machine.form().answers_prefixes() || actions < FEWEST_ACTIONS {
        return None;
    }
    let live: usize = machine.live_steps().iter().map(Vec::len).sum();
    (100 * live <= (100 - FATAL_SHARE) * states * actions).then_some(live)
}

pub fn are_all_pairs_affordable(machine: &Machine) -> bool {
    machine.state_count() * machine.action_count().pow(2) <= AFFORDABLE_PAIRS
}

/// The number of transitions that random draws and the hold-out are in proportion to.
pub fn weight(machine: &Machine) -> usize {
    let states = machine.state_count();
    live_transitions(machine).map_or(states * machine.action_count(), |live| live + states)
}
