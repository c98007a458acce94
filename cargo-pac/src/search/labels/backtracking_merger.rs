//! Merges in one dense table, whose every change can be taken back, so that a beam can share it.

use crate::search::candidate::label_counts;
use crate::search::nats::{Nats, nats};
use crate::search::traffic::Link;
use pac_engine::model::{Form, Label, Machine, NodeId, StateId, Symbol, Transition, Tree};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// An absent child or label. Row 0 is left unused, so that no node has this offset.
const NONE: u32 = 0;
/// A red node's fate. Otherwise that is `NONE`, or the node that it was merged into.
const RED: u32 = 1 << 31;
// A row's first cells.
const FATE: usize = 0;
const WEIGHT: usize = 1;
const CHILDREN: usize = 2;

/// What becomes of the blue node that follows the red node `from` by `symbol`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Decision {
    pub from: u32,
    pub symbol: u32,
    pub blue: u32,
    /// The red node that it joins. `None` makes it red.
    pub into: Option<u32>,
    pub evidence: Nats,
}

/// Merges states of a prefix tree, and can undo any merge. A node is the offset of its row: its fate,
/// how many observations lie at or below it, a child for each action, then its labels (one in a DFA,
/// one for each action in a Mealy machine).
#[derive(Clone)]
pub(super) struct BacktrackingMerger {
    form: Form,
    actions: usize,
    outputs: usize,
    cells: Vec<u32>,
    /// Each label, and how surprising it is that two nodes share it by chance.
    labels: Vec<(Label, Nats)>,
    reds: Vec<u32>,
    undo: Vec<(u32, u32)>,
    /// The decisions in force, each with the length of `undo` before it.
    taken: Vec<(Decision, usize)>,
    pending: Vec<(u32, u32)>,
    /// Cells read by trials. The cost of `go_to` depends on the threads, so it is left out.
    pub effort: u64,
}

impl BacktrackingMerger {
    /// Each thread holds a copy, so this bounds it to 128 MiB.
    const MAX_CELLS: usize = 1 << 25;

    /// `None` if the table would be too large.
    pub fn new(tree: &Tree, actions: usize) -> Option<Self> {
        let form = tree.form();
        let outputs = if form.labels_states() { 1 } else { actions };
        let width = CHILDREN + actions + outputs;
        let size = (tree.node_count() + 1).checked_mul(width).filter(|&n| n <= Self::MAX_CELLS)?;
        let counts = label_counts(tree);
        let total = counts.values().sum::<u64>() as f64;
        let mut labels = vec![(Label::UNKNOWN, 0)];
        labels.extend(counts.iter().map(|(&l, &n)| (l, nats((total / n as f64).ln()))));

        // Depth-first rows keep a subtree together in the cache.
        let mut rows = vec![0; tree.node_count()];
        let (mut stack, mut next) = (vec![NodeId::ROOT], 0);
        while let Some(node) = stack.pop() {
            next += width;
            rows[node.index()] = next;
            stack.extend(tree.children(node));
        }
        let mut cells = vec![NONE; size];
        for node in NodeId::all(tree.node_count()).rev() {
            let (row, parent) = (rows[node.index()], rows[tree.parent(node).index()]);
            let (label, symbol) = (tree.label(node), tree.symbol(node).index());
            if label.is_known() {
                let at = if form.labels_states() { row } else { parent + symbol };
                let index = labels[1..].partition_point(|entry| entry.0 < label) + 1;
                cells[at + CHILDREN + actions] = index as u32;
                cells[row + WEIGHT] += 1;
            }
            if node != NodeId::ROOT {
                cells[parent + WEIGHT] += cells[row + WEIGHT];
                if form.labels_states() || !label.ends() {
                    cells[parent + CHILDREN + symbol] = row as u32;
                }
            }
        }
        cells[width + FATE] = RED;
        let (reds, undo, taken, pending) = (vec![width as u32], vec![], vec![], vec![]);
        Some(Self { form, actions, outputs, cells, labels, reds, undo, taken, pending, effort: 0 })
    }

    pub fn root(&self) -> u32 {
        self.reds[0]
    }

