//! Looks for answers that vary, by running sequences again.
//!
//! A hash table that misplaces a key finds it under one hash seed in a hundred or so. So the
//! sequences that are repeated are those which miss a key that an earlier step has used.

use crate::exec::{Executor, Stop};
use crate::explore::Effort;
use crate::model::{Case, Word};
use crate::system::Wants;
use std::collections::BTreeSet;

const MOST_REPEATS: usize = 8;
/// The repeats take at most this many times the steps that cycles get.
const CYCLES_WORTH: usize = 8;

/// The steps of `case` up to the last that was refused, though an earlier step succeeded with the
/// same first argument. `None` if there is no such step.
pub(super) fn up_to_last_miss(executor: &Executor, case: &Case) -> Option<Word> {
    let (drawn, mut keys, mut last) = (executor.drawn.as_ref()?, BTreeSet::new(), None);
    for (step, (&symbol, label)) in case.word.iter().zip(&case.answer).enumerate() {
        let Some(key) = drawn.datum(symbol).parts().first() else { continue };
        if label.is_ok() {
            keys.insert(key);
        } else if label.is_refused() && !label.ends() && keys.contains(key) {
            last = Some(step);
        }
    }
    last.map(|step| case.word[..=step].to_vec())
}

/// Runs each of `words` again, as often as the effort allows.
pub(super) fn repeat(executor: &mut Executor, words: &[Word], effort: Effort) -> Result<(), Stop> {
    let mut steps = 0;
    let is_affordable = |word: &&Word| {
        steps += word.len();
        steps <= CYCLES_WORTH * effort.cycle_steps
    };
    let repeats = words.iter().rev().cycle().take(MOST_REPEATS * words.len());
    executor
        .run(&Vec::from_iter(repeats.take_while(is_affordable).cloned()), Wants::REPLIES)
        .map(drop)
}
