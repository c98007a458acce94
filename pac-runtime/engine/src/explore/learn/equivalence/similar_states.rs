//! Where a wrong step is fatal, walks take only the steps that should succeed. They seldom notice a
//! state that answers those as the expected one does, and differs on a fatal step or far on.

use super::check::ConformanceCheck;
use super::trap::WideModel;
use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, Stop};
use crate::model::{Machine, Paths, Separators, StateId, Word};
use std::collections::HashSet;

/// One execution takes on cases until it has this many steps.
const LONG_ENOUGH: usize = 80;
/// Executions that are asked together. After a surprise among them, all their cases are due again.
const AT_ONCE: usize = 16;
/// A large model is dear to plan for, so a surprise in so many batches is borne.
const PATIENCE: usize = 8;

/// From a state: two live steps, and then what tells their target from a similar state.
type TestCase = (StateId, Word);

/// Tells each state of a wide model from the *similar* states, which give the same replies to its live
/// steps. It remembers the cases that passed from one model to the next.
#[derive(Default)]
pub struct SimilarStates {
    passed: HashSet<TestCase>,
}

impl SimilarStates {
    /// Runs the cases that are due, in at most `executions`. False if there was a surprise.
    pub fn check(
        &mut self,
        executor: &mut Executor,
        check: &mut ConformanceCheck,
        wide: &WideModel,
        executions: usize,
    ) -> Result<bool, Stop> {
        let mut due = cases(wide.machine);
        due.retain(|case| !self.passed.contains(case));
        let mut strung = string_together(wide, due);
        strung.truncate(executions);
        let mut surprises = 0;
        for batch in strung.chunks(AT_ONCE) {
            if check.through(executor, batch.iter().map(|(word, _)| word.clone()).collect_vec())? {
                self.passed.extend(batch.iter().flat_map(|(_, cases)| cases.iter().cloned()));
            } else if surprises == PATIENCE {
                break;
            } else {
                surprises += 1;
            }
        }
        Ok(!check.is_surprised())
    }
}

/// New states come first. Of second steps that do the same, one stands for all.
fn cases(machine: &Machine) -> Vec<TestCase> {
    let (live, separators) = (machine.live_steps(), Separators::new(machine));
    let tells = |state: StateId| telling(machine, &separators, state, &live[state.index()]);
    let tells = machine.states().map(tells).collect_vec();
    let endings = |middle: StateId| {
        let (mut met, mut endings) = (Vec::new(), Vec::new());
        for &second in &live[middle.index()] {
            let step = machine.step(middle, second);
            if !met.contains(&step) {
                met.push(step);
                endings.extend(
                    tells[step.target.index()].iter().map(|it| [&[second], &it[..]].concat()),
                );
            }
        }
        endings
    };
    let endings: Vec<Vec<Word>> = machine.states().map(endings).collect_vec();
    let mut cases = Vec::new();
    for state in machine.states().rev() {
        for &first in &live[state.index()] {
            let endings = &endings[machine.step(state, first).target.index()];
            cases.extend(endings.iter().map(|it| (state, [&[first], &it[..]].concat())));
        }
    }
    cases
}

/// Few sequences that tell `state` from each that gives the same replies to its `live` steps.
fn telling(machine: &Machine, separators: &Separators, state: StateId, live: &Word) -> Vec<Word> {
    let is_alike = |other: &StateId| {
        live.iter().all(|&it| machine.step(*other, it).label == machine.step(state, it).label)
    };
    let alike = machine.states().filter(|_| !live.is_empty()).filter(is_alike);
    let mut rivals =
        alike.filter_map(|it| Some((it, separators.between(state, it)?))).collect_vec();
    rivals.order_by_key(|(_, separator)| separator.len());
    let mut words = Vec::new();
    while let Some((_, word)) = rivals.pop() {
        rivals.retain(|&(rival, _)| !machine.tells_apart(&word, state, rival));
        words.push(word);
    }
    words
}

/// Each execution with its cases. One goes on to the next case wherever there is a way to it.
fn string_together(wide: &WideModel, cases: Vec<TestCase>) -> Vec<(Word, Vec<TestCase>)> {
    let (paths, mut at) = (Paths::from_each(wide.machine), wide.trap);
    let mut strung: Vec<(Word, Vec<TestCase>)> = Vec::new();
    for (from, steps) in cases {
        let open = strung.last_mut().filter(|(word, _)| word.len() < LONG_ENOUGH);
        match (open, paths[at.index()].to(from)) {
            (Some((word, cases)), Some(way)) => {
                word.extend(way.iter().chain(&steps));
                cases.push((from, steps.clone()));
            }
            _ => strung.push((
                [&wide.ways[from.index()], &steps[..]].concat(),
                vec![(from, steps.clone())],
            )),
        }
        let end = wide.machine.run(from, &steps);
        at = if end == StateId::DEAD { wide.trap } else { end };
    }
    strung
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Form, Label, Symbol, Transition};

    const NEXT: Symbol = Symbol(0);
    const EXTRA: Symbol = Symbol(1);

    /// `NEXT` goes round three states. `EXTRA` is fatal in all but the last.
    fn ring() -> Machine {
        let (mut machine, trap) = (Machine::new(Form::Steps, 4, 2), StateId(3));
        let ok = |target| Transition { target: StateId(target), label: Label::OK };
        for (state, symbol) in machine.states().flat_map(|it| [(it, NEXT), (it, EXTRA)]) {
            machine.set(state, symbol, Transition { target: trap, label: Label::REFUSED });
        }
        (0..3).for_each(|state| machine.set(StateId(state), NEXT, ok((state + 1) % 3)));
        machine.set(StateId(2), EXTRA, ok(2));
        machine
    }

    #[test]
    fn two_live_steps_are_followed_by_what_tells_their_target_from_each_similar_state() {
        let machine = ring();
        let cases = cases(&machine);
        for (from, target, similar) in [(1, 0, [1, 2]), (2, 1, [0, 2])] {
            let from_here = cases.iter().filter(|(state, _)| *state == StateId(from));
            let endings: Vec<&[Symbol]> =
                from_here.filter_map(|(_, word)| word.strip_prefix(&[NEXT, NEXT])).collect();
            for other in similar.map(StateId) {
                let tells = |word: &&[Symbol]| machine.tells_apart(word, StateId(target), other);
                assert!(endings.iter().any(tells), "{target} and {other:?}: {endings:?}");
            }
        }
    }
}
