use super::*;
use pac_engine::infer::{Known, edsm};
use pac_engine::model::{Form, Label, NodeId, StateId, Symbol, Transition, Word};
use pac_engine::random::Random;
use std::time::Duration;

/// Each transition is present one time in `sparsity`, and always for one action of a state.
fn target(form: Form, states: usize, actions: usize, sparsity: usize, seed: u64) -> Machine {
    let mut random = Random::new(seed);
    let mut machine = Machine::new(form, states, actions);
    let label = |random: &mut Random| [Label::OK, Label::REFUSED][random.below(2)];
    for state in machine.states().filter(|_| form.labels_states()) {
        machine.set_verdict(state, if state.0 == 0 { Label::OK } else { label(&mut random) });
    }
    for state in machine.states() {
        let onward = Symbol::new(random.below(actions));
        for symbol in machine.symbols() {
            let next = if symbol == onward { state.index() + 1 } else { random.below(states) };
            let target = StateId::new(next % states);
            let label =
                if !form.labels_states() { label(&mut random) } else { machine.verdict(target) };
            if symbol == onward || random.one_in(sparsity) {
                machine.set(state, symbol, Transition { target, label });
            }
        }
    }
    machine
}

fn uniform(truth: &Machine, length: usize, random: &mut Random) -> Word {
    (0..length).map(|_| Symbol::new(random.below(truth.action_count()))).collect()
}

/// An accepted walk, which half of the time has one action changed.
fn walk(truth: &Machine, random: &mut Random) -> Word {
    let (mut word, mut state) = (Word::new(), StateId::START);
    while word.is_empty() || !(truth.verdict(state).is_ok() && random.one_in(4)) {
        let symbol = Symbol::new(random.below(truth.action_count()));
        if truth.step(state, symbol).target != StateId::DEAD {
            word.push(symbol);
            state = truth.step(state, symbol).target;
        }
    }
    if random.one_in(2) {
        let place = random.below(word.len());
        word[place] = Symbol::new(random.below(truth.action_count()));
    }
    word
}

fn tree_of(truth: &Machine, words: &[Word]) -> Tree {
    let mut tree = Tree::new(truth.form());
    for word in words {
        tree.insert(word, &truth.predict(word)).unwrap();
    }
    tree
}

fn searched(tree: &Tree, actions: usize, threads: usize, seconds: u64) -> (Machine, Found) {
    let start = edsm(tree, actions, &Known::default()).machine;
    let limits = Limits::new(Duration::from_secs(seconds), threads);
    (start.clone(), improve(tree, start, &limits, &|_, _| ()))
}

fn mistakes(machine: &Machine, truth: &Machine, words: &[Word]) -> usize {
    words.iter().filter(|word| machine.predict(word) != truth.predict(word)).count()
}

#[test]
fn a_sparse_sample_that_defeats_edsm_gives_an_accurate_machine() {
    let (truth, mut random) = (target(Form::Sequences, 12, 2, 1, 1), Random::new(1));
    let words: Vec<Word> = (0..1_000).map(|_| uniform(&truth, 10, &mut random)).collect();
    let (start, found) = searched(&tree_of(&truth, &words[..160]), 2, 1, 600);
    assert!(mistakes(&start, &truth, &words) > 200);
    assert!(mistakes(&found.machine, &truth, &words) < 10);
}

#[test]
fn random_walks_that_defeat_edsm_give_an_accurate_machine() {
    let (truth, mut random) = (target(Form::Sequences, 8, 10, 8, 1), Random::new(1));
    let words: Vec<Word> = (0..1_000).map(|_| walk(&truth, &mut random)).collect();
    let (start, found) = searched(&tree_of(&truth, &words[..100]), 10, 1, 600);
    let [before, after] = [start, found.machine].map(|machine| mistakes(&machine, &truth, &words));
    assert!(after < 20 && after * 4 < before, "{before} mistakes, then {after}");
}

#[test]
fn a_glance_improves_on_edsm_for_walks_and_leaves_other_samples_alone() {
    let (truth, mut random) = (target(Form::Sequences, 8, 10, 8, 1), Random::new(1));
    let walks: Vec<Word> = (0..1_000).map(|_| walk(&truth, &mut random)).collect();
    let glanced = |truth: &Machine, words: &[Word]| {
        let tree = tree_of(truth, words);
        let start = edsm(&tree, truth.action_count(), &Known::default()).machine;
        [start.clone(), improve_quickly(&tree, start)]
    };
    let [before, after] =
        glanced(&truth, &walks[..100]).map(|found| mistakes(&found, &truth, &walks));
    assert!(after * 2 < before, "{before} mistakes, then {after}");
    let dense = target(Form::Sequences, 12, 2, 1, 1);
    let words: Vec<Word> = (0..900).map(|n| uniform(&dense, n % 20, &mut random)).collect();
    let [before, after] = glanced(&dense, &words);
    assert_eq!(before, after);
}

#[test]
fn any_labels_are_kept_and_threads_change_nothing() {
    let labels = [Label::OK, Label::REFUSED, Label::new(pac_runtime::Outcome::Ok, false, 1)];
    let last = Label::new(pac_runtime::Outcome::Refused, true, 0);
    for seed in 0..40 {
        let (mut random, actions) = (Random::new(seed), 1 + seed as usize % 3);
        let mut tree = Tree::new([Form::Steps, Form::Sequences][seed as usize % 2]);
        for _ in 0..seed / 2 {
            let word: Word =
                (0..random.below(7)).map(|_| Symbol::new(random.below(actions))).collect();
            let mut answer = vec![labels[random.below(3)]; word.len().max(1)];
            if !tree.form().labels_states() && random.one_in(4) {
                *answer.last_mut().unwrap() = last;
            }
            let mut larger = tree.clone();
            let is_sound = |tree: &Tree| {
                NodeId::all(tree.node_count())
                    .all(|n| !tree.label(n).ends() || tree.children(n).count() == 0)
            };
            if larger.insert(&word, &answer).is_ok() && is_sound(&larger) {
                tree = larger;
            }
        }
        let (_, found) = searched(&tree, actions, 1, 600);
        for word in NodeId::all(tree.node_count()).map(|node| tree.word(node)) {
            let answer = tree.answer(&word);
            assert!(
                answer.is_none_or(|answer| answer == found.machine.predict(&word)),
                "seed {seed}"
            );
        }
        assert_eq!(found.stop_reason, StopReason::Finished);
        assert_eq!(found.machine, searched(&tree, actions, 3, 600).1.machine, "seed {seed}");
    }
}

#[test]
fn a_mealy_machine_gets_smaller() {
    let (truth, mut random) = (target(Form::Steps, 12, 2, 1, 1), Random::new(1));
    let words: Vec<Word> = (0..12).map(|_| uniform(&truth, 12, &mut random)).collect();
    let (start, found) = searched(&tree_of(&truth, &words), 2, 2, 600);
    assert!(start.state_count() > 12 && found.machine.state_count() <= 12);
    assert_eq!(mistakes(&found.machine, &truth, &words), 0);
}

#[test]
fn with_no_time_the_start_is_kept_and_the_cut_is_reported() {
    let (truth, mut random) = (target(Form::Sequences, 12, 2, 1, 1), Random::new(1));
    let words: Vec<Word> = (0..160).map(|_| uniform(&truth, 10, &mut random)).collect();
    let (start, found) = searched(&tree_of(&truth, &words), 2, 1, 0);
    assert_eq!((found.machine, found.stop_reason), (start, StopReason::OutOfTime));
}
