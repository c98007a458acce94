//! A snapshot's examples and digests as one list of pins, whatever its version.

use super::digest::Sums;
use super::sets::Step;
use super::{Pins, Sequence};
use crate::collections::{CollectVec, SortedSet};
use crate::model::Reply;
use crate::snapshot::Snapshot;
use crate::values::NamedSequence;

/// What a snapshot says of the replies to some steps.
#[derive(Clone)]
pub(super) struct Pin<'s> {
    /// There is at least one.
    pub steps: Vec<Step>,
    pub expected: Expected<'s>,
}

/// The replies of a [`Pin`], as the file holds them.
#[derive(Clone, Copy)]
pub(super) enum Expected<'s> {
    Reply(&'s Reply),
    Sums(Sums),
    /// A digest of version 2, which covers the earlier steps of the sequence too.
    Walk(u16),
}

/// All that a snapshot pins, laid out for a comparison.
pub(super) struct Pinned<'s> {
    pub snapshot: &'s Snapshot,
    pub pins: &'s Pins,
    /// The examples, and then the walks, by the names that the file has.
    pub sequences: Vec<Sequence>,
    pub all: Vec<Pin<'s>>,
    /// The kinds of which a digest is out of date.
    pub unpinned: SortedSet<String>,
    /// The walks that have no pins, since they varied when the file was written.
    pub left_out: Vec<usize>,
}

impl<'s> Pinned<'s> {
    pub fn new(snapshot: &'s Snapshot, pins: &'s Pins) -> Self {
        let mut sequences = pins.examples.iter().map(|it| it.actions.clone()).collect_vec();
        let (mut all, mut unpinned, mut left_out) = (Vec::new(), SortedSet::new(), Vec::new());
        for (example, sequence) in pins.examples.iter().zip(0..) {
            let steps = vec![Step { length: example.actions.len(), sequence }];
            all.extend(
                example.reply.as_ref().map(|it| Pin { steps, expected: Expected::Reply(it) }),
            );
        }
        if let Some(second) = &pins.second {
            for (walk, &digest) in second.sequences(snapshot, pins).into_iter().zip(&second.walks) {
                let steps = vec![Step { length: walk.len(), sequence: sequences.len() }];
                all.push(Pin { steps, expected: Expected::Walk(digest) });
                sequences.push(walk);
            }
        }
        for set in &pins.sets {
            let walks = set.walks(snapshot, pins);
            for (kind, steps) in
                set.steps(snapshot.form, &snapshot.actions, &walks, sequences.len())
            {
                let Some(digest) = pins.digest(set, kind) else {
                    unpinned.insert(kind.to_owned());
                    continue;
                };
                let pin = |(block, sums)| Pin {
                    steps: <[Step]>::to_vec(&steps[block]),
                    expected: Expected::Sums(sums),
                };
                all.extend(digest.blocks(steps.len()).map(pin));
            }
            let unsteady = set.unsteady.iter().filter(|&&nth| nth < walks.len());
            left_out.extend(unsteady.map(|nth| sequences.len() + nth));
            sequences.extend(walks);
        }
        Self { snapshot, pins, sequences, all, unpinned, left_out }
    }

    pub fn actions(&self, step: Step) -> &[String] {
        step.actions(&self.sequences)
    }

    /// The replies to the sequence with this number, in the form that its pins cover. The walks of version 2 cut no value.
    pub fn replies(&self, sequence: usize, replies: &[Reply]) -> Vec<Reply> {
        let named = NamedSequence(self.snapshot.form, &self.sequences[sequence]);
        match self.pins.examples.get(sequence) {
            None if self.pins.second.is_some() => self.pins.masked(named, replies),
            Some(example) if example.is_exact => self.pins.unmasked().pinned(named, replies),
            _ => self.pins.pinned(named, replies),
        }
    }

    pub fn all_replies(&self, answers: &[Vec<Reply>]) -> Vec<Vec<Reply>> {
        answers.iter().enumerate().map(|(nth, it)| self.replies(nth, it)).collect_vec()
    }
}
