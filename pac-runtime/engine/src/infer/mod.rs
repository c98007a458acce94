//! Infers a machine from the observation tree by blue-fringe EDSM (Lang, Pearlmutter and Price,
//! 1998). The learner sees only observations, never the system.
//!
//! The `README.md` beside this file has the method.

mod evidence_merger;
mod folded_tree;
mod fringe;
mod greedy;
mod sieve;

pub use evidence_merger::Inferred;
pub use fringe::Tuning;

use crate::model::{NodeId, StateId, Symbol, Tree};
use evidence_merger::{Blue, EvidenceMerger};
use fringe::{Fringe, Limits};

/// What exploration has already established.
#[derive(Default)]
pub struct Known {
    /// Nodes that are pairwise apart: the root first, and each after its parent.
    pub states: Vec<NodeId>,
    /// Transitions of those states that have one possible target left among them.
    pub merges: Vec<(StateId, Symbol, StateId)>,
}

/// The search may do this much work, and `WORK_PER_NODE` more for each node of the tree.
const WORK: u64 = 600_000_000;
const WORK_PER_NODE: u64 = 100;
/// The most scores kept at once, at 16 bytes each.
const CANDIDATES: usize = 8_000_000;

pub fn edsm(tree: &Tree, actions: usize, known: &Known) -> Inferred {
    edsm_with(tree, actions, known, Tuning::default())
}

pub fn edsm_with(tree: &Tree, actions: usize, known: &Known, tuning: Tuning) -> Inferred {
    let work = WORK + WORK_PER_NODE * tree.node_count() as u64;
    edsm_within(tree, actions, known, tuning, work)
}

/// As [`edsm_with`], but the remaining merges are made greedily once the search has done `work`.
pub fn edsm_within(
    tree: &Tree,
    actions: usize,
    known: &Known,
    tuning: Tuning,
    work: u64,
) -> Inferred {
    let mut merger = EvidenceMerger::new(tree, actions);
    for &node in known.states.iter().skip(1) {
        let from = merger.state(folded_tree::node_of(tree.parent(node))).unwrap_or(StateId::START);
        merger.promote(Blue { from, symbol: tree.symbol(node) });
    }
    for &(from, symbol, into) in &known.merges {
        let blue = Blue { from, symbol };
        if merger.weight(blue).is_some() {
            merger.merge(blue, into);
        }
    }
    let is_finished =
        Fringe::new(tuning).merge_all(&mut merger, Limits { work, candidates: CANDIDATES });
    if !is_finished {
        greedy::merge_all(&mut merger);
    }
    merger.finish(!is_finished)
}
