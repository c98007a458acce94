//! Makes a snapshot that the system has been seen to agree with.

use super::checks::Checks;
use super::{Snapshot, numbering};
use crate::explore::{self, Explorer, Stage};
use crate::lab::{Halt, Lab};
use crate::model::{Model, Word};
use crate::random::Random;

/// A snapshot is written seldom and trusted long, so its model gets this many times the usual draws.
const THOROUGHNESS: usize = 10;
const MOST_ATTEMPTS: usize = 30;

impl Snapshot {
    /// Explores with a budget of its own. `None` if that finds no model which passes its checks.
    pub fn record(lab: &mut Lab, previous: Option<&Self>) -> Result<Option<Self>, Halt> {
        let mut explorer = Explorer::new(
            lab.action_count(),
            Vec::new(),
            Random::new(lab.options.seed).fork().fork(),
        );
        explorer.thoroughness = THOROUGHNESS;
        let ceiling = lab.tally.executions + lab.options.execution_limit();
        for _ in 0..MOST_ATTEMPTS {
            lab.limit = ceiling;
            let (inferred, Stage::Closed | Stage::Settled) = explorer.explore(lab, &|_| 0)? else {
                break;
            };
            let model = Model::new(&inferred.machine, &lab.vocabulary).sorted();
            let numbers = numbering::carry_over(previous, &model);
            let snapshot = Self {
                model,
                numbers,
                repeats: explore::repeats(lab.options),
                depth: lab.options.max_len,
            };

            let Checks { core, wider } = snapshot.checks();
            let in_lab = |word: &Word| {
                lab.vocabulary.word(&snapshot.model.vocabulary.names(word)).unwrap_or_default()
            };
            let words: Vec<Word> = core.iter().chain(&wider).map(in_lab).collect();
            lab.limit = usize::MAX;
            lab.announce("verifying the snapshot", words.len());
            lab.verify(words.clone())?;
            if words
                .iter()
                .all(|word| lab.tree.answer(word) == Some(inferred.machine.predict(word)))
            {
                return Ok(Some(snapshot));
            }
        }
        Ok(None)
    }
}
