//! Runs what was explored today on another revision too, and writes up where the two differ.

use super::summary::MOST_DIFFERENCES;
use crate::Report;
use crate::explore::shrink::shrink;
use crate::explore::{Effort, varied_walks};
use crate::lab::{Fault, FaultKind, Halt, Lab, Peer};
use crate::model::{NodeId, Tree, Word};
use crate::order::Order;
use crate::random::Random;
use crate::report::{AgainstNote, Difference};
use crate::twin::{Twin, TwinCommand};
use crate::values::Asked;

/// Of what was explored, at most this many steps are run again.
const MOST_STEPS: usize = 1_000_000;
/// A small model closes in few executions, which need not show many of its values.
const FRESH_ROUNDS: usize = 2;

#[derive(Clone)]
pub struct Revision {
    /// As reports give it.
    pub name: String,
    pub twin: TwinCommand,
}

impl Revision {
    pub(super) fn compare(&self, lab: &mut Lab, report: &mut Report) -> Result<(), Halt> {
        let words = choose(lab);
        lab.announce("comparing with the other revision", words.len());
        let reference = lab.peer.replace(Peer::twin(Twin::new(self.twin.clone(), lab.options)));
        let found = lab.unmetered(|lab| differences(lab, &words));
        let twin = std::mem::replace(&mut lab.peer, reference);
        let mut differences = found?;
        twin.iter().flat_map(Peer::notes).for_each(|note| report.note(note));
        differences.order_by_key(|difference| difference.actions.len());
        report.details.against = Some(AgainstNote {
            revision: self.name.clone(),
            sequences: twin.map_or(0, |twin| twin.sequences),
            differs: !differences.is_empty(),
        });
        let advice = "if that is meant, there is nothing to accept; if not, `cargo pac replay` shows each step".to_owned();
        report.change(differences, &format!(", against {}", self.name), advice);
        Ok(())
    }
}

/// The shortest first.
fn choose(lab: &mut Lab) -> Vec<Word> {
    let mut random = Random::new(lab.options.seed);
    let trees = [Some(&lab.tree), lab.drawn.as_ref().map(|drawn| &drawn.tree)];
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
    words.extend(varied_walks(lab, &[], FRESH_ROUNDS * Effort::of(lab.options).round, &mut random));
    words.order_by_key(Vec::len);
    words
}

/// One for each of a few kinds.
fn differences(lab: &mut Lab, words: &[Word]) -> Result<Vec<Difference>, Halt> {
    let (mut found, mut batches) = (Vec::new(), words.chunks(crate::lab::BATCH).peekable());
    while let Some(batch) = batches.peek().filter(|_| found.len() < MOST_DIFFERENCES) {
        let fault = match lab.attempt(batch) {
            Err(Halt::Fault(fault @ Fault { kind: FaultKind::Differs { .. }, .. })) => fault,
            other => {
                other?;
                batches.next();
                continue;
            }
        };
        let Fault { word, kind: FaultKind::Differs { ours, theirs } } =
            shrink(lab, fault, &|_, _| None)
        else {
            break;
        };
        let actions = lab.vocabulary.names(&word);
        let kind = Asked(lab.form(), &actions).kind(actions.len().saturating_sub(1)).into_owned();
        lab.peer.iter_mut().for_each(|peer| peer.excused.push(kind.clone()));
        found.push(Difference { actions, expected: theirs, observed: ours });
        // Each further hang would take the timeout, and a crash names no step to excuse.
        if lab.tally.hangs > 0 || lab.peer.as_ref().is_some_and(|peer| peer.has_crashed) {
            break;
        }
    }
    Ok(found)
}
