//! The states that observations have proved distinct, and where their transitions may lead.
//! The terms are those of L# (Vaandrager, Garhewal, Rot and Wißmann, 2022).

use super::fingerprint::{self, Fingerprint, Fingerprinter};
use crate::collections::CollectVec;
use crate::explore::learn::wide::{FATAL_SHARE, FEWEST_ACTIONS};
use crate::infer::Known;
use crate::model::{Label, Machine, NodeId, StateId, Symbol, Transition, Tree, Word};

/// After this many wrong presumptions, the machine is not of the sort that has such a trap.
const MOST_WRONG_PRESUMPTIONS: usize = 64;

/// A transition of a basis state.
pub enum Branch {
    /// Not executed yet, or beyond `max_len`.
    Unseen,
    Ends,
    Basis(StateId),
    Frontier(Frontier),
}

impl Branch {
    /// The one state that this transition can lead to, if that is settled.
    pub fn target(&self) -> Option<StateId> {
        match self {
            Self::Basis(state) => Some(*state),
            Self::Frontier(Frontier { candidates, .. }) if candidates.len() == 1 => {
                Some(candidates[0])
            }
            _ => None,
        }
    }
}

/// A child of a basis node that is not itself in the basis.
pub struct Frontier {
    pub node: NodeId,
    /// It is apart from every basis state but these.
    pub candidates: Vec<StateId>,
    /// `max_len` leaves no room to narrow them further.
    pub out_of_room: bool,
    /// It has the trap's reply, and so the trap as its one candidate until they are told apart.
    is_presumed: bool,
    fingerprint: Option<Fingerprint>,
}

/// The states of the model, as nodes of the observation tree, with what is known of their transitions.
///
/// Invariant: `nodes` are pairwise apart, and each comes after its parent.
pub struct Basis {
    nodes: Vec<NodeId>,
    actions: usize,
    edges: Vec<Branch>,
    /// The state that nearly every step falls into, and the reply to such a step.
    trap: Option<(StateId, Label)>,
    wrong_presumptions: usize,
    fingerprinter: Option<Fingerprinter>,
    /// Of `nodes`.
    fingerprints: Vec<Option<Fingerprint>>,
}

/// A transition, as an index into the basis's table.
#[derive(Clone, Copy, PartialEq)]
pub struct EdgeId(usize);

impl Basis {
    pub fn new(actions: usize) -> Self {
        Self {
            nodes: vec![NodeId::ROOT],
            actions,
            edges: (0..actions).map(|_| Branch::Unseen).collect_vec(),
            trap: None,
            wrong_presumptions: 0,
            fingerprinter: None,
            fingerprints: vec![None],
        }
    }

    pub fn trap(&self) -> Option<StateId> {
        self.trap.map(|(state, _)| state)
    }

    /// The reply to a step that is presumed to enter the trap.
    pub fn fatal_reply(&self) -> Option<Label> {
        self.trap.map(|(_, label)| label)
    }

    /// Takes a state for the trap, if it gives one reply to everything, and most steps are known to
    /// enter it with that reply.
    pub fn find_trap(&mut self, tree: &Tree) {
        let is_open = self.trap.is_none() && self.wrong_presumptions == 0;
        if !is_open || self.actions < FEWEST_ACTIONS || !tree.form().answers_prefixes() {
            return;
        }
        let seen = || self.edges.iter().filter(|edge| !matches!(edge, Branch::Unseen));
        let is_trap = |state: StateId| {
            let mut labels = tree.children(self.node(state)).map(|it| tree.label(it));
            let label = labels.next().filter(|it| !it.ends())?;
            let enters = |edge: &&Branch| matches!(edge, Branch::Frontier(it) if it.candidates == [state] && tree.label(it.node) == label);
            let is_trap = labels.take_while(|&it| it == label).count() + 1 == self.actions
                && 100 * seen().filter(enters).count() >= FATAL_SHARE * seen().count();
            is_trap.then_some((state, label))
        };
        self.trap = StateId::all(self.size()).skip(1).take(self.actions).find_map(is_trap);
        if self.trap.is_some() {
            self.reconsider(tree);
        }
    }

    pub fn fingerprinter(&self) -> Option<&Fingerprinter> {
        self.fingerprinter.as_ref()
    }

    /// The sequences that `fingerprinter` needs, to identify the states and the frontier.
    pub fn fingerprint_words(&self, fingerprinter: &Fingerprinter, tree: &Tree) -> Vec<Word> {
        let nodes = self.nodes.iter().copied().chain(self.frontier().map(|(_, it)| it.node));
        nodes.flat_map(|node| fingerprinter.words(&tree.word(node))).collect_vec()
    }

    /// From now on, a transition is unseen until it has a fingerprint.
    pub fn fingerprint_with(&mut self, fingerprinter: Fingerprinter, tree: &Tree) {
        self.fingerprints =
            self.nodes.iter().map(|&node| fingerprinter.fingerprint(tree, node)).collect_vec();
        self.fingerprinter = Some(fingerprinter);
        self.reconsider(tree);
    }

    fn fingerprint(&self, node: NodeId, tree: &Tree) -> Option<Fingerprint> {
        self.fingerprinter.as_ref()?.fingerprint(tree, node)
    }

    fn reconsider(&mut self, tree: &Tree) {
        for index in 0..self.edges.len() {
            if let Branch::Frontier(Frontier { node, .. }) = self.edges[index] {
                self.edges[index] = self.frontier_at(node, tree);
            }
        }
    }

