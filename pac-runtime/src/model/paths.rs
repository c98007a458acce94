//! Shortest paths in a machine.

use super::{Machine, StateId, Symbol, Word};

/// A breadth-first search from one state. Ties go to the earlier action, so the order in which
/// states are reached depends on behaviour alone, not on how the machine was numbered.
pub struct Paths {
    order: Vec<StateId>,
    last_step: Vec<Option<(StateId, Symbol)>>,
}

impl Paths {
    pub fn new(machine: &Machine, from: StateId) -> Self {
        let mut order = vec![from];
        let mut last_step = vec![None; machine.state_count()];
        let mut visited = 0;
        while let Some(&state) = order.get(visited) {
            visited += 1;
            for symbol in machine.symbols() {
                let target = machine.step(state, symbol).target;
                if target != StateId::DEAD && target != from && last_step[target.index()].is_none()
                {
                    last_step[target.index()] = Some((state, symbol));
                    order.push(target);
                }
            }
        }
        Self { order, last_step }
    }

    /// The reachable states, nearest first.
    pub fn order(&self) -> &[StateId] {
        &self.order
    }

    pub fn reaches(&self, state: StateId) -> bool {
        state == self.order[0] || self.last_step.get(state.index()).is_some_and(Option::is_some)
    }

    pub fn to(&self, mut state: StateId) -> Option<Word> {
        let mut word = Word::new();
        while state != self.order[0] {
            let (previous, symbol) = (*self.last_step.get(state.index())?)?;
            word.push(symbol);
            state = previous;
        }
        word.reverse();
        Some(word)
    }
}
