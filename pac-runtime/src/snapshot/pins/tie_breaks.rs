//! Looks for the steps that break a rare tie.
//!
//! Say that a method returns the solved ticket that took longest. Few walks solve two tickets, and fewer still log time on
//! one of them first. But the tie itself shows where the method chooses, so one step more or another argument there gives
//! a sequence in which the choice counts.

use super::examples::Answered;
use super::{Sequence, answer};
use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::exec::{Executor, Stop};
use crate::explore::shrink::shorten_way;
use crate::model::{Outcome, Reply, variant_of};
use crate::values::kind_of;

/// A fair tie gets one answer in so many runs once in 128 tries.
const RUNS: usize = 8;
const MOST_TRIES_TO_SHORTEN: usize = 120;
const LONGEST: usize = 40;
const ACTIONS_OF_A_KIND: usize = 8;
const MOST_VARIANTS: usize = 1_200;
const MOST_OF_A_KIND: usize = 2;
const MOST_FOUND: usize = 16;

/// Sequences that differ from the `tied` one in a single step, and end in the same value on every run. The new steps are
/// taken from `walks`.
pub(super) fn tie_breaks(
    executor: &mut Executor,
    tied: &Sequence,
    walks: &[Answered],
) -> Result<Vec<Sequence>, Stop> {
    let tied = shorten_way(tied, MOST_TRIES_TO_SHORTEN, |shorter| {
        let runs = answer(executor, &vec![shorter; RUNS])?;
        Ok::<_, Stop>(runs.iter().any(|it| it.last() != runs[0].last()))
    })?;
    if tied.len() >= LONGEST.min(executor.max_len()) {
        return Ok(Vec::new());
    }
    let all = variants(&tied, &successful_actions(walks));
    let all = all.iter().step_by(all.len().div_ceil(MOST_VARIANTS).max(1)).collect_vec();
    let first = answer(executor, &all.iter().map(|it| it.1.clone()).collect_vec())?;
    // A step that makes a later one fail ends the tie only by leaving nothing to choose from.
    let failures =
        |replies: &[Reply]| replies.iter().filter(|it| it.outcome() != Outcome::Ok).count();
    let usual = failures(&answer(executor, std::slice::from_ref(&tied))?[0]);
    let goes_through = |actions: &Sequence, replies: &[Reply]| {
        replies.len() == actions.len() && failures(replies) <= usual
    };
    let mut steady =
        all.into_iter().zip(first).filter(|it| goes_through(&it.0.1, &it.1)).collect_vec();
    for _ in 1..RUNS {
        let mut again =
            answer(executor, &steady.iter().map(|it| it.0.1.clone()).collect_vec())?.into_iter();
        steady.retain(|it| again.next().is_some_and(|again| again.last() == it.1.last()));
    }
    // Each kind of step gets its first example before any gets its second.
    let (mut values, mut by_turn) =
        (SortedMap::<_, SortedSet<_>>::new(), vec![Vec::new(); MOST_OF_A_KIND]);
    for ((action, sequence), replies) in &steady {
        let shown = values.get_or_default(kind_of(action));
        if shown.len() < MOST_OF_A_KIND && shown.insert(replies.last().and_then(Reply::value)) {
            by_turn[shown.len() - 1].push(sequence.clone());
        }
    }
    Ok(by_turn.into_iter().flatten().take(MOST_FOUND).collect_vec())
}

/// A few actions of each kind that were ok in `walks`.
fn successful_actions<'w>(walks: &[Answered<'w>]) -> Vec<&'w String> {
    let steps = walks.iter().flat_map(|(sequence, replies)| sequence.1.iter().zip(*replies));
    let mut by_variant = SortedMap::<_, SortedSet<_>>::new();
    for (action, _) in steps.filter(|it| it.1.outcome() == Outcome::Ok) {
        let own = by_variant.get_or_default(variant_of(action));
        if own.len() < ACTIONS_OF_A_KIND {
            own.insert(action);
        }
    }
    by_variant.into_values().flatten().collect_vec()
}

/// `tied` with one of `actions` before one of its steps, or in place of a step of the same kind. Each comes with that action.
fn variants<'a>(tied: &Sequence, actions: &[&'a String]) -> Vec<(&'a String, Sequence)> {
    let mut all = Vec::new();
    for &action in actions {
        for (nth, step) in tied.iter().enumerate() {
            let with =
                |rest: &[String]| [&tied[..nth], std::slice::from_ref(action), rest].concat();
            all.push((action, with(&tied[nth..])));
            if nth + 1 < tied.len() && step != action && kind_of(step) == kind_of(action) {
                all.push((action, with(&tied[nth + 1..])));
            }
        }
    }
    all
}
