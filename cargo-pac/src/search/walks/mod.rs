//! Searches for the sparse DFA on which the accepted traces are the likeliest random walks.
//!
//! Software allows few actions in each state, so what follows a state in accepted traces says far
//! more about it than the few labels do. Rejected traces only forbid merges.

mod code;
mod likelihood_merger;
mod repair;
mod sparse_dfa;

use super::candidate::{Candidate, listing};
use super::limits::Limits;
use super::nats::{Nats, choice, entropy};
use code::Code;
use likelihood_merger::{LikelihoodMerger, WalkCounts};
use pac_engine::model::{Machine, Tree};
use pac_engine::parallel;
use pac_engine::random::Random;
use repair::{DOUBTS, Repair};
use sparse_dfa::SparseDfa;
use std::collections::BTreeMap;

/// The nodes that one chain may visit: a second or two. A large tree gets more.
const EFFORT: u64 = 30_000_000;
const EFFORT_PER_NODE: u64 = 300;
const QUICK_EFFORT_PER_NODE: u64 = 60;
/// A chain ends after this many repairs for each edge, in a row, that gain nothing.
const PATIENCE: usize = 10;
const CHAINS: usize = 4;

/// One search for the DFA on which the accepted traces are the likeliest walks.
pub(super) struct Search<'a> {
    tree: &'a Tree,
    actions: usize,
    walks: WalkCounts,
    code: Code,
    /// Makes lengths comparable with [`super::candidate::length`]. The code of walks must also say which
    /// traces are accepted, and the code of labels must also spell the accepted traces out.
    handicap: Nats,
}

impl<'a> Search<'a> {
    /// `None` if the traces can't be walks.
    pub fn new(tree: &'a Tree, actions: usize) -> Option<Self> {
        if !tree.form().labels_states() {
            return None;
        }
        let walks = WalkCounts::new(tree, actions);
        let (spelling, one_state) = baselines(tree, &walks, actions);
        // Walks vary widely in length. Traces that don't are not worth a try.
        if spelling == 0 || one_state > spelling + spelling / 10 {
            return None;
        }
        let code = Code::new(actions, walks.visits());
        Some(Self { tree, actions, walks, code, handicap: listing(tree) - spelling })
    }

    /// One greedy pass, which is given up if it is not quick.
    pub fn improve_quickly(&self) -> Option<Candidate> {
        let stop = |merger: &LikelihoodMerger| {
            merger.effort > self.tree.node_count() as u64 * QUICK_EFFORT_PER_NODE
        };
        let merger = &mut LikelihoodMerger::new(&self.walks, &self.code);
        let found = Repair::of(SparseDfa::EMPTY, 0).run(merger, &mut Random::new(0), stop)?;
        Some(self.candidate(found))
    }

    fn candidate(&self, (dfa, length): (SparseDfa, Nats)) -> Candidate {
        Candidate { machine: dfa.machine(self.tree, self.actions), length: length + self.handicap }
    }

    /// Starts from `start`, and if `afresh`, from the tree too.
    pub fn run(&self, start: &Machine, afresh: bool, limits: &Limits) -> Option<Candidate> {
        let effort = EFFORT.max(self.tree.node_count() as u64 * EFFORT_PER_NODE);
        let merger = || LikelihoodMerger::new(&self.walks, &self.code);
        let seeds = (0..DOUBTS).filter(|_| afresh).map(|doubt| Repair::of(SparseDfa::EMPTY, doubt));
        let seeds = seeds.chain([Repair::of(SparseDfa::of(start), 0)]).collect();
        let grown = parallel::map(limits.threads, seeds, |seed: Repair| {
            let stop = |merger: &LikelihoodMerger| merger.effort > effort || limits.out_of_time();
            seed.run(&mut merger(), &mut Random::new(0), stop)
        });
        let mut grown: Vec<(SparseDfa, Nats)> = grown.into_iter().flatten().collect();
        grown.sort_by_key(|&(_, length)| length);
        grown.truncate(CHAINS);
        let chains =
            parallel::map(limits.threads, grown.into_iter().zip(0..).collect(), |(first, seed)| {
                climb(first, merger(), Random::new(seed), effort, limits)
            });
        Some(self.candidate(chains.into_iter().min_by_key(|&(_, length)| length)?))
    }
}

fn climb(
    mut best: (SparseDfa, Nats),
    mut merger: LikelihoodMerger,
    mut random: Random,
    effort: u64,
    limits: &Limits,
) -> (SparseDfa, Nats) {
    let mut tries = 0;
    while tries < PATIENCE * best.0.edges.len() && merger.effort < effort && !limits.out_of_time() {
        tries += 1;
        let most = best.0.states as u32 * 5 / 4 + 10;
        let stop = |merger: &LikelihoodMerger| merger.states() > most || limits.out_of_time();
        let repair = Repair::after_damage(&best.0, &mut random);
        let Some(found) = repair.run(&mut merger, &mut random, stop) else { continue };
        if found.1 < best.1 {
            tries = 0;
        }
        if found.1 <= best.1 {
            best = found;
        }
    }
    best
}

/// The cost of the accepted traces with no machine: as a length and then the actions, and as
/// walks on a single state.
fn baselines(tree: &Tree, walks: &WalkCounts, actions: usize) -> (Nats, Nats) {
    let mut lengths: BTreeMap<usize, u64> = BTreeMap::new();
    let mut exits = vec![0; actions + 1];
    for (node, passing, stopping) in walks.counts() {
        if tree.depth(node) > 0 {
            exits[tree.symbol(node).index()] += u64::from(passing);
        }
        if stopping > 0 {
            *lengths.entry(tree.depth(node)).or_default() += 1;
            exits[actions] += 1;
        }
    }
    let lengths: Vec<u64> = lengths.into_values().collect();
    let tables = (lengths.len() + actions) as Nats * choice(exits[actions] as usize) / 2;
    (tables + entropy(&lengths) + entropy(&exits[..actions]), entropy(&exits))
}
