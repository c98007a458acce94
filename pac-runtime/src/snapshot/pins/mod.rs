//! The answers to fixed sequences, values included: a few in full, and many more as digests.

mod compare;
mod digest;
mod examples;
mod pool;
mod record;
mod walks;

pub use pool::Pool;

use crate::model::Reply;
use crate::values::Blur;
use std::collections::BTreeMap;

type Sequence = Vec<String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pins {
    /// False under `values = off`, and for a system that has no way to give any.
    pub has_values: bool,
    pub blur: Blur,
    pub(super) examples: Vec<Example>,
    /// One for each walk of the generator.
    pub(super) digests: Vec<u16>,
    /// By kind, a digest of its replies in all the walks. It says what changed, where a walk's can't.
    pub(super) kinds: BTreeMap<String, u32>,
}

/// A sequence and its last reply, for people to read. Walks start from it too.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Example {
    pub actions: Sequence,
    pub reply: Reply,
}
