//! The answers to fixed sequences, values included: a few in full, and many more as digests.

mod compare;
mod digest;
mod examples;
mod pool;
mod record;
mod walks;

pub use pool::Pool;
pub(crate) use walks::PinnedWalks;

use crate::model::Reply;
use crate::text::grouped;
use crate::values::Masks;
use std::collections::BTreeMap;

/// A sequence by the names of its actions.
type Sequence = Vec<String>;

/// The part of a snapshot that needs no model: the answers to fixed sequences, values included.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pins {
    /// False under `values = off`, and for a system that has no way to give any.
    pub has_values: bool,
    pub masks: Masks,
    pub(super) examples: Vec<Example>,
    /// One for each walk of the generator, but none for a walk that differs from run to run under the masks.
    pub(super) digests: Vec<Option<u16>>,
    /// By kind, a digest of its replies in all the walks. It says what changed, where a walk's can't.
    pub(super) kinds: BTreeMap<String, u32>,
}

impl Pins {
    pub fn has_unsteady_walks(&self) -> bool {
        self.digests.contains(&None)
    }

    /// What a report says of the walks that have no digest, if there are any.
    pub fn describe_unsteady_walks(&self) -> Option<String> {
        let count = self.digests.iter().filter(|it| it.is_none()).count();
        let [some, all] = [count, self.digests.len()].map(grouped);
        (count > 0).then(|| format!(
            "the snapshot leaves out {some} of its {all} walks, since a step in each goes differently from run to run"
        ))
    }
}

/// A sequence and its last reply, for people to read. Walks start from it too.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Example {
    pub actions: Sequence,
    pub reply: Reply,
}
