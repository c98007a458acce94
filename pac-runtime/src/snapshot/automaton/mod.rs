//! The closed model in a snapshot.
//!
//! A learned model may be wrong, so an alarm always rests on an execution. The model defines a set
//! of checks, which were all answered as it says before the file was written. Another answer to one
//! of those is surely a change. To any other sequence, it is a change or something that the
//! snapshot missed, and neither may pass.

mod checks;
mod compare;
mod numbering;
mod record;
mod renames;
mod suspects;

use crate::exec::{Executor, Stop};
use crate::model::{Model, Word};

/// The closed model in a snapshot, with the settings that define its checks.
#[derive(Clone, Debug, PartialEq)]
pub struct Automaton {
    /// In canonical form: actions sorted by name, states numbered breadth-first.
    pub(super) model: Model,
    /// For each state, its number in the file. Numbers survive rewrites, to keep diffs small.
    pub(super) numbers: Vec<u32>,
    /// How often the checks repeat a loop. With none, they are only the core.
    pub(super) repeats: Option<usize>,
    /// No check is longer than this.
    pub(super) depth: Option<usize>,
}

/// Executes those of `words` that have no answer yet, outside the budget.
fn execute(executor: &mut Executor, phase: &'static str, words: Vec<Word>) -> Result<(), Stop> {
    executor.announce(phase, words.len());
    let unanswered = executor.unanswered(words);
    executor.beside_budget(|executor| executor.execute(&unanswered)).map(drop)
}
