//! A hypothesis in one flat table: red states, and the trees that hang off them.

use crate::model::{Form, Label, NodeId, Symbol, Tree};

/// A node, by the offset of its first cell.
pub(super) type Node = u32;
/// The table starts with a node that has no label and no children, and stands for "none".
pub(super) const NONE: Node = 0;

/// Every node is 16 bytes: its label, then either a dense row or the three cells below.
const CELLS: u32 = 4;
const FIRST_CHILD: u32 = 1;
const SIBLING: u32 = 2;
const SYMBOL: u32 = 3;
/// In `FIRST_CHILD`, marks the offset of a red state's row: a target and a label for each action.
const ROW: u32 = 1 << 31;

/// An edge that was looked up in a [`FoldedTree`].
#[derive(Clone, Copy)]
pub(super) struct FoldedEdge {
    pub(super) target: Node,
    /// The cell with the step's reply, or with the verdict on the target.
    pub(super) label_at: u32,
    /// Siblings passed on the way, which count as work.
    pub(super) passed: u64,
}

/// A copy of the observation tree that merges rewrite in place. A log of the writes lets a trial
/// merge be undone.
pub(super) struct FoldedTree {
    pub(super) form: Form,
    pub(super) actions: u32,
    /// A DFA with few actions keeps a row in each node. Otherwise only red states have rows.
    dense: bool,
    cells: Vec<u32>,
    undo: Vec<(u32, u32)>,
}

#[inline(always)]
pub(super) fn node_of(id: NodeId) -> Node {
    (id.0 + 1) * CELLS
}

#[inline(always)]
pub(super) fn id_of(node: Node) -> NodeId {
    NodeId(node / CELLS - 1)
}

impl FoldedTree {
    pub(super) fn new(tree: &Tree, actions: usize) -> Self {
        let (form, actions) = (tree.form(), actions as u32);
        let dense = form.labels_states() && actions < CELLS;
        let mut table = vec![NONE; (tree.node_count() + 1) * CELLS as usize];
        let cells = table.as_mut_slice();
        cells[NONE as usize] = Label::UNKNOWN.0;
        cells[node_of(NodeId::ROOT) as usize] = tree.label(NodeId::ROOT).0;
        for id in NodeId::all(tree.node_count()).skip(1) {
            let (node, parent) = (node_of(id), node_of(tree.parent(id)));
            cells[node as usize] = tree.label(id).0;
            if dense {
                cells[(parent + 1 + tree.symbol(id).0) as usize] = node;
            } else {
                cells[(node + SYMBOL) as usize] = tree.symbol(id).0;
                cells[(node + SIBLING) as usize] = cells[(parent + FIRST_CHILD) as usize];
                cells[(parent + FIRST_CHILD) as usize] = node;
            }
        }
        Self { form, actions, dense, cells: table, undo: Vec::new() }
    }

    #[inline(always)]
    fn get(&self, at: u32) -> u32 {
        self.cells.as_slice()[at as usize]
    }

    #[inline(always)]
    fn write(&mut self, at: u32, value: u32) {
        let cell = &mut self.cells.as_mut_slice()[at as usize];
        self.undo.push((at, *cell));
        *cell = value;
    }

    /// `at` is a node, or an edge's `label_at`.
    #[inline(always)]
    pub(super) fn label(&self, at: u32) -> Label {
        Label(self.get(at))
    }

    #[inline(always)]
    pub(super) fn set_label(&mut self, at: u32, label: Label) {
        self.write(at, label.0);
    }

    /// A missing edge has the target [`NONE`] and an unknown label.
    #[inline(always)]
    pub(super) fn edge(&self, state: Node, symbol: Symbol) -> FoldedEdge {
        if self.dense {
            let target = self.get(state + 1 + symbol.0);
            return FoldedEdge { target, label_at: target, passed: 0 };
        }
        let mut target = self.get(state + FIRST_CHILD);
        if target & ROW != 0 {
            let slot = (target & !ROW) + 2 * symbol.0;
            let target = self.get(slot);
            return FoldedEdge {
                target,
                label_at: if self.form.labels_states() { target } else { slot + 1 },
                passed: 0,
            };
        }
        let mut passed = 0;
        while target != NONE && self.get(target + SYMBOL) != symbol.0 {
            target = self.get(target + SIBLING);
            passed += 1;
        }
        FoldedEdge { target, label_at: target, passed }
    }

    /// Where [`Self::next_child`] starts for a node that is not red.
    #[inline(always)]
    pub(super) fn children(&self, node: Node) -> u32 {
        if self.dense { 0 } else { self.get(node + FIRST_CHILD) }
    }

    /// The cursor moves on first, so the child may be attached elsewhere before the next call.
    #[inline(always)]
    pub(super) fn next_child(&self, node: Node, cursor: &mut u32) -> Option<(Symbol, Node)> {
        if self.dense {
            while *cursor < self.actions {
                *cursor += 1;
                let child = self.get(node + *cursor);
                if child != NONE {
                    return Some((Symbol(*cursor - 1), child));
                }
            }
            return None;
        }
        let child = *cursor;
        if child == NONE {
            return None;
        }
        *cursor = self.get(child + SIBLING);
        Some((Symbol(self.get(child + SYMBOL)), child))
    }

    /// Gives `state` an edge that it lacks.
    #[inline(always)]
    pub(super) fn attach(&mut self, state: Node, symbol: Symbol, child: Node) {
        if self.dense {
            return self.write(state + 1 + symbol.0, child);
        }
        let first = self.get(state + FIRST_CHILD);
        if first & ROW == 0 {
            self.write(child + SIBLING, first);
            return self.write(state + FIRST_CHILD, child);
        }
        let slot = (first & !ROW) + 2 * symbol.0;
        self.write(slot, child);
        self.write(slot + 1, self.get(child));
    }

    /// Points a red state's edge elsewhere. A step keeps its reply.
    #[inline(always)]
    pub(super) fn redirect(&mut self, red: Node, symbol: Symbol, target: Node) {
        let slot = match self.dense {
            true => red + 1 + symbol.0,
            false => (self.get(red + FIRST_CHILD) & !ROW) + 2 * symbol.0,
        };
        self.write(slot, target);
    }

    /// Makes lookups in a node that turns red take constant time.
    pub(super) fn give_row(&mut self, node: Node) {
        if self.dense {
            return;
        }
        let (row, mut cursor) = (self.cells.len() as u32, self.children(node));
        self.cells.extend((0..self.actions).flat_map(|_| [NONE, Label::UNKNOWN.0]));
        self.write(node + FIRST_CHILD, row | ROW);
        while let Some((symbol, child)) = self.next_child(node, &mut cursor) {
            self.attach(node, symbol, child);
        }
        self.commit();
    }

    pub(super) fn commit(&mut self) {
        self.undo.clear();
    }

    pub(super) fn roll_back(&mut self) {
        let cells = self.cells.as_mut_slice();
        while let Some((at, value)) = self.undo.pop() {
            cells[at as usize] = value;
        }
    }
}
