//! Makes the arguments of a sequence simpler.

use super::{LONGEST_EDITED, Shrinker, symbol};
use crate::collections::{CollectVec, SortedMap};
use crate::data::{Datum, Shape};
use crate::exec::Executor;

const MOST_KEPT: usize = 7;

impl Shrinker<'_, '_, '_> {
    pub(super) fn simplify(&mut self, shape: &Shape) {
        self.simplify_wholly(shape);
        loop {
            while self.simplify_equals(shape) {}
            if !self.simplify_each(shape) {
                return;
            }
        }
    }

    /// Puts neighbours of one kind in the order of their arguments, so that seeds agree more often.
    pub(super) fn sort(&mut self) {
        loop {
            let (word, walk) = (self.fault.word.clone(), self.walk());
            let is_reversed = |&step: &usize| {
                walk[step - 1].index() == walk[step].index() && walk[step - 1] > walk[step]
            };
            let swapped = |_: &mut Executor, &step: &usize| {
                let mut swapped = word.clone();
                swapped.swap(step - 1, step);
                swapped
            };
            let steps = 1..word.len().min(LONGEST_EDITED);
            if self.take_first(steps.filter(is_reversed), swapped).is_none() {
                return;
            }
        }
    }

    /// Most arguments don't matter, so it tries the simplest in all steps, or in all but one.
    fn simplify_wholly(&mut self, shape: &Shape) {
        let word = self.fault.word.clone();
        let simplest = self.walk().iter().map(|it| shape.simplest_like(it)).collect_vec();
        let simplest = self.executor.word_of(&simplest);
        let kept = (0..word.len()).filter(|&step| word[step] != simplest[step]).take(MOST_KEPT);
        self.take_first([None].into_iter().chain(kept.map(Some)), |_, kept| {
            let mut candidate = simplest.clone();
            kept.iter().for_each(|&step| candidate[step] = word[step]);
            candidate
        });
    }

    fn simplify_each(&mut self, shape: &Shape) -> bool {
        let mut from = None;
        loop {
            let (word, walk) = (self.fault.word.clone(), self.walk());
            let changes = (from.unwrap_or(0)..word.len()).flat_map(|step| {
                let simpler = shape.simpler(&walk[step]);
                // Wherever the same action comes again, it may have to stay the same.
                let together = if word[step + 1..].contains(&word[step]) {
                    simpler.clone()
                } else {
                    Vec::new()
                };
                let change = move |is_everywhere| move |action| (step, action, is_everywhere);
                together.into_iter().map(change(true)).chain(simpler.into_iter().map(change(false)))
            });
            let changed =
                |executor: &mut Executor, (step, action, is_everywhere): &(usize, Datum, bool)| {
                    let new = symbol(executor, action);
                    let changes = |at| at == *step || (*is_everywhere && word[at] == word[*step]);
                    (0..word.len()).map(|at| if changes(at) { new } else { word[at] }).collect_vec()
                };
            let Some((step, ..)) = self.take_first(changes, changed) else { return from.is_some() };
            from = Some(step);
        }
    }

    /// A key or a string must often stay equal to itself in another step.
    fn simplify_equals(&mut self, shape: &Shape) -> bool {
        let walk = self.walk();
        let mut uses = SortedMap::<Datum, (Vec<Datum>, usize)>::new();
        for action in &walk {
            shape.visit(action, &mut |shape, part| {
                if matches!(shape, Shape::Number(_) | Shape::List { .. }) {
                    let (simpler, count) = uses.get_or_default(part.clone());
                    *count += 1;
                    if *count == 2 {
                        *simpler = shape.simpler(part);
                    }
                }
            });
        }
        let swaps = (uses.iter().rev())
            .flat_map(|(old, (simpler, _))| simpler.iter().map(move |new| (old, new)));
        let swapped = |(old, new)| walk.iter().map(|it| it.replacing(old, new)).collect_vec();
        let before = weight(shape, &walk);
        let candidates = swaps.map(swapped).filter(|candidate| {
            candidate.iter().all(|action| shape.admits(action)) && weight(shape, candidate) < before
        });
        self.take_first(candidates, |executor, walk| executor.word_of(walk)).is_some()
    }
}

/// Equal numbers may be of unlike types, and simpler in only one. This falls, so that shrinking ends.
fn weight(shape: &Shape, walk: &[Datum]) -> (usize, u128) {
    let (mut parts, mut distance) = (0, 0u128);
    for action in walk {
        shape.visit(action, &mut |shape, part| {
            parts += 1;
            if let Shape::Number(numbers) = shape {
                distance = distance.saturating_add(part.as_number().abs_diff(numbers.origin()));
            }
        });
    }
    (parts, distance)
}
