//! The description length of a machine that takes the sequences as given, by which all candidates are ranked.

use super::nats::{Nats, choice, entropy, wiring};
use super::traffic::links;
use pac_engine::model::{Label, Machine, NodeId, Tree};
use std::collections::BTreeMap;

/// A machine that agrees with the traces, and the length of its description.
pub(super) struct Candidate {
    pub machine: Machine,
    /// The length in the code of the search that found the machine.
    pub length: Nats,
}

/// How often each label occurs.
pub(super) fn label_counts(tree: &Tree) -> BTreeMap<Label, u64> {
    let mut counts = BTreeMap::new();
    let labels = NodeId::all(tree.node_count()).map(|node| tree.label(node));
    for label in labels.filter(|label| label.is_known()) {
        *counts.entry(label).or_default() += 1;
    }
    counts
}

/// The cost of listing the labels, with no machine to predict them.
pub(super) fn listing(tree: &Tree) -> Nats {
    entropy(&label_counts(tree).into_values().collect::<Vec<_>>())
}

/// The cost of describing the machine, and so the labels.
pub(super) fn length(tree: &Tree, machine: &Machine) -> Nats {
    let (states, links) = (machine.state_count(), links(machine).count());
    let labels = if machine.form().labels_states() { states } else { links };
    wiring(states, links) + labels as Nats * choice(label_counts(tree).len())
}
