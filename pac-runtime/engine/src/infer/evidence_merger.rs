//! Tries and makes merges of blue nodes into red states, scored by the observations that agree.
//! A merge that is made stays, so a node needs only 16 bytes.

use super::folded_tree::{FoldedTree, NONE, Node, id_of, node_of};
use crate::collections::CollectVec;
use crate::model::{Machine, NodeId, StateId, Symbol, Transition, Tree};

/// In `weights`, marks a red state's id.
const RED: u32 = 1 << 31;
/// A fold's visit takes about as long as this many of the sieve's.
const WORK_PER_VISIT: u64 = 4;

/// A machine that agrees with every observation.
pub struct Inferred {
    pub machine: Machine,
    /// For each state, the tree node that it grew from.
    pub nodes: Vec<NodeId>,
    /// The search met its limit, and the remaining merges were made without weighing evidence.
    pub hurried: bool,
}

/// A transition from a red state to a node that is not red.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Blue {
    pub(super) from: StateId,
    pub(super) symbol: Symbol,
}

/// Edges and verdicts, hashed to one bit each. Sets that share no bit share no member.
pub(super) type Footprint = u64;

#[inline(always)]
fn footprint(state: Node, symbol: Symbol) -> Footprint {
    1 << ((state ^ symbol.0.wrapping_mul(0x85EB_CA6B)).wrapping_mul(0x9E37_79B1) >> 26)
}

/// Stands for a state's verdict in a footprint.
const VERDICT: Symbol = Symbol(u32::MAX);

/// The result of folding a blue node's subtree into a red state: its score, and what it read and
/// wrote.
#[derive(Clone, Copy, Default)]
pub(super) struct Fold {
    /// How many observations agree.
    pub(super) evidence: u32,
    pub(super) read: Footprint,
    pub(super) written: Footprint,
}

/// The hypothesis during state merging. Red states are known to be distinct, and the nodes that
/// hang off them are blue.
pub(super) struct EvidenceMerger {
    pub(super) graph: FoldedTree,
    reds: Vec<Node>,
    /// For each tree node, the observations folded into its subtree, or `RED` and its state.
    weights: Vec<u32>,
    pending: Vec<(Node, Node)>,
    /// Blues that appeared or grew, each with its weight before.
    pub(super) changed: Vec<(Blue, u32)>,
    /// Effort so far, in the sieve's visits. It stands in for time, so that limits repeat exactly.
    pub(super) work: u64,
}

impl EvidenceMerger {
    pub(super) fn new(tree: &Tree, actions: usize) -> Self {
        let mut weights = vec![0; tree.node_count()];
        for node in NodeId::all(tree.node_count()).rev().take(tree.node_count() - 1) {
            weights[node.index()] += u32::from(tree.label(node).is_known());
            weights[tree.parent(node).index()] += weights[node.index()];
        }
        let (graph, reds) = (FoldedTree::new(tree, actions), Vec::new());
        let mut this =
            Self { graph, reds, weights, pending: Vec::new(), changed: Vec::new(), work: 0 };
        this.make_red(node_of(NodeId::ROOT));
        this
    }

    pub(super) fn red_count(&self) -> usize {
        self.reds.len()
    }

    #[inline(always)]
    pub(super) fn red(&self, state: StateId) -> Node {
        self.reds[state.index()]
    }

    #[inline(always)]
    pub(super) fn state(&self, node: Node) -> Option<StateId> {
        let weight = self.weights[id_of(node).index()];
        if weight & RED == 0 { None } else { Some(StateId(weight & !RED)) }
    }

    #[inline(always)]
    pub(super) fn node(&self, blue: Blue) -> Node {
        self.graph.edge(self.red(blue.from), blue.symbol).target
    }

    /// No merge of this blue has more evidence. `None` if the transition is not blue.
    pub(super) fn weight(&self, blue: Blue) -> Option<u32> {
        let edge = self.graph.edge(self.red(blue.from), blue.symbol);
        let ends = !self.graph.form.labels_states() && self.graph.label(edge.label_at).ends();
        let is_blue = edge.target != NONE && !ends && self.state(edge.target).is_none();
        is_blue.then(|| self.weights[id_of(edge.target).index()])
    }

