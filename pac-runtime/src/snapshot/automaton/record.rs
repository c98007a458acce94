//! Makes a snapshot that the system has been seen to agree with.

use super::checks::Checks;
use super::{Automaton, execute, numbering};
use crate::exec::{Executor, Stop};
use crate::model::{Machine, Model, NodeId, StateId, Tree, Word};

impl Automaton {
    /// Executes all the checks of a snapshot of `machine`. `None` if the system fails one.
    pub fn record(
        executor: &mut Executor,
        machine: &Machine,
        repeats: Option<usize>,
        previous: Option<&Self>,
    ) -> Result<Option<Self>, Stop> {
        if !explains(machine, &executor.tree) {
            return Ok(None);
        }
        // The executor's actions are in order of name, as a snapshot's are.
        let model = Model::new(machine, &executor.vocabulary);
        let numbers = numbering::carry_over(previous, &model);
        let snapshot = Self { model, numbers, repeats, depth: executor.options.max_len };
        let Checks { core, wider } = snapshot.checks();
        let words: Vec<Word> = [core, wider].concat();
        execute(executor, "verifying the snapshot", words.clone())?;
        let agrees = |word: &Word| executor.tree.answer(word) == Some(machine.predict(word));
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
