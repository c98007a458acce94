//! Makes a snapshot that the system has been seen to agree with.

use super::checks::Checks;
use super::{Automaton, numbering};
use crate::lab::{Halt, Lab};
use crate::model::{Machine, Model, NodeId, StateId, Tree, Word};

impl Automaton {
    /// Executes all the checks of a snapshot of `machine`. `None` if the system fails one.
    pub fn record(
        lab: &mut Lab,
        machine: &Machine,
        repeats: Option<usize>,
        previous: Option<&Self>,
    ) -> Result<Option<Self>, Halt> {
        if !explains(machine, &lab.tree) {
            return Ok(None);
        }
        // The lab's actions are in order of name, as a snapshot's are.
        let model = Model::new(machine, &lab.vocabulary);
        let numbers = numbering::carry_over(previous, &model);
        let snapshot = Self { model, numbers, repeats, depth: lab.options.max_len };
        let Checks { core, wider } = snapshot.checks();
        let words: Vec<Word> = [core, wider].concat();
        lab.announce("verifying the snapshot", words.len());
        lab.complete(words.clone())?;
        let agrees = |word: &Word| lab.tree.answer(word) == Some(machine.predict(word));
        Ok(words.iter().all(agrees).then_some(snapshot))
    }
}

/// An older snapshot's checks may have shown states that this run's exploration missed.
fn explains(machine: &Machine, tree: &Tree) -> bool {
    let mut reached = vec![StateId::START];
    NodeId::all(tree.node_count()).skip(1).all(|node| {
        let step = machine.step(reached[tree.parent(node).index()], tree.symbol(node));
        reached.push(step.target);
        !step.label.contradicts(tree.label(node))
    })
}
