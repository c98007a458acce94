//! The first walks, which are made to meet a shallow bug in as few steps as possible.

use crate::collections::SortedSet;
use crate::exec::Executor;
use crate::explore::walk::{Listed, Spread, WalkGenerator, Walker};
use crate::model::{Case, Kinds, Symbol, Word};
use crate::random::Random;
use std::sync::Arc;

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

/// Makes the first walks over listed actions. Each favours the actions and pairs that no earlier walk
/// had, and stops where the earlier ones found the system used up.
pub struct Opening {
    generator: WalkGenerator<Listed>,
    kinds: Arc<Kinds>,
    walks: usize,
    is_taken: Vec<bool>,
    pairs: SortedSet<(Option<Symbol>, Symbol)>,
    /// For each stretch, the steps that were skipped, and all its steps.
    skips: Vec<(usize, usize)>,
}

impl Opening {
    pub fn new(executor: &Executor) -> Self {
        Self {
            generator: WalkGenerator::listed(executor),
            kinds: Arc::clone(&executor.kinds),
            walks: 0,
            is_taken: vec![false; executor.action_count()],
            pairs: SortedSet::new(),
            skips: Vec::new(),
        }
    }

    /// Counts the skipped steps of a walk that was run.
    pub fn learn(&mut self, case: &Case) {
        self.skips.resize(self.skips.len().max(case.answer.len().div_ceil(STRETCH)), (0, 0));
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
            .map_or(usize::MAX, |nth| FEWEST_USEFUL.max(STRETCH * (nth + 1)))
    }

    pub fn walk(&mut self, random: &mut Random) -> Word {
        let (mut walker, steps) = self.generator.opening(self.walks, Spread::Plain, random);
        self.walks += 1;
        let (mut word, mut key) = (Word::new(), None);
        for _ in 0..steps.min(self.useful_steps()) {
            let symbol = self.step(&mut walker, word.last().copied(), key, random);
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
        walker: &mut Walker<Listed>,
        last: Option<Symbol>,
        key: Option<usize>,
        random: &mut Random,
    ) -> Symbol {
        let mut best = (usize::MAX, Symbol(0));
        for _ in 0..DRAWS {
            let mut symbol = walker.step(random);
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
