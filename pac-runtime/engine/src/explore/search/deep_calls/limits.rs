//! Finds the exact amount at which the last call of a way goes from a success to a refusal, or back.
//!
//! The amount may be one of the way's own, as a mark that must be high enough. Or it may be that of a step which the way
//! lacks, as when time passes before a deadline. A snapshot that pins both sides catches a `>` that became `>=`.

use super::arguments::{Argument, arguments_of, with_value};
use super::rounds::Capped;
use super::steps::{amount, inserting};
use super::{Variations, last_kind};
use crate::collections::CollectVec;
use crate::data::{Datum, Shape, Walk};
use crate::exec::Stop;

/// The first amounts that are tried are the powers of this.
const BASE: i128 = 4;
/// That reaches the largest `u32`, which in milliseconds is some weeks.
const MOST_POWER: u32 = 16;

/// The walks on both sides of a limit.
pub(super) type Limit = [Walk; 2];

impl Variations<'_, '_> {
    /// The limits of a repeat of the last step, and then those of `way` itself.
    pub(super) fn exact_limits(&mut self, way: &Walk) -> Result<Vec<Limit>, Stop> {
        let mut limits = self.limits_of_repeat(way)?;
        limits.extend(self.limits_from(0, way)?);
        Ok(limits)
    }

    /// The amounts of a refused round that exactly fill what the rounds before it have left, once for each kind of call.
    pub(super) fn limits_of_caps(&mut self) -> Result<Vec<Limit>, Stop> {
        let mut limits = Vec::<Limit>::new();
        for Capped { walk, last_round } in std::mem::take(&mut self.capped) {
            if limits.iter().any(|it| last_kind(&it[0]) == last_kind(&walk)) {
                continue;
            }
            for limit in self.limits_of_arguments(last_round, &walk)? {
                // A limit that the round has by itself is no cap.
                let alone = limit.each_ref().map(|it| it[last_round..].to_vec());
                limits.extend((self.successes(&alone)? == [true; 2]).then_some(limit));
            }
        }
        Ok(limits)
    }

    /// The first call may have used up a part of what is allowed. If a repeat can be refused, something may allow it
    /// again, as a new day does for a daily quota.
    fn limits_of_repeat(&mut self, way: &Walk) -> Result<Vec<Limit>, Stop> {
        let repeated = inserting(way, way.len(), &way[way.len() - 1]);
        let mut limits = self.limits_of_arguments(way.len(), &repeated)?;
        let walks = [repeated].into_iter().chain(limits.iter().flatten().cloned()).collect_vec();
        if let Some(refused) = self.successes(&walks)?.iter().position(|is_ok| !is_ok) {
            let mut further = self.limits_from(way.len(), &walks[refused])?;
            further.retain(|it| !limits.contains(it));
            limits.extend(further);
        }
        Ok(limits)
    }

    /// The [`limits_of_arguments`](Self::limits_of_arguments), and those of a step of each kind before the last of `walk`.
    fn limits_from(&mut self, first: usize, walk: &Walk) -> Result<Vec<Limit>, Stop> {
        let (mut limits, last) = (self.limits_of_arguments(first, walk)?, walk.len() - 1);
        for kind in 0..self.generator.kind_count() {
            let action = self.actions_beside(&walk[last..], kind, 1).swap_remove(0);
            for slot in self.shape.slots(&action) {
                limits.extend(self.limits_of(&inserting(walk, last, &action), &(last, slot))?);
            }
        }
        Ok(limits)
    }

    /// The limits of the amounts of `walk` from its `first` step on.
    fn limits_of_arguments(&mut self, first: usize, walk: &Walk) -> Result<Vec<Limit>, Stop> {
        let mut limits = Vec::new();
        for argument in arguments_of(&self.shape, walk).iter().filter(|it| it.0 >= first) {
            limits.extend(self.limits_of(walk, argument)?);
        }
        Ok(limits)
    }

    /// The lowest two limits of one argument. The samples of an argument already show any that lies below [`BASE`].
    fn limits_of(&mut self, walk: &[Datum], argument: &Argument) -> Result<Vec<Limit>, Stop> {
        let whole = std::rc::Rc::clone(&self.shape);
        let (Shape::Number(numbers), false) = (argument.1.shape(&whole), self.is_spent()) else {
            return Ok(Vec::new());
        };
        let at = |count| {
            let value = amount(argument.1.shape(&whole), count)?;
            let walk = with_value(walk, std::slice::from_ref(argument), &value);
            whole.is_safe(&walk[argument.0]).then_some(walk)
        };
        // One less than a power, so that the largest byte is among them.
        let mut counts = (1..=MOST_POWER).map(|power| BASE.pow(power) - 1).collect_vec();
        // A narrow range of amounts that succeed may lie between two of those.
        let own = argument.1.get(&walk[argument.0]).as_number() / numbers.tick();
        if let (Err(place), true) = (counts.binary_search(&own), own > BASE) {
            counts.insert(place, own);
        }
        let (counts, walks): (Vec<_>, Vec<_>) =
            counts.into_iter().filter_map(|it| Some((it, at(it)?))).unzip();
        let (successes, mut limits) = (self.successes(&walks)?, Vec::new());
        for nth in (1..counts.len()).filter(|&it| successes[it - 1] != successes[it]).take(2) {
            let (mut low, mut high) = (counts[nth - 1], counts[nth]);
            while high - low > 1 {
                let middle = low.midpoint(high);
                match self.successes(&at(middle).collect_vec())? == [successes[nth]] {
                    true => high = middle,
                    false => low = middle,
                }
            }
            limits.extend(at(low).zip(at(high)).map(Limit::from));
        }
        Ok(limits)
    }
}
