//! The shape of a sparse DFA, which the local search damages and repairs.

use crate::search::traffic::{links, reached};
use pac_engine::model::{Form, Label, Machine, NodeId, StateId, Symbol, Transition, Tree};

/// A transition, with how often it is used.
#[derive(Clone, Copy)]
pub(super) struct WalkedEdge {
    pub from: u32,
    pub symbol: u32,
    pub to: u32,
    /// How many times accepted traces take it.
    pub walks: u32,
}

/// The states and transitions of a DFA, without its verdicts. State 0 is the start, and edges are in
/// the order of their sources.
#[derive(Clone)]
pub(super) struct SparseDfa {
    pub states: usize,
    pub edges: Vec<WalkedEdge>,
}

impl SparseDfa {
    pub const EMPTY: Self = Self { states: 1, edges: Vec::new() };

    pub fn of(machine: &Machine) -> Self {
        let edges = links(machine).map(|(from, symbol, to)| WalkedEdge {
            from: from.0,
            symbol: symbol.0,
            to: to.0,
            walks: 0,
        });
        Self { states: machine.state_count(), edges: edges.collect() }
    }

    /// Numbers the states breadth first. Returns each old state's new number, if it is left.
    pub fn drop_unreachable(&mut self) -> Vec<Option<u32>> {
        let mut numbers = vec![None; self.states];
        numbers[0] = Some(0);
        let (mut order, mut edges) = (vec![0], Vec::with_capacity(self.edges.len()));
        let mut from = 0;
        while let Some(&old) = order.get(from as usize) {
            let first = self.edges.partition_point(|edge| edge.from < old);
            for edge in self.edges[first..].iter().take_while(|edge| edge.from == old) {
                let to = *numbers[edge.to as usize].get_or_insert_with(|| {
                    order.push(edge.to);
                    order.len() as u32 - 1
                });
                edges.push(WalkedEdge { from, to, ..*edge });
            }
            from += 1;
        }
        *self = Self { states: order.len(), edges };
        numbers
    }

    /// The DFA of this shape, with the verdicts of the traces in `tree`.
    pub fn machine(&self, tree: &Tree, actions: usize) -> Machine {
        let mut machine = Machine::new(Form::Sequences, self.states, actions);
        let wire = |machine: &mut Machine| {
            for edge in &self.edges {
                let (target, symbol) = (StateId(edge.to), Symbol(edge.symbol));
                let label = machine.verdict(target);
                machine.set(StateId(edge.from), symbol, Transition { target, label });
            }
        };
        wire(&mut machine);
        for state in machine.states() {
            machine.set_verdict(state, Label::REFUSED);
        }
        for (node, state) in NodeId::all(tree.node_count()).zip(reached(tree, &machine)) {
            if tree.label(node).is_known() && state != StateId::DEAD {
                machine.set_verdict(state, tree.label(node));
            }
        }
        wire(&mut machine);
        machine
    }
}
