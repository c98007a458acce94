//! A decision tree that tells one reply from the others, and smaller ones that each mend what the
//! trees before them get wrong (boosting, under the squared hinge loss).

use super::table::Column;
use crate::collections::{CollectVec, Order};
use std::cmp::Reverse;

const FIRST_LEAVES: usize = 32;
const LATER_LEAVES: usize = 12;
const MOST_TREES: usize = 24;
/// The share of its correction that a later tree makes, so that none fits noise alone.
const LEARNING_RATE: f32 = 0.5;
/// Added to a leaf's weight, so that a few steps don't make a strong vote.
const REGULARISATION: f32 = 2.0;
/// A step whose vote is this far on the right side is left out of later trees.
const MARGIN: f32 = 0.9;
/// A split must explain as much as this many wholly mispredicted steps.
const LEAST_GAIN: f32 = 1.5;

/// Boosted decision trees, whose votes add up to tell one reply class from the others.
pub(super) struct Forest(Vec<Vec<Node>>);

/// A node of a decision tree: a vote, or a test of one feature.
enum Node {
    Leaf(f32),
    /// The children are at `yes` and the place after it.
    Split {
        feature: usize,
        test: Test,
        yes: usize,
    },
}

/// What a split asks of a feature's value.
enum Test {
    AtMost(i16),
    OneOf(Vec<i16>),
}

impl Test {
    fn holds(&self, value: i16) -> bool {
        match self {
            Self::AtMost(most) => value <= *most,
            Self::OneOf(values) => values.contains(&value),
        }
    }
}

/// A training step that the trees so far are not sure of, and their error on it.
#[derive(Clone, Copy)]
struct Residual {
    row: usize,
    /// What its vote lacks, times its weight.
    error: f32,
    weight: f32,
}

/// Errors and weights, summed.
#[derive(Clone, Copy, Default)]
struct Sum(f32, f32);

impl Sum {
    #[inline(always)]
    fn explained(self) -> f32 {
        self.0 * self.0 / (self.1 + REGULARISATION)
    }
}

/// A leaf of a tree that is still growing, with the training steps that reach it.
struct Leaf {
    node: usize,
    steps: Vec<Residual>,
    sum: Sum,
    best: Option<Split>,
}

/// The best test that was found for a leaf, and how much error it explains.
struct Split {
    gain: f32,
    column: usize,
    test: Test,
}

impl Forest {
    pub fn grow(table: &[Column], is_it: &[bool], weights: &[f32], most_columns: usize) -> Self {
        let (mut trees, mut votes) = (Vec::new(), vec![0.0; is_it.len()]);
        let mut columns = table.collect_vec();
        while trees.len() < MOST_TREES {
            let residual = |row: usize| {
                let (side, weight) = (if is_it[row] { 1.0 } else { -1.0 }, weights[row]);
                let error = (side - votes[row]) * weight;
                (side * votes[row] < MARGIN).then_some(Residual { row, error, weight })
            };
            let steps: Vec<Residual> = (0..is_it.len()).filter_map(residual).collect_vec();
            let (leaves, learning_rate) =
                if trees.is_empty() { (FIRST_LEAVES, 1.0) } else { (LATER_LEAVES, LEARNING_RATE) };
            if columns.len() > most_columns {
                keep_strongest(&mut columns, &steps, most_columns);
            }
            let tree = tree(&columns, steps, leaves, learning_rate);
            if tree.len() == 1 && !trees.is_empty() {
                break;
            }
            add_votes(table, &tree, &mut votes);
            trees.push(tree);
        }
        Self(trees)
    }

    /// Above 0 for the reply that it was grown for.
    pub fn vote(&self, values: &[i16]) -> f32 {
        self.0.iter().map(|tree| vote(tree, &|feature| values[feature])).sum()
    }
}

fn vote(tree: &[Node], value: &dyn Fn(usize) -> i16) -> f32 {
    let mut at = 0;
    loop {
        match &tree[at] {
            Node::Leaf(vote) => return *vote,
            Node::Split { feature, test, yes } => {
                at = yes + usize::from(!test.holds(value(*feature)))
            }
        }
    }
}

fn add_votes(table: &[Column], tree: &[Node], votes: &mut [f32]) {
    let mut columns: Vec<Option<&Column>> = Vec::new();
    for column in table {
        columns.resize(column.feature, None);
        columns.push(Some(column));
    }
    for (row, sum) in votes.iter_mut().enumerate() {
        *sum +=
            vote(tree, &|feature| columns[feature].map_or(0, |it| it.tops[it.bins[row] as usize]));
    }
}

/// Keeps the `count` columns that gain most as a first split.
fn keep_strongest(columns: &mut Vec<&Column>, steps: &[Residual], count: usize) {
    let all = steps.iter().fold(Sum::default(), |sum, it| Sum(sum.0 + it.error, sum.1 + it.weight));
    let mut sums = Vec::new();
    columns.order_by_key(|column| {
        sum_by_bin(column, steps, &mut sums);
        // Floats that are not negative are in the order of their bits.
        Reverse(best_test(column, &sums, all, 0.0).map(|(gain, _)| gain.to_bits()))
    });
    columns.truncate(count);
}

