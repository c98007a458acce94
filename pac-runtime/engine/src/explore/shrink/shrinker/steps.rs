//! Looks for a sequence of fewer steps, which may have to take other actions.

use super::{LONGEST_EDITED, Shrinker, symbol};
use crate::collections::{CollectVec, Order};
use crate::data::{ArgumentGenerator, Datum, SampleValues, Shape, Unit};
use crate::exec::{Executor, FaultKind};
use crate::explore::shrink::runs::{SHORT_WITH_CYCLES, runs};
use crate::model::{Symbol, Word, variant_of};
use crate::random::Random;
use crate::values::kind_of;
use std::ops::Range;

/// Every run of a sequence with so few steps is tried.
const SHORT: usize = 12;
const SAMPLES_PER_KIND: usize = 3;
/// Random edits for each pair of steps before the last.
const EDITS_PER_PAIR: usize = 16;
const MOST_EDITS: usize = 1_000;

fn splice(word: &[Symbol], run: &Range<usize>, with: &[Symbol]) -> Word {
    [&word[..run.start], with, &word[run.end..]].concat()
}

impl Shrinker<'_, '_, '_> {
    /// What a walk did not need is scattered all over it, so it goes kind by kind: all of a kind's
    /// steps, or all but its first. The last step stays.
    pub(super) fn thin(&mut self) {
        let mut cuts: Vec<(usize, usize)> = Vec::new();
        for kept in 0..if self.fault.word.len() > LONGEST_EDITED { 2 } else { 1 } {
            cuts.extend(self.kinds().into_iter().map(|kind| (kept, kind)));
        }
        cuts.order();
        cuts.dedup();
        let mut next = 0;
        loop {
            let (word, kinds) = (self.fault.word.clone(), self.kinds());
            let without = |_: &mut Executor, &nth: &usize| {
                let ((kept, kind), mut seen) = (cuts[nth], 0);
                let stays = |&step: &usize| {
                    seen += usize::from(kinds[step] == kind);
                    kinds[step] != kind || seen <= kept || step + 1 == word.len()
                };
                (0..word.len()).filter(stays).map(|step| word[step]).collect_vec()
            };
            let Some(taken) = self.take_first(next..cuts.len(), without) else { return };
            next = taken + 1;
        }
    }

    /// Of each step. A listed action is a kind of its own.
    fn kinds(&self) -> Vec<usize> {
        let drawn = self.executor.drawn.as_ref();
        let kind = |&it: &Symbol| drawn.map_or(it.index(), |drawn| drawn.datum(it).index());
        self.fault.word.iter().map(kind).collect_vec()
    }

    /// One pass over runs of steps, the long ones first.
    pub(super) fn delete(&mut self) -> bool {
        let before = self.fault.word.len();
        let mut from = (before, 0);
        let is_protocol =
            self.executor.drawn.is_none() || matches!(self.fault.kind, FaultKind::Broken(..));
        let short = if is_protocol { SHORT_WITH_CYCLES } else { SHORT };
        loop {
            let word = self.fault.word.clone();
            let runs = runs(word.len(), short, from);
            let Some(run) = self.take_first(runs, |_, run| splice(&word, run, &[])) else {
                return word.len() < before;
            };
            from = (run.len(), run.start);
        }
    }

    /// Without a step, the handles and places that later steps name may each be one less.
    pub(super) fn delete_and_count_down(&mut self, shape: &Shape) -> bool {
        let (word, walk) = (self.fault.word.clone(), self.walk());
        let mut less_from = |from: i128| -> Word {
            let less = |shape: &Shape, part: &Datum| {
                let (Shape::Number(numbers), number) = (shape, part.as_number()) else {
                    return None;
                };
                let is_place = matches!(numbers.unit, Unit::Pick | Unit::Size);
                (is_place && number >= from && numbers.admits(number - 1))
                    .then(|| Datum::Number(number - 1))
            };
            let lowered = |step: usize| match shape.map(&walk[step], &less) {
                action if action != walk[step] && shape.admits(&action) => {
                    symbol(self.executor, &action)
                }
                _ => word[step],
            };
            (0..word.len()).map(lowered).collect_vec()
        };
        let lowered = [1, 2, 3].map(&mut less_from);
        let steps = 0..word.len().min(LONGEST_EDITED);
        let cuts = steps.flat_map(|step| lowered.iter().map(move |later| (step, later)));
        self.take_first(cuts, |_, (step, later)| [&word[..*step], &later[step + 1..]].concat())
            .is_some()
    }

    /// A later step may only overwrite what an earlier one set. The earlier then takes its arguments.
    pub(super) fn fold(&mut self, shape: &Shape) -> bool {
        let (word, walk) = (self.fault.word.clone(), self.walk());
        let steps = 0..word.len().min(LONGEST_EDITED);
        let pairs = steps.flat_map(|later| (0..later).map(move |earlier| (earlier, later)));
        let folds = pairs.filter_map(|(earlier, later)| {
            let action = Datum::Variant(walk[earlier].index(), walk[later].parts().to_vec());
            shape.is_safe(&action).then_some((earlier, later, action))
        });
        let folded = |executor: &mut Executor, (earlier, later, action): &(usize, usize, Datum)| {
            let mut folded = splice(&word, &(*later..later + 1), &[]);
            folded[*earlier] = symbol(executor, action);
            folded
        };
        self.take_first(folds, folded).is_some()
    }

    /// Two neighbours of one kind may do the work of one with the sum of their amounts, as refunds do.
    pub(super) fn add_up(&mut self, shape: &Shape) -> bool {
        let (word, walk) = (self.fault.word.clone(), &self.walk());
        let steps = 1..word.len().min(LONGEST_EDITED);
        let alike = steps.filter(|&step| shape.slots(&walk[step - 1]) == shape.slots(&walk[step]));
        let sums = alike.flat_map(|step| {
            shape.slots(&walk[step]).into_iter().filter_map(move |slot| {
                let [earlier, later] = [step - 1, step].map(|it| slot.get(&walk[it]).as_number());
                let action = slot.set(&walk[step], Datum::Number(earlier.checked_add(later)?));
                shape.is_safe(&action).then_some((step, action))
            })
        });
        let added = |executor: &mut Executor, (step, action): &(usize, Datum)| {
            splice(&word, &(step - 1..step + 1), &[symbol(executor, action)])
        };
        self.take_first(sums, added).is_some()
    }

    /// One plain action may do the work of two neighbours, or of a run of one kind.
    pub(super) fn merge(&mut self, shape: &Shape) -> bool {
        let (word, kinds) = (self.fault.word.clone(), self.kinds());
        if !(2..=LONGEST_EDITED).contains(&word.len()) {
            return false;
        }
        let mut runs = (2..=word.len()).map(|end| end - 2..end).collect_vec();
        let mut start = 0;
        for run in kinds.chunk_by(PartialEq::eq) {
            runs.extend((run.len() > 2).then_some(start..start + run.len()));
            start += run.len();
        }
        let samples = self.samples(shape);
        let merges = runs.iter().flat_map(|run| samples.iter().map(move |&with| (run, with)));
        self.take_first(merges, |_, &(run, with)| splice(&word, run, &[with])).is_some()
    }

    /// A plain call may do the work of one that goes on with its result, as `insert` does for `entry(..).or_insert(..)`.
    pub(super) fn flatten(&mut self, shape: &Shape) -> bool {
        let word = self.fault.word.clone();
        let steps = 0..word.len().min(LONGEST_EDITED);
        let steps = steps.filter(|&step| self.is_nested(word[step])).collect_vec();
        if steps.is_empty() {
            return false;
        }
        let mut plain = self.samples(shape);
        plain.retain(|&it| !self.is_nested(it));
        let swaps = steps.iter().flat_map(|&step| plain.iter().map(move |&with| (step, with)));
        self.take_first(swaps, |_, &(step, with)| splice(&word, &(step..step + 1), &[with]))
            .is_some()
    }

    /// Whether the action holds a variant of another of the user's enums.
    fn is_nested(&self, action: Symbol) -> bool {
        let name = self.executor.vocabulary.name(action);
        kind_of(name) != variant_of(name)
    }

    fn samples(&mut self, shape: &Shape) -> Word {
        let all = SampleValues::full().actions(shape);
        let by_kind = all.chunk_by(|a, b| a.index() == b.index());
        let few = by_kind.flat_map(|kind| kind.iter().take(SAMPLES_PER_KIND));
        few.map(|action| symbol(self.executor, action)).collect_vec()
    }

    /// Drops a step or two, and changes a few of the others at random.
    pub(super) fn edit(&mut self, shape: &Shape, random: &mut Random) -> bool {
        let (word, walk) = (self.fault.word.clone(), self.walk());
        if !(3..=LONGEST_EDITED).contains(&word.len()) {
            return false;
        }
        let samples = self.samples(shape);
        let slots = walk.iter().map(|action| shape.slots(action)).collect_vec();
        let mut generator = ArgumentGenerator::plain();
        walk.iter().for_each(|action| generator.note(shape, action));
        let edited = |executor: &mut Executor, _: &usize| {
            let mut steps = word.iter().copied().enumerate().collect_vec();
            for _ in 0..if word.len() > 3 && random.one_in(4) { 2 } else { 1 } {
                steps.remove(random.below(steps.len()));
            }
            for _ in 0..random.between(1, 3) {
                let (at, other) = (random.below(steps.len()), random.below(steps.len()));
                let step = steps[at].0;
                match (random.below(6), random.pick(&slots[step])) {
                    (0 | 1, _) => steps.swap(at, other),
                    (2, _) | (_, None) => steps[at].1 = samples[random.below(samples.len())],
                    (_, Some(slot)) => {
                        let value = generator.draw(slot.shape(shape), random);
                        steps[at].1 = symbol(executor, &slot.set(&walk[step], value));
                    }
                }
            }
            steps.into_iter().map(|(_, symbol)| symbol).collect_vec()
        };
        let pairs = (word.len() - 1) * (word.len() - 2) / 2;
        self.take_first(0..MOST_EDITS.min(EDITS_PER_PAIR * pairs), edited).is_some()
    }
}
