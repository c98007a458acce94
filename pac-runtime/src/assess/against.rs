//! Runs what was explored today on another revision too, and writes up where the two differ.

use super::summary::MOST_DIFFERENCES;
use crate::Report;
use crate::exec::{BATCH, Executor, FaultKind, Found, Reference, Stop};
use crate::explore::shrink::shrink;
use crate::explore::{Effort, WalkGenerator};
use crate::model::{NodeId, Tree, Word};
use crate::order::Order;
use crate::random::Random;
use crate::remote::{RemoteCommand, RemoteDriver};
use crate::report::{AgainstNote, Difference};
use crate::system::Wants;
use crate::verdict::Finding;

/// Of what was explored, at most this many steps are run again.
const MOST_STEPS: usize = 1_000_000;
/// A small model closes in few executions, which need not show many of its values.
const FRESH_ROUNDS: usize = 2;

/// Another revision of the code, built with today's drivers.
#[derive(Clone)]
pub struct Revision {
    /// As reports give it.
    pub name: String,
    pub remote: RemoteCommand,
}

impl Revision {
    pub(super) fn compare(
        &self,
        executor: &mut Executor,
        report: &mut Report,
    ) -> Result<Finding, Stop> {
        let words = choose(executor);
        executor.announce("comparing with the other revision", words.len());
        let reference = executor
            .reference
            .replace(Reference::remote(RemoteDriver::new(self.remote.clone(), executor.options)));
        let found = executor.beside_budget(|executor| differences(executor, &words));
        let remote = std::mem::replace(&mut executor.reference, reference);
        let differences = found?;
        remote.iter().flat_map(Reference::notes).for_each(|note| report.note(note));
        report.details.against = Some(AgainstNote {
            revision: self.name.clone(),
            sequences: remote.map_or(0, |remote| remote.sequences),
            differs: !differences.is_empty(),
        });
        let next_step = "if that is meant, there is nothing to accept; if not, `cargo pac replay` shows each step".to_owned();
        Ok(Finding::Changes { differences, remark: format!(", against {}", self.name), next_step })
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
    let generator = WalkGenerator::listed(executor);
    let fresh = FRESH_ROUNDS * Effort::of(executor.options).round;
    words.extend((0..fresh).map(|_| generator.walk(&[], &mut random)));
    words.order_by_key(Vec::len);
    words
}

/// One for each of a few kinds of action, shortest first.
fn differences(executor: &mut Executor, words: &[Word]) -> Result<Vec<Difference>, Stop> {
    for batch in words.chunks(BATCH) {
        let ran = executor.run(batch, Wants::REPLIES);
        while let Some(found) = executor
            .faults
            .changes()
            .into_iter()
            .take(MOST_DIFFERENCES)
            .find(|it| !it.is_shrunk)
            .cloned()
        {
            if !shrink(executor, &found, &|_, _| Vec::new()) {
                executor.faults.replace(&found.cause, None);
            }
        }
        // Each further hang of the other revision would take the timeout.
        let count = executor.faults.changes().len();
        match ran {
            Err(Stop::Faults) if count > 0 => break,
            Ok(_) if count >= MOST_DIFFERENCES => break,
            other => drop(other?),
        }
    }
    let difference = |found: &Found| match found.kind.clone() {
        FaultKind::Changed { ours, theirs } => {
            Some(Difference { actions: found.witness.clone(), expected: theirs, observed: ours })
        }
        _ => None,
    };
    Ok(executor
        .faults
        .changes()
        .into_iter()
        .take(MOST_DIFFERENCES)
        .filter_map(difference)
        .collect())
}
