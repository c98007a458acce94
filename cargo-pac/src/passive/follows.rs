//! A model for a log with no outcomes, where nothing tells states apart and EDSM would allow any order.

use pac_engine::model::{Form, Machine, NodeId, StateId, Transition, Tree};

/// A state is the last action. It knows only the steps that were seen to follow that.
pub fn directly_follows(tree: &Tree, actions: usize) -> Machine {
    let state = |node| match node {
        NodeId::ROOT => StateId::START,
        node => StateId::new(1 + tree.symbol(node).index()),
    };
    let mut machine = Machine::new(Form::Steps, 1 + actions, actions);
    for node in NodeId::all(tree.node_count()).skip(1) {
        let step = Transition { target: state(node), label: tree.label(node) };
        machine.set(state(tree.parent(node)), tree.symbol(node), step);
    }
    machine
}
