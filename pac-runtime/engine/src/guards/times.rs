//! The features that tell how much time has passed, for a system in which things expire or refill.
//!
//! Nothing says which action moves the clock. So each kind that takes a duration is tried as the
//! one that does, and as one that sets a time limit.

use super::events::Events;
use super::feature_row::FeatureRow;
use super::keys::{NO_KEY, StepKeys};
use crate::collections::CollectVec;
use crate::model::{Case, Kind, Kinds};

const MOST_KINDS: usize = 6;

/// Computes the features that say how much time has passed since an earlier step.
pub(super) struct TimeFeatures {
    /// Those whose actions have a duration.
    timed: Vec<Kind>,
    /// By kind.
    can_be_refused: Vec<bool>,
}

/// Keeps the order and about three digits of any number of milliseconds, in 16 bits.
fn compressed(milliseconds: i64) -> i32 {
    let size = milliseconds.unsigned_abs();
    let dropped = size.checked_ilog2().unwrap_or(0).saturating_sub(8);
    milliseconds.signum() as i32 * ((dropped << 8) + (size >> dropped) as u32) as i32
}

impl TimeFeatures {
    pub fn new(events: &Events) -> Self {
        let kinds = &events.kinds;
        let is_timed =
            |&kind: &Kind| kinds.actions(kind).iter().any(|&it| kinds.milliseconds(it) > 0);
        let is_refused = |kind| {
            events.all.iter().any(|&(own, reply_class)| own == kind && reply_class.is_refused())
        };
        Self {
            timed: Kind::all(kinds.count()).filter(is_timed).take(MOST_KINDS).collect_vec(),
            can_be_refused: Kind::all(kinds.count()).map(is_refused).collect_vec(),
        }
    }

    /// For the last step of `case` that has `keys`: the time since each of a few earlier steps, alone, against each limit, and against
    /// the duration in that earlier step.
    pub fn write(
        &self,
        kinds: &Kinds,
        case: &Case,
        keys: &[StepKeys],
        feature_row: &mut FeatureRow,
    ) {
        if self.timed.is_empty() {
            return;
        }
        let kind = |at: usize| kinds.of(case.word[at]);
        let step = keys.len() - 1;
        let key = keys[step].arguments[0];
        let is_ok = |at: usize| case.answer[at].is_ok();
        let is_untimed = |at: usize| !self.timed.contains(&kind(at));
        let anchors: [&dyn Fn(usize) -> bool; 6] = [
            &|at| case.view(at) != case.view(at + 1),
            &|at| self.can_be_refused[kind(at).index()],
            &|at| self.can_be_refused[kind(at).index()] && is_ok(at),
            &|at| keys[at].arguments[0] == key && is_untimed(at),
            &|at| keys[at].added == key && key != NO_KEY,
            // As in `Insert(key, ttl)`. The step that moves the clock has no other argument.
            &|at| {
                keys[at].arguments[0] == key && keys[at].arguments[1] != NO_KEY && !is_untimed(at)
            },
        ];
        let latest = |is_it: &dyn Fn(usize) -> bool| (0..step).rev().find(|&at| is_it(at));
        let given = |at: usize| kinds.milliseconds(case.word[at]);
        let limit = |&timed: &Kind| latest(&|at| kind(at) == timed).map_or(0, given);
        let limits: Vec<i64> = self.timed.iter().map(limit).collect_vec();
        limits.iter().for_each(|&limit| feature_row.number(compressed(limit)));
        for anchor in anchors {
            let (since, own_limit) = latest(anchor).map_or((0, 0), |at| (at + 1, given(at)));
            for &timed in &self.timed {
                let steps = (since..step).filter(|&at| kind(at) == timed);
                let passed = steps.map(given).fold(0, i64::saturating_add);
                feature_row.number(compressed(passed));
                for limit in limits.iter().chain([&own_limit]) {
                    feature_row.number(compressed(passed - limit));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compression_keeps_the_order_and_fits() {
        let all = [-1 << 40, -1, 0, 1, 255, 256, 511, 512, 514, 900_000, 904_000, i64::MAX]
            .map(compressed);
        assert!(all.is_sorted_by(|a, b| a < b) && all[all.len() - 1] <= i16::MAX.into(), "{all:?}");
    }
}
