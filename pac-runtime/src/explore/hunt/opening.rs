//! The first walks, which are made to meet a shallow bug in as few steps as possible.

use super::swarm::{Odds, Swarm};
use crate::lab::Lab;
use crate::model::{Symbol, Word};
use crate::random::Random;
use std::collections::BTreeSet;

/// The walks take these turns: odds between the kinds, their weights, and the most steps. Even
/// weights find most bugs soonest, and uneven ones the rest, which take a large or lopsided state.
const TURNS: [(Odds, &[usize], usize); 4] = [
    (Odds::ByAction, &[1], 32),
    (Odds::ByAction, &[0, 1, 1, 2, 4], 48),
    (Odds::Between, &[1], 32),
    (Odds::ByAction, &[0, 1, 1, 4, 16], 48),
];
/// A shorter walk spends its steps on getting started.
const FEWEST_STEPS: usize = 12;
/// One step in this many takes up the latest key again.
const SAME_KEY: usize = 4;
/// A step is drawn up to this many times, in search of an action or a pair that no walk has had.
const DRAWS: usize = 6;

pub(super) fn first_walks(lab: &Lab, count: usize, random: &mut Random) -> Vec<Word> {
    let (swarm, kinds) = (Swarm::new(lab), &lab.kinds);
    let key_of = |symbol: Symbol| kinds.arguments(symbol).first().map(|argument| argument.key);
    let (mut is_taken, mut pairs) = (vec![false; lab.action_count()], BTreeSet::new());
    let walk = |&(odds, weights, longest): &(Odds, &[usize], usize)| {
        let (taste, mut word, mut key) = (swarm.weighted(odds, weights, random), Word::new(), None);
        for _ in 0..random.between(FEWEST_STEPS, longest).min(lab.max_len()) {
            let mut best = (usize::MAX, Symbol(0));
            for _ in 0..DRAWS {
                let mut symbol = taste.step(random);
                if key.is_some() && random.one_in(SAME_KEY) {
                    let mut alike = kinds.actions(kinds.of(symbol)).to_vec();
                    alike.retain(|&other| key_of(other) == key);
                    symbol = random.pick(&alike).copied().unwrap_or(symbol);
                }
                let staleness = usize::from(is_taken[symbol.index()])
                    + usize::from(pairs.contains(&(word.last().copied(), symbol)));
                best = if staleness < best.0 { (staleness, symbol) } else { best };
                if staleness == 0 {
                    break;
                }
            }
            let symbol = best.1;
            is_taken[symbol.index()] = true;
            pairs.insert((word.last().copied(), symbol));
            key = key_of(symbol).or(key);
            word.push(symbol);
        }
        word
    };
    TURNS.iter().cycle().take(count).map(walk).collect()
}
