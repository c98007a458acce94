//! The answers to fixed sequences, values included: a few in full, and many more as digests.

mod compare;
mod confirm;
mod describe;
mod digest;
mod examples;
mod pinned;
mod record;
mod resets;
mod second;
mod sets;
mod successes;
mod tie_breaks;
mod ties;
mod varying;
mod walks;

pub(super) use digest::Digest;
pub(crate) use record::Findings;
pub(super) use second::WalkDigests;
pub(super) use sets::{FirstDigest, WalkSet};
pub(crate) use walks::PinnedWalks;

use crate::Error;
use crate::collections::{CollectVec, SortedMap};
use crate::exec::{Executor, Stop};
use crate::model::{Case, Outcome, Reply, variant_of};
use crate::store::Sequence;
use crate::system::Wants;
use crate::text::{grouped, stable_hash};
use crate::values::{Masks, NamedSequence};

/// A longer value is cut, and ends in a hash. This is part of the format.
const LONGEST_VALUE: usize = 600;
/// The same limit in version 2.
const LONGEST_SECOND_VALUE: usize = 160;

/// It stands between what is left of a value and its hash.
const CUT: &str = "… #";

/// The part of a snapshot that needs no model: the answers to fixed sequences, values included.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pins {
    /// False under `values = off`, and for a system that has no way to give any.
    pub has_values: bool,
    pub masks: Masks,
    /// In the order of the file.
    pub(super) examples: Vec<Example>,
    /// The walks that the file began with, and then those of each kind that was added.
    pub(super) sets: Vec<WalkSet>,
    /// What a file of version 2 has in place of `sets`.
    pub(super) second: Option<WalkDigests>,
}

/// A sequence and its last reply, for people to read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Example {
    pub actions: Sequence,
    /// `None` if the sequence no longer gets that far, or if it goes differently from run to run.
    pub reply: Option<Reply>,
    /// Walks start from it, so it stays in the file for good.
    pub is_start: bool,
    /// Its reply is compared with no mask.
    pub is_exact: bool,
    /// The last few changes that it showed when they were accepted, in words.
    pub changes: Vec<String>,
}

impl Example {
    pub fn new(actions: Sequence, is_start: bool) -> Self {
        Self { actions, reply: None, is_start, is_exact: false, changes: Vec::new() }
    }
}

impl Pins {
    /// The sequences that walks start from.
    pub fn starts(&self) -> impl Iterator<Item = &Sequence> {
        self.examples.iter().filter(|it| it.is_start).map(|it| &it.actions)
    }

    /// Whether some variant no longer succeeds at the end of a third of the starts where it did. That happens when a workflow
    /// gains a step, say. The walks would then stop short of what they were chosen to reach.
    pub(crate) fn has_stale_starts(&self, executor: &mut Executor) -> Result<bool, Stop> {
        let succeeded =
            |it: &&Example| it.reply.as_ref().is_some_and(|it| it.outcome() == Outcome::Ok);
        let starts = self.examples.iter().filter(|it| it.is_start).filter(succeeded);
        let starts = starts.map(|it| it.actions.clone()).collect_vec();
        let (form, mut counts) = (executor.form(), SortedMap::<_, (usize, usize)>::new());
        for (start, case) in starts.iter().zip(run(executor, &starts, Wants::REPLIES)?) {
            let last = case.answer.get(form.replied(&case.word).len().saturating_sub(1));
            let (all, lost) = counts.get_or_default(start.last().map(|it| variant_of(it)));
            *all += 1;
            *lost += usize::from(!last.is_some_and(|it| it.is_ok()));
        }
        Ok(counts.values().any(|&(all, lost)| 3 * lost >= all))
    }

    pub fn has_unsteady_walks(&self) -> bool {
        self.sets.iter().any(|it| !it.unsteady.is_empty())
    }

