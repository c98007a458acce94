//! Chooses the sequences that a snapshot shows in full.

use super::{Example, Pins, Sequence};
use crate::exec::{Drawn, Executor};
use crate::model::{Form, Machine, NodeId, Outcome, Paths, Reply, StateId, variant_of};
use crate::order::Order;
use crate::values::NamedSequence;
use std::collections::{BTreeMap, BTreeSet};

const MOST_EXAMPLES: usize = 200;
const MOST_OF_A_GROUP: usize = 6;
const MOST_STATES: usize = 100;
/// Only the first example of a group may be longer.
const LONGEST: usize = 12;
/// Past this, it is no use as a start either.
const LONGEST_RARE: usize = 300;

/// A kind of action and an outcome. Each group gets a few examples.
type Group = (String, Outcome);

fn group(Example { actions, reply }: &Example) -> Group {
    (
        NamedSequence(Form::Steps, actions).kind(actions.len().saturating_sub(1)).into_owned(),
        reply.outcome(),
    )
}

/// The shortest way that the run found to each outcome of each kind. Random walks miss those that
/// lie deep in a protocol.
pub(super) fn explored(executor: &Executor) -> Vec<Sequence> {
    let mut shortest = BTreeMap::new();
    for tree in [Some(&executor.tree), executor.drawn.as_ref().map(|drawn| &drawn.tree)]
        .into_iter()
        .flatten()
    {
        let mut by_action = BTreeMap::new();
        for node in
            NodeId::all(tree.node_count()).skip(1).filter(|&node| tree.depth(node) <= LONGEST_RARE)
        {
            let best =
                by_action.entry((tree.symbol(node), tree.label(node).outcome())).or_insert(node);
            *best = std::cmp::min_by_key(*best, node, |&it| tree.depth(it));
        }
        for ((symbol, outcome), node) in by_action {
            let best = shortest
                .entry((variant_of(executor.vocabulary.name(symbol)), outcome))
                .or_insert((tree, node));
            *best = std::cmp::min_by_key(*best, (tree, node), |(tree, it)| tree.depth(*it));
        }
    }
    shortest.into_values().map(|(tree, node)| executor.vocabulary.names(&tree.word(node))).collect()
}

/// The ways to the calls that random walks seldom get right. Those of one step are met anyway.
pub(super) fn to_rare_calls(executor: &Executor) -> Vec<Sequence> {
    let Some(Drawn { shape, rare_calls, .. }) = &executor.drawn else { return Vec::new() };
    let deep = rare_calls.iter().filter(|walk| walk.len() > 1);
    deep.map(|walk| walk.iter().map(|action| shape.short_name(action)).collect()).collect()
}

/// The way to each state of a model that the snapshot does not hold.
pub(super) fn to_states(executor: &Executor, machine: &Machine) -> Vec<Sequence> {
    let paths = Paths::new(machine, StateId::START);
    let ways = paths.order().iter().skip(1).filter_map(|&state| paths.to(state));
    let stride = machine.state_count().div_ceil(MOST_STATES);
    ways.rev().step_by(stride).map(|way| executor.vocabulary.names(&way)).collect()
}

impl Pins {
    /// `None` if the sequence ended before its last step.
    pub(super) fn example(&self, sequence: NamedSequence, replies: &[Reply]) -> Option<Example> {
        replies.len().checked_sub(1).filter(|&nth| sequence.steps_to(nth) == sequence.1.len())?;
        let reply = Self::shown(self.pinned(sequence, replies).pop()?);
        Some(Example { actions: sequence.1.to_vec(), reply })
    }

    /// Each step of a walk that an example could end at.
    pub(super) fn candidates(
        &self,
        NamedSequence(form, names): NamedSequence,
        replies: &[Reply],
    ) -> Vec<Example> {
        let example = |count| {
            self.example(NamedSequence(form, form.answered(names, count)), &replies[..count])
        };
        (1..=replies.len().min(LONGEST)).filter_map(example).collect()
    }
}

/// Adds to `kept` for each outcome of a kind that it lacks: a few `common` examples with different
/// replies, or else one that is `rare`. So a second call changes nothing.
pub(super) fn choose(
    mut kept: Vec<Example>,
    mut common: Vec<Example>,
    rare: Vec<Example>,
) -> Vec<Example> {
    let covered: BTreeSet<Group> = kept.iter().map(group).collect();
    common.order_by(|a, b| (a.actions.len(), &a.actions).cmp(&(b.actions.len(), &b.actions)));
    let mut groups = BTreeMap::<Group, Vec<Example>>::new();
    for example in common {
        let alike = groups.entry(group(&example)).or_default();
        if alike.len() < MOST_OF_A_GROUP && alike.iter().all(|other| other.reply != example.reply) {
            alike.push(example);
        }
    }
    for example in rare {
        groups.entry(group(&example)).or_insert_with(|| vec![example]);
    }
    groups.retain(|group, _| !covered.contains(group));
    let each = MOST_EXAMPLES.saturating_sub(kept.len()) / groups.len().max(1);
    kept.extend(groups.into_values().flat_map(|alike| alike.into_iter().take(each.max(1))));
    kept
}

/// Puts the sequences of the examples in the file's order, which is by the kind of their last step.
pub(super) fn arrange(sequences: &mut Vec<Sequence>) {
    let kind = |steps: &Sequence| {
        NamedSequence(Form::Steps, steps).kind(steps.len().saturating_sub(1)).into_owned()
    };
    sequences.order_by_key(|steps| (kind(steps), steps.len(), steps.clone()));
    sequences.dedup();
}
