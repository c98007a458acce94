//! Which states of a machine can reach each other.

use super::{Machine, Paths, StateId};

/// The strongly connected components of a machine. Finding them takes one search for each
/// component, where [`Paths::from_each`] takes and keeps one for each state.
pub struct Components {
    /// By state, the first state of its component.
    leaders: Vec<StateId>,
    /// By state, how many it reaches, itself included.
    reach: Vec<usize>,
}

impl Components {
    pub fn new(machine: &Machine) -> Self {
        let (states, sources) = (machine.state_count(), machine.sources());
        let mut this = Self { leaders: vec![StateId::DEAD; states], reach: vec![0; states] };
        for leader in machine.states() {
            if this.leaders[leader.index()] != StateId::DEAD {
                continue;
            }
            let (onward, mut waiting) = (Paths::new(machine, leader), vec![leader]);
            while let Some(state) = waiting.pop() {
                if this.leaders[state.index()] == StateId::DEAD && onward.reaches(state) {
                    this.leaders[state.index()] = leader;
                    this.reach[state.index()] = onward.order().len();
                    waiting.extend(sources[state.index()].iter().map(|&(source, _)| source));
                }
            }
        }
        this
    }

    pub fn are_joined(&self, p: StateId, q: StateId) -> bool {
        let leader = |state: StateId| self.leaders.get(state.index());
        leader(p).is_some() && leader(p) == leader(q)
    }

    pub fn reach(&self, state: StateId) -> usize {
        self.reach[state.index()]
    }
}
