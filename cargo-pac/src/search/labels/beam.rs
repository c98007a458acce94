//! Beam search over merges, ranked by how probable each partial hypothesis is given the labels.

use super::backtracking_merger::{BacktrackingMerger, Decision};
use crate::search::limits::Limits;
use crate::search::nats::{NAT, Nats, choice};
use pac_engine::parallel;
use std::cmp::Reverse;

/// A hypothesis this far behind the leader is dropped, however wide the beam.
const MARGIN: Nats = 15 * NAT;
/// Fewer hypotheses are not worth a thread.
const LEAST_SHARE: usize = 16;

/// The settings of one beam search.
#[derive(Clone, Copy)]
pub(super) struct Beam {
    pub width: usize,
    /// The size of a machine that agrees with the traces.
    pub known_states: usize,
    /// That machine is nearly right, and what is in doubt are its rarest states, which come last.
    /// Otherwise EDSM has failed, and it has about two and a half times the true number.
    pub is_polishing: bool,
}

/// The merges and promotions that have been made on one branch of the search.
#[derive(Default)]
struct Hypothesis {
    /// The log of its probability, up to a constant.
    score: Nats,
    path: Vec<Decision>,
}

/// A hypothesis of the beam, and one more decision. With no decision left, it is complete.
struct Extension<'a> {
    parent: &'a Hypothesis,
    score: Nats,
    decision: Option<Decision>,
}

impl Beam {
    /// Completes the table's hypothesis, and returns the decisions. `None` if `limits` run out.
    pub fn run(self, merger: &mut BacktrackingMerger, limits: &Limits) -> Option<Vec<Decision>> {
        let copies = limits.threads.min(self.width / LEAST_SHARE).saturating_sub(1);
        let mut copies: Vec<BacktrackingMerger> = (0..copies).map(|_| merger.clone()).collect();
        let mut beam = vec![Hypothesis::default()];
        for step in 0.. {
            if limits.exhausted() {
                break;
            }
            let share = beam.len().div_ceil(copies.len() + 1).max(LEAST_SHARE);
            let jobs = std::iter::once(&mut *merger).chain(&mut copies).zip(beam.chunks(share));
            let extensions = parallel::map(limits.threads, jobs.collect(), |(merger, parents)| {
                let mut extensions = Vec::new();
                for parent in parents.iter().take_while(|_| !limits.out_of_time()) {
                    self.extend(merger, parent, &mut extensions);
                }
                limits.spend(std::mem::take(&mut merger.effort));
                extensions
            });
            let extensions: Vec<Extension> = extensions.into_iter().flatten().collect();
            let leader = extensions.iter().max_by_key(|extension| extension.score)?;
            if leader.decision.is_none() {
                merger.go_to(&leader.parent.path);
                return Some(leader.parent.path.clone());
            }
            beam = survivors(&extensions, leader.score - MARGIN, self.width_at(step));
        }
        None
    }

    /// The early decisions have the least evidence and do the most harm, so the beam narrows.
    fn width_at(self, step: usize) -> usize {
        if self.is_polishing {
            return self.width;
        }
        let early = self.known_states / 2 + 1;
        let halvings = step.saturating_sub(early) * 8 / early;
        (self.width >> halvings.min(30)).max(1)
    }

    /// The blue node is any of the machine's states with equal odds. Each red state is one of
    /// them, and its odds grow with the evidence. A promotion stands for all the others.
    fn extend<'a>(
        self,
        merger: &mut BacktrackingMerger,
        parent: &'a Hypothesis,
        out: &mut Vec<Extension<'a>>,
    ) {
        merger.go_to(&parent.path);
        let Some(promotion) = merger.heaviest_blue() else {
            return out.push(Extension { parent, score: parent.score, decision: None });
        };
        let reds: Vec<u32> = merger.reds().collect();
        let expected =
            if self.is_polishing { self.known_states } else { self.known_states * 2 / 5 };
        let states = expected.max(reds.len() + 1);
        let mut offer = |decision, odds: Nats| {
            let score = parent.score + odds - choice(states);
            out.push(Extension { parent, score, decision: Some(decision) });
        };
        offer(promotion, choice(states - reds.len()));
        for red in reds {
            if let Some(evidence) = merger.evidence(promotion.blue, red) {
                offer(Decision { into: Some(red), evidence, ..promotion }, evidence);
            }
        }
    }
}

fn survivors(extensions: &[Extension], floor: Nats, width: usize) -> Vec<Hypothesis> {
    let mut kept: Vec<usize> =
        (0..extensions.len()).filter(|&index| extensions[index].score >= floor).collect();
    if kept.len() > width {
        kept.select_nth_unstable_by_key(width, |&index| Reverse((extensions[index].score, index)));
        kept.truncate(width);
        // Neighbours in this order share most of their path, so the table has little to redo.
        kept.sort_unstable();
    }
    let extended = |index: usize| {
        let Extension { parent, score, decision } = extensions[index];
        Hypothesis { score, path: [&parent.path, decision.as_slice()].concat() }
    };
    kept.into_iter().map(extended).collect()
}
