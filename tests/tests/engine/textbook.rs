//! The merge loop against a textbook blue-fringe EDSM, which copies the machine for every trial.

use super::seeded;
use pac_engine::infer::{Known, Tuning, edsm_with, edsm_within};
use pac_engine::model::{Form, Label, Machine, NodeId, StateId, Symbol, Transition, Tree};
use pac_runtime::Outcome;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::collections::BTreeMap;

const PLAIN: Tuning = Tuning { plain: true, threads: 1 };
const TUNED: Tuning = Tuning { plain: false, threads: 1 };

#[derive(Clone)]
struct State {
    verdict: Label,
    edges: BTreeMap<Symbol, (Label, usize)>,
}

fn join(held: &mut Label, new: Label) -> Option<u32> {
    if !held.is_known() {
        *held = new;
        return Some(0);
    }
    (!held.contradicts(new)).then_some(u32::from(new.is_known()))
}

fn fold(states: &mut [State], into: usize, node: usize) -> Option<u32> {
    let State { verdict, edges } = states[node].clone();
    let mut evidence = join(&mut states[into].verdict, verdict)?;
    for (symbol, (label, child)) in edges {
        match states[into].edges.get_mut(&symbol) {
            Some(&mut (ref mut held, target)) => {
                evidence += join(held, label)? + fold(states, target, child)?;
            }
            None => drop(states[into].edges.insert(symbol, (label, child))),
        }
    }
    Some(evidence)
}

fn textbook(tree: &Tree, actions: usize) -> Machine {
    let label = |form, node| if tree.form() == form { tree.label(node) } else { Label::UNKNOWN };
    let edge = |child| (tree.symbol(child), (label(Form::Steps, child), child.index()));
    let state = |node| State {
        verdict: label(Form::Sequences, node),
        edges: tree.children(node).map(edge).collect(),
    };
    let mut states: Vec<_> = NodeId::all(tree.node_count()).map(state).collect();
    let mut reds = vec![0];
    'steps: loop {
        let mut best: Option<(u32, Vec<State>)> = None;
        for from in reds.clone() {
            for (&symbol, &(label, blue)) in &states[from].edges {
                if label.ends() || reds.contains(&blue) {
                    continue;
                }
                let mut fits = false;
                for &red in &reds {
                    let mut merged = states.clone();
                    merged[from].edges.insert(symbol, (label, red));
                    let Some(evidence) = fold(&mut merged, red, blue) else { continue };
                    fits = true;
                    if best.as_ref().is_none_or(|&(most, _)| evidence > most) {
                        best = Some((evidence, merged));
                    }
                }
                if !fits {
                    reds.push(blue);
                    continue 'steps;
                }
            }
        }
        match best {
            Some((_, merged)) => states = merged,
            None => return machine_of(tree.form(), actions, &states, &reds),
        }
    }
}

fn machine_of(form: Form, actions: usize, states: &[State], reds: &[usize]) -> Machine {
    let mut machine = Machine::new(form, reds.len(), actions);
    for (state, &red) in machine.states().zip(reds) {
        machine.set_verdict(state, states[red].verdict);
        for (&symbol, &(label, node)) in &states[red].edges {
            let target =
                reds.iter().position(|&red| red == node).map_or(StateId::DEAD, StateId::new);
            let label = if form == Form::Steps { label } else { states[node].verdict };
            machine.set(state, symbol, Transition { target, label });
        }
    }
    machine
}

/// Random walks of a random machine.
#[derive(Clone, Copy, Debug)]
struct Sample {
    form: Form,
    states: usize,
    actions: usize,
    traces: usize,
    steps: usize,
    seed: [u8; 32],
}

