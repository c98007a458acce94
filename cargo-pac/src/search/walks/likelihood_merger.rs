//! Merges scored by the likelihood of the accepted walks, which are counted on each edge. Red states
//! have full rows, and trees hang off them.

use super::code::Code;
use super::sparse_dfa::{SparseDfa, WalkedEdge};
use crate::search::nats::{NAT, Nats, wiring};
use pac_engine::model::{Label, NodeId, Tree};

/// No node: the root is nobody's child.
const NONE: u32 = 0;
const NOT_RED: u32 = u32::MAX;
/// A trial merge is given up once it has lost this much.
const HOPELESS: Nats = 40 * NAT;

/// A node and the edge that first led to it. A merge points that edge's `target` at a red node.
#[derive(Clone, Copy)]
struct Node {
    symbol: u32,
    target: u32,
    walks: u32,
    sibling: u32,
    first_child: u32,
    state: u32,
    label: Label,
    visits: u32,
    stops: u32,
    /// The children with walks, and one more if any walk stops here.
    exits: u32,
}

const BLANK: Node = Node {
    symbol: 0,
    target: NONE,
    walks: 0,
    sibling: NONE,
    first_child: NONE,
    state: NOT_RED,
    label: Label::UNKNOWN,
    visits: 0,
    stops: 0,
    exits: 0,
};

/// The tree, with the number of accepted walks through each node.
pub(super) struct WalkCounts {
    nodes: Vec<Node>,
    actions: usize,
}

impl WalkCounts {
    /// Every trace that is not plainly refused is a walk. Repeats count once: a few short traces
    /// would otherwise outweigh all the rest.
    pub fn new(tree: &Tree, actions: usize) -> Self {
        let mut nodes = vec![BLANK; tree.node_count()];
        for id in NodeId::all(tree.node_count()).rev() {
            let node = &mut nodes[id.index()];
            let stops = u32::from(![Label::UNKNOWN, Label::REFUSED].contains(&tree.label(id)));
            (node.symbol, node.target, node.label) = (tree.symbol(id).0, id.0, tree.label(id));
            node.stops = stops;
            node.visits += stops;
            node.exits += stops;
            node.walks = node.visits;
            if id != NodeId::ROOT {
                let walks = node.walks;
                let parent = &mut nodes[tree.parent(id).index()];
                parent.visits += walks;
                parent.exits += u32::from(walks > 0);
                nodes[id.index()].sibling = std::mem::replace(&mut parent.first_child, id.0);
            }
        }
        Self { nodes, actions }
    }

    /// Each node, with how many walks reach it and how many stop there.
    pub fn counts(&self) -> impl Iterator<Item = (NodeId, u32, u32)> + '_ {
        NodeId::all(self.nodes.len())
            .zip(&self.nodes)
            .map(|(id, node)| (id, node.walks, node.stops))
    }

    /// The most visits that one state can get.
    pub fn visits(&self) -> usize {
        self.nodes.iter().map(|node| node.visits as usize).sum()
    }
}

/// An edge from a red state to a node that is not red.
#[derive(Clone, Copy)]
pub(super) struct Blue {
    pub from: u32,
    pub symbol: u32,
    edge: u32,
}

/// Merges states of a prefix tree, scoring each merge by how likely it makes the accepted walks.
pub(super) struct LikelihoodMerger<'a> {
    walks: &'a WalkCounts,
    code: &'a Code,
    nodes: Vec<Node>,
    reds: Vec<u32>,
    /// An edge for each red state and action.
    rows: Vec<u32>,
    /// The blue edges that have walks. The rest lead to rejected traces alone, and need no decision.
    blues: Vec<Blue>,
    old_nodes: Vec<(u32, Node)>,
    filled_slots: Vec<usize>,
    pending: Vec<(u32, u32)>,
    /// Nodes visited so far.
    pub effort: u64,
}

