//! Chooses the examples that are compared with no mask.
//!
//! A method that returns the most urgent ticket may let the order of a hash table break a tie. Its value then has a
//! mask, under which it could return the least urgent. But many sequences have no tie, and some of those are pinned whole.
//! The ones that show most are those whose last step but one has ended a tie, or has changed the winner.
//! The walks may have none of those, so [`tie_breaks`] makes more.

use super::examples::{Answered, Candidate};
use super::tie_breaks::tie_breaks;
use super::{Pins, Sequence};
use crate::Error;
use crate::collections::{CollectVec, Order, SortedMap};
use crate::exec::{Executor, Stop};
use crate::model::{Outcome, Reply};
use crate::system::{Variation, rerun};
use crate::values::{NamedSequence, kind_of};

const MOST_WALKS: usize = 192;
const LONGEST: usize = 24;
/// If something other than hash order made the answers vary, two series of this many runs would hardly ever agree.
const RUNS_OF_TIES: usize = 64;
const MOST_OF_A_VALUE: usize = 4;
/// A sequence has no tie if it gives one answer in so many runs, under each of so many variations. It takes that many
/// to see a tie that the same answer wins 19 times in 20.
const RUNS: usize = 12;
const VARIATIONS: u32 = 12;

/// What a call would have answered one step earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Before {
    Tie,
    OtherValue,
    Refusal,
}

impl Before {
    fn most_examples(self) -> usize {
        if self == Self::Refusal { 2 } else { 12 }
    }
}

/// The steps of a walk that were ok, and a call of the masked kind, which is made after each of them.
struct Probe {
    steps: Sequence,
    call: String,
}

impl Probe {
    fn new((NamedSequence(_, actions), replies): Answered, kind: &str, usual: &str) -> Self {
        let ok = actions.iter().zip(replies).filter(|it| it.1.outcome() == Outcome::Ok);
        let (own, others): (Vec<_>, Vec<_>) = ok.map(|it| it.0).partition(|it| kind_of(it) == kind);
        let call = own.first().map_or(usual, |it| it.as_str()).to_owned();
        Self { steps: others.into_iter().take(LONGEST).cloned().collect_vec(), call }
    }

    fn sequence(&self) -> Sequence {
        self.steps.iter().flat_map(|it| [it, &self.call]).cloned().collect_vec()
    }
}

/// For each probe, the answers to its calls.
fn answers(
    executor: &mut Executor,
    variation: Variation,
    probes: &[Probe],
) -> Result<Vec<Vec<Reply>>, Error> {
    let sequences = probes.iter().map(Probe::sequence).collect_vec();
    let reruns = rerun(&mut executor.replica, variation, &sequences)?.into_iter();
    Ok(reruns.map(|it| it.replies.into_iter().skip(1).step_by(2).collect_vec()).collect_vec())
}

/// Whether it is the order of `std`'s hash tables that makes the last answers of the `moving` sequences vary.
fn follows_hash_order(executor: &mut Executor, moving: &[Sequence]) -> Result<bool, Error> {
    let sequences = moving.iter().cycle().take(RUNS_OF_TIES).cloned().collect_vec();
    let mut last_replies = |variation| {
        let reruns = rerun(&mut executor.replica, variation, &sequences)?.into_iter();
        Ok::<_, Error>(reruns.map(|mut it| it.replies.pop()).collect_vec())
    };
    let first = last_replies(Variation::SameHashKeys(1))?;
    // Each table of a thread has other keys, so the copies of a tie get different answers.
    let varies = first.iter().zip(first.iter().skip(moving.len())).any(|(a, b)| a != b);
    Ok(varies && first == last_replies(Variation::SameHashKeys(2))?)
}

impl Pins {
    /// Pins that render a reply as these do, but for their masks.
    pub(super) fn unmasked(&self) -> Self {
        Self { has_values: self.has_values, ..Self::default() }
    }

