//! Where a machine sends the traces.

use pac_engine::model::{Machine, NodeId, StateId, Symbol, Tree};

/// The state that each node's sequence reaches.
pub(super) fn reached(tree: &Tree, machine: &Machine) -> Vec<StateId> {
    let mut states = vec![StateId::START; tree.node_count()];
    for node in NodeId::all(tree.node_count()).skip(1) {
        let from = states[tree.parent(node).index()];
        states[node.index()] = machine.step(from, tree.symbol(node)).target;
    }
    states
}

/// A transition, as its source, action and target.
pub(super) type Link = (StateId, Symbol, StateId);

/// The transitions that have a target, in the order of their sources.
pub(super) fn links(machine: &Machine) -> impl Iterator<Item = Link> + '_ {
    let row = move |from| machine.symbols().map(move |a| (from, a, machine.step(from, a).target));
    machine.states().flat_map(row).filter(|&(.., to)| to != StateId::DEAD)
}

/// The links, starting with those that lead to the most observations.
pub(super) fn busiest_links(tree: &Tree, machine: &Machine) -> Vec<Link> {
    let slot =
        |from: StateId, symbol: Symbol| from.index() * machine.action_count() + symbol.index();
    let states = reached(tree, machine);
    let mut below = vec![0; tree.node_count()];
    let mut traffic = vec![0u64; machine.state_count() * machine.action_count()];
    for node in (1..tree.node_count()).rev().map(NodeId::new) {
        let parent = tree.parent(node).index();
        let observations = below[node.index()] + u64::from(tree.label(node).is_known());
        below[parent] += observations;
        if states[parent] != StateId::DEAD {
            traffic[slot(states[parent], tree.symbol(node))] += observations;
        }
    }
    let mut links: Vec<Link> = links(machine).collect();
    links.sort_by_key(|&(from, symbol, _)| std::cmp::Reverse(traffic[slot(from, symbol)]));
    links
}
