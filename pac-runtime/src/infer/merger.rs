//! A hypothesis under construction: red states with full rows, and trees hanging off them.

use super::Inferred;
use crate::model::{Form, Label, Machine, NodeId, StateId, Symbol, Transition, Tree};

/// Marks a pointer to a red state; other pointers are tree nodes. 0, the root's id, is "none".
const RED: u32 = 1 << 31;
const NONE: u32 = 0;

// A tree node's cells. An edge's label is on the node that it first led to, and stays there when
// a merge points that node's `TARGET` at a red state.
const FIRST_CHILD: usize = 0;
const SIBLING: usize = 1;
const SYMBOL: usize = 2;
const LABEL: usize = 3;
const TARGET: usize = 4;
const CELLS: usize = 5;

pub(super) struct Merger {
    form: Form,
    actions: usize,
    /// The nodes' cells, then a row of child nodes for each red state.
    cells: Vec<u32>,
    rows: usize,
    reds: Vec<u32>,
    undo: Vec<(usize, u32)>,
    pending: Vec<(u32, u32)>,
}

impl Merger {
    pub(super) fn new(tree: &Tree, actions: usize) -> Self {
        let mut cells = vec![NONE; tree.node_count() * CELLS];
        for node in NodeId::all(tree.node_count()) {
            let (at, parent) = (node.index() * CELLS, tree.parent(node).index() * CELLS);
            cells[at + SYMBOL] = tree.symbol(node).0;
            cells[at + LABEL] = tree.label(node).0;
            cells[at + TARGET] = node.0;
            if node.0 != NodeId::ROOT.0 {
                cells[at + SIBLING] = cells[parent + FIRST_CHILD];
                cells[parent + FIRST_CHILD] = node.0;
            }
        }
        let (form, rows) = (tree.form(), cells.len());
        let mut this = Self {
            form,
            actions,
            cells,
            rows,
            reds: Vec::new(),
            undo: Vec::new(),
            pending: Vec::new(),
        };
        this.make_red(NodeId::ROOT.0);
        this
    }

    #[inline(always)]
    fn get(&self, node: u32, cell: usize) -> u32 {
        self.cells[node as usize * CELLS + cell]
    }

    #[inline(always)]
    fn write(&mut self, at: usize, value: u32) {
        self.undo.push((at, std::mem::replace(&mut self.cells[at], value)));
    }

    #[inline(always)]
    fn slot(&self, red: u32, symbol: u32) -> usize {
        self.rows + (red & !RED) as usize * self.actions + symbol as usize
    }

    pub(super) fn red_count(&self) -> usize {
        self.reds.len()
    }

    fn make_red(&mut self, node: u32) {
        let red = self.reds.len() as u32 | RED;
        self.reds.push(node);
        self.cells.resize(self.cells.len() + self.actions, NONE);
        self.cells[node as usize * CELLS + TARGET] = red;
        let mut child = self.get(node, FIRST_CHILD);
        while child != NONE {
            let slot = self.slot(red, self.get(child, SYMBOL));
            self.cells[slot] = child;
            child = self.get(child, SIBLING);
        }
    }

    pub(super) fn promote(&mut self, from: StateId, symbol: Symbol) {
        self.make_red(self.cells[self.slot(from.0, symbol.0)]);
    }