impl<'a> LikelihoodMerger<'a> {
    pub fn new(walks: &'a WalkCounts, code: &'a Code) -> Self {
        let (nodes, reds, rows, blues) = Default::default();
        let (old_nodes, filled_slots, pending) = Default::default();
        Self { walks, code, nodes, reds, rows, blues, old_nodes, filled_slots, pending, effort: 0 }
    }

    /// Starts again from the states and edges of `dfa`. False if they contradict the traces.
    pub fn load(&mut self, dfa: &SparseDfa) -> bool {
        self.nodes.clone_from(&self.walks.nodes);
        let first = self.nodes.len() as u32;
        self.reds = (first..first + dfa.states as u32).collect();
        self.nodes.extend((0..dfa.states as u32).map(|state| Node { state, ..BLANK }));
        self.rows.clear();
        self.rows.resize(dfa.states * self.walks.actions, NONE);
        self.blues.clear();
        self.effort += (self.nodes.len() + self.rows.len()) as u64 / 8;
        for edge in &dfa.edges {
            let slot = self.slot(edge.from, edge.symbol);
            self.rows[slot] = self.nodes.len() as u32;
            self.nodes.push(Node { symbol: edge.symbol, target: first + edge.to, ..BLANK });
        }
        self.fold::<false>(first, NodeId::ROOT.0, 0).is_some()
    }

    pub fn states(&self) -> u32 {
        self.reds.len() as u32
    }

    fn slot(&self, state: u32, symbol: u32) -> usize {
        state as usize * self.walks.actions + symbol as usize
    }

    pub fn take_heaviest_blue(&mut self) -> Option<Blue> {
        self.effort += self.blues.len() as u64 / 8;
        let walks = |index: &usize| self.nodes[self.blues[*index].edge as usize].walks;
        let heaviest = (0..self.blues.len()).max_by_key(walks)?;
        Some(self.blues.swap_remove(heaviest))
    }

    pub fn promote(&mut self, blue: Blue) {
        let from = self.states();
        self.reds.push(blue.edge);
        self.rows.resize(self.rows.len() + self.walks.actions, NONE);
        self.nodes[blue.edge as usize].state = from;
        let mut edge = self.nodes[blue.edge as usize].first_child;
        while edge != NONE {
            let Node { symbol, walks, sibling, .. } = self.nodes[edge as usize];
            let slot = self.slot(from, symbol);
            self.rows[slot] = edge;
            if walks > 0 {
                self.blues.push(Blue { from, symbol, edge });
            }
            edge = sibling;
        }
    }

    /// The merge must have passed [`Self::gain`].
    pub fn merge(&mut self, blue: Blue, state: u32) {
        let red = self.reds[state as usize];
        self.nodes[blue.edge as usize].target = red;
        self.fold::<false>(red, blue.edge, 0);
    }

    /// What the merge saves, with each node's saving divided by `2^doubt` and its loss in full.
    /// `None` if labels clash or the loss is great.
    pub fn gain(&mut self, blue: Blue, state: u32, doubt: u32) -> Option<Nats> {
        let red = self.reds[state as usize];
        self.edit::<true>(blue.edge).target = red;
        let gain = self.fold::<true>(red, blue.edge, doubt);
        for (id, node) in self.old_nodes.drain(..).rev() {
            self.nodes[id as usize] = node;
        }
        for slot in self.filled_slots.drain(..) {
            self.rows[slot] = NONE;
        }
        gain
    }

    #[inline(always)]
    fn edit<const TRIAL: bool>(&mut self, id: u32) -> &mut Node {
        let node = &mut self.nodes[id as usize];
        if TRIAL {
            self.old_nodes.push((id, *node));
        }
        node
    }

    #[inline(always)]
    fn child(&self, parent: &Node, symbol: u32) -> u32 {
        if parent.state != NOT_RED {
            return self.rows[self.slot(parent.state, symbol)];
        }
        let mut child = parent.first_child;
        while child != NONE && self.nodes[child as usize].symbol != symbol {
            child = self.nodes[child as usize].sibling;
        }
        child
    }