impl Sample {
    fn tree(self) -> Tree {
        let Self { form, states, actions, .. } = self;
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &self.seed);
        let mut below = |bound: usize| rng.next_u32() as usize % bound;
        let labels = [Label::OK, Label::REFUSED, Label::OK, Label::new(Outcome::Ok, false, 1)];
        let mut machine = Machine::new(form, states, actions);
        for state in machine.states() {
            machine.set_verdict(state, labels[below(labels.len())]);
            for symbol in machine.symbols() {
                let ends = form == Form::Steps && self.steps < 100 && below(10) == 0;
                let ending = Label::new(Outcome::Refused, true, 0);
                let label = if ends { ending } else { labels[below(labels.len())] };
                machine.set(
                    state,
                    symbol,
                    Transition { target: StateId::new(below(states)), label },
                );
            }
        }
        let mut tree = Tree::new(form);
        for trace in 0..self.traces {
            let steps = if trace == 0 { self.steps } else { below(self.steps + 1) };
            let word: Vec<_> = (0..steps).map(|_| Symbol::new(below(actions))).collect();
            tree.insert(&word, &machine.predict(&word)).unwrap();
        }
        tree
    }
}

fn samples() -> impl Strategy<Value = Sample> {
    let form = prop_oneof![Just(Form::Steps), Just(Form::Sequences)];
    (form, 1..12usize, 1..6usize, 0..40usize, 1..8usize, any::<[u8; 32]>()).prop_map(
        |(form, states, actions, traces, steps, seed)| Sample {
            form,
            states,
            actions,
            traces,
            steps,
            seed,
        },
    )
}

fn agrees(machine: &Machine, tree: &Tree) -> bool {
    let root = tree.label(NodeId::ROOT);
    let mut states = vec![StateId::START];
    (!root.is_known() || machine.verdict(StateId::START) == root)
        && NodeId::all(tree.node_count()).skip(1).all(|node| {
            let step = machine.step(states[tree.parent(node).index()], tree.symbol(node));
            states.push(step.target);
            !tree.label(node).is_known() || step.label == tree.label(node)
        })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn plain_mode_gives_the_textbook_machine(sample in samples()) {
        let tree = sample.tree();
        let inferred = edsm_with(&tree, sample.actions, &Known::default(), PLAIN);
        prop_assert_eq!(inferred.machine, textbook(&tree, sample.actions));
    }

    #[test]
    fn the_machine_agrees_with_the_tree_wherever_the_search_stops(
        sample in samples(), plain: bool, work in prop_oneof![0..500u64, Just(u64::MAX)],
    ) {
        let (tree, tuning) = (sample.tree(), Tuning { plain, threads: 1 });
        let inferred = edsm_within(&tree, sample.actions, &Known::default(), tuning, work);
        prop_assert!(agrees(&inferred.machine, &tree));
    }

    #[test]
    fn a_tree_knows_the_words_that_it_can_answer(
        sample in samples(), word in prop::collection::vec(0..2usize, 0..5),
    ) {
        let (tree, word) = (sample.tree(), Vec::from_iter(word.into_iter().map(Symbol::new)));
        prop_assert_eq!(tree.knows(&word), tree.answer(&word).is_some());
    }
}

#[test]
fn the_machine_does_not_depend_on_the_threads() {
    let (form, seed) = (Form::Sequences, [1; 32]);
    let tree = Sample { form, states: 5_000, actions: 2, traces: 5_000, steps: 24, seed }.tree();
    let infer =
        |threads| edsm_with(&tree, 2, &Known::default(), Tuning { threads, ..TUNED }).machine;
    let alone = infer(1);
    assert!(alone.state_count() > 400, "too few states to share out: {}", alone.state_count());
    assert_eq!(infer(3), alone);
}

#[test]
fn a_trace_of_a_million_steps_gives_its_small_machine() {
    let (form, seed) = (Form::Steps, [2; 32]);
    let tree = Sample { form, states: 6, actions: 1, traces: 1, steps: 1_000_000, seed }.tree();
    let inferred = edsm_with(&tree, 1, &Known::default(), TUNED);
    assert!(!inferred.hurried && inferred.machine.state_count() <= 6);
    assert!(agrees(&inferred.machine, &tree));
}

#[test]
fn a_trace_in_which_every_merge_fails_late_ends_at_the_limit() {
    let mut labels = vec![Label::OK; 20_000];
    labels.push(Label::REFUSED);
    let mut tree = Tree::new(Form::Steps);
    tree.insert(&vec![Symbol(0); labels.len()], &labels).unwrap();
    let inferred = edsm_within(&tree, 1, &Known::default(), TUNED, 100_000);
    assert!(inferred.hurried && agrees(&inferred.machine, &tree));
}
