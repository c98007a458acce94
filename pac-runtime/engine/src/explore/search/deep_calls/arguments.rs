//! Gives the steps of a way other arguments: round values, and the literals of the source.

use super::Variations;
use crate::collections::CollectVec;
use crate::data::{Datum, Shape, Slot, Unit, Walk};
use crate::exec::Stop;

/// Random walks often have the smaller numbers anyway.
const LEAST_LITERAL: i128 = 8;
const MOST_LITERALS: usize = 8;

/// An argument, by its step and its place in that action.
pub(super) type Argument = (usize, Slot);

pub(super) fn arguments_of(shape: &Shape, way: &[Datum]) -> Vec<Argument> {
    let of_step = |step: usize| shape.slots(&way[step]).into_iter().map(move |slot| (step, slot));
    (0..way.len()).flat_map(of_step).collect_vec()
}

/// The unit of an argument, if it is a whole number.
fn unit_of(shape: &Shape, (_, slot): &Argument) -> Option<Unit> {
    if let Shape::Number(numbers) = slot.shape(shape) { Some(numbers.unit) } else { None }
}

/// Each argument alone, and then each group of equal ones, since a later step may have to repeat an amount. A `Pick`
/// stays as it is, so that its step is still about the same thing.
fn groups_of(shape: &Shape, way: &[Datum]) -> Vec<Vec<Argument>> {
    let mut all = arguments_of(shape, way);
    all.retain(|it| unit_of(shape, it) != Some(Unit::Pick));
    let value = |(step, slot): &Argument| slot.get(&way[*step]);
    let mut groups = all.iter().map(|it| vec![it.clone()]).collect_vec();
    for first in &all {
        let equal = all.iter().filter(|it| value(it) == value(first)).cloned().collect_vec();
        groups.extend((equal.len() > 1 && equal[0] == *first).then_some(equal));
    }
    groups
}

pub(super) fn with_value(way: &[Datum], arguments: &[Argument], value: &Datum) -> Walk {
    let mut walk = way.to_vec();
    for (step, slot) in arguments {
        walk[*step] = slot.set(&walk[*step], value.clone());
    }
    walk
}

impl Variations<'_, '_> {
    pub(super) fn with_other_arguments(&mut self, way: &[Datum]) -> Result<Vec<Walk>, Stop> {
        let mut kept = Vec::new();
        for arguments in groups_of(&self.shape, way) {
            if !self.is_spent() {
                kept.extend(self.at_likely_limits(way, &arguments)?);
            }
        }
        Ok(super::in_turn(vec![kept, self.at_literals(way)?]))
    }

    /// Sets all the integers of `way` together to each literal of the source, as when an amount is ordered, received
    /// and shipped. It gives each walk that succeeds, since a limit there may change only what the call returns.
    fn at_literals(&mut self, way: &[Datum]) -> Result<Vec<Walk>, Stop> {
        let mut amounts = arguments_of(&self.shape, way);
        amounts.retain(|it| unit_of(&self.shape, it) == Some(Unit::Integer));
        let (Some((_, slot)), Some(drawn), false) =
            (amounts.last(), &self.executor.drawn, self.is_spent())
        else {
            return Ok(Vec::new());
        };
        let mut values = slot.shape(&self.shape).literal_values(&drawn.literals);
        values.retain(|it| it.as_number() >= LEAST_LITERAL);
        let mut walks =
            values.iter().take(MOST_LITERALS).map(|it| with_value(way, &amounts, it)).collect_vec();
        walks.retain(|walk| walk.iter().all(|it| self.shape.is_safe(it)));
        self.successful(walks)
    }

    /// Sets all of `arguments` to each of some rising values. It gives the walks with the largest value that succeeds,
    /// with the next, and with a middling one.
    pub(super) fn at_likely_limits(
        &mut self,
        way: &[Datum],
        arguments: &[Argument],
    ) -> Result<Vec<Walk>, Stop> {
        let ((step, slot), Some(drawn)) = (&arguments[0], &self.executor.drawn) else {
            return Ok(Vec::new());
        };
        let values = slot.shape(&self.shape).likely_limits(slot.get(&way[*step]), &drawn.literals);
        let mut walks = values.iter().map(|it| with_value(way, arguments, it)).collect_vec();
        walks.retain(|walk| walk != way && walk.iter().all(|it| self.shape.is_safe(it)));
        let successes = self.successes(&walks)?;
        let places = (0..walks.len()).filter(|&nth| successes[nth]).collect_vec();
        let Some(&largest) = places.last() else { return Ok(Vec::new()) };
        let middling = Some(places[places.len() / 2]).filter(|&it| it != largest);
        let telling = [largest, largest + 1].into_iter().chain(middling);
        Ok(telling.filter_map(|it| walks.get(it)).cloned().collect_vec())
    }
}
