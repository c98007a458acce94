//! The observation tree: everything that the system was seen to do.

use super::{Form, Label, NodeId, Symbol, Word};

/// The root is nobody's child or sibling, so its id can stand for "none".
const NONE: NodeId = NodeId::ROOT;

/// One observed sequence. Most nodes lie on a chain, so the children are a list, sorted by action,
/// and not a row.
#[derive(Clone, Copy)]
struct Node {
    first_child: NodeId,
    next_sibling: NodeId,
    parent: NodeId,
    symbol: Symbol,
    label: Label,
    depth: u32,
}

/// A prefix tree of every sequence that was executed, with the system's answers.
///
/// A node's label is the reply to its last step, or the verdict on its whole sequence. A parent
/// always has a lower id than its children.
#[derive(Clone)]
pub struct Tree {
    form: Form,
    nodes: Vec<Node>,
}

/// A place among a node's children. It keeps that child's action, which saves reading the tree.
pub struct Cursor {
    at: NodeId,
    symbol: u32,
}

/// Two answers to the sequence of `node`. The tree keeps the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conflict {
    pub node: NodeId,
    pub first: Label,
    pub second: Label,
}

impl Tree {
    pub fn new(form: Form) -> Self {
        let root = Node {
            first_child: NONE,
            next_sibling: NONE,
            parent: NONE,
            symbol: Symbol(0),
            label: Label::UNKNOWN,
            depth: 0,
        };
        Self { form, nodes: vec![root] }
    }

    pub fn form(&self) -> Form {
        self.form
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline(always)]
    pub fn label(&self, node: NodeId) -> Label {
        self.nodes[node.index()].label
    }

    /// The last action of the node's sequence. Meaningless for the root.
    #[inline(always)]
    pub fn symbol(&self, node: NodeId) -> Symbol {
        self.nodes[node.index()].symbol
    }

    #[inline(always)]
    pub fn parent(&self, node: NodeId) -> NodeId {
        self.nodes[node.index()].parent
    }

    pub fn depth(&self, node: NodeId) -> usize {
        self.nodes[node.index()].depth as usize
    }

    /// The nodes whose last step has a known reply, with each parent before its children.
    pub fn answered(&self) -> impl Iterator<Item = NodeId> {
        NodeId::all(self.node_count()).skip(1).filter(|&node| self.label(node).is_known())
    }