    pub(super) fn blues(&self) -> impl Iterator<Item = (StateId, Symbol)> + '_ {
        let edges = |from| Symbol::all(self.actions).map(move |symbol| (from, symbol));
        StateId::all(self.reds.len()).flat_map(edges).filter(|(from, symbol)| {
            let node = self.cells[self.slot(from.0, symbol.0)];
            node != NONE
                && self.get(node, TARGET) & RED == 0
                && !Label(self.get(node, LABEL)).ends()
        })
    }

    /// How many observations agree if the blue node is merged into `into`; `None` if any clash.
    pub(super) fn score(&mut self, from: StateId, symbol: Symbol, into: StateId) -> Option<u32> {
        let evidence = self.fold(from, symbol, into);
        self.roll_back();
        evidence
    }

    /// Makes the merge, unless observations clash.
    pub(super) fn merge(&mut self, from: StateId, symbol: Symbol, into: StateId) -> bool {
        let merged = self.fold(from, symbol, into).is_some();
        if merged {
            self.undo.clear();
        }
        self.roll_back();
        merged
    }

    fn roll_back(&mut self) {
        while let Some((at, value)) = self.undo.pop() {
            self.cells[at] = value;
        }
    }

    /// Copies `source`'s label to `holder`. Returns the evidence that this gives, `None` on a clash.
    #[inline(always)]
    fn join_labels(&mut self, holder: u32, source: u32) -> Option<u32> {
        let (held, new) = (Label(self.get(holder, LABEL)), Label(self.get(source, LABEL)));
        if !new.is_known() {
            return Some(0);
        }
        if !held.is_known() {
            self.write(holder as usize * CELLS + LABEL, new.0);
            return Some(0);
        }
        (held.0 == new.0).then_some(1)
    }

    fn fold(&mut self, from: StateId, symbol: Symbol, into: StateId) -> Option<u32> {
        let blue = self.cells[self.slot(from.0, symbol.0)];
        self.write(blue as usize * CELLS + TARGET, into.0 | RED);
        self.pending.clear();
        self.pending.push((into.0 | RED, blue));
        let labels_states = self.form == Form::Sequences;
        let mut evidence = 0;
        while let Some((state, node)) = self.pending.pop() {
            if labels_states {
                let holder =
                    if state & RED == 0 { state } else { self.reds[(state & !RED) as usize] };
                evidence += self.join_labels(holder, node)?;
            }
            let mut child = self.get(node, FIRST_CHILD);
            while child != NONE {
                let sibling = self.get(child, SIBLING);
                let existing = self.find_or_adopt(state, child);
                if existing != NONE {
                    if !labels_states {
                        evidence += self.join_labels(existing, child)?;
                    }
                    self.pending.push((self.get(existing, TARGET), child));
                }
                child = sibling;
            }
        }
        Some(evidence)
    }

    /// The child of `state` for `child`'s action. If there is none, `child` becomes it.
    #[inline(always)]
    fn find_or_adopt(&mut self, state: u32, child: u32) -> u32 {
        let symbol = self.get(child, SYMBOL);
        if state & RED != 0 {
            let slot = self.slot(state, symbol);
            let existing = self.cells[slot];
            if existing == NONE {
                self.write(slot, child);
            }
            return existing;
        }
        let first = self.get(state, FIRST_CHILD);
        let mut existing = first;
        while existing != NONE && self.get(existing, SYMBOL) != symbol {
            existing = self.get(existing, SIBLING);
        }
        if existing == NONE {
            self.write(child as usize * CELLS + SIBLING, first);
            self.write(state as usize * CELLS + FIRST_CHILD, child);
        }
        existing
    }

    pub(super) fn finish(self) -> Inferred {
        let mut machine = Machine::new(self.form, self.reds.len(), self.actions);
        let verdict = |state: StateId| Label(self.get(self.reds[state.index()], LABEL));
        for state in machine.states() {
            if self.form == Form::Sequences {
                machine.set_verdict(state, verdict(state));
            }
            for symbol in machine.symbols() {
                let node = self.cells[self.slot(state.0, symbol.0)];
                if node == NONE {
                    continue;
                }
                let target = self.get(node, TARGET);
                let target = if target & RED == 0 { StateId::DEAD } else { StateId(target & !RED) };
                let label = match self.form {
                    Form::Steps => Label(self.get(node, LABEL)),
                    Form::Sequences => verdict(target),
                };
                machine.set(state, symbol, Transition { target, label });
            }
        }
        Inferred { machine, nodes: self.reds.into_iter().map(NodeId).collect() }
    }
}
