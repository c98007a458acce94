//! Behaviour kept in a committed file, and compared with what the system does now.
//!
//! A learned model may be wrong, so an alarm always rests on an execution. A snapshot's model
//! defines a set of checks, which were all answered as it says before the file was written. Another
//! answer to one of those is surely a change. To any other sequence, it is a change or something
//! that the snapshot missed, and neither may pass.

mod checks;
mod compare;
mod file;
mod numbering;
mod record;
mod renames;
mod suspects;

pub use compare::{Change, Comparison};

use crate::model::Model;

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// In canonical form: actions sorted by name, states numbered breadth-first.
    model: Model,
    /// For each state, its number in the file. Numbers survive rewrites, to keep diffs small.
    numbers: Vec<u32>,
    repeats: usize,
    /// No check is longer than this.
    depth: Option<usize>,
}

impl Snapshot {
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The `max_len` under which it was taken.
    pub fn depth(&self) -> Option<usize> {
        self.depth
    }
}
