//! Random walks that each have a taste of their own (Groce and others, *Swarm Testing*, 2012).
//!
//! Under even odds, actions that undo each other keep a system small, and keys seldom collide.

use crate::exec::Executor;
use crate::model::{Kind, Kinds, Machine, StateId, Symbol, Word};
use crate::random::Random;
use std::rc::Rc;

/// A walk draws each kind's weight from these: some are left out, and a few dominate.
const WEIGHTS: [usize; 5] = [0, 1, 1, 4, 16];
/// A walk keeps to about this many of a kind's actions, so that keys collide in some.
const VARIETIES: [usize; 3] = [3, 8, usize::MAX];
/// A walk has up to one of these many steps.
const LENGTHS: [usize; 3] = [8, 40, 100];
const MOST_REDRAWS: usize = 16;

#[derive(Clone)]
pub struct Swarm(Rc<[Vec<Choice>]>);

#[derive(Clone, Copy)]
struct Choice {
    symbol: Symbol,
    /// Actions with one key are favoured together.
    key: usize,
}

/// Whether a kind with many actions comes up more often.
#[derive(Clone, Copy)]
pub enum Odds {
    ByKind,
    Between,
    ByAction,
}

pub struct ActionWeights<'s> {
    swarm: &'s Swarm,
    /// Each kind, as often as its weight.
    urn: Vec<usize>,
    variety: usize,
    salt: u64,
}

impl Swarm {
    pub fn new(executor: &Executor) -> Self {
        let kinds: &Kinds = &executor.kinds;
        let mut choices = vec![Vec::new(); kinds.count()];
        for symbol in Symbol::all(executor.action_count()) {
            let real = executor.real(symbol);
            let (Kind(kind), arguments) = (kinds.of(real), kinds.arguments(real));
            let key = arguments.first().map_or(0, |argument| argument.key);
            choices[kind as usize].push(Choice { symbol, key });
        }
        choices.retain(|of_kind| !of_kind.is_empty());
        Self(choices.into())
    }

    pub fn action_weights(&self, random: &mut Random) -> ActionWeights<'_> {
        let action_weights = self.weighted(Odds::ByKind, &WEIGHTS, random);
        ActionWeights {
            variety: VARIETIES[random.below(VARIETIES.len())],
            salt: random.bits() | 1,
            ..action_weights
        }
    }

    /// Each kind gets one of `weights`, on top of `odds`.
    pub fn weighted(
        &self,
        odds: Odds,
        weights: &[usize],
        random: &mut Random,
    ) -> ActionWeights<'_> {
        let mut urn = Vec::new();
        while urn.is_empty() {
            for (kind, choices) in self.0.iter().enumerate() {
                let share = match odds {
                    Odds::ByKind => 1,
                    Odds::Between => choices.len().isqrt(),
                    Odds::ByAction => choices.len(),
                };
                urn.resize(urn.len() + share * weights[random.below(weights.len())], kind);
            }
        }
        ActionWeights { urn, ..self.even() }
    }

    /// Each kind as often as `steps` has it; or even odds, if there are none.
    pub fn like(&self, steps: &[Symbol]) -> ActionWeights<'_> {
        let kind = |step: &Symbol| {
            self.0.iter().position(|choices| choices.iter().any(|choice| choice.symbol == *step))
        };
        let urn: Vec<usize> = steps.iter().filter_map(kind).collect();
        if urn.is_empty() { self.even() } else { ActionWeights { urn, ..self.even() } }
    }

    /// Even odds for each kind.
    pub fn even(&self) -> ActionWeights<'_> {
        ActionWeights {
            swarm: self,
            urn: (0..self.0.len()).collect(),
            variety: usize::MAX,
            salt: 1,
        }
    }

    pub fn walk(&self, steps: usize, random: &mut Random) -> Word {
        self.action_weights(random).walk(steps, random)
    }

    pub fn length(random: &mut Random) -> usize {
        let longest = LENGTHS[random.below(LENGTHS.len())];
        random.between(1, longest)
    }
}

impl ActionWeights<'_> {
    pub fn step(&self, random: &mut Random) -> Symbol {
        let choices = &self.swarm.0[self.urn[random.below(self.urn.len())]];
        let mut redraws = 0;
        loop {
            let Choice { symbol, key } = choices[random.below(choices.len())];
            let rank = (key as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ self.salt;
            let rank = (rank.wrapping_mul(self.salt) >> 32) as usize % choices.len();
            redraws += 1;
            if rank < self.variety || redraws > MOST_REDRAWS {
                return symbol;
            }
        }
    }

    pub fn walk(&self, steps: usize, random: &mut Random) -> Word {
        (0..steps).map(|_| self.step(random)).collect()
    }

    /// A walk that `guide` expects neither to end nor to fall into a trap. `live` are its live steps.
    pub fn walk_along(
        &self,
        guide: &Machine,
        live: &[Word],
        steps: usize,
        random: &mut Random,
    ) -> Word {
        let (mut word, mut state) = (Word::new(), StateId::START);
        while word.len() < steps {
            let here = &live[state.index()];
            let is_live = |symbol: &Symbol| here.binary_search(symbol).is_ok();
            let liked = (0..MOST_REDRAWS).map(|_| self.step(random)).find(is_live);
            let Some(symbol) = liked.or_else(|| random.pick(here).copied()) else { break };
            word.push(symbol);
            state = guide.step(state, symbol).target;
        }
        word
    }
}
