//! Shrinks a sequence whose fault comes each time: its steps, and then its arguments if those are drawn.
//!
//! Handing work to the driver's thread costs more than most short sequences do, so candidates go
//! in batches, which stop at the first panic.

mod arguments;
mod steps;

use super::Goal;
use crate::data::Datum;
use crate::exec::{BATCH, Executor, Fault, FaultKind};
use crate::model::{Symbol, Word};
use crate::random::Random;
use rustc_hash::FxHashSet;
use std::rc::Rc;

const MOST_EXECUTIONS: usize = 7_500;
/// One edit may show as a dozen changes, and each try asks another process too. So a change gets only this many
/// executions, once it has few enough steps to be read.
const MOST_FOR_A_CHANGE: usize = 1_000;
const READABLE_STEPS: usize = 12;
/// From a longer witness, steps are only deleted.
const LONGEST_EDITED: usize = 24;
const FIRST_BATCH: usize = 8;

/// The shortest fault so far, and what has been tried on it.
struct Shrinker<'l, 'o, 'p> {
    executor: &'l mut Executor<'o>,
    goal: Goal<'p>,
    fault: Fault,
    /// The executions that came before it.
    start: usize,
    /// The fingerprints of the words that did not meet the goal.
    failed: FxHashSet<u64>,
}

pub(super) fn shrink(executor: &mut Executor, fault: Fault, goal: Goal) -> Fault {
    let shape = executor.drawn.as_ref().map(|it| Rc::clone(&it.shape));
    let (start, mut random) = (executor.statistics.executions, Random::new(executor.options.seed));
    let mut shrinker = Shrinker { executor, goal, fault, start, failed: FxHashSet::default() };
    shrinker.thin();
    loop {
        while shrinker.delete() {}
        let Some(shape) = &shape else { return shrinker.fault };
        while shrinker.add_up(shape) {}
        shrinker.simplify(shape);
        if !(shrinker.delete()
            || shrinker.delete_and_count_down(shape)
            || shrinker.fold(shape)
            || shrinker.merge(shape)
            || shrinker.flatten(shape)
            || shrinker.edit(shape, &mut random))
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

    fn may_go_on(&mut self) -> bool {
        let is_readable_change = matches!(self.fault.kind, FaultKind::Changed(_))
            && self.fault.word.len() <= READABLE_STEPS;
        let most = if is_readable_change { MOST_FOR_A_CHANGE } else { MOST_EXECUTIONS };
        self.executor.statistics.executions - self.start < most
            && self.goal.may_go_on(self.executor)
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
            if let Some((nth, fault)) = self.goal.first_among(self.executor, &words) {
                self.fault = fault;
                words[nth..].iter().for_each(|word| _ = self.failed.remove(&fingerprint(word)));
                return Some(batch.swap_remove(nth));
            }
            size = BATCH.min(2 * size);
        }
        None
    }
}