    fn frontier_at(&self, node: NodeId, tree: &Tree) -> Branch {
        let fingerprint = self.fingerprint(node, tree);
        let is_alike = |&state: &StateId| {
            !fingerprint::differ(fingerprint, self.fingerprints[state.index()])
                && !tree.apart(node, self.node(state))
        };
        let presumed =
            self.trap.filter(|(trap, label)| tree.label(node) == *label && is_alike(trap));
        let candidates = match presumed {
            Some((trap, _)) => vec![trap],
            None => StateId::all(self.size()).filter(is_alike).collect_vec(),
        };
        Branch::Frontier(Frontier {
            node,
            candidates,
            out_of_room: false,
            is_presumed: presumed.is_some(),
            fingerprint,
        })
    }

    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    pub fn node(&self, state: StateId) -> NodeId {
        self.nodes[state.index()]
    }

    pub fn id(&self, state: StateId, symbol: Symbol) -> EdgeId {
        EdgeId(state.index() * self.actions + symbol.index())
    }

    pub fn origin(&self, id: EdgeId) -> (StateId, Symbol) {
        (StateId::new(id.0 / self.actions), Symbol::new(id.0 % self.actions))
    }

    pub fn edges(&self) -> impl Iterator<Item = (EdgeId, &Branch)> {
        self.edges.iter().enumerate().map(|(index, edge)| (EdgeId(index), edge))
    }

    pub fn frontier(&self) -> impl Iterator<Item = (EdgeId, &Frontier)> {
        self.edges().filter_map(|(id, edge)| match edge {
            Branch::Frontier(frontier) => Some((id, frontier)),
            _ => None,
        })
    }

    /// Takes in the transitions that have been executed since the last call.
    pub fn extend(&mut self, tree: &Tree) {
        self.extend_from(0, tree);
    }

    fn extend_from(&mut self, first_edge: usize, tree: &Tree) {
        for index in first_edge..self.edges.len() {
            if !matches!(self.edges[index], Branch::Unseen) {
                continue;
            }
            let (state, symbol) = self.origin(EdgeId(index));
            let Some(node) =
                tree.child(self.node(state), symbol).filter(|&node| tree.label(node).is_known())
            else {
                continue;
            };
            if tree.label(node).ends() {
                self.edges[index] = Branch::Ends;
            } else if self.fingerprinter.is_none() || self.fingerprint(node, tree).is_some() {
                self.edges[index] = self.frontier_at(node, tree);
            }
        }
    }

    /// Drops the candidates that the tree has since told apart. Says whether there were any.
    pub fn narrow(&mut self, id: EdgeId, tree: &Tree) -> bool {
        let Branch::Frontier(Frontier { node, candidates, is_presumed, .. }) =
            &mut self.edges[id.0]
        else {
            return false;
        };
        let before = candidates.len();
        candidates.retain(|state| !tree.apart(*node, self.nodes[state.index()]));
        let (node, has_narrowed) = (*node, candidates.len() < before);
        if has_narrowed && *is_presumed {
            self.edges[id.0] = self.frontier_at(node, tree);
            self.wrong_presumptions += 1;
            if self.wrong_presumptions > MOST_WRONG_PRESUMPTIONS {
                self.trap = None;
                self.reconsider(tree);
            }
        }
        has_narrowed
    }

    pub fn give_up(&mut self, id: EdgeId) {
        if let Branch::Frontier(frontier) = &mut self.edges[id.0] {
            frontier.out_of_room = true;
        }
    }

    /// Makes a state of the shallowest frontier node that is apart from every state.
    pub fn promote(&mut self, tree: &Tree) -> bool {
        let isolated = self.frontier().filter(|(_, frontier)| frontier.candidates.is_empty());
        let Some((id, &Frontier { node, fingerprint, .. })) =
            isolated.min_by_key(|(_, frontier)| tree.depth(frontier.node))
        else {
            return false;
        };
        let state = StateId::new(self.size());
        self.fingerprints.push(fingerprint);
        self.nodes.push(node);
        self.edges[id.0] = Branch::Basis(state);
        for edge in &mut self.edges {
            if let Branch::Frontier(frontier) = edge
                && !frontier.is_presumed
                && !fingerprint::differ(frontier.fingerprint, fingerprint)
                && !tree.apart(frontier.node, node)
            {
                frontier.candidates.push(state);
                frontier.out_of_room = false;
            }
        }
        self.edges.extend((0..self.actions).map(|_| Branch::Unseen));
        // A large basis has many unseen edges, which wait for their fingerprints.
        self.extend_from(
            if self.fingerprinter.is_some() { state.index() * self.actions } else { 0 },
            tree,
        );
        true
    }

    pub fn known(&self) -> Known {
        let settled = self.frontier().filter(|(_, frontier)| frontier.candidates.len() == 1);
        let merge = |(id, frontier): (EdgeId, &Frontier)| {
            let (state, symbol) = self.origin(id);
            (state, symbol, frontier.candidates[0])
        };
        Known { states: self.nodes.clone(), merges: settled.map(merge).collect_vec() }
    }

    /// The machine on the basis states. A transition that is not settled leads nowhere.
    pub fn hypothesis(&self, tree: &Tree) -> Machine {
        let mut machine = Machine::new(tree.form(), self.size(), self.actions);
        for (id, edge) in self.edges() {
            let (state, symbol) = self.origin(id);
            let node = match edge {
                Branch::Frontier(frontier) => Some(frontier.node),
                _ => tree.child(self.node(state), symbol),
            };
            if let Some(node) = node {
                let target = edge.target().unwrap_or(StateId::DEAD);
                machine.set(state, symbol, Transition { target, label: tree.label(node) });
            }
        }
        if tree.form().labels_states() {
            machine
                .states()
                .for_each(|state| machine.set_verdict(state, tree.label(self.node(state))));
        }
        machine
    }
}
