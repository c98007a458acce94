//! Shortest paths in a machine.

use super::{Machine, StateId, Symbol, Word};
use crate::collections::{CollectVec, Order};

/// A breadth-first search from one state. Ties go to the earlier action, so the order in which
/// states are reached depends on behaviour alone, not on how the machine was numbered.
pub struct Paths {
    order: Vec<StateId>,
    last_step: Vec<Option<(StateId, Symbol)>>,
}

impl Paths {
    pub fn new(machine: &Machine, from: StateId) -> Self {
        Self::until(machine, from, |_| false)
    }

    /// Stops at the first state that `is_last`. That is called once for each state, nearest first.
    pub fn until(machine: &Machine, from: StateId, is_last: impl FnMut(StateId) -> bool) -> Self {
        let steps = |state| machine.symbols().map(move |it| (it, machine.step(state, it).target));
        Self::search(machine.state_count(), from, steps, is_last)
    }

    /// The way to the nearest state that `is_wanted`.
    pub fn nearest(
        machine: &Machine,
        from: StateId,
        is_wanted: impl Fn(StateId) -> bool,
    ) -> Option<Word> {
        let paths = Self::until(machine, from, &is_wanted);
        paths.to(*paths.order.last().filter(|&&last| is_wanted(last))?)
    }

    /// The shortest way from the start to each state that can be reached, nearest first.
    pub fn access_sequences(machine: &Machine) -> Vec<Word> {
        let paths = Self::new(machine, StateId::START);
        paths.order.iter().filter_map(|&state| paths.to(state)).collect_vec()
    }

    /// The paths from each state, in n² space. Most actions share their targets, so only the first
    /// action to each target is followed.
    pub fn from_each(machine: &Machine) -> Vec<Self> {
        let exits = |state| {
            let mut exits: Vec<_> =
                machine.symbols().map(|it| (it, machine.step(state, it).target)).collect_vec();
            exits.order_by_key(|&(_, target)| target);
            exits.dedup_by_key(|&mut (_, target)| target);
            exits.sort_unstable();
            exits
        };
        let exits: Vec<Vec<(Symbol, StateId)>> = machine.states().map(exits).collect_vec();
        let from = |from| {
            Self::search(exits.len(), from, |state| exits[state.index()].iter().copied(), |_| false)
        };
        machine.states().map(from).collect_vec()
    }

    fn search<I: Iterator<Item = (Symbol, StateId)>>(
        states: usize,
        from: StateId,
        steps: impl Fn(StateId) -> I,
        mut is_last: impl FnMut(StateId) -> bool,
    ) -> Self {
        let mut order = vec![from];
        let mut last_step = vec![None; states];
        let mut visited = usize::from(is_last(from));
        'search: while let Some(&state) = order.get(visited) {
            visited += 1;
            for (symbol, target) in steps(state) {
                if target != StateId::DEAD && target != from && last_step[target.index()].is_none()
                {
                    last_step[target.index()] = Some((state, symbol));
                    order.push(target);
                    if is_last(target) {
                        break 'search;
                    }
                }
            }
        }
        Self { order, last_step }
    }

    /// The reachable states, nearest first.
    pub fn order(&self) -> &[StateId] {
        &self.order
    }

    /// By state, the number of steps to it, if it can be reached.
    pub fn distances(&self) -> Vec<Option<u32>> {
        let mut distances = vec![None; self.last_step.len()];
        for state in &self.order {
            let before = self.last_step[state.index()].and_then(|(it, _)| distances[it.index()]);
            distances[state.index()] = Some(before.map_or(0, |steps: u32| steps + 1));
        }
        distances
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
