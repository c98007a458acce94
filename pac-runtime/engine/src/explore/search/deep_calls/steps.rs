//! Adds to a way the steps that it can do without, and that may still decide what its last call does.

use super::arguments::{Argument, PLAIN_AMOUNT, arguments_of, unit_of, with_value};
use super::{Variations, last_kind};
use crate::collections::{CollectVec, SortedSet};
use crate::data::{Datum, Numbers, Shape, Slot, Unit, Walk};
use crate::exec::Stop;
use crate::explore::effort::Effort;
use crate::explore::walk::Spread;
use crate::random::Random;

/// A limit on how often a call may be made is sought up to this many repeats.
const MOST_REPEATS: usize = 101;
const MOST_DETOURS: usize = 2;
const MOST_ADDED_STEPS: usize = 24;
/// After two runs of a workflow, a kind of step is tried with this many keys.
const MOST_KEYS: usize = 2;
/// The amount of a step that provides for a later one, if its type is large enough.
const AMPLE_AMOUNT: i128 = 4_000;
/// It has capitals and a space, since code often changes those.
pub(super) const PLAIN_TEXT: &str = "Ab Cd";

/// `count` of the smallest steps of `shape`, if that is a number that can stand for an amount.
pub(super) fn amount(shape: &Shape, count: i128) -> Option<Datum> {
    let Shape::Number(numbers @ Numbers { unit, .. }) = shape else { return None };
    let amount = Datum::Number(count * numbers.tick());
    (!matches!(unit, Unit::Pick | Unit::Letter) && shape.is_safe(&amount)).then_some(amount)
}

/// As [`amount`], but halved until it fits.
fn amount_up_to(shape: &Shape, count: i128) -> Option<Datum> {
    (0..=count.ilog2()).find_map(|halvings| amount(shape, count >> halvings))
}

pub(super) fn inserting(way: &[Datum], at: usize, action: &Datum) -> Walk {
    [&way[..at], std::slice::from_ref(action), &way[at..]].concat()
}

impl Variations<'_, '_> {
    /// `way` after the ways to other calls, with a step of each other kind in it, in many rounds, and with its last step repeated.
    /// `plain` is the same way [`with_plain_amounts`](Self::with_plain_amounts).
    pub(super) fn with_more_steps(
        &mut self,
        [way, plain]: [&Walk; 2],
        ways: &[Walk],
        effort: Effort,
    ) -> Result<Vec<Walk>, Stop> {
        // A call that the way lacks may send the workflow back, as a rejection does.
        let is_detour = |other: &&Walk| way.iter().all(|it| Some(it.index()) != last_kind(other));
        let detours = ways.iter().rev().filter(is_detour).collect_vec();
        let after_detours =
            |way: &Walk| detours.iter().map(|it| [&it[..], way].concat()).collect_vec();
        self.outcomes(&after_detours(way))?;
        if !effort.completes_ways {
            return Ok(Vec::new());
        }
        let (full, added) = self.with_each_kind(plain)?;
        let mut kept = self.successful(after_detours(&full))?;
        kept.truncate(MOST_DETOURS);
        // None of the added kinds starts the system anew, so they can read what two runs of the workflow have left.
        let twice = self.twice(plain)?.map(|it| [it, added].concat());
        kept.splice(..0, (full != *way).then_some(full).into_iter().chain(twice));
        kept.splice(..0, self.in_many_rounds(plain)?);
        kept.extend(self.repeated_until_refused(way)?);
        Ok(kept)
    }

    /// `way` with a step of as many kinds as it has room for. Each of those steps is ok, and so is the last. It also
    /// gives actions of the added kinds, about each thing that the way names.
    fn with_each_kind(&mut self, way: &Walk) -> Result<(Walk, Walk), Stop> {
        let (mut full, mut added) = (way.clone(), Vec::new());
        for kind in 0..self.generator.kind_count() {
            if full.len() >= way.len() + MOST_ADDED_STEPS || self.is_spent() {
                break;
            }
            let mut actions =
                way.iter().filter(|it| it.index() == kind).take(1).cloned().collect_vec();
            actions.extend(self.actions_beside(&way[way.len() - 1..], kind, PLAIN_AMOUNT));
            // Some calls are allowed only at the start of a workflow.
            let places = [full.len() - 1, 1].into_iter();
            let tries = places.flat_map(|at| actions.iter().map(move |it| (at, it))).collect_vec();
            let mut walks = tries.iter().map(|&(at, it)| inserting(&full, at, it)).collect_vec();
            let outcomes = self.outcomes(&walks)?;
            let is_ok = |nth: usize, step: usize| outcomes[nth].get(step) == Some(&true);
            let first =
                (0..walks.len()).find(|&nth| is_ok(nth, tries[nth].0) && is_ok(nth, full.len()));
            if let Some(nth) = first {
                full = walks.swap_remove(nth);
                added.extend(
                    self.actions_beside(way, kind, PLAIN_AMOUNT).into_iter().take(MOST_KEYS),
                );
            }
        }
        Ok((full, added))
    }