/// Splits the leaf that gains most, until there are enough or none gains.
fn tree(
    columns: &[&Column],
    steps: Vec<Residual>,
    most_leaves: usize,
    learning_rate: f32,
) -> Vec<Node> {
    let mut nodes = vec![Node::Leaf(0.0)];
    let mut leaves = vec![Leaf::new(columns, 0, steps)];
    while leaves.len() < most_leaves {
        let gain = |at: &usize| leaves[*at].best.as_ref().map_or(0.0, |split| split.gain);
        let at = (0..leaves.len()).max_by(|a, b| gain(a).total_cmp(&gain(b))).unwrap_or(0);
        let Some(Split { column, test, .. }) = leaves[at].best.take() else { break };
        let (leaf, column, yes) = (leaves.swap_remove(at), columns[column], nodes.len());
        let holds: Vec<bool> = column.tops.iter().map(|&value| test.holds(value)).collect_vec();
        let (passing, failing) =
            leaf.steps.iter().partition(|step| holds[column.bins[step.row] as usize]);
        nodes[leaf.node] = Node::Split { feature: column.feature, test, yes };
        nodes.extend([Node::Leaf(0.0), Node::Leaf(0.0)]);
        leaves.extend([Leaf::new(columns, yes, passing), Leaf::new(columns, yes + 1, failing)]);
    }
    for Leaf { node, sum, .. } in leaves {
        nodes[node] = Node::Leaf(learning_rate * sum.0 / (sum.1 + REGULARISATION));
    }
    nodes
}

impl Leaf {
    fn new(columns: &[&Column], node: usize, steps: Vec<Residual>) -> Self {
        let (mut sum, mut squares) = (Sum::default(), 0.0);
        for step in &steps {
            sum = Sum(sum.0 + step.error, sum.1 + step.weight);
            squares += step.error * step.error / step.weight;
        }
        let mut best: Option<Split> = None;
        // No split can gain more than there is to explain.
        if squares - sum.0 * sum.0 / sum.1.max(1.0) > LEAST_GAIN {
            let mut sums = Vec::new();
            for (nth, column) in columns.iter().enumerate() {
                let to_beat = best.as_ref().map_or(LEAST_GAIN, |split| split.gain);
                sum_by_bin(column, &steps, &mut sums);
                if let Some((gain, test)) = best_test(column, &sums, sum, to_beat) {
                    best = Some(Split { gain, column: nth, test });
                }
            }
        }
        Self { node, steps, sum, best }
    }
}

/// This is where learning spends its time, so it is a plain loop, which is quick unoptimised too.
fn sum_by_bin(column: &Column, steps: &[Residual], sums: &mut Vec<Sum>) {
    sums.clear();
    sums.resize(column.tops.len(), Sum::default());
    let (sums, bins, mut at) = (sums.as_mut_slice(), column.bins.as_slice(), 0);
    while at < steps.len() {
        let sum = &mut sums[bins[steps[at].row] as usize];
        sum.0 += steps[at].error;
        sum.1 += steps[at].weight;
        at += 1;
    }
}

/// Categories are put in order of their mean error, and then the best subset is a threshold too.
fn best_test(column: &Column, sums: &[Sum], all: Sum, to_beat: f32) -> Option<(f32, Test)> {
    if !column.is_category {
        let (gain, last) = best_cut(sums, all, to_beat)?;
        return Some((gain, Test::AtMost(column.tops[last])));
    }
    let mut order: Vec<usize> = (0..sums.len()).filter(|&bin| sums[bin].1 > 0.0).collect_vec();
    let mean = |&bin: &usize| sums[bin].0 / (sums[bin].1 + REGULARISATION);
    order.order_by(|a, b| mean(a).total_cmp(&mean(b)));
    let sorted: Vec<Sum> = order.iter().map(|&bin| sums[bin]).collect_vec();
    let (gain, last) = best_cut(&sorted, all, to_beat)?;
    Some((gain, Test::OneOf(order[..=last].iter().map(|&bin| column.tops[bin]).collect_vec())))
}

/// The gain and the last place of the best first part.
fn best_cut(sums: &[Sum], all: Sum, mut to_beat: f32) -> Option<(f32, usize)> {
    let (mut part, mut best, mut at, before) = (Sum::default(), None, 0, all.explained());
    while at + 1 < sums.len() {
        if sums[at].1 > 0.0 {
            part = Sum(part.0 + sums[at].0, part.1 + sums[at].1);
            let gain = part.explained() + Sum(all.0 - part.0, all.1 - part.1).explained() - before;
            if gain > to_beat {
                (to_beat, best) = (gain, Some((gain, at)));
            }
        }
        at += 1;
    }
    best
}
