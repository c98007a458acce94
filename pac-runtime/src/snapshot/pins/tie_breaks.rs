//! Looks for the steps that break a tie.
//!
//! Say that a method returns the solved ticket that took longest. Few walks solve two tickets, and fewer still log time on
//! one of them first. But the tie itself shows where the method chooses, so one step more or another argument there gives
//! a sequence in which the choice counts. If the method returns the agent who solved most, it takes one more round of the workflow.

use super::examples::Answered;
use super::{Sequence, answer};
use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::data::{Datum, Shape, Unit};
use crate::exec::{Drawn, Executor, Stop};
use crate::explore::shrink::shorten_way;
use crate::model::{Outcome, Reply, variant_of};
use crate::values::kind_of;
use std::cell::Cell;

/// The chance that an even tie gives the same answer in all of these runs is 1 in 128.
const RUNS: usize = 8;
const MOST_TRIES_TO_SHORTEN: usize = 120;
const LONGEST: usize = 40;
const ACTIONS_OF_A_KIND: usize = 8;
const MOST_VARIANTS: usize = 1_200;
/// A further round tries each pick below this.
const PICKS: i128 = 5;
const MOST_OF_A_KIND: usize = 2;
const MOST_FOUND: usize = 16;

/// A tied sequence with some steps added or replaced.
struct Variant {
    /// The kinds of the new steps.
    added: Vec<String>,
    actions: Sequence,
}

/// Sequences that differ little from the `tied` one, and end in the same value on every run. New steps are taken from `walks`.
pub(super) fn tie_breaks(
    executor: &mut Executor,
    tied: &Sequence,
    walks: &[Answered],
) -> Result<Vec<Sequence>, Stop> {
    let tied = shorten_way(tied, MOST_TRIES_TO_SHORTEN, |shorter| {
        let runs = answer(executor, &vec![shorter; RUNS])?;
        Ok::<_, Stop>(runs.iter().any(|it| it.last() != runs[0].last()))
    })?;
    let one_step = with_one_step(&tied, &successful_actions(walks));
    let stride = one_step.len().div_ceil(MOST_VARIANTS).max(1);
    let mut all = with_a_round(executor, &tied);
    all.extend(one_step.into_iter().step_by(stride));
    all.retain(|it| it.actions.len() <= LONGEST.min(executor.max_len()));

    // A step that makes a later one fail ends the tie only by leaving nothing to choose from.
    let failures =
        |replies: &[Reply]| replies.iter().filter(|it| it.outcome() != Outcome::Ok).count();
    let usual = failures(&answer(executor, std::slice::from_ref(&tied))?[0]);
    let first = answer(executor, &all.iter().map(|it| it.actions.clone()).collect_vec())?;
    let mut steady = all.into_iter().zip(first).collect_vec();
    steady.retain(|(it, replies)| replies.len() == it.actions.len() && failures(replies) <= usual);
    for _ in 1..RUNS {
        let sequences = steady.iter().map(|it| it.0.actions.clone()).collect_vec();
        let mut again = answer(executor, &sequences)?.into_iter();
        steady.retain(|it| again.next().is_some_and(|again| again.last() == it.1.last()));
    }
    // Each kind of new step gets its first example before any gets its second.
    let (mut values, mut by_turn) =
        (SortedMap::<_, SortedSet<_>>::new(), vec![Vec::new(); MOST_OF_A_KIND]);
    for (Variant { added, actions }, replies) in &steady {
        let shown = values.get_or_default(added);
        if shown.len() < MOST_OF_A_KIND && shown.insert(replies.last().and_then(Reply::value)) {
            by_turn[shown.len() - 1].push(actions.clone());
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

/// `tied` with one of `actions` before one of its steps, or in place of a step of the same kind.
fn with_one_step(tied: &Sequence, actions: &[&String]) -> Vec<Variant> {
    let mut all = Vec::new();
    for &action in actions {
        for (nth, step) in tied.iter().enumerate() {
            let with = |rest: &[String]| Variant {
                added: vec![kind_of(action).into_owned()],
                actions: [&tied[..nth], std::slice::from_ref(action), rest].concat(),
            };
            all.push(with(&tied[nth..]));
            if nth + 1 < tied.len() && step != action && kind_of(step) == kind_of(action) {
                all.push(with(&tied[nth + 1..]));
            }
        }
    }
    all
}

/// `tied` with its workflow gone through once more, from one of its stages on. The round is for one of the two tied
/// things, such as an agent, which its first step picks. The later steps pick what that step has made, such as a ticket.
fn with_a_round(executor: &Executor, tied: &Sequence) -> Vec<Variant> {
    let Some((call, way)) = tied.split_last() else { return Vec::new() };
    let mut kinds = SortedSet::new();
    let stages = way.iter().filter(|it| kinds.insert(kind_of(it))).collect_vec();
    let mut all = Vec::new();
    for round in (0..stages.len()).map(|from| &stages[from..]) {
        let mut tried = SortedSet::new();
        for (owner, made) in (0..2).flat_map(|owner| (0..PICKS).map(move |it| (owner, it))) {
            // A step with two picks, such as an approval, may name the agent again.
            for later in [[made, owner], [made, made]] {
                let picks = [[owner, owner]].into_iter().chain(std::iter::repeat(later));
                let steps = round.iter().zip(picks).map(|(it, picks)| picking(executor, it, picks));
                tried.insert(steps.collect_vec());
            }
        }
        all.extend(tried.into_iter().map(|steps| Variant {
            added: round.iter().map(|it| kind_of(it).into_owned()).collect_vec(),
            actions: [way, &steps, std::slice::from_ref(call)].concat(),
        }));
    }
    all
}

/// `action` with `first` as the number of its first pick, and `others` as that of any further one.
fn picking(executor: &Executor, action: &str, [first, others]: [i128; 2]) -> String {
    let next = Cell::new(first);
    let renumbered = |shape: &Shape, _: &Datum| {
        let is_pick = matches!(shape, Shape::Number(it) if it.unit == Unit::Pick);
        is_pick.then(|| Datum::Number(next.replace(others)))
    };
    let drawn = |Drawn { shape, .. }: &Drawn| {
        Some(shape.short_name(&shape.map(&shape.parse(action)?, &renumbered)))
    };
    executor.drawn.as_ref().and_then(drawn).unwrap_or_else(|| action.to_owned())
}
