//! Runs each drawn walk again with the model's samples for its arguments. Where the answers differ,
//! it finds the argument that mattered, and makes its simplest telling value a sample too.

use crate::collections::CollectVec;
use crate::data::{Datum, SampleValues, Shape, Slot, Walk};
use crate::exec::{BATCH, Executor, Stop};
use crate::model::{Case, Label, Word};
use std::rc::Rc;

/// After this many executions spent on tracing differences, every argument is taken to matter.
const MOST_TRACING: usize = 4_000;
/// Once no model can be exact, tracing only chooses its samples, and gets less.
const MOST_WHEN_OPEN: usize = 1_000;
const MOST_SIMPLIFYING: usize = 64;
/// A success within so many steps most likely rests on its own arguments.
const EARLY_STEPS: usize = 2;

/// Adds sample values until they give the same answers as the drawn arguments that they stand for.
pub struct SampleRefiner {
    shape: Rc<Shape>,
    pub sample_values: SampleValues,
    is_open: bool,
    /// The executions spent so far on tracing differences.
    tracing: usize,
}

impl SampleRefiner {
    pub fn new(shape: Rc<Shape>) -> Self {
        Self { shape, sample_values: SampleValues::default(), is_open: false, tracing: 0 }
    }

    pub fn take(&mut self, executor: &mut Executor, cases: &[Case]) -> Result<(), Stop> {
        for batch in cases.chunks(BATCH) {
            if self.is_done() {
                break;
            }
            let walks: Vec<Walk> =
                batch.iter().map(|case| self.telling_part(executor, case)).collect_vec();
            let plain: Vec<Word> =
                walks.iter().map(|walk| executor.word_of(&self.plain(walk))).collect_vec();
            let answers = executor.execute(&plain)?;
            for ((case, walk), answer) in batch.iter().zip(walks).zip(answers) {
                let differing = answer.iter().zip(&case.answer).position(|(a, b)| a != b);
                let steps =
                    differing.map(|nth| executor.form().answered(&case.word, nth + 1).len());
                if let Some(start) = steps.and_then(|steps| walk.get(..steps)) {
                    self.explain(executor, start)?;
                }
            }
        }
        Ok(())
    }

    /// Makes samples of the actions of each of `cases` that ends in a success, where no combination of
    /// the few sample values leads to a success of that kind.
    pub fn add_whole(&mut self, executor: &mut Executor, cases: &[Case]) -> Result<(), Stop> {
        let mut reached = Vec::new();
        for case in cases.iter().filter(|case| case.answer.last().is_some_and(|it| it.is_ok())) {
            let walk = executor.data(&case.word);
            let kind = walk.last().map(Datum::index);
            if !reached.contains(&kind) {
                reached.push(kind);
                let (plain, modelled) =
                    (self.plain(&walk), self.sample_values.actions(&self.shape));
                // Of many combinations, a model has only some.
                if !plain.iter().all(|it| modelled.contains(it))
                    || self.answer(executor, &plain)? != case.answer
                {
                    self.sample_values.add_sequence(walk);
                    self.is_open = true;
                }
            }
        }
        Ok(())
    }

