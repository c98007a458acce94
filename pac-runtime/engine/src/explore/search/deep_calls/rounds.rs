//! Runs a way again and again, since a count, a sum or a cap shows only then.
//!
//! Each time through the way is a round. A later round may need the next ids, as a second order does, while it stays
//! with the same customer.

use super::Variations;
use super::arguments::{Argument, arguments_of, groups_of, unit_of, with_value};
use super::steps::{amount, inserting};
use crate::collections::CollectVec;
use crate::data::{Datum, Shape, Unit, Walk};
use crate::exec::Stop;
use crate::random::Random;

const MOST_ROUNDS: usize = 12;
/// No round is added to a walk of this many steps.
const ENOUGH_STEPS: usize = 60;
const TRIES_FOR_A_ROUND: usize = 12;
/// So many rounds may be kept whose last step is refused though the one before it is ok. A cap may have been reached.
const MOST_REFUSALS: usize = 2;
/// One round in this many has another listed value, and one in this many follows a step of another kind.
const CHANGE_ODDS: usize = 3;
/// That step's amount is a power of two below this, so that it may pass an hour or a year.
const AMOUNT_BITS: usize = 32;
/// Sums of larger amounts overflow, which other searches look for.
const LARGE_AMOUNT: i128 = 1 << 24;

/// Some rounds, of which the last is refused at its last step.
pub(super) struct Capped {
    pub walk: Walk,
    /// The step at which the last round begins.
    pub last_round: usize,
}

/// Which amounts the rounds of a walk tend to have.
#[derive(Clone, Copy)]
enum Amounts {
    /// The largest that are accepted, so that sums reach their caps.
    Large,
    Any,
}

/// The arguments that go up from one round to the next, and by how much.
#[derive(Clone, PartialEq)]
struct Ids {
    arguments: Vec<Argument>,
    stride: i128,
}

impl Ids {
    /// The choices for `way`, with those that keep to more of the first round's things first.
    fn all(shape: &Shape, way: &[Datum]) -> Vec<Self> {
        let mut picks = arguments_of(shape, way);
        picks.retain(|it| unit_of(shape, &it.1) == Some(Unit::Pick));
        let from = |step| picks.iter().filter(|it| it.0 >= step).cloned().collect_vec();
        let by_one = (0..=way.len()).rev().map(from).chain(groups_of(shape, way));
        let mut all = by_one.map(|arguments| Self { arguments, stride: 1 }).collect_vec();
        all.dedup();
        all.extend((!picks.is_empty()).then_some(Self { arguments: picks, stride: 2 }));
        all
    }

    /// `way` as the `nth` round, from 0.
    fn round(&self, way: &[Datum], nth: usize) -> Walk {
        let mut round = way.to_vec();
        for (step, slot) in &self.arguments {
            let id = slot.get(&way[*step]).as_number().saturating_add(self.stride * nth as i128);
            round[*step] = slot.set(&round[*step], Datum::Number(id));
        }
        round
    }
}

/// What the rounds of one way may differ in.
struct Choices {
    ids: Vec<Ids>,
    /// Each number of the way, with the rising values at which the way still ends well.
    amounts: Vec<(Argument, Vec<Datum>)>,
    /// The kinds that the way lacks, and that take an amount or nothing at all, as the passing of time does.
    other_kinds: Vec<usize>,
}

impl Choices {
    /// `way` with some other amounts, and perhaps with the next of some listed values wherever those are passed.
    fn change(&self, shape: &Shape, way: &[Datum], amounts: Amounts, random: &mut Random) -> Walk {
        let mut way = way.to_vec();
        for (argument, values) in &self.amounts {
            let value = match amounts {
                Amounts::Large => values.iter().rfind(|it| it.as_number() <= LARGE_AMOUNT),
                Amounts::Any => random.pick(values),
            };
            if let Some(value) = value.filter(|_| random.one_in(2)) {
                way = with_value(&way, std::slice::from_ref(argument), value);
            }
        }
        let mut lists = Vec::new();
        for action in &way {
            shape.visit(action, &mut |shape, _| {
                if let Shape::Listed(names) = shape {
                    lists.push(names.clone());
                }
            });
        }
        let chosen = random.pick(&lists).filter(|_| random.one_in(CHANGE_ODDS));
        let next = |shape: &Shape, value: &Datum| match shape {
            Shape::Listed(names) if Some(names) == chosen => {
                Some(Datum::Listed((value.index() + 1) % names.len()))
            }
            _ => None,
        };
        way.iter().map(|it| shape.map(it, &next)).collect_vec()
    }
}

impl Variations<'_, '_> {
    /// Two rounds of `way`, with the ids that give the most successes. `None` if the second can't end well.
    pub(super) fn twice(&mut self, way: &[Datum]) -> Result<Option<Walk>, Stop> {
        let best = self.working_ids(way)?.into_iter().min_by_key(|it| it.1);
        Ok(best.map(|(ids, _)| [way, &ids.round(way, 1)].concat()))
    }