    /// `None` unless the last step can be repeated a few times, but not without end.
    fn repeated_until_refused(&mut self, way: &Walk) -> Result<Option<Walk>, Stop> {
        let mut walk = way.clone();
        walk.resize(way.len() + MOST_REPEATS, way[way.len() - 1].clone());
        let outcomes = self.outcomes(std::slice::from_ref(&walk))?.concat();
        let refused = (way.len()..outcomes.len()).find(|&step| !outcomes[step]);
        Ok(refused.filter(|&step| step > way.len()).map(|step| walk[..=step].to_vec()))
    }

    /// For each amount that can't be large in `way`, a step that allows it, as a deposit does for a transfer. The two
    /// amounts are then varied.
    pub(super) fn with_enabling_steps(&mut self, way: &Walk) -> Result<Vec<Walk>, Stop> {
        let mut kept = Vec::new();
        for argument @ (step, slot) in &arguments_of(&self.shape, way) {
            let Some(enabled) = self.with_plain_amount(way, argument)? else { continue };
            if enabled.len() == way.len() {
                continue;
            }
            let mut amounts = vec![(step + 1, slot.clone())];
            let alone = self.at_likely_limits(&enabled, &amounts)?;
            // A sum of fees, say, shows only after a second large amount.
            let twice = alone.first().map_or(Ok(None), |it| self.twice(it))?;
            amounts.extend(self.ample_amounts(&enabled[*step], *step).pop());
            let together = self.at_likely_limits(&enabled, &amounts)?;
            kept.extend(super::in_turn(vec![twice.collect_vec(), together, alone]));
        }
        Ok(kept)
    }

    /// `way` with [`PLAIN_AMOUNT`] for `argument`, and with a step that allows this if it takes one. `None` if no such walk
    /// ends well.
    pub(super) fn with_plain_amount(
        &mut self,
        way: &[Datum],
        argument @ (step, slot): &Argument,
    ) -> Result<Option<Walk>, Stop> {
        let plain = amount(slot.shape(&self.shape), PLAIN_AMOUNT).filter(|_| !self.is_spent());
        let larger = plain.map(|it| with_value(way, std::slice::from_ref(argument), &it));
        let Some(larger) = larger.filter(|it| self.shape.is_safe(&it[*step])) else {
            return Ok(None);
        };
        if self.successes(std::slice::from_ref(&larger))? == [true] {
            return Ok(Some(larger));
        }
        let mut actions = (0..self.generator.kind_count())
            .flat_map(|kind| self.actions_beside(&way[*step..=*step], kind, AMPLE_AMOUNT))
            .collect_vec();
        actions.retain(|it| !self.ample_amounts(it, 0).is_empty());
        let walks = actions.iter().map(|it| inserting(&larger, *step, it)).collect_vec();
        Ok(self.successful(walks)?.into_iter().next())
    }

    /// The arguments of `action` that are [`AMPLE_AMOUNT`], if it is this `step` of a walk.
    fn ample_amounts(&self, action: &Datum, step: usize) -> Vec<Argument> {
        let mut slots = self.shape.slots(action);
        slots.retain(|it| {
            amount_up_to(it.shape(&self.shape), AMPLE_AMOUNT).as_ref() == Some(it.get(action))
        });
        slots.into_iter().map(|slot| (step, slot)).collect_vec()
    }

    /// Actions of this `kind`, whose amounts are `count`. The first argument of an action tends to say what it is
    /// about, so there is also one with each argument of `steps` in that place. Those come first.
    pub(super) fn actions_beside(&self, steps: &[Datum], kind: usize, count: i128) -> Vec<Datum> {
        let (shape, random) = (&*self.shape, &mut Random::new(0));
        let mut action = self.generator.even(Spread::Plain, random).step_of(kind, random);
        let slots = shape.slots(&action);
        for slot in &slots {
            let text =
                || slot.shape(shape).is_text().then(|| Datum::List(Datum::letters(PLAIN_TEXT)));
            let changed = amount_up_to(slot.shape(shape), count)
                .or_else(text)
                .map(|it| slot.set(&action, it));
            action = changed.filter(|it| shape.is_safe(it)).unwrap_or(action);
        }
        let is_pick = |slot: &Slot| unit_of(shape, slot) == Some(Unit::Pick);
        let mut keys = arguments_of(shape, steps);
        keys.retain(|(_, key)| slots.first().is_some_and(|first| is_pick(key) == is_pick(first)));
        let keys = keys.into_iter().map(|(step, it)| it.get(&steps[step]).clone());
        let about = keys.filter_map(|key| Some(slots.first()?.set(&action, key)));
        let mut actions = about.filter(|it| shape.is_safe(it)).collect_vec();
        actions.push(action);
        let mut seen = SortedSet::new();
        actions.retain(|it| seen.insert(it.clone()));
        actions
    }
}
