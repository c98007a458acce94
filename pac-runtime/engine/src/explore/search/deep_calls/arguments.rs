//! Gives the steps of a way other arguments: round values, and the literals of the source.

use super::Variations;
use super::steps::PLAIN_TEXT;
use crate::collections::CollectVec;
use crate::data::{Datum, Shape, Slot, Unit, Walk};
use crate::exec::Stop;

/// The samples of an argument have the smaller numbers.
const LEAST_LITERAL: i128 = 4;
const MOST_LITERALS: usize = 8;
const FIRST_PICKS: i128 = 4;
/// An amount whose shares and fees do not round to nothing.
pub(super) const PLAIN_AMOUNT: i128 = 100;

/// An argument, by its step and its place in that action.
pub(super) type Argument = (usize, Slot);

pub(super) fn arguments_of(shape: &Shape, way: &[Datum]) -> Vec<Argument> {
    let of_step = |step: usize| shape.slots(&way[step]).into_iter().map(move |slot| (step, slot));
    (0..way.len()).flat_map(of_step).collect_vec()
}

/// The unit of an argument, if it is a whole number.
pub(super) fn unit_of(shape: &Shape, slot: &Slot) -> Option<Unit> {
    if let Shape::Number(numbers) = slot.shape(shape) { Some(numbers.unit) } else { None }
}

/// Each argument alone, and then each group of equal ones, since a later step may have to repeat an amount. A `Pick`
/// stays as it is, so that its step is still about the same thing.
pub(super) fn groups_of(shape: &Shape, way: &[Datum]) -> Vec<Vec<Argument>> {
    let mut all = arguments_of(shape, way);
    all.retain(|it| unit_of(shape, &it.1) != Some(Unit::Pick));
    let value = |(step, slot): &Argument| slot.get(&way[*step]);
    let mut groups = all.iter().map(|it| vec![it.clone()]).collect_vec();
    for first in &all {
        let equal = all.iter().filter(|it| value(it) == value(first)).cloned().collect_vec();
        groups.extend((equal.len() > 1 && equal[0] == *first).then_some(equal));
    }
    groups
}

fn integers_of(shape: &Shape, way: &[Datum]) -> Vec<Argument> {
    let mut all = arguments_of(shape, way);
    all.retain(|it| unit_of(shape, &it.1) == Some(Unit::Integer));
    all
}

/// All the integers together, as when one amount is ordered, received and shipped; and then each alone.
fn integer_groups(shape: &Shape, way: &[Datum]) -> Vec<Vec<Argument>> {
    let all = integers_of(shape, way);
    let alone = all.iter().map(|it| vec![it.clone()]);
    (all.len() > 1).then(|| all.clone()).into_iter().chain(alone).collect_vec()
}

pub(super) fn with_value(way: &[Datum], arguments: &[Argument], value: &Datum) -> Walk {
    let mut walk = way.to_vec();
    for (step, slot) in arguments {
        walk[*step] = slot.set(&walk[*step], value.clone());
    }
    walk
}

impl Variations<'_, '_> {
    /// `way` with the first handles and a plain text, wherever those will do, since people read it in the snapshot.
    pub(super) fn with_plain_names(&mut self, mut way: Walk) -> Result<Walk, Stop> {
        let all = arguments_of(&self.shape, &way);
        for argument @ (step, slot) in &all {
            let value = slot.get(&way[*step]);
            let mut walks = if unit_of(&self.shape, slot) == Some(Unit::Pick) {
                let picks = (0..value.as_number().min(FIRST_PICKS)).map(Datum::Number);
                picks.map(|it| with_value(&way, std::slice::from_ref(argument), &it)).collect_vec()
            } else if slot.shape(&self.shape).is_text() {
                let equal = all.iter().filter(|it| it.1.get(&way[it.0]) == value).cloned();
                vec![with_value(
                    &way,
                    &equal.collect_vec(),
                    &Datum::List(Datum::letters(PLAIN_TEXT)),
                )]
            } else {
                Vec::new()
            };
            walks.retain(|walk| !self.is_spent() && *walk != way && self.is_safe(walk));
            way = self.successful(walks)?.into_iter().next().unwrap_or(way);
        }
        Ok(way)
    }