    /// What a report says of the walks that have no digest, if there are any.
    pub fn describe_unsteady_walks(&self) -> Option<String> {
        let some = grouped(self.sets.iter().map(|it| it.unsteady.len()).sum());
        let all = grouped(self.sets.iter().map(|it| it.count).sum());
        self.has_unsteady_walks().then(|| format!(
            "the snapshot leaves out {some} of its {all} random sequences, since a step in each goes differently from run to run"
        ))
    }

    /// The variants that have a mask, and examples which are compared without it.
    pub fn tied_variants(&self) -> Vec<&str> {
        let exact = self.examples.iter().filter(|it| it.is_exact);
        let mut variants =
            exact.filter_map(|it| Some(variant_of(it.actions.last()?))).collect_vec();
        variants.dedup();
        variants.retain(|&variant| self.masks.places().any(|it| variant_of(it.0) == variant));
        variants
    }

    /// The replies to a sequence, as they are compared.
    fn masked(&self, sequence: NamedSequence, replies: &[Reply]) -> Vec<Reply> {
        let telling = |reply: &Reply| {
            let value = reply.telling_value().filter(|_| self.has_values);
            reply.clone().with_value(value.map(Box::from))
        };
        self.masks.apply(sequence, &replies.iter().map(telling).collect_vec())
    }

    /// A masked reply as the file holds it, with a long value cut.
    fn cut(&self, reply: Reply) -> Reply {
        let longest = if self.second.is_some() { LONGEST_SECOND_VALUE } else { LONGEST_VALUE };
        let Some(value) = reply.value().filter(|it| it.len() > longest) else { return reply };
        let Some((end, _)) = value.char_indices().nth(longest) else { return reply };
        cut_at(end, &reply)
    }

    /// The replies to a sequence, as the file holds them.
    fn pinned(&self, sequence: NamedSequence, replies: &[Reply]) -> Vec<Reply> {
        self.masked(sequence, replies).into_iter().map(|it| self.cut(it)).collect_vec()
    }
}

/// `reply` with only the first `end` bytes of its value, and a hash of the whole value after them.
fn cut_at(end: usize, reply: &Reply) -> Reply {
    let cut = |value: &str| format!("{}{CUT}{:08x}", &value[..end], stable_hash(value) >> 32);
    reply.clone().with_value(reply.value().map(|it| cut(it).into()))
}

/// `reply` as the file holds it if its value may be computed from a secret: with a hash, and none of the text.
fn hashed(reply: &Reply) -> Reply {
    cut_at(0, reply)
}

fn is_hashed(reply: &Reply) -> bool {
    reply.value().is_some_and(|it| it.starts_with(CUT))
}

/// Runs each sequence, outside the budget.
fn run(executor: &mut Executor, sequences: &[Sequence], wants: Wants) -> Result<Vec<Case>, Stop> {
    let words: Result<Vec<_>, _> = sequences.iter().map(|names| executor.word(names)).collect();
    let words = words.map_err(Error::Driver)?;
    executor.beside_budget(|executor| executor.run(&words, wants))
}

/// Today's replies to each sequence, with their values.
fn answer(executor: &mut Executor, sequences: &[Sequence]) -> Result<Vec<Vec<Reply>>, Stop> {
    let cases = run(executor, sequences, Wants::VALUES)?;
    Ok(cases.into_iter().map(|case| executor.replies(&case)).collect_vec())
}

/// Runs some of these sequences, whose answers have varied in an experiment, a few times more. If an outcome varies
/// within this process too, the executor sees two answers, which is a fault.
fn seek_two_answers<'s>(
    executor: &mut Executor,
    varying: impl Iterator<Item = &'s Sequence>,
) -> Result<(), Stop> {
    const MOST_SEQUENCES: usize = 32;
    const RUNS: usize = 8;
    let sequences = varying.take(MOST_SEQUENCES).cloned().collect_vec();
    run(executor, &vec![sequences; RUNS].concat(), Wants::REPLIES).map(drop)
}
