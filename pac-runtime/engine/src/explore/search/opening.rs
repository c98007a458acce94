//! The first walks, which are made to meet a shallow bug in as few steps as possible.

use crate::exec::Executor;
use crate::explore::walk::{ActionWeights, Odds, Swarm};
use crate::model::{Case, Kinds, Symbol, Word};
use crate::random::Random;
use std::collections::BTreeSet;
use std::rc::Rc;

/// The walks take these turns: odds between the kinds, their weights, and the most steps. Even
/// weights find most bugs soonest, and uneven ones the rest, which take a large or lopsided state.
const TURNS: [(Odds, &[usize], usize); 4] = [
    (Odds::ByAction, &[1], 32),
    (Odds::ByAction, &[0, 1, 1, 2, 4], LONGEST),
    (Odds::Between, &[1], 32),
    (Odds::ByAction, &[0, 1, 1, 4, 16], LONGEST),
];
const LONGEST: usize = 48;
/// A shorter walk spends its steps on getting started.
const FEWEST_STEPS: usize = 12;
/// One step in this many takes up the latest key again.
const SAME_KEY: usize = 4;
/// A step is drawn up to this many times, in search of an action or a pair that no walk has had.
const DRAWS: usize = 6;
/// Skips are counted in stretches of this many steps.
const STRETCH: usize = 4;
/// A system is used up where this many more steps in a hundred are skipped than at its start.
const USED_UP: usize = 40;
/// The walks that have not used it up by then are the ones that matter.
const FEWEST_USEFUL: usize = 20;

pub struct Opening {
    swarm: Swarm,
    kinds: Rc<Kinds>,
    max_len: usize,
    walks: usize,
    is_taken: Vec<bool>,
    pairs: BTreeSet<(Option<Symbol>, Symbol)>,
    /// For each stretch, the steps that were skipped, and all.
    skips: [(usize, usize); LONGEST / STRETCH],
}

impl Opening {
    pub fn new(executor: &Executor) -> Self {
        Self {
            swarm: Swarm::new(executor),
            kinds: Rc::clone(&executor.kinds),
            max_len: executor.max_len(),
            walks: 0,
            is_taken: vec![false; executor.action_count()],
            pairs: BTreeSet::new(),
            skips: Default::default(),
        }
    }

    pub fn learn(&mut self, case: &Case) {
        for (step, label) in case.answer.iter().enumerate() {
            let (skipped, all) = &mut self.skips[step / STRETCH];
            (*skipped, *all) = (*skipped + usize::from(!label.is_scored()), *all + 1);
        }
    }

    /// Some systems close or break early in a walk, and the rest of it is wasted.
    fn useful_steps(&self) -> usize {
        let share = |&(skipped, all): &(usize, usize)| 100 * skipped / all.max(1);
        let is_used_up = |stretch: &_| share(stretch) >= share(&self.skips[0]) + USED_UP;
        self.skips
            .iter()
            .position(is_used_up)
            .map_or(LONGEST, |nth| FEWEST_USEFUL.max(STRETCH * (nth + 1)))
    }

    pub fn walk(&mut self, random: &mut Random) -> Word {
        let (odds, weights, longest) = TURNS[self.walks % TURNS.len()];
        self.walks += 1;
        let swarm = self.swarm.clone();
        let (action_weights, mut word, mut key) =
            (swarm.weighted(odds, weights, random), Word::new(), None);
        let steps = random.between(FEWEST_STEPS, longest).min(self.useful_steps());
        while word.len() < steps.min(self.max_len) {
            let symbol = self.step(&action_weights, word.last().copied(), key, random);
            self.is_taken[symbol.index()] = true;
            self.pairs.insert((word.last().copied(), symbol));
            key = self.key_of(symbol).or(key);
            word.push(symbol);
        }
        word
    }

    fn key_of(&self, symbol: Symbol) -> Option<usize> {
        self.kinds.arguments(symbol).first().map(|argument| argument.key)
    }

    fn step(
        &self,
        action_weights: &ActionWeights,
        last: Option<Symbol>,
        key: Option<usize>,
        random: &mut Random,
    ) -> Symbol {
        let mut best = (usize::MAX, Symbol(0));
        for _ in 0..DRAWS {
            let mut symbol = action_weights.step(random);
            if key.is_some() && random.one_in(SAME_KEY) {
                let mut alike = self.kinds.actions(self.kinds.of(symbol)).to_vec();
                alike.retain(|&other| self.key_of(other) == key);
                symbol = random.pick(&alike).copied().unwrap_or(symbol);
            }
            let staleness = usize::from(self.is_taken[symbol.index()])
                + usize::from(self.pairs.contains(&(last, symbol)));
            if staleness == 0 {
                return symbol;
            }
            best = if staleness < best.0 { (staleness, symbol) } else { best };
        }
        best.1
    }
}
