//! Replies as a snapshot keeps them. Like the generator, this is part of the file format.

use super::Pins;
use crate::model::Reply;
use crate::text::stable_hash;
use crate::values::NamedSequence;
use std::collections::BTreeMap;

const LONGEST_SHOWN_VALUE: usize = 160;

impl Pins {
    /// The replies to a sequence, as they are compared.
    pub(super) fn pinned(&self, sequence: NamedSequence, replies: &[Reply]) -> Vec<Reply> {
        let telling = |reply: &Reply| {
            let value = reply.telling_value().filter(|_| self.has_values);
            reply.clone().with_value(value.map(Box::from))
        };
        self.masks.apply(sequence, &Vec::from_iter(replies.iter().map(telling)))
    }

    /// A pinned reply as an example holds it, with a long value cut.
    pub(super) fn shown(pinned: Reply) -> Reply {
        let cut = |value: &str| match value.char_indices().nth(LONGEST_SHOWN_VALUE) {
            Some((end, _)) => {
                format!("{}… #{:08x}", &value[..end], stable_hash(value) >> 32).into()
            }
            None => value.into(),
        };
        let value = pinned.value().map(cut);
        pinned.with_value(value)
    }

    /// Of one walk. Its replies are added to the digests of their `kinds` too.
    pub(super) fn digest(
        &self,
        sequence: NamedSequence,
        replies: &[Reply],
        kinds: &mut BTreeMap<String, u32>,
    ) -> u16 {
        let mix = |digest: u64, hash: u64| {
            (digest ^ hash).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        let mut digest = 0;
        for (nth, reply) in self.pinned(sequence, replies).iter().enumerate() {
            let kind = &*sequence.kind(nth);
            let texts =
                [reply.output(), reply.value()].map(|text| stable_hash(text.unwrap_or_default()));
            let hash =
                texts.into_iter().fold(2 * reply.outcome() as u64 + u64::from(reply.ends()), mix);
            digest = mix(digest, hash);
            if !kinds.contains_key(kind) {
                kinds.insert(kind.to_owned(), 0);
            }
            kinds
                .get_mut(kind)
                .into_iter()
                .for_each(|total| *total = mix(u64::from(*total), hash) as u32);
        }
        mix(digest, 0) as u16
    }
}
