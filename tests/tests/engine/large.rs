//! Machines of many states, and the searches that closing makes in them.

use pac_engine::model::{
    Components, Form, Label, Machine, Paths, Separators, StateId, Symbol, Transition, Word,
};
use pac_engine::random::Random;
use pac_runtime::Learner;
use pac_tests::{black_box, generate, learned};

/// Small, seldom minimal or connected, and with some transitions unknown.
fn ragged(seed: u64) -> Machine {
    let mut random = Random::new(seed);
    let mut machine = Machine::new(Form::Steps, random.between(1, 7), 2);
    for state in machine.states() {
        for symbol in machine.symbols() {
            let target = StateId::new(random.below(machine.state_count()));
            let label = if random.one_in(5) { Label::REFUSED } else { Label::OK };
            if !random.one_in(8) {
                machine.set(state, symbol, Transition { target, label });
            }
        }
    }
    machine
}

/// Tries every sequence, the short and early ones first.
fn first_difference(machine: &Machine, p: StateId, q: StateId) -> Option<Word> {
    let mut words = (1..=9).flat_map(|length| {
        let word = move |bits: u32| (0..length).rev().map(|at| Symbol(bits >> at & 1)).collect();
        (0..1 << length).map(word)
    });
    words.find(|word: &Word| {
        let (&last, before) = word.split_last().unwrap();
        let label = |from| machine.step(machine.run(from, before), last).label;
        label(p).contradicts(label(q))
    })
}

#[test]
fn a_separator_is_the_first_of_the_shortest() {
    for machine in (0..60).map(ragged) {
        let separators = Separators::new(&machine);
        for (p, q) in machine.states().flat_map(|p| machine.states().map(move |q| (p, q))) {
            assert_eq!(separators.between(p, q), first_difference(&machine, p, q), "{machine:?}");
        }
    }
}

#[test]
fn components_and_short_searches_agree_with_a_whole_search_from_each_state() {
    for machine in (0..200).map(ragged) {
        let (components, paths) = (Components::new(&machine), Paths::from_each(&machine));
        for (p, q) in machine.states().flat_map(|p| machine.states().map(move |q| (p, q))) {
            let (there, back) = (&paths[p.index()], &paths[q.index()]);
            assert_eq!(components.reach(p), there.order().len());
            assert_eq!(components.are_joined(p, q), there.reaches(q) && back.reaches(p));
            assert_eq!(Paths::nearest(&machine, p, |it| it == q), there.to(q));
        }
    }
}

#[test]
fn a_machine_whose_nodes_are_marked_is_learned_exactly() {
    let truth = generate::dense(1_100, 7, 550, 1);
    let test = black_box(&truth).max_states(1_100).learner(Learner::Active);
    let report = test.run().unwrap();
    assert!(report.passed() && learned(&report, &truth), "{report}");
}
