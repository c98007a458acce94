//! Puts questions to the system, and compares its answers with a model's.

use crate::collections::CollectVec;
use crate::exec::{Executor, Stop};
use crate::model::{Machine, Word};

/// Executes sequences in batches, and notes any *surprise*: an answer that the model did not predict.
pub struct ConformanceCheck<'m> {
    machine: &'m Machine,
    batch: usize,
    stops_early: bool,
    is_surprised: bool,
}

impl<'m> ConformanceCheck<'m> {
    pub fn new(machine: &'m Machine, batch: usize, stops_early: bool) -> Self {
        Self { machine, batch, stops_early, is_surprised: false }
    }

    pub fn is_surprised(&self) -> bool {
        self.is_surprised
    }

    /// As [`Self::all`], but a surprise does not stop it. False if `words` brought one.
    pub fn through(&mut self, executor: &mut Executor, words: Vec<Word>) -> Result<bool, Stop> {
        let mut own = Self::new(self.machine, self.batch, false);
        let asked = own.all(executor, &mut words.into_iter());
        self.is_surprised |= own.is_surprised;
        asked.map(|_| !own.is_surprised)
    }

    /// Asks what the tree can't answer. False if it stopped at a surprise.
    pub fn all(
        &mut self,
        executor: &mut Executor,
        words: &mut dyn Iterator<Item = Word>,
    ) -> Result<bool, Stop> {
        loop {
            let mut batch: Vec<Word> = words.take(self.batch).collect_vec();
            if batch.is_empty() {
                return Ok(true);
            }
            batch.retain(|word| !executor.tree.knows(word));
            let answers = executor.execute(&batch);
            // Where the budget ran out within the batch, the tree has the answers that did come.
            let differs = |word: &Word| {
                executor
                    .tree
                    .answer(word)
                    .is_some_and(|answer| answer != self.machine.predict(word))
            };
            self.is_surprised |= match &answers {
                Ok(answers) => {
                    batch.iter().zip(answers).any(|(w, a)| *a != self.machine.predict(w))
                }
                Err(_) => batch.iter().any(differs),
            };
            answers?;
            executor.check_outputs()?;
            if self.is_surprised && self.stops_early {
                return Ok(false);
            }
        }
    }
}
