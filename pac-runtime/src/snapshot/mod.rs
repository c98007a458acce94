//! Behaviour kept in a committed file, and compared with what the system does now.
//!
//! A learned model may be wrong, so an alarm never rests on one. A snapshot's model defines a set of
//! checks. Every check was executed, and answered as the model says, before the file was written;
//! and an alarm is raised only when executing a check gives another answer.

mod checks;
mod compare;
mod file;
mod numbering;
mod record;
mod renames;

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
}