    /// Sequences that end in a call of `kind`, whose value is masked and yet seems to be the same on every run. There are
    /// none unless it is hash order that makes the values of the `moving` sequences vary: a time that stays the same here may not on a slower machine.
    pub(super) fn without_ties(
        &self,
        executor: &mut Executor,
        kind: &str,
        walks: &[Answered],
        moving: &[Sequence],
    ) -> Result<Vec<Sequence>, Stop> {
        let (form, longest) = (executor.form(), executor.max_len());
        let usual = walks.iter().flat_map(|it| it.0.1).find(|it| kind_of(it) == kind);
        let Some(usual) = usual.filter(|_| form.answers_prefixes() && pac_world::has_hooks())
        else {
            return Ok(Vec::new());
        };
        if !follows_hash_order(executor, moving)? {
            return Ok(Vec::new());
        }
        let spread = walks.iter().step_by(walks.len().div_ceil(MOST_WALKS));
        let mut probes = spread.map(|&it| Probe::new(it, kind, usual)).collect_vec();
        probes.iter_mut().for_each(|it| it.steps.truncate(longest / 2));
        let first = answers(executor, Variation::SameHashKeys(1), &probes)?;
        let mut others = Vec::new();
        for variation in Variation::series(4, executor.options) {
            others.push(answers(executor, variation, &probes)?);
        }
        let mut found = Vec::new();
        for (nth, (probe, own)) in probes.iter().zip(&first).enumerate() {
            let is_tie = |step: usize| others.iter().any(|it| it[nth].get(step) != own.get(step));
            for (step, reply) in own.iter().enumerate().filter(|it| !is_tie(it.0)) {
                let before = match step.checked_sub(1) {
                    Some(earlier) if is_tie(earlier) => Before::Tie,
                    Some(earlier) if own[earlier] == *reply => continue,
                    Some(earlier) if own[earlier].outcome() == Outcome::Ok => Before::OtherValue,
                    _ => Before::Refusal,
                };
                let call = std::slice::from_ref(&probe.call);
                let alone = (NamedSequence(form, call), std::slice::from_ref(reply));
                if self.pinned(alone.0, alone.1) != self.unmasked().pinned(alone.0, alone.1) {
                    found.push((before, reply.value(), [&probe.steps[..=step], call].concat()));
                }
            }
        }
        let mut chosen = shortest_of_each_sort(found);
        if let Some(tied) = moving.iter().min_by_key(|it| it.len()) {
            let more = tie_breaks(executor, tied, walks)?.into_iter();
            chosen.extend(more.filter(|it| !chosen.contains(it)).collect_vec());
        }
        Ok(chosen)
    }

    /// Keeps those of `candidates` that end in their reply on every rerun.
    pub(super) fn keep_steady(
        &self,
        executor: &mut Executor,
        candidates: &mut Vec<Candidate>,
    ) -> Result<(), Error> {
        let form = executor.form();
        for variation in Variation::series(VARIATIONS, executor.options) {
            let sequences = candidates.iter().flat_map(|it| vec![it.0.clone(); RUNS]).collect_vec();
            if sequences.is_empty() {
                break;
            }
            let reruns = rerun(&mut executor.replica, variation, &sequences)?;
            let mut reruns = reruns.chunks(RUNS);
            candidates.retain(|(actions, reply)| {
                let last = |replies| self.last_reply(NamedSequence(form, actions), replies);
                let mut own = reruns.next().into_iter().flatten();
                own.all(|it| last(&it.replies).as_ref() == Some(reply))
            });
        }
        Ok(())
    }
}

/// Each of `found` has what came before its last call, and that call's value.
fn shortest_of_each_sort(mut found: Vec<(Before, Option<&str>, Sequence)>) -> Vec<Sequence> {
    found.order_by(|a, b| (a.2.len(), &a.2).cmp(&(b.2.len(), &b.2)));
    found.dedup_by(|a, b| a.2 == b.2);
    let (mut of_sort, mut of_value) = (SortedMap::<_, usize>::new(), SortedMap::<_, usize>::new());
    found.retain(|&(before, value, _)| {
        let counts = (of_sort.get_or_default(before), of_value.get_or_default((before, value)));
        let has_room = *counts.0 < before.most_examples() && *counts.1 < MOST_OF_A_VALUE;
        *counts.0 += usize::from(has_room);
        *counts.1 += 1;
        has_room
    });
    found.into_iter().map(|it| it.2).collect_vec()
}
