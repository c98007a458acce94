//! The walks of a snapshot of version 2, each of which has one digest of all its replies.

use super::{Pins, Sequence};
use crate::collections::{CollectVec, SortedMap};
use crate::model::{Model, Paths, Reply};
use crate::snapshot::Snapshot;
use crate::text::stable_hash;
use crate::values::NamedSequence;

/// The digests in a file of version 2.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WalkDigests {
    pub walks: Vec<u16>,
    /// By kind, a digest of its replies in all the walks. It says what changed, where a walk's can't.
    pub kinds: SortedMap<String, u32>,
}

fn mix(digest: u64, hash: u64) -> u64 {
    (digest ^ hash).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

fn hash(reply: &Reply) -> u64 {
    let texts = [reply.output(), reply.value()].map(|text| stable_hash(text.unwrap_or_default()));
    texts.into_iter().fold(2 * reply.outcome() as u64 + u64::from(reply.ends()), mix)
}

/// The digest of the masked replies to one walk.
pub fn digest(replies: &[Reply]) -> u16 {
    mix(replies.iter().map(hash).fold(0, mix), 0) as u16
}

impl WalkDigests {
    pub fn sequences(&self, snapshot: &Snapshot, pins: &Pins) -> Vec<Sequence> {
        let (mut ways, mut actions) = (Vec::new(), &[][..]);
        if let Some(Model { machine, vocabulary }) = snapshot.model() {
            ways.extend(Paths::access_sequences(machine).iter().map(|it| vocabulary.names(it)));
            actions = vocabulary.actions();
        }
        let starts = pins.starts().chain(&ways).cloned().collect_vec();
        let generator = snapshot.actions.walks(starts, snapshot.depth);
        generator.taking_each(&ways, actions).walks(self.walks.len())
    }

    /// The kinds whose masked replies to the walks are not those that were pinned.
    pub fn changed_kinds<'r>(
        &self,
        runs: impl Iterator<Item = (NamedSequence<'r>, &'r [Reply])>,
    ) -> Vec<String> {
        let mut totals = SortedMap::<String, u32>::new();
        for (sequence, replies) in runs {
            for (nth, reply) in replies.iter().enumerate() {
                let total = totals.get_or_default(sequence.kind(nth).into_owned());
                *total = mix(u64::from(*total), hash(reply)) as u32;
            }
        }
        totals
            .into_iter()
            .filter(|(kind, total)| self.kinds.get(kind) != Some(total))
            .map(|it| it.0)
            .collect_vec()
    }
}
