//! Walks of which every step moves. Two states that are taken for one may part only after four or
//! five such steps, and other walks spend most of theirs standing still.

use crate::collections::{CollectVec, Order};
use crate::explore::learn::model_walks::Walks;
use crate::model::{Components, Machine, Paths, StateId, Word};
use crate::random::Random;

const STEPS: usize = 32;
/// The paths that the walks are meant to cover have this many steps.
const PATH: usize = 5;
/// The most steps in all, for each pair of states, and at most.
const STEPS_PER_PAIR: usize = 80;
const MOST_STEPS: usize = 400_000;

/// Enough walks to cover most paths of [`PATH`] steps, each of which changes the state.
pub fn moving_walks(machine: &Machine, walks: &Walks, random: &mut Random) -> Vec<Word> {
    let (paths, components) = (Paths::new(machine, StateId::START), Components::new(machine));
    // For each state, the actions to each other state from which there is a way back.
    let moves_of = |from: StateId| {
        let target = |&symbol: &_| machine.step(from, symbol).target;
        let is_round = |to: StateId| to != from && components.are_joined(from, to);
        let mut symbols: Word =
            machine.symbols().filter(|symbol| is_round(target(symbol))).collect_vec();
        symbols.order_by_key(target);
        symbols.chunk_by(|a, b| target(a) == target(b)).map(<[_]>::to_vec).collect_vec()
    };
    let moves: Vec<Vec<Word>> = machine.states().map(moves_of).collect_vec();
    let mut counts = vec![1usize; moves.len()];
    for _ in 0..PATH {
        let onward =
            |from: StateId, ways: &Word| counts[machine.step(from, ways[0]).target.index()];
        let count = |from: StateId| moves[from.index()].iter().map(|ways| onward(from, ways)).sum();
        counts =
            machine.states().map(count).map(|count: usize| count.min(MOST_STEPS)).collect_vec();
    }
    let steps =
        counts.iter().sum::<usize>().min(STEPS_PER_PAIR * moves.len().pow(2)).min(MOST_STEPS);
    let starts = machine.states().filter(|state| !moves[state.index()].is_empty()).cycle();
    let walk = |mut state: StateId| {
        let mut word = paths.to(state).unwrap_or_default();
        for _ in 0..STEPS {
            let Some(&symbol) =
                random.pick(&moves[state.index()]).and_then(|ways| random.pick(ways))
            else {
                break;
            };
            word.push(symbol);
            state = machine.step(state, symbol).target;
        }
        walks.pad(&mut word, random);
        word
    };
    starts.take(steps.div_ceil(STEPS)).map(walk).collect_vec()
}
