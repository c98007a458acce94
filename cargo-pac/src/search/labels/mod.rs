//! Searches for the smallest machine that agrees with the labels.
//!
//! On sparse data the first merges are guesses, and one wrong guess spoils the machine. Yet a
//! spoiled run still makes later merges on strong evidence. So the search runs again with those
//! merges made first, and then cuts and regrows parts of the result.

mod backtracking_merger;
mod beam;

use super::candidate::{Candidate, length, listing};
use super::limits::{Limits, Progress};
use super::nats::{NAT, Nats, choice};
use super::traffic::{Link, busiest_links};
use backtracking_merger::{BacktrackingMerger, Decision};
use beam::Beam;
use pac_engine::model::{Machine, StateId, Tree};
use pac_engine::random::Random;
use std::collections::BTreeMap;

/// The most table cells that one search reads: about 45 seconds of one core.
const MAX_EFFORT: u64 = 6_000_000_000;
const MAX_WIDTH: usize = 1 << 13;
/// A merge is trusted if its evidence is this much more than the cost of naming its target.
const TRUST: Nats = 10 * NAT;
const MAX_PASSES: usize = 6;
/// Regrowing ends after this many tries in a row that gain nothing.
const PATIENCE: usize = 40;

/// One search for the smallest machine that agrees with a tree's labels.
struct Search<'a> {
    tree: &'a Tree,
    fresh: BacktrackingMerger,
    listing: Nats,
    limits: &'a Limits,
    random: Random,
}

/// `None` if the tree is too large.
pub(super) fn search(
    tree: &Tree,
    start: &Machine,
    limits: &Limits,
    progress: Progress,
) -> Option<Candidate> {
    let fresh = BacktrackingMerger::new(tree, start.action_count())?;
    limits.allow((tree.node_count() as u64).pow(2).saturating_mul(50).min(MAX_EFFORT));
    let mut search = Search { tree, fresh, listing: listing(tree), limits, random: Random::new(0) };
    let mut best = search.candidate(start.clone());
    best = search.regrow(best, 0);
    progress("regrowing", best.machine.state_count());
    let mut beam = Beam { width: 1, known_states: start.state_count(), is_polishing: false };
    while !search.is_settled(&best) {
        let before = limits.spent();
        let Some(found) = search.passes(beam) else { break };
        let cost = limits.spent() - before + 1;
        let found = search.regrow(found, cost / 4);
        let is_confirmed = found.length == best.length && search.is_convincing(&best);
        if found.length < best.length {
            best = found;
        }
        progress(&format!("a beam of {}", beam.width), best.machine.state_count());
        // A run that is cut short gives nothing, so the last is as wide as the budget allows.
        let affordable = beam.width * (limits.left() / cost).min(4) as usize;
        if is_confirmed || affordable.min(MAX_WIDTH) <= beam.width {
            break;
        }
        beam.width = affordable.min(MAX_WIDTH);
    }
    Some(best)
}

impl Search<'_> {
    fn candidate(&self, machine: Machine) -> Candidate {
        Candidate { length: length(self.tree, &machine), machine }
    }

    /// A machine that merely memorises the labels is about as long as their listing.
    fn is_convincing(&self, candidate: &Candidate) -> bool {
        candidate.length * 5 <= self.listing * 2
    }

    fn is_beyond_doubt(&self, candidate: &Candidate) -> bool {
        candidate.length * 6 <= self.listing
    }

    /// A convincing machine may still hold an error, so it is given a little more time.
    fn is_settled(&self, best: &Candidate) -> bool {
        self.is_beyond_doubt(best)
            || self.is_convincing(best) && self.limits.spent() * 10 > self.limits.left()
    }

    /// The best of several runs, each of which starts with the merges that the earlier ones trust.
    fn passes(&self, beam: Beam) -> Option<Candidate> {
        let mut merger = self.fresh.clone();
        let mut best: Option<Candidate> = None;
        for _ in 0..MAX_PASSES {
            let Some(path) = beam.run(&mut merger, self.limits) else { break };
            let found = self.candidate(merger.machine());
            if best.as_ref().is_none_or(|best| found.length < best.length) {
                best = Some(found);
            }
            merger.go_to(&[]);
            let trusted = trusted_merges(&path, merger.root(), choice(beam.known_states) + TRUST);
            if trusted.is_empty() {
                break;
            }
            trusted.iter().for_each(|words| merger.equate(words));
        }
        best
    }

    /// Cuts transitions and completes the rest again, for as long as that helps. A machine that
    /// is not convincing gets only `allowance` effort after each gain.
    fn regrow(&mut self, mut best: Candidate, allowance: u64) -> Candidate {
        let (mut tries, mut gained_at) = (0, self.limits.spent());
        let mut links = busiest_links(self.tree, &best.machine);
        while tries < PATIENCE {
            let is_polishing = self.is_convincing(&best) && !self.is_beyond_doubt(&best);
            let (width, least) = match (is_polishing, self.is_convincing(&best)) {
                (true, _) => (32, MAX_EFFORT / 10),
                (false, true) => (4, MAX_EFFORT / 30),
                (false, false) => (4, 0),
            };
            if self.limits.spent() - gained_at >= allowance.max(least) {
                break;
            }
            tries += 1;
            let known_states = best.machine.state_count();
            let mut merger = self.fresh.clone();
            merger.adopt(known_states, &self.damaged(&links, known_states));
            if (Beam { width, known_states, is_polishing }).run(&mut merger, self.limits).is_none()
            {
                break;
            }
            let found = self.candidate(merger.machine());
            if found.length < best.length {
                (tries, gained_at) = (0, self.limits.spent());
            }
            if found.length <= best.length {
                links = busiest_links(self.tree, &found.machine);
                best = found;
            }
        }
        best
    }

    /// Drops the quiet links, which mostly patch over errors, and a few busy ones, which may be
    /// the errors. A draw that cuts off most of the rest would only start over, so it is redrawn.
    fn damaged(&mut self, busiest: &[Link], states: usize) -> Vec<Link> {
        let mut kept = Vec::new();
        for _ in 0..10 {
            let (percent, odds) = (self.random.between(40, 90), self.random.between(4, 12));
            kept = busiest[..busiest.len() * percent / 100].to_vec();
            kept.retain(|_| !self.random.one_in(odds));
            if reachable(&mut kept, states) * 2 >= kept.len() {
                break;
            }
        }
        kept
    }
}

/// How many of the links can be reached from the start. Sorts them.
fn reachable(links: &mut [Link], states: usize) -> usize {
    links.sort_unstable();
    let (mut seen, mut stack, mut count) = (vec![false; states], vec![StateId::START], 0);
    while let Some(state) = stack.pop() {
        if !std::mem::replace(&mut seen[state.index()], true) {
            let first = links.partition_point(|&(from, ..)| from < state);
            for &(_, _, to) in links[first..].iter().take_while(|&&(from, ..)| from == state) {
                stack.push(to);
                count += 1;
            }
        }
    }
    count
}

/// The merges with at least `least` evidence, each as two words that reach one state. The words
/// follow promotions alone, so they don't depend on any doubtful merge.
fn trusted_merges(path: &[Decision], root: u32, least: Nats) -> Vec<[Vec<u32>; 2]> {
    let mut words = BTreeMap::from([(root, Vec::new())]);
    let mut merges = Vec::new();
    for decision in path {
        let word = [&words[&decision.from][..], &[decision.symbol]].concat();
        match decision.into {
            None => drop(words.insert(decision.blue, word)),
            Some(red) if decision.evidence >= least => merges.push([words[&red].clone(), word]),
            Some(_) => {}
        }
    }
    merges
}
