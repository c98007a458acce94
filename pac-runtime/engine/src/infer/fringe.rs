//! The blue nodes, the scores kept for them, and the choice of the next step.

use super::evidence_merger::{Blue, EvidenceMerger, Footprint};
use super::folded_tree::NONE;
use super::sieve::Sieve;
use crate::collections::CollectVec;
use crate::model::StateId;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A blue's best merge is made without looking at lighter blues if it has this much evidence,
const OVERWHELMING: u32 = 1_000;
/// or this much while no other red fits.
const UNRIVALLED: u32 = 50;
/// Looking at a blue's scores takes about as long as this many of the sieve's visits.
const WORK_PER_BLUE: u64 = 16;

/// Settings of the search for merges.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Make exactly the textbook's choices: every blue competes in every step.
    pub plain: bool,
    /// The most threads to use. The result doesn't depend on it.
    pub threads: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { plain: false, threads: 1 }
    }
}

/// A red that a blue fitted when last tried. A failed merge stays failed, so others are dropped.
struct Candidate {
    red: StateId,
    evidence: u32,
    read: Footprint,
}

/// The red states that one blue node could merge into, and how fresh their scores are.
#[derive(Default)]
struct Scores {
    candidates: Vec<Candidate>,
    reds_seen: usize,
    /// How many merges had been made when the candidates were scored.
    merges_seen: u32,
    /// The blue's own subtree has changed since.
    grown: bool,
}

/// The order in which blue nodes are looked at, heaviest first. Blues too light to overwhelm, and
/// all in plain mode, count as 0, which leaves them in the textbook's order. On sparse data that
/// order is the more accurate.
type Rank = (Reverse<u32>, Blue);

/// The blue nodes with their scores, from which each next merge is chosen.
pub(super) struct Fringe {
    tuning: Tuning,
    blues: BTreeMap<Rank, Scores>,
    merges: u32,
    /// For each bit of a footprint, the last merge that wrote there.
    written_by: [u32; Footprint::BITS as usize],
    sieve: Sieve,
    /// Candidates held by all blues.
    held: usize,
}

/// How much work and memory the search may use, before the remaining merges are made greedily.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) work: u64,
    pub(super) candidates: usize,
}

impl Fringe {
    pub(super) fn new(tuning: Tuning) -> Self {
        let (blues, sieve, written_by) =
            (BTreeMap::new(), Sieve::default(), [0; Footprint::BITS as usize]);
        Self { tuning, blues, merges: 0, written_by, sieve, held: 0 }
    }

    /// Promotes and merges until no blue is left. Returns false if it met a limit first.
    pub(super) fn merge_all(mut self, merger: &mut EvidenceMerger, limits: Limits) -> bool {
        loop {
            self.update(merger);
            if self.blues.is_empty() {
                return true;
            }
            let Some((rank, into)) = self.choose(merger, limits) else {
                merger.changed.extend(self.blues.keys().map(|&(_, blue)| (blue, 0)));
                return false;
            };
            self.held -= self.blues.remove(&rank).map_or(0, |scores| scores.candidates.len());
            let Some(into) = into else {
                merger.promote(rank.1);
                continue;
            };
            let written = merger.merge(rank.1, into).expect("its score is up to date").written;
            self.merges += 1;
            for (bit, merge) in self.written_by.iter_mut().enumerate() {
                if written >> bit & 1 != 0 {
                    *merge = self.merges;
                }
            }
        }
    }

    fn update(&mut self, merger: &mut EvidenceMerger) {
        let plain = self.tuning.plain;
        let rank =
            |blue, weight| (Reverse(if plain || weight < OVERWHELMING { 0 } else { weight }), blue);
        for (blue, before) in std::mem::take(&mut merger.changed) {
            let Some(weight) = merger.weight(blue) else { continue };
            let kept = self.blues.remove(&rank(blue, before));
            self.blues.entry(rank(blue, weight)).or_insert(kept.unwrap_or_default()).grown = true;
        }
    }

    /// The first blue that fits no red, or else the first merge with the most evidence.
    fn choose(
        &mut self,
        merger: &mut EvidenceMerger,
        limits: Limits,
    ) -> Option<(Rank, Option<StateId>)> {
        let Tuning { plain, threads } = self.tuning;
        let mut best: Option<(u32, Rank, StateId)> = None;
        for (&rank, scores) in &mut self.blues {
            let (Reverse(weight), blue) = rank;
            if weight > 0 && best.is_some_and(|(evidence, ..)| evidence >= weight) {
                break;
            }
            self.held -= scores.candidates.len();
            merger.work += WORK_PER_BLUE + scores.candidates.len() as u64;
            if scores.merges_seen < self.merges {
                scores.refresh(merger, blue, &self.written_by, limits);
            }
            scores.merges_seen = self.merges;
            scores.add_new_reds(merger, blue, &mut self.sieve, threads, limits);
            self.held += scores.candidates.len();
            if merger.work > limits.work || self.held > limits.candidates {
                return None;
            }
            let Some(top) = scores.candidates.iter().min_by_key(|c| Reverse(c.evidence)) else {
                return Some((rank, None));
            };
            if best.is_none_or(|(evidence, ..)| top.evidence > evidence) {
                best = Some((top.evidence, rank, top.red));
            }
            let enough = if scores.candidates.len() == 1 { UNRIVALLED } else { OVERWHELMING };
            if !plain && top.evidence >= enough {
                break;
            }
        }
        best.map(|(_, rank, red)| (rank, Some(red)))
    }
}

impl Scores {
    /// Scores again the candidates whose fold read something that has been written since.
    fn refresh(
        &mut self,
        merger: &mut EvidenceMerger,
        blue: Blue,
        written_by: &[u32],
        limits: Limits,
    ) {
        let newer = written_by.iter().map(|&merge| Footprint::from(merge > self.merges_seen));
        let written = newer.fold(0, |bits, bit| bits >> 1 | bit << (Footprint::BITS - 1));
        let grown = std::mem::take(&mut self.grown);
        self.candidates.retain_mut(|candidate| {
            if (!grown && candidate.read & written == 0) || merger.work > limits.work {
                return true;
            }
            let Some(fold) = merger.score(blue, candidate.red) else { return false };
            (candidate.evidence, candidate.read) = (fold.evidence, fold.read);
            true
        });
    }

    fn add_new_reds(
        &mut self,
        merger: &mut EvidenceMerger,
        blue: Blue,
        sieve: &mut Sieve,
        threads: usize,
        limits: Limits,
    ) {
        let new = (self.reds_seen..merger.red_count()).map(StateId::new);
        self.reds_seen = merger.red_count();
        let mut nodes: Vec<_> = new.clone().map(|red| merger.red(red)).collect_vec();
        if nodes.len() > 1 {
            merger.work += sieve.sift(&merger.graph, merger.node(blue), &mut nodes, threads);
        }
        for (red, node) in new.zip(nodes) {
            if node != NONE
                && merger.work <= limits.work
                && let Some(fold) = merger.score(blue, red)
            {
                self.candidates.push(Candidate { red, evidence: fold.evidence, read: fold.read });
            }
        }
    }
}
