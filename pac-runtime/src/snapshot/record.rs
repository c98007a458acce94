//! Makes a snapshot that the system has been seen to agree with.

use super::checks::Checks;
use super::{Snapshot, numbering};
use crate::lab::{Halt, Lab};
use crate::model::{Machine, Model, Word};

impl Snapshot {
    /// Executes all the checks of a snapshot of `machine`. `None` if the system fails one.
    pub fn record(
        lab: &mut Lab,
        machine: &Machine,
        repeats: usize,
        previous: Option<&Self>,
    ) -> Result<Option<Self>, Halt> {
        // The lab's actions are in order of name, as a snapshot's are.
        let model = Model::new(machine, &lab.vocabulary);
        let numbers = numbering::carry_over(previous, &model);
        let snapshot = Self { model, numbers, repeats, depth: lab.options.max_len };
        let Checks { core, wider } = snapshot.checks();
        let words: Vec<Word> = [core, wider].concat();
        lab.announce("verifying the snapshot", words.len());
        lab.unmetered(|lab| lab.ask(words.clone()))?;
        let agrees = |word: &Word| lab.tree.answer(word) == Some(machine.predict(word));
        Ok(words.iter().all(agrees).then_some(snapshot))
    }
}
