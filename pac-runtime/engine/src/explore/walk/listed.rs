//! Walks over the actions of a model, which are all listed.

use super::generator::{Alphabet, LOPSIDED, Odds, Spread, WalkGenerator, Walker};
use crate::collections::CollectVec;
use crate::exec::Executor;
use crate::model::{Machine, StateId, Symbol, Word};
use crate::random::Random;
use std::rc::Rc;

/// A walk keeps to about this many of a kind's actions, so that keys collide in some walks.
const VARIETIES: [usize; 3] = [3, 8, usize::MAX];
const MOST_REDRAWS: usize = 16;

/// The actions that the executor lists, by kind.
#[derive(Clone)]
pub struct Listed(Rc<[Vec<Keyed>]>);

/// An action, and the key that its first argument names. Actions with one key are favoured together.
#[derive(Clone, Copy)]
struct Keyed {
    symbol: Symbol,
    key: usize,
}

/// The keys that one walk favours: the first `variety`, in an order that `salt` decides.
pub struct FavouredKeys {
    variety: usize,
    salt: u64,
}

impl Alphabet for Listed {
    type Action = Symbol;
    type Arguments = FavouredKeys;
    const WEIGHTS: &[&[usize]] = &[LOPSIDED];

    fn kind_count(&self) -> usize {
        self.0.len()
    }

    fn share(&self, kind: usize, odds: Odds) -> usize {
        match odds {
            Odds::ByKind => 1,
            Odds::Between => self.0[kind].len().isqrt(),
            Odds::ByAction => self.0[kind].len(),
        }
    }

    fn arguments(&self, spread: Spread, _: &[Symbol], random: &mut Random) -> FavouredKeys {
        if spread == Spread::Plain {
            return FavouredKeys { variety: usize::MAX, salt: 1 };
        }
        FavouredKeys { variety: VARIETIES[random.below(VARIETIES.len())], salt: random.bits() | 1 }
    }

    fn draw(&self, kind: usize, favoured: &mut FavouredKeys, random: &mut Random) -> Symbol {
        let (actions, mut redraws) = (&self.0[kind], 0);
        loop {
            let Keyed { symbol, key } = actions[random.below(actions.len())];
            let rank = (key as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ favoured.salt;
            let rank = (rank.wrapping_mul(favoured.salt) >> 32) as usize % actions.len();
            redraws += 1;
            if rank < favoured.variety || redraws > MOST_REDRAWS {
                return symbol;
            }
        }
    }

    fn edit(&self, _: &Symbol, favoured: &mut FavouredKeys, random: &mut Random) -> Symbol {
        self.draw(random.below(self.kind_count()), favoured, random)
    }
}

impl WalkGenerator<Listed> {
    /// A generator over the actions of the model. Where arguments are drawn, those are the samples.
    pub fn listed(executor: &Executor) -> Self {
        let mut by_kind = vec![Vec::new(); executor.kinds.count()];
        for symbol in Symbol::all(executor.action_count()) {
            let real = executor.real(symbol);
            let key = executor.kinds.arguments(real).first().map_or(0, |argument| argument.key);
            by_kind[executor.kinds.of(real).index()].push(Keyed { symbol, key });
        }
        by_kind.retain(|actions| !actions.is_empty());
        Self { actions: Listed(by_kind.into()), max_len: executor.max_len() }
    }

    /// A walker that takes each kind as often as `steps` does, or evenly if there are no steps.
    pub fn imitating(&self, steps: &[Symbol], random: &mut Random) -> Walker<'_, Listed> {
        let kind = |step: &Symbol| {
            self.actions.0.iter().position(|actions| actions.iter().any(|it| it.symbol == *step))
        };
        let (urn, even) =
            (steps.iter().filter_map(kind).collect_vec(), self.even(Spread::Plain, random));
        if urn.is_empty() { even } else { Walker { urn, ..even } }
    }

    /// Walks of thousands of steps, kept out of the traps that `guide` knows.
    pub fn long_walks_along(
        &self,
        guide: &Machine,
        count: usize,
        random: &mut Random,
    ) -> Vec<Word> {
        let live = guide.live_steps();
        let walk = |nth| {
            let (mut walker, steps) = self.long(nth, random);
            walker.walk_along(guide, &live, steps, random)
        };
        (0..count).map(walk).collect_vec()
    }
}

impl Walker<'_, Listed> {
    /// A walk that `guide` expects neither to end nor to fall into a trap. `live` are its live steps.
    pub fn walk_along(
        &mut self,
        guide: &Machine,
        live: &[Word],
        steps: usize,
        random: &mut Random,
    ) -> Word {
        let (mut word, mut state) = (Word::new(), StateId::START);
        while word.len() < steps {
            let here = &live[state.index()];
            let is_live = |symbol: &Symbol| here.binary_search(symbol).is_ok();
            let favoured = (0..MOST_REDRAWS).map(|_| self.step(random)).find(is_live);
            let Some(symbol) = favoured.or_else(|| random.pick(here).copied()) else { break };
            word.push(symbol);
            state = guide.step(state, symbol).target;
        }
        word
    }
}