    /// Breadth first, so that the nodes with the most walks can end a hopeless trial early.
    fn fold<const TRIAL: bool>(&mut self, red: u32, tree: u32, doubt: u32) -> Option<Nats> {
        self.pending.clear();
        self.pending.push((red, tree));
        let (mut gain, mut done) = (0, 0);
        while let Some(&(into, from)) = self.pending.get(done) {
            done += 1;
            self.effort += 1;
            let saved = self.absorb::<TRIAL>(into, from)?;
            gain += if saved > 0 { saved >> doubt } else { saved };
            if gain < -HOPELESS {
                return None;
            }
        }
        Some(gain)
    }

    /// Adds one node to another and queues their common children. A trial returns the saving.
    #[inline(always)]
    fn absorb<const TRIAL: bool>(&mut self, into: u32, from: u32) -> Option<Nats> {
        let (old, source) = (self.nodes[into as usize], self.nodes[from as usize]);
        if old.label.contradicts(source.label) {
            return None;
        }
        let code = self.code;
        let (mut saved, mut exits) = (0, old.exits + source.exits);
        let mut join = |a: u32, b: u32| {
            if a > 0 && b > 0 {
                exits -= 1;
                if TRIAL {
                    saved += code.exit(a) + code.exit(b) - code.exit(a + b);
                }
            }
        };
        join(old.stops, source.stops);
        let (mut first_child, mut next) = (old.first_child, source.first_child);
        while next != NONE {
            let child = next;
            let Node { symbol, walks, sibling, .. } = self.nodes[child as usize];
            next = sibling;
            let (mut edge, mut earlier_walks) = (self.child(&old, symbol), 0);
            if edge != NONE {
                let held = self.edit::<TRIAL>(edge);
                earlier_walks = held.walks;
                held.walks += walks;
                let target = held.target;
                join(earlier_walks, walks);
                self.pending.push((target, child));
            } else if old.state == NOT_RED {
                self.edit::<TRIAL>(child).sibling = std::mem::replace(&mut first_child, child);
            } else {
                let slot = self.slot(old.state, symbol);
                (self.rows[slot], edge) = (child, child);
                if TRIAL {
                    self.filled_slots.push(slot);
                }
            }
            let first_walks = !TRIAL && old.state != NOT_RED && earlier_walks == 0 && walks > 0;
            if first_walks && self.nodes[edge as usize].target == edge {
                self.blues.push(Blue { from: old.state, symbol, edge });
            }
        }
        let visits = old.visits + source.visits;
        let node = self.edit::<TRIAL>(into);
        (node.first_child, node.visits, node.exits) = (first_child, visits, exits);
        node.stops += source.stops;
        if source.label.is_known() {
            node.label = source.label;
        }
        if TRIAL && old.visits > 0 && source.visits > 0 {
            saved += code.state(old.visits, old.exits) + code.state(source.visits, source.exits);
            saved -= code.state(visits, exits);
        }
        Some(saved)
    }

    /// The edges that walks take, and the description length. No blue node may be left.
    pub fn dfa(&self) -> (SparseDfa, Nats) {
        let mut dfa = SparseDfa { states: self.reds.len(), edges: Vec::new() };
        let mut length = 0;
        for (from, &red) in (0..).zip(&self.reds) {
            let node = &self.nodes[red as usize];
            length += self.code.state(node.visits, node.exits) + self.code.exit(node.stops);
            let row = &self.rows[self.slot(from, 0)..][..self.walks.actions];
            for &edge in row.iter().filter(|&&edge| edge != NONE) {
                let Node { symbol, walks, target, .. } = self.nodes[edge as usize];
                if walks > 0 {
                    length += self.code.exit(walks);
                    let to = self.nodes[target as usize].state;
                    dfa.edges.push(WalkedEdge { from, symbol, to, walks });
                }
            }
        }
        dfa.drop_unreachable();
        length += wiring(dfa.states, dfa.edges.len());
        (dfa, length)
    }
}
