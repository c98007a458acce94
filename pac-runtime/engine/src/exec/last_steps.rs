//! Finds the calls that always fail, in a driver of the sequence form that returns only its last step's result.
//!
//! Such a call is a part of many accepted sequences, and so seems to succeed. It shows in that it ends none, and
//! that no answer depends on it. An opening bracket ends no accepted sequence either, but answers do depend on it.

use super::{Executor, Outcomes};
use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::model::{NodeId, Symbol, Tree};
use crate::values::kind_of;
use rustc_hash::FxHashMap;

/// A correct recogniser may have a symbol or two of this sort, as "ends in zero" does.
const FEWEST_CALLS: usize = 3;

impl Executor<'_> {
    /// As [`Self::outcomes_by_kind`] in the sequence form, but counting only the last step of each sequence. `None` unless
    /// several calls ended no accepted sequence and changed no later answer. `call_of` gives the call that a kind belongs to.
    pub fn outcomes_of_last_steps(
        &self,
        call_of: fn(&str) -> &str,
    ) -> Option<SortedMap<String, Outcomes>> {
        let (trees, mut by_kind) = (self.trees(), self.outcomes_by_kind());
        by_kind.values_mut().for_each(|it| (it.has_succeeded, it.has_failed) = (false, false));
        let kinds = Symbol::all(self.statistics.outcomes.len())
            .map(|it| kind_of(self.vocabulary.name(it)))
            .collect_vec();
        let mut succeeding = SortedSet::new();
        for tree in &trees {
            for node in tree.answered() {
                let (kind, is_ok) = (&*kinds[tree.symbol(node).index()], tree.label(node).is_ok());
                let own = by_kind.get_mut(kind)?;
                own.has_succeeded |= is_ok;
                own.has_failed |= !is_ok;
                succeeding.extend(is_ok.then(|| call_of(kind)));
            }
        }
        let has_no_effect = |call: &&&str| {
            !changes_answers(&trees, &kinds.iter().map(|it| call_of(it) == **call).collect_vec())
        };
        let all = SortedSet::from_iter(kinds.iter().map(|it| call_of(it)));
        let failing = all.difference(&succeeding).filter(has_no_effect).count();
        (failing >= FEWEST_CALLS).then_some(by_kind)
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
            if label.is_known() && *first.get_or_insert(label) != label {
                return true;
            }
            numbers[node.index()] = if is_left_out[symbol.index()] { prefix } else { *number };
        }
    }
    false
}