    /// The ids with which a second round of `way` ends well, each with the number of steps that are then refused.
    fn working_ids(&mut self, way: &[Datum]) -> Result<Vec<(Ids, usize)>, Stop> {
        let mut all = Ids::all(&self.shape, way);
        all.retain(|it| self.is_safe(&it.round(way, 1)));
        let walks = all.iter().map(|it| [way, &it.round(way, 1)].concat()).collect_vec();
        let mut working = Vec::new();
        for ((ids, walk), outcomes) in all.into_iter().zip(&walks).zip(self.outcomes(&walks)?) {
            let refused = outcomes.iter().filter(|is_ok| !**is_ok).count();
            working.extend(super::ends_well(walk, &outcomes).then_some((ids, refused)));
        }
        Ok(working)
    }

    /// Two walks of many rounds of `way`, whose arguments change at random from one round to the next.
    pub(super) fn in_many_rounds(&mut self, way: &Walk) -> Result<Vec<Walk>, Stop> {
        let ids = self.working_ids(way)?.into_iter().map(|it| it.0).collect_vec();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut amounts = Vec::new();
        for argument @ (step, slot) in &arguments_of(&self.shape, way) {
            if amount(slot.shape(&self.shape), 1).is_some() {
                let walks = self.at_rising_values(way, std::slice::from_ref(argument));
                let walks = self.successful(walks)?;
                let values = walks.iter().map(|it| slot.get(&it[*step]).clone()).collect_vec();
                amounts.push((argument.clone(), values));
            }
        }
        let is_other = |kind: &usize| {
            let slots = self.shape.slots(&self.actions_beside(&[], *kind, 1)[0]);
            way.iter().all(|it| it.index() != *kind)
                && (slots.is_empty()
                    || slots.iter().any(|it| amount(it.shape(&self.shape), 1).is_some()))
        };
        let mut other_kinds = Vec::new();
        for kind in (0..self.generator.kind_count()).filter(is_other).collect_vec() {
            // A kind that starts the system anew would undo the rounds before it.
            let interrupted = inserting(way, way.len() - 1, &self.actions_beside(&[], kind, 1)[0]);
            other_kinds.extend(self.successes(&[interrupted])?[0].then_some(kind));
        }
        let choices = Choices { ids, amounts, other_kinds };
        [Amounts::Large, Amounts::Any].into_iter().map(|it| self.grow(way, &choices, it)).collect()
    }

    /// Adds round after round to `way`. Most rounds are kept only if they end well, and all lose the earlier steps that are refused.
    fn grow(&mut self, way: &Walk, choices: &Choices, amounts: Amounts) -> Result<Walk, Stop> {
        let random = &mut Random::new(amounts as u64);
        let (mut walk, mut latest, mut refusals) = (way.clone(), way.clone(), 0);
        for nth in 1..MOST_ROUNDS {
            // A new day may clear a sum, which then would never reach its cap.
            let is_summing =
                matches!(amounts, Amounts::Large) && refusals == 0 && nth < MOST_ROUNDS / 2;
            for tries in 0..TRIES_FOR_A_ROUND {
                if walk.len() >= ENOUGH_STEPS || self.is_spent() {
                    return Ok(walk);
                }
                let amounts = if tries < TRIES_FOR_A_ROUND / 2 { amounts } else { Amounts::Any };
                let changed = choices.change(&self.shape, &latest, amounts, random);
                // The lesser of two draws, so that most rounds are about the things of the first.
                let ids = random.below(choices.ids.len()).min(random.below(choices.ids.len()));
                let mut round = choices.ids[ids].round(&changed, nth);
                let kind = random.pick(&choices.other_kinds).filter(|_| random.one_in(CHANGE_ODDS));
                if let Some(&kind) = kind.filter(|_| !is_summing) {
                    let count = 1 << random.below(AMOUNT_BITS);
                    let before = self.actions_beside(&round[round.len() - 1..], kind, count);
                    round.splice(..0, random.pick(&before).cloned());
                }
                let longer = [&walk[..], &round].concat();
                let outcomes = match self.is_safe(&round) {
                    true => self.outcomes(std::slice::from_ref(&longer))?.concat(),
                    false => continue,
                };
                let is_capped =
                    outcomes.len() == longer.len() && outcomes.ends_with(&[true, false]);
                if super::ends_well(&longer, &outcomes) || is_capped && refusals < MOST_REFUSALS {
                    refusals += usize::from(is_capped);
                    let capped = Capped { walk: longer, last_round: walk.len() };
                    self.capped.extend(is_capped.then_some(capped));
                    let last = round.pop();
                    let steps = round.into_iter().zip(&outcomes[walk.len()..]);
                    walk.extend(steps.filter(|it| *it.1).map(|it| it.0).chain(last));
                    latest = changed;
                    break;
                }
            }
        }
        Ok(walk)
    }
}
