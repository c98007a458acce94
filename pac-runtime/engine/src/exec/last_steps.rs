//! Finds the calls that always fail, in a driver of the sequence form that returns only its last step's result.
//!
//! Such a call is a part of many accepted sequences, and so seems to succeed. It shows in that it ends none, and
//! that no answer depends on it. An opening bracket ends no accepted sequence either, but answers do depend on it.

use super::Executor;
use crate::collections::{CollectVec, SortedSet};
use crate::model::{NodeId, Symbol, Tree, variant_of};
use rustc_hash::FxHashMap;

/// A correct recogniser may have a symbol or two of this sort, as "ends in zero" does.
const FEWEST_CALLS: usize = 3;

impl Executor<'_> {
    /// The variants that ended no accepted sequence, and changed no later answer. It is empty if there are only a few.
    pub fn calls_that_fail_unseen(&self) -> Vec<&str> {
        if self.form().answers_prefixes() {
            return Vec::new();
        }
        let trees = self.trees();
        let calls = Symbol::all(self.statistics.outcomes.len())
            .map(|it| variant_of(self.vocabulary.name(it)))
            .collect_vec();
        let mut has_succeeded = SortedSet::new();
        for tree in &trees {
            for node in tree.answered().filter(|&it| tree.label(it).is_ok()) {
                has_succeeded.insert(calls[tree.symbol(node).index()]);
            }
        }
        let all = SortedSet::from_iter(calls.iter().copied());
        let has_no_effect = |call: &&str| {
            let is_own = calls.iter().map(|it| it == call).collect_vec();
            !changes_answers(&trees, &is_own)
        };
        let failing = all.difference(&has_succeeded).copied().filter(has_no_effect).collect_vec();
        if failing.len() < FEWEST_CALLS { Vec::new() } else { failing }
    }
}

/// Whether two sequences got different answers, though they differ only in earlier steps that are left out.
/// `is_left_out` goes by symbol.
fn changes_answers(trees: &[&Tree], is_left_out: &[bool]) -> bool {
    // A shortened sequence has a number, and is keyed by that of its prefix and by its last step. 0 is the empty one.
    let mut shortened = FxHashMap::default();
    for tree in trees {
        let mut numbers = vec![0; tree.node_count()];
        for node in NodeId::all(tree.node_count()).skip(1) {
            let (prefix, symbol) = (numbers[tree.parent(node).index()], tree.symbol(node));
            let next = shortened.len() + 1;
            let (number, first) = shortened.entry((prefix, symbol)).or_insert((next, None));
            let label = tree.label(node);
            if label.is_known() && *first.get_or_insert(label.is_ok()) != label.is_ok() {
                return true;
            }
            numbers[node.index()] = if is_left_out[symbol.index()] { prefix } else { *number };
        }
    }
    false
}
