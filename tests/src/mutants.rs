//! Mutants of a machine, and the share of them that some executions would expose.

use pac_engine::model::{
    Form, Label, Machine, Model, StateId, Symbol, Transition, Vocabulary, Word,
};
use pac_engine::random::Random;
use pac_engine::system::in_order_of_name;
use pac_runtime::{Adequacy, Outcome, Reply, Report};
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

pub struct Mutant {
    pub model: Model,
    pub state: StateId,
    pub symbol: Symbol,
}

/// Half have another reply and half another target. None behaves as `truth` does.
pub fn mutants(truth: &Model, count: usize, seed: u64) -> Vec<Mutant> {
    assert_eq!(truth.machine.form(), Form::Steps, "mutants are of machines that answer each step");
    let mut random = Random::new(seed);
    let states = truth.machine.state_count();
    let mut found = Vec::new();
    for _ in 0..count * 1_000 {
        let (state, symbol) = (
            StateId::new(random.below(states)),
            Symbol::new(random.below(truth.machine.action_count())),
        );
        let (mut model, mut step) = (truth.clone(), truth.machine.step(state, symbol));
        if found.len() % 2 == 0 {
            step.label = model
                .vocabulary
                .label(&Reply::new(Outcome::Ok).with_output("mutated").ending(step.label.ends()));
        } else if step.target != StateId::DEAD {
            step.target = StateId::new(random.below(states));
        }
        model.machine.set(state, symbol, step);
        if !model.differences(truth, 1).is_empty() {
            found.push(Mutant { model, state, symbol });
        }
        if found.len() == count {
            break;
        }
    }
    found
}

/// Each has two more states, and differs from `truth` only on the last of three steps from one state.
pub fn with_hidden_states(truth: &Model, count: usize, seed: u64) -> Vec<Model> {
    let (old, mut random) = (&truth.machine, Random::new(seed));
    let live = old.live_steps();
    let goes_on = |&(state, symbol): &(StateId, Symbol)| {
        !live[old.step(state, symbol).target.index()].is_empty()
    };
    let starts: Vec<(StateId, Symbol)> = (old.states())
        .flat_map(|state| live[state.index()].iter().map(move |&symbol| (state, symbol)))
        .filter(goes_on)
        .collect();
    let mutant = |_| {
        let (state, first) = *random.pick(&starts)?;
        let near = old.step(state, first).target;
        let second = *random.pick(&live[near.index()])?;
        let (far, third) =
            (old.step(near, second).target, Symbol::new(random.below(old.action_count())));
        let mut machine = Machine::new(Form::Steps, old.state_count() + 2, old.action_count());
        for (copy, original) in machine.states().zip(old.states().chain([near, far])) {
            old.symbols().for_each(|symbol| machine.set(copy, symbol, old.step(original, symbol)));
        }
        let [near_copy, far_copy] = [0, 1].map(|more| StateId::new(old.state_count() + more));
        machine.set(state, first, Transition { target: near_copy, ..old.step(state, first) });
        machine.set(near_copy, second, Transition { target: far_copy, ..old.step(near, second) });
        let (mut vocabulary, last) = (truth.vocabulary.clone(), old.step(far, third));
        let label = vocabulary
            .label(&Reply::new(Outcome::Ok).with_output("mutated").ending(last.label.ends()));
        machine.set(far_copy, third, Transition { label, ..last });
        Some(Model::new(&machine, &vocabulary))
    };
    (0..count).filter_map(mutant).collect()
}

/// The share of `mutants` that answer some execution differently from `truth`.
pub fn caught(truth: &Machine, mutants: &[Mutant], executions: &[Word]) -> f64 {
    // For each transition, the rest of each execution from where it first takes that transition.
    let mut uses: Vec<Vec<(usize, &[Symbol])>> =
        vec![Vec::new(); truth.state_count() * truth.action_count()];
    let cell =
        |state: StateId, symbol: Symbol| state.index() * truth.action_count() + symbol.index();
    for (number, word) in executions.iter().enumerate() {
        let mut state = StateId::START;
        for (step, &symbol) in word.iter().enumerate() {
            let users = &mut uses[cell(state, symbol)];
            if users.last().is_none_or(|&(latest, _)| latest != number) {
                users.push((number, &word[step..]));
            }
            state = truth.step(state, symbol).target;
            if state == StateId::DEAD {
                break;
            }
        }
    }
    let is_caught = |mutant: &&Mutant| {
        let exposes = |&(_, rest): &(usize, &[Symbol])| {
            labels(truth, mutant.state, rest).ne(labels(&mutant.model.machine, mutant.state, rest))
        };
        uses[cell(mutant.state, mutant.symbol)].iter().any(exposes)
    };
    mutants.iter().filter(is_caught).count() as f64 / mutants.len() as f64
}

fn labels(machine: &Machine, from: StateId, word: &[Symbol]) -> impl Iterator<Item = Label> {
    word.iter().scan(from, |state, &symbol| {
        let Transition { target, label } = machine.step(*state, symbol);
        *state = target;
        Some(label)
    })
}

/// The share of the triples of steps from each state that `executions` take, of those whose first
/// two enter no trap. A mutant that adds two states differs on just one such triple.
pub fn triples_taken(truth: &Machine, executions: &[Word]) -> f64 {
    let live = truth.live_steps();
    let after = |state: StateId, symbol| truth.step(state, symbol).target;
    let mut taken = HashSet::new();
    for word in executions {
        let mut state = StateId::START;
        for triple in word.windows(3) {
            taken.insert((state, triple[0], triple[1], triple[2]));
            state = after(state, triple[0]);
        }
    }
    let share = |(state, first): (StateId, Symbol)| {
        let seconds = &live[after(state, first).index()];
        let triples =
            seconds.iter().flat_map(|&b| truth.symbols().map(move |c| (state, first, b, c)));
        let count = triples.filter(|triple| taken.contains(triple)).count();
        (!seconds.is_empty()).then(|| count as f64 / (seconds.len() * truth.action_count()) as f64)
    };
    let firsts =
        truth.states().flat_map(|state| live[state.index()].iter().map(move |&a| (state, a)));
    let shares: Vec<f64> = firsts.filter_map(share).collect();
    shares.iter().sum::<f64>() / shares.len() as f64
}

/// Runs a test, and keeps every sequence that it executed, with the actions numbered as it lists them.
pub fn run_and_keep(mut test: Adequacy) -> (Report, Vec<Word>) {
    let kept = Arc::new(Mutex::new(Vec::new()));
    let keeper = Arc::clone(&kept);
    let listed = Vocabulary::with_actions(test.plan.source.actions());
    let sorted = in_order_of_name(listed.actions().to_vec());
    let symbols = listed.word(&sorted).expect("they are the same names");
    test.plan.instruments.tap = Some(Arc::new(move |_, _, word, _| {
        keeper.lock().unwrap().push(word.iter().map(|symbol| symbols[symbol.index()]).collect());
    }));
    let report = test.run().expect("the options are valid");
    (report, std::mem::take(&mut kept.lock().unwrap()))
}
