//! Sequences on which today's run and a snapshot's model part, whether or not they are checks.
//!
//! Checks expose any change that adds no state. One that does shows only on other sequences.

use super::Automaton;
use super::renames::Translation;
use crate::collections::{CollectVec, SortedMap};
use crate::exec::Executor;
use crate::model::{Label, Machine, NodeId, StateId, Symbol, Word};
use std::collections::HashSet;

const MOST_PREDICTED: usize = 2_000;

/// Finds sequences beyond the checks on which the system seems to have changed. They are given in
/// the snapshot's actions.
pub(super) struct Suspects<'a> {
    old: &'a Machine,
    translation: &'a Translation<'a>,
    depth: usize,
}

impl<'a> Suspects<'a> {
    pub fn new(snapshot: &'a Automaton, translation: &'a Translation, executor: &Executor) -> Self {
        let depth = snapshot.depth.unwrap_or(usize::MAX).min(executor.max_len());
        Self { old: &snapshot.model.machine, translation, depth }
    }

    /// The shortest that `current` predicts otherwise, one for each pair of states and action.
    pub fn predicted(&self, current: &Machine) -> Vec<Word> {
        let mut pairs = vec![((StateId::START, StateId::START), Word::new())];
        let (mut seen, mut found) = (HashSet::from([pairs[0].0]), Vec::new());
        while !pairs.is_empty() && found.len() < MOST_PREDICTED && pairs[0].1.len() < self.depth {
            for ((then, today), way) in std::mem::take(&mut pairs) {
                for (old, new) in self.translation.shared() {
                    let (was, now) = (self.old.step(then, old), current.step(today, new));
                    let word = || [&way, &[old][..]].concat();
                    if !was.label.is_known() || !now.label.is_known() {
                        continue;
                    }
                    if !self.translation.agrees(was.label, now.label) {
                        found.push(word());
                    } else if !was.label.ends() && seen.insert((was.target, now.target)) {
                        pairs.push(((was.target, now.target), word()));
                    }
                }
            }
        }
        found.truncate(MOST_PREDICTED);
        found
    }

    /// The shortest that were executed and answered otherwise, one for each of the snapshot's
    /// transitions. This needs no model of today's system, which may not have closed.
    pub fn executed(&self, executor: &Executor) -> Vec<Word> {
        let (tree, actions) = (&executor.tree, self.old.action_count());
        let mut old_of: Vec<Option<Symbol>> = vec![None; executor.action_count()];
        self.translation.shared().for_each(|(old, new)| old_of[new.index()] = Some(old));
        // By transition, a label of today's that is known to mean the same.
        let mut agreed = vec![Label::UNKNOWN; self.old.state_count() * actions];
        let (mut reached, mut shortest) = (vec![StateId::START], SortedMap::new());
        for node in NodeId::all(tree.node_count()).skip(1) {
            let (state, label) = (reached[tree.parent(node).index()], tree.label(node));
            reached.push(StateId::DEAD);
            let Some(symbol) = old_of[tree.symbol(node).index()] else { continue };
            let was = self.old.step(state, symbol);
            if !was.label.is_known() || tree.depth(node) > self.depth {
                continue;
            }
            let cell = state.index() * actions + symbol.index();
            if label.is_known() && label != agreed[cell] {
                if !self.translation.agrees(was.label, label) {
                    let best = shortest.get_or_insert(cell, node);
                    *best = std::cmp::min_by_key(*best, node, |&it| tree.depth(it));
                    continue;
                }
                agreed[cell] = label;
            }
            reached[node.index()] = was.target;
        }
        let word =
            |node| tree.word(node).iter().filter_map(|new| old_of[new.index()]).collect_vec();
        shortest.into_values().map(word).collect_vec()
    }
}