    fn make_red(&mut self, node: Node) {
        let from = StateId::new(self.reds.len());
        let mut cursor = self.graph.children(node);
        while let Some((symbol, _)) = self.graph.next_child(node, &mut cursor) {
            self.changed.push((Blue { from, symbol }, 0));
        }
        self.reds.push(node);
        self.weights[id_of(node).index()] = from.0 | RED;
        self.graph.give_row(node);
    }

    pub(super) fn promote(&mut self, blue: Blue) {
        self.make_red(self.node(blue));
    }

    /// What merging would give; `None` if observations clash.
    pub(super) fn score(&mut self, blue: Blue, into: StateId) -> Option<Fold> {
        let fold = self.fold::<false>(blue, into);
        self.graph.roll_back();
        fold
    }

    /// Makes the merge, unless observations clash. Then weights may stay too high, which keeps
    /// them upper bounds.
    pub(super) fn merge(&mut self, blue: Blue, into: StateId) -> Option<Fold> {
        let fold = self.fold::<true>(blue, into);
        match fold {
            Some(_) => self.graph.commit(),
            None => self.graph.roll_back(),
        }
        fold
    }

    fn fold<const WEIGH: bool>(&mut self, blue: Blue, into: StateId) -> Option<Fold> {
        let (from, red, node) = (self.red(blue.from), self.red(into), self.node(blue));
        let on_states = self.graph.form.labels_states();
        let mut fold = Fold { written: footprint(from, blue.symbol), ..Fold::default() };
        self.work += WORK_PER_VISIT;
        if on_states {
            self.join(red, node, footprint(red, VERDICT), &mut fold)?;
        }
        self.graph.redirect(from, blue.symbol, red);
        self.pending.clear();
        self.pending.push((red, node));
        while let Some((state, node)) = self.pending.pop() {
            let mut cursor = self.graph.children(node);
            while let Some((symbol, child)) = self.graph.next_child(node, &mut cursor) {
                let (edge, place) = (self.graph.edge(state, symbol), footprint(state, symbol));
                self.work += WORK_PER_VISIT + edge.passed;
                fold.read |= place;
                if WEIGH {
                    self.weigh(state, symbol, edge.target, child);
                }
                if edge.target == NONE {
                    fold.written |= place;
                    self.graph.attach(state, symbol, child);
                    continue;
                }
                let place = if on_states { footprint(edge.target, VERDICT) } else { place };
                self.join(edge.label_at, child, place, &mut fold)?;
                self.pending.push((edge.target, child));
            }
        }
        Some(fold)
    }

    /// Copies `source`'s label to the cell `at`. `None` on a clash.
    #[inline(always)]
    fn join(&mut self, at: u32, source: Node, place: Footprint, fold: &mut Fold) -> Option<()> {
        let new = self.graph.label(source);
        if !new.is_known() {
            return Some(());
        }
        let held = self.graph.label(at);
        fold.read |= place;
        if held.0 == new.0 {
            fold.evidence += 1;
        } else if held.is_known() {
            return None;
        } else {
            fold.written |= place;
            self.graph.set_label(at, new);
        }
        Some(())
    }

    /// Accounts for `child` joining `target`, which `state` reaches by `symbol`.
    #[inline(always)]
    fn weigh(&mut self, state: Node, symbol: Symbol, target: Node, child: Node) {
        let mut before = 0;
        if target != NONE {
            let weights = self.weights.as_mut_slice();
            before = weights[id_of(target).index()];
            if before & RED != 0 {
                return;
            }
            let sum = before + weights[id_of(child).index()];
            weights[id_of(target).index()] = if sum < RED { sum } else { RED - 1 };
        }
        if let Some(from) = self.state(state) {
            self.changed.push((Blue { from, symbol }, before));
        }
    }

    pub(super) fn finish(self, hurried: bool) -> Inferred {
        let graph = &self.graph;
        let mut machine = Machine::new(graph.form, self.reds.len(), graph.actions as usize);
        for state in machine.states() {
            if graph.form.labels_states() {
                machine.set_verdict(state, graph.label(self.red(state)));
            }
            for symbol in machine.symbols() {
                let edge = graph.edge(self.red(state), symbol);
                if edge.target != NONE {
                    let target = self.state(edge.target).unwrap_or(StateId::DEAD);
                    let label = graph.label(edge.label_at);
                    machine.set(state, symbol, Transition { target, label });
                }
            }
        }
        Inferred { machine, nodes: self.reds.into_iter().map(id_of).collect_vec(), hurried }
    }
}
