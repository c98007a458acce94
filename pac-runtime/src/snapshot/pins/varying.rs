//! Tells whether answers that vary today did so when the snapshot was written.
//!
//! Each sequence was run at least three times then, and the file says if any of them got two answers. A tie in a
//! `HashMap` gives the same answer three times in one try of four. So one such sequence may well have gone unnoticed, but hardly four.

use super::pinned::Pinned;
use super::{Sequence, answer};
use crate::collections::{CollectVec, SortedSet};
use crate::exec::{Executor, Stop};
use crate::snapshot::Version;
use crate::values::NamedSequence;

/// How often all the sequences are run again, to find those that vary.
const SEARCHES: usize = 3;
const MOST_SEQUENCES: usize = 32;
/// How often each of those is run, to count its answers. These runs are fresh, so that one chance delay on a busy machine counts for nothing.
const RUNS: usize = 32;
/// A sequence that gives one answer more often than this is no evidence.
const HIGHEST_SHARE: f64 = 0.75;
/// The answers have begun to vary if the chance that they all went unnoticed is below this.
const LEAST_CHANCE: f64 = 0.02;

/// The sequences whose answers vary and did not before. There are none if that is not sure. `suspected` have been seen to vary.
///
/// All runs are in this process, so a date or the order of a static table is the same in each. Those would move
/// many sequences together, and such sequences are no more evidence than one is.
pub(super) fn newly_varying(
    executor: &mut Executor,
    pinned: &Pinned,
    today: &[Sequence],
    mut suspected: Vec<usize>,
) -> Result<SortedSet<usize>, Stop> {
    // Earlier releases varied less before they wrote a file. If the file leaves out many walks, a new tie can't be told from the old ones.
    if suspected.is_empty()
        || pinned.snapshot.version < Version::Third
        || pinned.left_out.len() > MOST_SEQUENCES
    {
        return Ok(SortedSet::new());
    }
    let first = pinned.all_replies(&answer(executor, today)?);
    for _ in 0..SEARCHES {
        let again = pinned.all_replies(&answer(executor, today)?);
        let moved =
            (0..today.len()).filter(|it| again[*it] != first[*it] && !suspected.contains(it));
        suspected.extend(moved.collect_vec());
    }
    // Where some ties of a kind were noticed, others of that kind may well have been missed.
    let mut noticed = SortedSet::new();
    for &nth in &pinned.left_out {
        noticed.extend(Spread::measure(executor, pinned, today, nth)?.kind);
    }
    suspected.retain(|it| !pinned.left_out.contains(it));
    let (mut varying, mut chance) = (SortedSet::new(), 1.0);
    for nth in suspected.into_iter().take(MOST_SEQUENCES) {
        let Spread { commonest_share, kind } = Spread::measure(executor, pinned, today, nth)?;
        if commonest_share <= HIGHEST_SHARE && kind.is_some_and(|it| !noticed.contains(&it)) {
            varying.insert(nth);
            chance *= commonest_share * commonest_share;
        }
    }
    Ok(if chance < LEAST_CHANCE { varying } else { SortedSet::new() })
}

/// How the answers to one sequence differ over many runs.
struct Spread {
    commonest_share: f64,
    /// The kind of the first step whose answers differ.
    kind: Option<String>,
}

impl Spread {
    fn measure(
        executor: &mut Executor,
        pinned: &Pinned,
        today: &[Sequence],
        nth: usize,
    ) -> Result<Self, Stop> {
        let answers = answer(executor, &vec![today[nth].clone(); RUNS])?;
        let runs = answers.iter().map(|it| pinned.replies(nth, it)).collect_vec();
        let counts = runs.iter().map(|run| runs.iter().filter(|it| *it == run).count());
        let differs = |&step: &usize| runs.iter().any(|it| it.get(step) != runs[0].get(step));
        let step = (0..runs[0].len()).find(differs);
        let sequence = NamedSequence(executor.form(), &today[nth]);
        Ok(Self {
            commonest_share: counts.max().unwrap_or(0) as f64 / RUNS as f64,
            kind: step.map(|it| sequence.kind(it).into_owned()),
        })
    }
}