    /// In order of promotion, less those that have since been merged.
    pub fn reds(&self) -> impl Iterator<Item = u32> + '_ {
        self.reds.iter().copied().filter(|&red| self.is_red(red))
    }

    #[inline(always)]
    fn is_red(&self, node: u32) -> bool {
        self.cells[node as usize + FATE] == RED
    }

    /// The node that now stands for this one.
    #[inline(always)]
    fn find(&self, mut node: u32) -> u32 {
        while self.cells[node as usize + FATE] & !RED != NONE {
            node = self.cells[node as usize + FATE];
        }
        node
    }

    fn child(&self, node: u32, symbol: u32) -> u32 {
        self.find(self.cells[(node + symbol) as usize + CHILDREN])
    }

    /// The promotion of the blue node with the most observations below it.
    pub fn heaviest_blue(&mut self) -> Option<Decision> {
        self.effort += (self.reds.len() * self.actions) as u64;
        let edges = self.reds().flat_map(|red| (0..self.actions as u32).map(move |a| (red, a)));
        edges
            .map(|(from, symbol)| (from, symbol, self.child(from, symbol)))
            .filter(|&(.., blue)| blue != NONE && !self.is_red(blue))
            .min_by_key(|&(.., blue)| Reverse(self.cells[blue as usize + WEIGHT]))
            .map(|(from, symbol, blue)| Decision { from, symbol, blue, into: None, evidence: 0 })
    }

    /// How unlikely the merge is to succeed by chance; `None` if observations clash.
    pub fn evidence(&mut self, blue: u32, red: u32) -> Option<Nats> {
        let mark = self.undo.len();
        let evidence = self.fold::<false>(red, blue);
        self.roll_back(mark);
        evidence
    }

    /// For good, merges the nodes that two words reach, if both exist and nothing clashes.
    /// No decision may be in force.
    pub fn equate(&mut self, words: &[Vec<u32>; 2]) {
        let reach = |word: &Vec<u32>| word.iter().fold(self.root(), |at, &a| self.child(at, a));
        let [a, b] = words.each_ref().map(reach);
        if a != NONE && b != NONE && self.fold::<true>(a, b).is_some() {
            self.undo.clear();
        }
        self.roll_back(0);
    }

    /// For good, folds a fresh table into these transitions of a machine that agrees with it.
    pub fn adopt(&mut self, states: usize, links: &[Link]) {
        let (first, width) = (self.cells.len(), CHILDREN + self.actions + self.outputs);
        let row = |state: StateId| first + state.index() * width;
        self.cells.resize(first + states * width, NONE);
        for &(from, symbol, to) in links {
            self.cells[row(from) + CHILDREN + symbol.index()] = row(to) as u32;
        }
        let tree = std::mem::replace(&mut self.reds[0], first as u32);
        (self.cells[tree as usize + FATE], self.cells[first + FATE]) = (NONE, RED);
        self.fold::<true>(self.root(), tree);
        self.effort += first as u64;
        self.undo.clear();
    }

    /// Puts exactly these decisions in force, keeping those that already are.
    pub fn go_to(&mut self, path: &[Decision]) {
        let shared = self.taken.iter().zip(path).take_while(|(old, new)| old.0 == **new).count();
        if let Some(&(_, mark)) = self.taken.get(shared) {
            self.roll_back(mark);
            let promoted = self.taken.drain(shared..).filter(|(old, _)| old.into.is_none()).count();
            self.reds.truncate(self.reds.len() - promoted);
        }
        for &decision in &path[shared..] {
            self.taken.push((decision, self.undo.len()));
            if let Some(red) = decision.into {
                self.fold::<true>(red, decision.blue);
            } else {
                self.reds.push(decision.blue);
                self.write(decision.blue as usize + FATE, RED);
            }
        }
    }

    #[inline(always)]
    fn write(&mut self, at: usize, value: u32) {
        self.undo.push((at as u32, std::mem::replace(&mut self.cells[at], value)));
    }

    fn roll_back(&mut self, mark: usize) {
        for (at, value) in self.undo.drain(mark..).rev() {
            self.cells[at as usize] = value;
        }
    }

    fn fold<const KEEP: bool>(&mut self, into: u32, from: u32) -> Option<Nats> {
        // Constants let the compiler unroll the loops for a binary DFA.
        match (self.actions, self.outputs) {
            (2, 1) => self.fold_rows::<KEEP>(into, from, 2, 1),
            (actions, outputs) => self.fold_rows::<KEEP>(into, from, actions, outputs),
        }
    }

    #[inline(always)]
    fn fold_rows<const KEEP: bool>(
        &mut self,
        into: u32,
        from: u32,
        actions: usize,
        outputs: usize,
    ) -> Option<Nats> {
        self.pending.clear();
        self.pending.push((into, from));
        let mut evidence = 0;
        while let Some((into, from)) = self.pending.pop() {
            let (mut into, mut from) = (self.find(into), self.find(from));
            if into == from {
                continue;
            }
            if self.is_red(from) && (!self.is_red(into) || from == self.root()) {
                (into, from) = (from, into);
            }
            self.write(from as usize + FATE, into);
            let (into, from) = (into as usize, from as usize);
            if !KEEP {
                self.effort += (actions + outputs) as u64;
            }
            for cell in CHILDREN + actions..CHILDREN + actions + outputs {
                match (self.cells[into + cell], self.cells[from + cell]) {
                    (_, NONE) => {}
                    (NONE, label) => self.write(into + cell, label),
                    (held, label) if held == label => evidence += self.labels[label as usize].1,
                    _ => return None,
                }
            }
            for cell in CHILDREN..CHILDREN + actions {
                match (self.cells[into + cell], self.cells[from + cell]) {
                    (_, NONE) => {}
                    (NONE, child) => self.write(into + cell, child),
                    pair => self.pending.push(pair),
                }
            }
            if KEEP {
                let weight = self.cells[into + WEIGHT].saturating_add(self.cells[from + WEIGHT]);
                self.write(into + WEIGHT, weight);
            }
        }
        Some(evidence)
    }

    /// The red states as a machine. No blue node may be left.
    pub fn machine(&self) -> Machine {
        let states: BTreeMap<u32, StateId> = self.reds().zip((0..).map(StateId)).collect();
        let label =
            |at: u32| self.labels[self.cells[at as usize + CHILDREN + self.actions] as usize].0;
        let mut machine = Machine::new(self.form, states.len(), self.actions);
        for (&red, &state) in &states {
            if self.form.labels_states() {
                machine.set_verdict(state, label(red));
            }
            for symbol in Symbol::all(self.actions) {
                let child = self.child(red, symbol.0);
                let target = states.get(&child).copied().unwrap_or(StateId::DEAD);
                let holder = if self.form.labels_states() { child } else { red + symbol.0 };
                machine.set(state, symbol, Transition { target, label: label(holder) });
            }
        }
        machine
    }
}
