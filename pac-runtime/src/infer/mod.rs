//! Infers a machine from the observation tree by blue-fringe EDSM (Lang, Pearlmutter and Price,
//! 1998). The learner sees only observations, never the system.

mod merger;

use crate::model::{Machine, NodeId, StateId, Symbol, Tree};
use merger::Merger;

/// A machine that agrees with every observation.
pub struct Inferred {
    pub machine: Machine,
    /// For each state, the tree node that it grew from.
    pub nodes: Vec<NodeId>,
}

/// What exploration has already established.
#[derive(Default)]
pub struct Known {
    /// Nodes that are pairwise apart: the root first, and each after its parent.
    pub states: Vec<NodeId>,
    /// Transitions of those states that have one possible target left among them.
    pub merges: Vec<(StateId, Symbol, StateId)>,
}

/// A merge with this much evidence is made without scoring the others.
const OVERWHELMING: u32 = 1_000;

/// A transition from a red state to a node that is not red.
struct Blue {
    from: StateId,
    symbol: Symbol,
    /// A failed merge stays failed, so only these need another try.
    candidates: Vec<StateId>,
    reds_seen: usize,
}

pub fn edsm(tree: &Tree, actions: usize, known: &Known) -> Inferred {
    let mut merger = Merger::new(tree, actions);
    let state_of = |node| StateId::new(known.states.iter().position(|&n| n == node).unwrap_or(0));
    for &node in known.states.iter().skip(1) {
        merger.promote(state_of(tree.parent(node)), tree.symbol(node));
    }
    for &(from, symbol, into) in &known.merges {
        merger.merge(from, symbol, into);
    }
    let mut blues: Vec<Blue> = Vec::new();
    loop {
        blues = fringe(&merger, blues);
        if blues.is_empty() {
            return merger.finish();
        }
        match choose(&mut merger, &mut blues) {
            (blue, Some(into)) => drop(merger.merge(blues[blue].from, blues[blue].symbol, into)),
            (blue, None) => merger.promote(blues[blue].from, blues[blue].symbol),
        }
    }
}

fn fringe(merger: &Merger, old: Vec<Blue>) -> Vec<Blue> {
    let mut old = old.into_iter().peekable();
    let blue = |(from, symbol)| {
        while old.next_if(|blue| (blue.from, blue.symbol) < (from, symbol)).is_some() {}
        let kept = old.next_if(|blue| (blue.from, blue.symbol) == (from, symbol));
        kept.unwrap_or(Blue { from, symbol, candidates: Vec::new(), reds_seen: 0 })
    };
    merger.blues().map(blue).collect()
}

/// The first blue that merges with no red, or else the merge with the most evidence.
fn choose(merger: &mut Merger, blues: &mut [Blue]) -> (usize, Option<StateId>) {
    let mut best = (None, 0, StateId::START);
    for (index, blue) in blues.iter_mut().enumerate() {
        blue.candidates.extend(StateId::all(merger.red_count()).skip(blue.reds_seen));
        blue.reds_seen = merger.red_count();
        blue.candidates.retain(|&red| {
            let evidence = merger.score(blue.from, blue.symbol, red);
            if evidence > best.0 {
                best = (evidence, index, red);
            }
            evidence.is_some()
        });
        if blue.candidates.is_empty() {
            return (index, None);
        }
        if best.0 >= Some(OVERWHELMING) {
            break;
        }
    }
    (best.1, Some(best.2))
}
