//! Runs what was explored today on another revision too, and writes up where the two differ.

use crate::Report;
use crate::collections::{CollectVec, Order};
use crate::exec::{BATCH, Executor, FaultKind, Found, Reference, Stop};
use crate::explore::shrink::shrink;
use crate::explore::{Effort, WalkGenerator};
use crate::model::{NodeId, Tree, Word};
use crate::random::Random;
use crate::remote::{RemoteCommand, RemoteDriver};
use crate::report::{AgainstNote, Difference};
use crate::system::Wants;
use crate::verdict::Finding;

/// Of what was explored, at most this many steps are run again.
const MOST_STEPS: usize = 1_000_000;
/// A small model closes in few executions, which need not show many of its values.
const FRESH_ROUNDS: usize = 2;
/// The comparison ends when it has found this many distinct changes.
const MOST_CHANGES: usize = 50;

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
        let remote = Reference::remote(RemoteDriver::new(self.remote.clone(), executor.options));
        let (differences, remote) = differences(executor, remote, words)?;
        remote.iter().flat_map(Reference::notes).for_each(|note| report.note_detail(note));
        report.details.against = Some(AgainstNote {
            revision: self.name.clone(),
            sequences: remote.map_or(0, |remote| remote.sequences),
            differs: !differences.is_empty(),
        });
        let next_step = "if that is meant, there is nothing to accept; if not, `cargo pac replay` shows each step".to_owned();
        Ok(Finding::Changes { differences, remark: format!(", against {}", self.name), next_step })
    }
}

fn choose(executor: &mut Executor) -> Vec<Word> {
    let mut random = Random::new(executor.options.seed);
    let mut executed: Vec<(&Tree, NodeId)> = executor
        .trees()
        .into_iter()
        .flat_map(|tree| tree.executions().map(move |node| (tree, node)))
        .collect_vec();
    random.shuffle(&mut executed);
    let mut steps = 0;
    executed.retain(|(tree, node)| {
        steps += tree.depth(*node);
        steps <= MOST_STEPS
    });
    let mut words: Vec<Word> =
        executed.into_iter().map(|(tree, node)| tree.word(node)).collect_vec();
    let varied = executor.drawn.as_ref().map_or(Vec::new(), |it| it.varied_calls.clone());
    words.extend(varied.iter().map(|walk| executor.word_of(walk)));
    let generator = WalkGenerator::listed(executor);
    let fresh = FRESH_ROUNDS * Effort::of(executor.options).round;
    words.extend((0..fresh).map(|_| generator.walk(&[], &mut random)));
    words
}

/// A difference for each distinct change from `other` that `words` show. `other` is given back, since it knows what
/// the comparison left out.
pub(super) fn differences(
    executor: &mut Executor,
    other: Reference,
    mut words: Vec<Word>,
) -> Result<(Vec<Difference>, Option<Reference>), Stop> {
    executor.announce("comparing with the other revision", words.len());
    words.order_by_key(Vec::len);
    let own = executor.reference.replace(other);
    let compared = executor.beside_budget(|executor| compare_and_shrink(executor, &words));
    let other = std::mem::replace(&mut executor.reference, own);
    let difference = |found: &Found| match &found.kind {
        FaultKind::Changed(change) => {
            Some(Difference::of_change(found.witness.clone(), (**change).clone()))
        }
        _ => None,
    };
    let mut differences =
        executor.faults.changes().into_iter().filter_map(difference).collect_vec();
    Difference::rank(&mut differences);
    compared.map(|()| (differences, other))
}

fn compare_and_shrink(executor: &mut Executor, words: &[Word]) -> Result<(), Stop> {
    for batch in words.chunks(BATCH) {
        let ran = executor.run(batch, Wants::REPLIES);
        for _ in 0..2 * MOST_CHANGES {
            let Some(found) =
                executor.faults.changes().into_iter().find(|it| !it.is_shrunk).cloned()
            else {
                break;
            };
            if !shrink(executor, &found, &|_, _| Vec::new()) {
                executor.faults.replace(&found.cause, None);
            }
        }
        // Each further hang of the other revision would take the timeout.
        let count = executor.faults.changes().len();
        match ran {
            Err(Stop::Faults) if count > 0 => break,
            Ok(_) if count >= MOST_CHANGES => break,
            other => drop(other?),
        }
    }
    Ok(())
}
