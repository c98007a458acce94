//! Runs what was explored today on another revision too, and writes up where the two differ.

use super::summary::MOST_DIFFERENCES;
use crate::Report;
use crate::exec::{Executor, Fault, FaultKind, Reference, Stop};
use crate::explore::shrink::shrink;
use crate::explore::{Effort, varied_walks};
use crate::model::{NodeId, Tree, Word};
use crate::order::Order;
use crate::random::Random;
use crate::remote::{RemoteCommand, RemoteDriver};
use crate::report::{AgainstNote, Difference};
use crate::values::Asked;

/// Of what was explored, at most this many steps are run again.
const MOST_STEPS: usize = 1_000_000;
/// A small model closes in few executions, which need not show many of its values.
const FRESH_ROUNDS: usize = 2;

#[derive(Clone)]
pub struct Revision {
    /// As reports give it.
    pub name: String,
    pub remote: RemoteCommand,
}

impl Revision {
    pub(super) fn compare(&self, executor: &mut Executor, report: &mut Report) -> Result<(), Stop> {
        let words = choose(executor);
        executor.announce("comparing with the other revision", words.len());
        let reference = executor
            .reference
            .replace(Reference::remote(RemoteDriver::new(self.remote.clone(), executor.options)));
        let found = executor.unmetered(|executor| differences(executor, &words));
        let remote = std::mem::replace(&mut executor.reference, reference);
        let mut differences = found?;
        remote.iter().flat_map(Reference::notes).for_each(|note| report.note(note));
        differences.order_by_key(|difference| difference.actions.len());
        report.details.against = Some(AgainstNote {
            revision: self.name.clone(),
            sequences: remote.map_or(0, |remote| remote.sequences),
            differs: !differences.is_empty(),
        });
        let advice = "if that is meant, there is nothing to accept; if not, `cargo pac replay` shows each step".to_owned();
        report.change(differences, &format!(", against {}", self.name), advice);
        Ok(())
    }
}

/// The shortest first.
fn choose(executor: &mut Executor) -> Vec<Word> {
    let mut random = Random::new(executor.options.seed);
    let trees = [Some(&executor.tree), executor.drawn.as_ref().map(|drawn| &drawn.tree)];
    let mut executed: Vec<(&Tree, NodeId)> = trees
        .into_iter()
        .flatten()
        .flat_map(|tree| tree.executions().map(move |node| (tree, node)))
        .collect();
    random.shuffle(&mut executed);
    let mut steps = 0;
    executed.retain(|(tree, node)| {
        steps += tree.depth(*node);
        steps <= MOST_STEPS
    });
    let mut words: Vec<Word> = executed.into_iter().map(|(tree, node)| tree.word(node)).collect();
    words.extend(varied_walks(
        executor,
        &[],
        FRESH_ROUNDS * Effort::of(executor.options).round,
        &mut random,
    ));
    words.order_by_key(Vec::len);
    words
}

/// One for each of a few kinds.
fn differences(executor: &mut Executor, words: &[Word]) -> Result<Vec<Difference>, Stop> {
    let (mut found, mut batches) = (Vec::new(), words.chunks(crate::exec::BATCH).peekable());
    while let Some(batch) = batches.peek().filter(|_| found.len() < MOST_DIFFERENCES) {
        let fault = match executor.attempt(batch) {
            Err(Stop::Fault(fault @ Fault { kind: FaultKind::Differs { .. }, .. })) => fault,
            other => {
                other?;
                batches.next();
                continue;
            }
        };
        let Fault { word, kind: FaultKind::Differs { ours, theirs } } =
            shrink(executor, fault, &|_, _| None)
        else {
            break;
        };
        let actions = executor.vocabulary.names(&word);
        let kind =
            Asked(executor.form(), &actions).kind(actions.len().saturating_sub(1)).into_owned();
        executor.reference.iter_mut().for_each(|reference| reference.excused.push(kind.clone()));
        found.push(Difference { actions, expected: theirs, observed: ours });
        // Each further hang would take the timeout, and a crash names no step to excuse.
        if executor.statistics.hangs > 0
            || executor.reference.as_ref().is_some_and(|reference| reference.has_crashed)
        {
            break;
        }
    }
    Ok(found)
}