    pub(super) fn with_other_arguments(&mut self, way: &[Datum]) -> Result<Vec<Walk>, Stop> {
        let mut kept = Vec::new();
        for arguments in groups_of(&self.shape, way) {
            if !self.is_spent() {
                kept.extend(self.at_likely_limits(way, &arguments)?);
            }
        }
        Ok(super::in_turn(vec![kept, self.at_literals(way)?]))
    }

    /// Sets the integers of `way` to each of the first few literals of the source. It gives the walks that succeed, since
    /// a limit there may change only what the call returns.
    fn at_literals(&mut self, way: &[Datum]) -> Result<Vec<Walk>, Stop> {
        let Some(drawn) = self.executor.drawn.as_ref().filter(|_| !self.is_spent()) else {
            return Ok(Vec::new());
        };
        let mut walks = Vec::new();
        for integers in integer_groups(&self.shape, way) {
            let mut values = integers[0].1.shape(&self.shape).literal_values(&drawn.literals);
            values.retain(|it| it.as_number() >= LEAST_LITERAL);
            walks
                .extend(values.iter().take(MOST_LITERALS).map(|it| with_value(way, &integers, it)));
        }
        walks.retain(|walk| walk != way && self.is_safe(walk));
        self.successful(walks)
    }

    /// `way` with [`PLAIN_AMOUNT`] for each integer that can take it, and with the steps that provide for those. A way has
    /// the smallest amounts that will do, and an order of no items shows little of what a refund does.
    pub(super) fn with_plain_amounts(&mut self, way: &[Datum]) -> Result<Walk, Stop> {
        let integers = integers_of(&self.shape, way);
        let together = with_value(way, &integers, &Datum::Number(PLAIN_AMOUNT));
        if integers.len() > 1
            && self.is_safe(&together)
            && self.successes(std::slice::from_ref(&together))? == [true]
        {
            return Ok(together);
        }
        let mut walk = way.to_vec();
        for (step, slot) in integers {
            let argument = (step + walk.len() - way.len(), slot);
            walk = self.with_plain_amount(&walk, &argument)?.unwrap_or(walk);
        }
        Ok(walk)
    }

    pub(super) fn is_safe(&self, walk: &[Datum]) -> bool {
        walk.iter().all(|it| self.shape.is_safe(it))
    }

    /// `way` with all of `arguments` set to each of some rising values.
    pub(super) fn at_rising_values(&self, way: &[Datum], arguments: &[Argument]) -> Vec<Walk> {
        let ((step, slot), Some(drawn)) = (&arguments[0], &self.executor.drawn) else {
            return Vec::new();
        };
        let values = slot.shape(&self.shape).likely_limits(slot.get(&way[*step]), &drawn.literals);
        let mut walks = values.iter().map(|it| with_value(way, arguments, it)).collect_vec();
        walks.retain(|walk| walk != way && self.is_safe(walk));
        walks
    }

    /// Of the walks [`at_rising_values`](Self::at_rising_values), those with the largest value that succeeds, with the
    /// next, and with a middling one.
    pub(super) fn at_likely_limits(
        &mut self,
        way: &[Datum],
        arguments: &[Argument],
    ) -> Result<Vec<Walk>, Stop> {
        let walks = self.at_rising_values(way, arguments);
        let successes = self.successes(&walks)?;
        let places = (0..walks.len()).filter(|&nth| successes[nth]).collect_vec();
        let Some(&largest) = places.last() else { return Ok(Vec::new()) };
        let middling = Some(places[places.len() / 2]).filter(|&it| it != largest);
        let telling = [largest, largest + 1].into_iter().chain(middling);
        Ok(telling.filter_map(|it| walks.get(it)).cloned().collect_vec())
    }
}
