//! Spends more time than plain EDSM to find a machine that describes the traces more briefly.
//!
//! There are two codes. One names the machine, and takes the sequences as given ([`labels`]). The
//! other takes the accepted sequences for random walks on the machine ([`walks`]). Each has a
//! search of its own, and the shortest description wins.
//!
//! The `README.md` beside this file has the method.

mod candidate;
mod labels;
mod limits;
mod nats;
#[cfg(test)]
mod tests;
mod traffic;
mod walks;

pub use limits::Limits;

use candidate::Candidate;
use limits::Progress;
use pac_engine::model::{Machine, Tree};

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// The same traces always give this machine.
    Finished,
    /// A faster or idler computer might have given another machine.
    OutOfTime,
    /// The traces are too many for the search's table, so the machine is the one it was given.
    TooLarge,
}

impl StopReason {
    pub fn warning(self) -> Option<String> {
        let text = match self {
            Self::Finished => return None,
            Self::OutOfTime => {
                "the time limit cut the search short, so another run may give another model; raise --time-limit or --threads"
            }
            Self::TooLarge => {
                "the traces are too many to search, so the model is the one that EDSM gave"
            }
        };
        Some(text.to_owned())
    }
}

/// The best machine of a search.
pub struct Found {
    pub machine: Machine,
    pub stop_reason: StopReason,
}

/// `start` must agree with `tree`. So does the result, whose description is never longer.
pub fn improve(tree: &Tree, start: Machine, limits: &Limits, progress: Progress) -> Found {
    let walks = walks::Search::new(tree, start.action_count());
    let walk_from = |start: &Machine, afresh| {
        let found = walks.as_ref()?.run(start, afresh, limits)?;
        progress("fitting random walks", found.machine.state_count());
        Some(found)
    };
    let mut found = Vec::from_iter(walk_from(&start, true));
    // No machine's own description is shorter than nothing.
    if found.iter().all(|walked| walked.length > 0)
        && let Some(small) = labels::search(tree, &start, limits, progress)
    {
        if small.machine != start {
            found.extend(walk_from(&small.machine, false));
        }
        found.push(small);
    }
    let stop_reason = match (limits.was_cut(), found.is_empty()) {
        (true, _) => StopReason::OutOfTime,
        (false, true) => StopReason::TooLarge,
        (false, false) => StopReason::Finished,
    };
    Found { machine: shortest(tree, start, found), stop_reason }
}

/// As [`improve`], with so little effort that it is worth making on any traces.
pub fn improve_quickly(tree: &Tree, start: Machine) -> Machine {
    let found =
        walks::Search::new(tree, start.action_count()).and_then(|walks| walks.improve_quickly());
    shortest(tree, start, found)
}

fn shortest(tree: &Tree, start: Machine, found: impl IntoIterator<Item = Candidate>) -> Machine {
    let best = found.into_iter().min_by_key(|candidate| candidate.length);
    best.filter(|best| best.length < candidate::length(tree, &start))
        .map_or(start, |best| best.machine)
}
