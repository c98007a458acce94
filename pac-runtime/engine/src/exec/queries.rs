//! A learner's membership queries, on top of [`Executor::run`]. They are about the actions of the
//! sub-alphabet, if there is one.

use super::{BATCH, Executor, Stop};
use crate::collections::CollectVec;
use crate::model::{Label, Word};
use crate::system::Wants;

/// A system with more distinct outputs than this can't be learned whole.
const MOST_OUTPUTS: usize = 2_000;

impl Executor<'_> {
    /// Executes every word, known or not, and gives the labels of each.
    pub fn execute(&mut self, words: &[Word]) -> Result<Vec<Vec<Label>>, Stop> {
        if self.sub_alphabet.is_some() {
            return self.execute_through_sub_alphabet(words);
        }
        Ok(self.run(words, Wants::REPLIES)?.into_iter().map(|case| case.answer).collect_vec())
    }

    /// Those of `words` that are within `max_len`, and that the tree can't answer yet.
    pub fn unanswered(&self, mut words: Vec<Word>) -> Vec<Word> {
        words.retain(|word| word.len() <= self.max_len() && !self.tree.knows(word));
        words
    }

    /// Has the tree answer all of `words`, unless the system turns out to have too many outputs.
    pub fn ask(&mut self, words: Vec<Word>) -> Result<(), Stop> {
        let words = self.unanswered(words);
        words
            .chunks(BATCH)
            .try_for_each(|batch| self.execute(batch).and_then(|_| self.check_outputs()))
    }

    /// A learner calls this between batches. A hold-out does not, since its size is fixed.
    pub fn check_outputs(&self) -> Result<(), Stop> {
        let has_too_many =
            self.sub_alphabet.is_none() && self.vocabulary.outputs().len() > MOST_OUTPUTS;
        if has_too_many { Err(Stop::TooManyOutputs) } else { Ok(()) }
    }
}
