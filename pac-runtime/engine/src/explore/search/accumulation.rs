//! Repeats each call that succeeds, so that whatever it adds to passes its limit: a count, a sum or a buffer.
//!
//! A random cycle seldom does that where the call needs an earlier one, as a deposit needs its account.

use crate::collections::SortedMap;
use crate::data::Datum;
use crate::exec::{Executor, Stop};
use crate::model::Case;
use crate::system::Wants;

/// A later success would make a long witness.
const EARLY_STEPS: usize = 12;
/// An action with a longer name has a long list or text, and to repeat that would take too long.
const LONGEST_NAME: usize = 48;

/// An action's last argument. An amount tends to come after the key that it is for.
fn amount(action: &Datum) -> f64 {
    action.parts().last().map_or(0.0, Datum::magnitude)
}

/// The largest amounts that the walks have passed, by variant.
#[derive(Default)]
pub(super) struct Amounts {
    /// The way to the success with the largest amount.
    successes: SortedMap<usize, Vec<Datum>>,
    /// The action with the largest amount. It may have been refused only for its key.
    actions: SortedMap<usize, Datum>,
}

impl Amounts {
    pub fn note(&mut self, executor: &Executor, case: &Case) {
        let Some(drawn) = executor.drawn.as_ref().filter(|_| case.answer.len() == case.word.len())
        else {
            return;
        };
        for (step, &symbol) in case.word.iter().enumerate().take(EARLY_STEPS) {
            if executor.vocabulary.name(symbol).len() > LONGEST_NAME {
                continue;
            }
            let action = drawn.datum(symbol);
            let exceeds = |old: Option<&Datum>| old.is_none_or(|it| amount(action) > amount(it));
            if exceeds(self.actions.get(&action.index())) {
                self.actions.insert(action.index(), action.clone());
            }
            let success = self.successes.get(&action.index()).and_then(|way| way.last());
            if case.answer[step].is_ok() && exceeds(success) {
                self.successes.insert(action.index(), executor.data(&case.word[..=step]));
            }
        }
    }

    /// Goes on from each success with its action so many `times`: as it was, and with the largest amount.
    pub fn repeat(&self, executor: &mut Executor, times: usize) -> Result<(), Stop> {
        let mut words = Vec::new();
        for (variant, way) in self.successes.iter() {
            let Some(last) = way.last() else { continue };
            let mut larger = last.clone();
            if let Some(largest) = self.actions[variant].parts().last()
                && let Some(amount) = larger.parts_mut().last_mut()
            {
                amount.clone_from(largest);
            }
            for action in [last.clone(), larger] {
                let repeats = executor.word_of(&[action]).repeat(times);
                let mut word = [executor.word_of(way), repeats].concat();
                word.truncate(executor.max_len());
                words.push(word);
            }
        }
        words.dedup();
        executor.run(&words, Wants::REPLIES).map(drop)
    }
}
