//! Gives the steps of a way other arguments: round values, and the literals of the source.

use super::Variations;
use crate::collections::CollectVec;
use crate::data::{Datum, Shape, Slot, Walk};
use crate::exec::Stop;

/// An argument, by its step and its place in that action.
pub(super) type Argument = (usize, Slot);

pub(super) fn arguments_of(shape: &Shape, way: &[Datum]) -> Vec<Argument> {
    let of_step = |step: usize| shape.slots(&way[step]).into_iter().map(move |slot| (step, slot));
    (0..way.len()).flat_map(of_step).collect_vec()
}

/// Each argument alone, and then each group of equal ones, since a later step may have to repeat an amount.
fn groups_of(shape: &Shape, way: &[Datum]) -> Vec<Vec<Argument>> {
    let all = arguments_of(shape, way);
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
        Ok(kept)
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
