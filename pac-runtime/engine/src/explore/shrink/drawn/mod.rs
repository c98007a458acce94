//! Shrinks a sequence with drawn arguments.
//!
//! Handing work to the driver's thread costs more than most short sequences do, so candidates go
//! in batches, which stop at the first panic.

mod arguments;
mod steps;

use super::Goal;
use crate::data::{Datum, Shape};
use crate::exec::{BATCH, Executor, Fault, FaultKind, Stop};
use crate::model::{Symbol, Word};
use crate::random::Random;
use std::collections::HashSet;
use std::rc::Rc;

const MOST_EXECUTIONS: usize = 7_500;
/// From a longer witness, steps are only deleted.
const LONGEST_EDITED: usize = 24;
const FIRST_BATCH: usize = 8;

struct Shrinker<'l, 'o, 'p> {
    executor: &'l mut Executor<'o>,
    shape: Rc<Shape>,
    goal: Goal<'p>,
    fault: Fault,
    /// The count of executions at which to stop.
    limit: usize,
    /// The fingerprints of the words that did not meet the goal.
    failed: HashSet<u64>,
}

pub(super) fn shrink(executor: &mut Executor, shape: Rc<Shape>, fault: Fault, goal: Goal) -> Fault {
    let (limit, mut random) =
        (executor.statistics.executions + MOST_EXECUTIONS, Random::new(executor.options.seed));
    let mut shrinker = Shrinker { executor, shape, goal, fault, limit, failed: HashSet::new() };
    shrinker.thin();
    loop {
        while shrinker.delete() {}
        shrinker.simplify();
        if !(shrinker.delete()
            || shrinker.delete_and_count_down()
            || shrinker.fold()
            || shrinker.merge()
            || shrinker.edit(&mut random))
        {
            shrinker.sort();
            return shrinker.fault;
        }
    }
}

fn fingerprint(word: &[Symbol]) -> u64 {
    let mix = |hash: u64, symbol: &Symbol| {
        (hash ^ symbol.index() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
    };
    word.iter().fold(u64::MAX, mix)
}

fn symbol(executor: &mut Executor, action: &Datum) -> Symbol {
    executor.word_of(std::slice::from_ref(action))[0]
}

impl Shrinker<'_, '_, '_> {
    fn walk(&self) -> Vec<Datum> {
        self.executor.data(&self.fault.word)
    }

    fn may_go_on(&self) -> bool {
        self.executor.statistics.executions < self.limit && self.executor.statistics.hangs <= 1
    }

    /// Takes the first of `candidates` whose word meets the goal, and gives it back.
    fn take_first<T>(
        &mut self,
        candidates: impl IntoIterator<Item = T>,
        mut word_of: impl FnMut(&mut Executor, &T) -> Word,
    ) -> Option<T> {
        let (mut candidates, mut size) = (candidates.into_iter().fuse(), FIRST_BATCH);
        while self.may_go_on() {
            let (mut batch, mut words) = (Vec::new(), Vec::new());
            while words.len() < size
                && let Some(candidate) = candidates.next()
            {
                let word = word_of(self.executor, &candidate);
                if word != self.fault.word && self.failed.insert(fingerprint(&word)) {
                    batch.push(candidate);
                    words.push(word);
                }
            }
            if words.is_empty() {
                break;
            }
            if let Some(nth) = self.try_batch(&words) {
                words[nth..].iter().for_each(|word| _ = self.failed.remove(&fingerprint(word)));
                return Some(batch.swap_remove(nth));
            }
            size = BATCH.min(2 * size);
        }
        None
    }

    /// Takes the first of `words` that meets the goal, and gives its place.
    fn try_batch(&mut self, words: &[Word]) -> Option<usize> {
        let Err(Stop::Fault(fault)) =
            self.executor.unmetered(|executor| executor.perform(words, executor.probing))
        else {
            return None;
        };
        let nth = words.iter().position(|word| word.starts_with(&fault.word))?;
        if self.goal.is_met_by(&fault) {
            self.fault = fault;
            return Some(nth);
        }
        // Another fault hid those after it; and, since a reference is asked last, those before it too.
        let is_unasked = matches!(self.goal, Goal::Difference)
            && !matches!(fault.kind, FaultKind::Differs { .. });
        let hidden = [0..if is_unasked { nth } else { 0 }, nth + 1..words.len()];
        hidden.into_iter().filter(|part| !part.is_empty()).find_map(|part| {
            self.may_go_on().then(|| Some(part.start + self.try_batch(&words[part])?))?
        })
    }
}