    /// Of many combinations of sample values a model has only some, and these may all be invalid, as when a
    /// start must come before an end. So an early success in `cases` becomes a sample if no sample of its
    /// kind succeeds in its place.
    pub fn keep_successes(&mut self, executor: &mut Executor, cases: &[Case]) -> Result<(), Stop> {
        let mut tried = Vec::new();
        for (step, case) in (0..EARLY_STEPS).flat_map(|step| cases.iter().map(move |it| (step, it)))
        {
            if !self.is_open
                || !case.answer.get(step).is_some_and(|it| it.is_ok())
                || case.answer.len() != case.word.len()
            {
                continue;
            }
            let mut walk = executor.data(&case.word[..=step]);
            let kind = walk[step].index();
            if tried.contains(&kind) || self.shape.slots(&walk[step]).len() < 2 {
                continue;
            }
            tried.push(kind);
            let samples =
                self.sample_values.actions(&self.shape).into_iter().filter(|it| it.index() == kind);
            let words =
                samples.map(|it| executor.word_of(&[&walk[..step], &[it]].concat())).collect_vec();
            if !executor.execute(&words)?.iter().any(|it| it.last().is_some_and(|it| it.is_ok())) {
                self.sample_values.add_sequence(walk.split_off(step));
            }
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.tracing > if self.is_open { MOST_WHEN_OPEN } else { MOST_TRACING }
    }

    /// The steps of `case`, less a last one that may have failed only for want of memory.
    fn telling_part(&self, executor: &Executor, case: &Case) -> Walk {
        let is_suspect = executor.statistics.overflowed.is_some()
            && case.answer.last().is_some_and(|label| !label.is_ok())
            && executor.has_argument(&case.word, Shape::has_huge);
        executor.data(&case.word[..case.word.len() - usize::from(is_suspect)])
    }

    fn plain(&self, walk: &[Datum]) -> Walk {
        walk.iter().map(|action| self.sample_values.stand_in_for(&self.shape, action)).collect_vec()
    }

    fn answer(&mut self, executor: &mut Executor, walk: &[Datum]) -> Result<Vec<Label>, Stop> {
        self.tracing += 1;
        let word = executor.word_of(walk);
        Ok(executor.execute(&[word])?.concat())
    }

    /// Adds samples until the walk's answer is that of its stand-ins.
    fn explain(&mut self, executor: &mut Executor, walk: &[Datum]) -> Result<(), Stop> {
        let answer = self.answer(executor, walk)?;
        while !self.is_done() {
            if self.answer(executor, &self.plain(walk))? == answer {
                return Ok(());
            }
            let (mut telling, step, slot) = self.culprit(executor, walk, &answer)?;
            self.simplify(executor, &mut telling, step, &slot)?;
            self.sample_values.add(
                &slot,
                slot.shape(&self.shape),
                slot.get(&telling[step]).clone(),
            );
            self.is_open = self.sample_values.is_open(&self.shape);
        }
        if !self.is_open {
            self.sample_values.fill();
            self.is_open = true;
        }
        Ok(())
    }

    /// A walk with `answer`, and an argument in it whose stand-in gives another.
    fn culprit(
        &mut self,
        executor: &mut Executor,
        walk: &[Datum],
        answer: &[Label],
    ) -> Result<(Walk, usize, Slot), Stop> {
        let (plain, shape) = (self.plain(walk), Rc::clone(&self.shape));
        let slots = walk.iter().enumerate().flat_map(|(step, action)| {
            shape.slots(action).into_iter().map(move |slot| (step, slot))
        });
        let mut changed: Vec<(usize, Slot)> = slots
            .filter(|(step, slot)| slot.get(&walk[*step]) != slot.get(&plain[*step]))
            .collect_vec();
        let with_first = |changed: &[(usize, Slot)]| {
            let mut hybrid = walk.to_vec();
            for (step, slot) in changed {
                hybrid[*step] = slot.set(&hybrid[*step], slot.get(&plain[*step]).clone());
            }
            hybrid
        };
        let (mut alike, mut unlike) = (0, changed.len());
        while alike + 1 < unlike {
            let middle = usize::midpoint(alike, unlike);
            if self.answer(executor, &with_first(&changed[..middle]))? == answer {
                alike = middle;
            } else {
                unlike = middle;
            }
        }
        let telling = with_first(&changed[..alike]);
        // The executor stops at two answers to one walk, so some argument was changed.
        let (step, slot) = changed.swap_remove(alike);
        Ok((telling, step, slot))
    }

    /// Makes the argument in `slot` as simple as it can be while the system still tells it from its
    /// stand-in. The sample for a threshold is then the threshold itself.
    fn simplify(
        &mut self,
        executor: &mut Executor,
        walk: &mut Walk,
        step: usize,
        slot: &Slot,
    ) -> Result<(), Stop> {
        let (whole, limit) = (Rc::clone(&self.shape), self.tracing + 2 * MOST_SIMPLIFYING);
        let shape = slot.shape(&whole);
        'simpler: while self.tracing < limit && !self.is_open {
            for value in shape.simpler(slot.get(&walk[step])) {
                let stand_in = self.sample_values.stand_in(slot, shape, &value);
                // On the way down from an end of its type lie sizes that would exhaust memory.
                if stand_in == value
                    || (executor.statistics.overflowed.is_some() && shape.has_extreme(&value))
                {
                    continue;
                }
                let [with_value, with_stand_in] = [value, stand_in].map(|it| {
                    let mut changed = walk.clone();
                    changed[step] = slot.set(&walk[step], it);
                    changed
                });
                if self.answer(executor, &with_value)? != self.answer(executor, &with_stand_in)? {
                    *walk = with_value;
                    continue 'simpler;
                }
            }
            break;
        }
        Ok(())
    }
}
