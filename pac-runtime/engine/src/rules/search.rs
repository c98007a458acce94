//! What a model says of a rule.

use super::{Roles, Rule};
use crate::collections::CollectVec;
use crate::model::{Label, Machine, Paths, StateId, Symbol, Transition, Word};
use std::collections::hash_map::{Entry, HashMap};

/// A state of the model, together with the state of the rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ProductState {
    state: StateId,
    is_forbidden: bool,
    is_broken: bool,
}

/// A shortest sequence that breaks `rule` in `machine`. In the sequence form it is accepted as a
/// whole, and each of its steps counts as a success.
pub fn way_to_break(
    rule: &Rule,
    machine: &Machine,
    roles: &mut dyn FnMut(Symbol, Label) -> Roles,
) -> Option<Word> {
    let start = ProductState {
        state: StateId::START,
        is_forbidden: rule.starts_forbidden(),
        is_broken: false,
    };
    let (mut order, mut came_by) = (vec![start], HashMap::from([(start, None)]));
    let mut visited = 0;
    while let Some(&from) = order.get(visited) {
        visited += 1;
        for symbol in machine.symbols() {
            let Transition { target, label } = machine.step(from.state, symbol);
            let mut to = ProductState { state: target, ..from };
            if machine.form().takes_effect(label) {
                let roles = roles(symbol, label);
                to.is_broken |= roles.is_action && from.is_forbidden;
                to.is_forbidden = rule.is_forbidden_after(roles, from.is_forbidden);
            }
            if to.is_broken && label.is_ok() {
                let earlier = std::iter::successors(Some((from, symbol)), |(at, _)| came_by[at]);
                let mut word: Word = earlier.map(|(_, symbol)| symbol).collect_vec();
                word.reverse();
                return Some(word);
            }
            if let (true, Entry::Vacant(entry)) = (target != StateId::DEAD, came_by.entry(to)) {
                entry.insert(Some((from, symbol)));
                order.push(to);
            }
        }
    }
    None
}

/// The states from which no step that `is_goal` can ever succeed, nearest first. A sequence that
/// has ended, or is rejected for good, is in no state.
pub fn stuck_states(
    machine: &Machine,
    is_goal: &mut dyn FnMut(Symbol, Label) -> bool,
) -> Vec<StateId> {
    let is_whole = machine.form().labels_states();
    let sink = machine.implied_sink();
    let mut recovering = Vec::new();
    for state in machine.states() {
        for symbol in machine.symbols() {
            let Transition { target, label } = machine.step(state, symbol);
            let goes_on = target != StateId::DEAD && Some(target) != sink;
            if (label.is_ok() || (is_whole && goes_on)) && is_goal(symbol, label) {
                recovering.push(state);
            }
        }
    }
    let (sources, mut is_stuck) = (machine.sources(), vec![true; machine.state_count()]);
    while let Some(state) = recovering.pop() {
        if std::mem::take(&mut is_stuck[state.index()]) {
            recovering.extend(sources[state.index()].iter().map(|&(source, _)| source));
        }
    }
    let paths = Paths::new(machine, StateId::START);
    paths
        .order()
        .iter()
        .copied()
        .filter(|&it| is_stuck[it.index()] && Some(it) != sink)
        .collect_vec()
}