    /// The children of `node`, in the order of their actions.
    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let mut next = self.nodes[node.index()].first_child;
        std::iter::from_fn(move || {
            let child = next;
            next = self.nodes[child.index()].next_sibling;
            (child.0 != NONE.0).then_some(child)
        })
    }

    /// A cursor at the first child of `node`, or `None` for a leaf.
    #[inline(always)]
    pub fn cursor(&self, node: NodeId) -> Option<Cursor> {
        let at = self.nodes[node.index()].first_child;
        (at.0 != NONE.0).then(|| Cursor { at, symbol: self.symbol(at).0 })
    }

    /// As [`Self::child`]. One cursor must be asked for actions in their order.
    #[inline(always)]
    pub fn advance(&self, cursor: &mut Cursor, symbol: Symbol) -> Option<NodeId> {
        while cursor.symbol < symbol.0 {
            let at = self.nodes[cursor.at.index()].next_sibling;
            *cursor =
                Cursor { at, symbol: if at.0 == NONE.0 { u32::MAX } else { self.symbol(at).0 } };
        }
        (cursor.symbol == symbol.0).then_some(cursor.at)
    }

    /// The first child whose action is not before `symbol`, and the child before that one.
    #[inline(always)]
    fn seek(&self, node: NodeId, symbol: Symbol) -> (NodeId, NodeId) {
        let nodes = self.nodes.as_slice();
        let (mut before, mut at) = (NONE, nodes[node.index()].first_child);
        while at.0 != NONE.0 && nodes[at.index()].symbol.0 < symbol.0 {
            (before, at) = (at, nodes[at.index()].next_sibling);
        }
        (before, at)
    }

    pub fn child(&self, node: NodeId, symbol: Symbol) -> Option<NodeId> {
        let (_, at) = self.seek(node, symbol);
        (at.0 != NONE.0 && self.symbol(at).0 == symbol.0).then_some(at)
    }

    fn child_or_new(&mut self, parent: NodeId, symbol: Symbol) -> NodeId {
        let (before, at) = self.seek(parent, symbol);
        if at.0 != NONE.0 && self.symbol(at).0 == symbol.0 {
            return at;
        }
        let new = NodeId::new(self.nodes.len());
        let (label, depth) = (Label::UNKNOWN, self.nodes[parent.index()].depth + 1);
        self.nodes.push(Node { first_child: NONE, next_sibling: at, parent, symbol, label, depth });
        if before.0 == NONE.0 {
            self.nodes[parent.index()].first_child = new;
        } else {
            self.nodes[before.index()].next_sibling = new;
        }
        new
    }

    pub fn find(&self, from: NodeId, word: &[Symbol]) -> Option<NodeId> {
        word.iter().try_fold(from, |node, &symbol| self.child(node, symbol))
    }

    pub fn word(&self, mut node: NodeId) -> Word {
        // Most callers add a few steps.
        let mut word = Word::with_capacity(self.depth(node) + 8);
        while node != NodeId::ROOT {
            word.push(self.symbol(node));
            node = self.parent(node);
        }
        word.reverse();
        word
    }

    /// Records an execution: a label for each step that ran, or one for the whole sequence.
    /// Returns the node at which it stopped.
    pub fn insert(&mut self, word: &[Symbol], labels: &[Label]) -> Result<NodeId, Conflict> {
        let mut node = NodeId::ROOT;
        match self.form {
            Form::Steps => {
                for (&symbol, &label) in word.iter().zip(labels) {
                    node = self.child_or_new(node, symbol);
                    self.observe(node, label)?;
                }
            }
            Form::Sequences => {
                for &symbol in word {
                    node = self.child_or_new(node, symbol);
                }
                self.observe(node, labels.last().copied().unwrap_or(Label::UNKNOWN))?;
            }
        }
        Ok(node)
    }

    #[inline(always)]
    fn observe(&mut self, node: NodeId, second: Label) -> Result<(), Conflict> {
        let slot = &mut self.nodes[node.index()].label;
        if slot.contradicts(second) {
            return Err(Conflict { node, first: *slot, second });
        }
        if second.is_known() {
            *slot = second;
        }
        Ok(())
    }

    /// Whether [`Self::answer`] has one. Most words that are asked about have none.
    pub fn knows(&self, word: &[Symbol]) -> bool {
        let mut node = NodeId::ROOT;
        for &symbol in word {
            let Some(child) = self.child(node, symbol) else { return false };
            if self.form.answers_prefixes() && self.label(child).ends() {
                return true;
            }
            node = child;
        }
        self.form.answers_prefixes() || self.label(node).is_known()
    }

    /// The nodes whose executions, between them, give every answer in the tree.
    pub fn executions(&self) -> impl Iterator<Item = NodeId> {
        NodeId::all(self.node_count()).filter(|&node| match self.form {
            Form::Steps => self.children(node).next().is_none(),
            Form::Sequences => self.label(node).is_known(),
        })
    }

    /// What executing `word` would give, if that is already known.
    pub fn answer(&self, word: &[Symbol]) -> Option<Vec<Label>> {
        if !self.form.answers_prefixes() {
            let label = self.label(self.find(NodeId::ROOT, word)?);
            return label.is_known().then(|| vec![label]);
        }
        let mut labels = Vec::with_capacity(word.len());
        let mut node = NodeId::ROOT;
        for &symbol in word {
            node = self.child(node, symbol)?;
            labels.push(self.label(node));
            if self.label(node).ends() {
                break;
            }
        }
        Some(labels)
    }

    /// Whether some continuation was answered differently after `a` and after `b`, which proves
    /// that they reach different states. Costs at most the overlap of the two subtrees.
    pub fn apart(&self, a: NodeId, b: NodeId) -> bool {
        if self.form.labels_states() && self.label(a).contradicts(self.label(b)) {
            return true;
        }
        let nodes = self.nodes.as_slice();
        // Most pairs differ at once, and so need no allocation.
        let (mut pairs, mut visited) = (Vec::new(), 0);
        let (mut x, mut y) = (nodes[a.index()].first_child, nodes[b.index()].first_child);
        loop {
            while x.0 != NONE.0 && y.0 != NONE.0 {
                let (left, right) = (&nodes[x.index()], &nodes[y.index()]);
                if left.symbol.0 == right.symbol.0 {
                    if left.label.contradicts(right.label) {
                        return true;
                    }
                    if left.first_child.0 != NONE.0 && right.first_child.0 != NONE.0 {
                        pairs.push((left.first_child, right.first_child));
                    }
                }
                if left.symbol.0 <= right.symbol.0 {
                    x = left.next_sibling;
                }
                if right.symbol.0 <= left.symbol.0 {
                    y = right.next_sibling;
                }
            }
            if visited == pairs.len() {
                return false;
            }
            (x, y) = pairs.as_slice()[visited];
            visited += 1;
        }
    }

    /// How many of `nodes` are pairwise apart, chosen greedily: a lower bound on the states.
    pub fn count_apart(&self, nodes: &[NodeId]) -> usize {
        let mut distinct: Vec<NodeId> = Vec::new();
        for &node in nodes {
            if distinct.iter().all(|&other| self.apart(node, other)) {
                distinct.push(node);
            }
        }
        distinct.len()
    }
}
