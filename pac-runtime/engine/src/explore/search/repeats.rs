//! Looks for answers that vary, by running sequences again.
//!
//! A hash table that misplaces a key finds it under one hash seed in a hundred or so. So the
//! sequences that are repeated are those which miss a key that an earlier step has used, and each
//! goes on to look up its other keys. Every key that is lost is then a chance to see two answers.

use crate::collections::{CollectVec, Order, SortedMap, SortedSet};
use crate::data::Datum;
use crate::exec::{Executor, Stop};
use crate::explore::Effort;
use crate::model::{Case, Word};
use crate::system::Wants;

const REPEATS: usize = 8;
/// The repeats take at most this many times the steps that cycles get.
const CYCLES_WORTH: usize = 4;
const MOST_LOOK_UPS: usize = 16;

/// A step that was refused, though an earlier step succeeded with the same first argument.
pub(super) struct Miss {
    /// Up to and including the refused step.
    word: Word,
    /// The kinds of action from the step that succeeded to the one that was refused.
    kinds: SortedSet<usize>,
}

impl Miss {
    /// Of the misses in `case`, the first that involves the fewest kinds of action. The fewer they
    /// are, the less likely it is that one of them was meant to remove the key.
    pub fn of(executor: &Executor, case: &Case) -> Option<Self> {
        let drawn = executor.drawn.as_ref()?;
        let (mut successes, mut latest_of_kind) = (SortedMap::new(), SortedMap::new());
        let mut best: Option<Self> = None;
        for (step, (&symbol, label)) in case.word.iter().zip(&case.answer).enumerate() {
            let action = drawn.datum(symbol);
            latest_of_kind.insert(action.index(), step);
            let Some(key) = action.parts().first() else { continue };
            if label.is_ok() {
                successes.insert(key, step);
            } else if label.is_refused()
                && !label.ends()
                && let Some(success) = successes.get(key)
            {
                let since = latest_of_kind.iter().filter(|(_, latest)| *latest >= success);
                let kinds = SortedSet::from_iter(since.map(|(&kind, _)| kind));
                if best.as_ref().is_none_or(|it| kinds.len() < it.kinds.len()) {
                    best = Some(Self { word: case.word[..=step].to_vec(), kinds });
                }
            }
        }
        best
    }

    /// Its sequence, and then the refused action with each of the latest other keys.
    fn with_look_ups(&self, executor: &mut Executor) -> Word {
        let walk = executor.data(&self.word);
        let (Some(drawn), Some(refused)) = (&executor.drawn, walk.last()) else {
            return Word::new();
        };
        let mut keys = SortedSet::from_iter(refused.parts().first());
        let others = walk.iter().rev().filter_map(|it| it.parts().first());
        let look_up = |key: &Datum| {
            let rest = refused.parts().iter().skip(1);
            Datum::Variant(refused.index(), [key].into_iter().chain(rest).cloned().collect_vec())
        };
        let look_ups = others.filter(|key| keys.insert(key)).map(look_up);
        let look_ups =
            look_ups.filter(|it| drawn.shape.is_safe(it)).take(MOST_LOOK_UPS).collect_vec();
        let mut word = [self.word.clone(), executor.word_of(&look_ups)].concat();
        word.truncate(executor.max_len());
        word
    }
}

/// Runs as many of `misses` as the effort allows, several times each. Those of few kinds of action
/// come first, but no one set of kinds takes all the steps.
pub(super) fn repeat(executor: &mut Executor, misses: &[Miss], effort: Effort) -> Result<(), Stop> {
    let mut counts = SortedMap::new();
    let mut ranked = misses
        .iter()
        .map(|miss| {
            let count = counts.get_or_insert(&miss.kinds, 0_usize);
            *count += 1;
            (count.ilog2() as usize + 2 * miss.kinds.len(), miss)
        })
        .collect_vec();
    ranked.order_by_key(|(rank, miss)| (*rank, miss.word.len()));
    let (mut words, mut steps) = (Vec::new(), 0);
    for (_, miss) in ranked {
        let word = miss.with_look_ups(executor);
        steps += REPEATS * word.len();
        if steps > CYCLES_WORTH * effort.cycle_steps {
            break;
        }
        words.push(word);
    }
    (0..REPEATS).try_for_each(|_| executor.run(&words, Wants::REPLIES).map(drop))
}
