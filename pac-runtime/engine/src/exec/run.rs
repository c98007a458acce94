//! Runs sequences on the system. Every execution that a result rests on goes through this file.

use super::{BATCH, Cause, Executor, Fault, FaultKind, Stop};
use crate::Error;
use crate::collections::CollectVec;
use crate::laws::Checking;
use crate::model::{Case, Word};
use crate::panics::Origin;
use crate::system::{Batch, Execution, Wants};
use std::time::Duration;

/// A sequence is worth going on with if a fault cut off at least this many of its steps.
const FEWEST_LOST_STEPS: usize = 12;
/// So many such sequences are kept of those that lost few steps, and of those that lost many.
const MOST_INTERRUPTED: [usize; 2] = [1_024, 128];
const MANY_STEPS: usize = 200;

/// One execution, with what went wrong in it.
pub struct Executed {
    pub case: Case,
    pub faults: Vec<Fault>,
    pub(super) was_avoided: bool,
}

impl Executed {
    pub fn has_fatal_fault(&self) -> bool {
        self.faults.iter().any(|it| it.kind.is_fatal())
    }
}

/// A sequence whose later steps were not run or not compared, because of a fault.
pub struct Interrupted {
    pub actions: Vec<String>,
    /// The place of the step that went wrong.
    pub step: usize,
}

impl Executor<'_> {
    /// Executes every word, known or not. A case holds only the steps that ran.
    ///
    /// Faults are added to [`Self::faults`], and stop the work only if they are fatal or too many.
    pub fn run(&mut self, words: &[Word], wants: Wants) -> Result<Vec<Case>, Stop> {
        let allowed = words.len().min(self.remaining());
        let mut cases = Vec::with_capacity(allowed);
        while cases.len() < allowed && !self.budget.is_past_deadline() {
            let words = &words[cases.len()..allowed.min(cases.len() + BATCH)];
            let is_sampled = wants.laws == Checking::Nothing && !wants.coverage;
            let laws = if is_sampled { self.sampled_laws() } else { wants.laws };
            let mut batch = self.batch(Wants { laws, ..wants }, self.options.timeout, None);
            batch.retry_timeout = Some(self.options.retry_timeout());
            let executions = self.execute_batch(words, &batch);
            self.note_reaches(words);
            let (mut must_stop, earlier) = (false, self.faults.count());
            let mut all = self.take_in(words, executions, wants)?;
            self.check_sequences(&mut all, if is_sampled { Checking::Sample } else { laws })?;
            for (word, executed) in words.iter().zip(all) {
                self.note_interruption(word, &executed);
                executed.faults.iter().for_each(|fault| self.note_fault(fault, true));
                must_stop |= executed.has_fatal_fault();
                cases.push(executed.case);
            }
            must_stop |= self.faults.count() > earlier
                && self.faults.sure_count() >= self.options.max_faults;
            if must_stop || self.reference.as_ref().is_some_and(|it| it.has_failed) {
                return Err(Stop::Faults);
            }
        }
        if cases.len() < words.len() { Err(Stop::Budget) } else { Ok(cases) }
    }

    /// Executes words that are made to show faults, as a replay or a shrinker does. It gives one
    /// result for each, up to the first that fails or has a panic with the cause `sought`.
    ///
    /// No budget limits it, a hang is not retried, and no fault stops the run.
    pub fn probe(
        &mut self,
        words: &[Word],
        wants: Wants,
        timeout: Duration,
        sought: Option<&Cause>,
    ) -> Result<Vec<Executed>, Error> {
        let laws =
            if wants.laws == Checking::Nothing { self.probed_laws(sought) } else { wants.laws };
        let batch =
            Batch { deadline: None, ..self.batch(Wants { laws, ..wants }, timeout, sought) };
        self.beside_budget(|this| {
            let executions = this.execute_batch(words, &batch);
            let mut all = this.take_in(words, executions, wants)?;
            this.check_sequences(&mut all, laws).map(|()| all)
        })
    }

    /// Runs each word for a person to look at. Nothing is counted or learned, and a failure ends the list.
    pub fn inspect(&mut self, words: &[Word], wants: Wants) -> Vec<Execution> {
        let batch = Batch { seen_panics: None, ..self.batch(wants, self.options.timeout, None) };
        self.execute_batch(words, &batch)
    }

    /// Adds `fault` to [`Self::faults`], and tells of it if it is new. `is_counted` is false
    /// for a sequence that was not drawn, and so says nothing of how common the fault is.
    pub fn note_fault(&mut self, fault: &Fault, is_counted: bool) {
        let cause = self.faults.cause(fault, &self.vocabulary);
        let is_first = self.faults.add(&cause, fault, &self.vocabulary, is_counted);
        // Whether a panic in `may_panic` is excused is known only at the end.
        let is_sure = !fault.kind.is_in_may_panic();
        if let Some(tell) = self.on_new_fault.as_ref().filter(|_| is_first && is_sure) {
            let unknown = self.faults.unknown().into_iter().find(|it| it.cause == cause);
            if let Some(found) = unknown {
                self.progress.tell(&tell(found));
            }
        }
    }

    /// The sequences that faults have interrupted since the last call.
    pub fn take_interrupted(&mut self) -> Vec<Interrupted> {
        std::mem::take(&mut self.interrupted).into_iter().flatten().collect_vec()
    }

    fn note_interruption(&mut self, word: &Word, executed: &Executed) {
        let ends_sequence = |fault: &&Fault| match &fault.kind {
            FaultKind::Panic(panic) => matches!(panic.origin, Origin::Step | Origin::Declared),
            kind => matches!(kind, FaultKind::Differs { .. } | FaultKind::Broken(..)),
        };
        let faulty = executed.faults.iter().filter(ends_sequence).map(|it| it.word.len());
        let steps = faulty.chain(executed.was_avoided.then_some(executed.case.word.len())).min();
        if let Some(steps) = steps.filter(|&it| it > 0 && it + FEWEST_LOST_STEPS <= word.len()) {
            let size = usize::from(steps + MANY_STEPS <= word.len());
            if self.interrupted[size].len() < MOST_INTERRUPTED[size] {
                let actions = self.vocabulary.names(word);
                self.interrupted[size].push(Interrupted { actions, step: steps - 1 });
            }
        }
    }

    fn batch(&self, wants: Wants, timeout: Duration, sought: Option<&Cause>) -> Batch {
        let values = self.options.has_values && (wants.values || self.reference.is_some());
        let views = wants.views && (self.unsteady_view.is_none() || sought.is_some());
        Batch {
            seen_panics: Some(self.faults.places(sought)),
            deadline: self.budget.deadline,
            ..Batch::new(Wants { values, views, ..wants }, timeout)
        }
    }

    pub(super) fn execute_batch(&mut self, words: &[Word], batch: &Batch) -> Vec<Execution> {
        let Self { pool, progress, statistics, budget, .. } = self;
        progress.begin_batch();
        progress.tick(statistics.executions, budget.deadline);
        pool.run(words, batch, &mut |finished| {
            progress.tick(statistics.executions + finished, budget.deadline)
        })
    }

    /// Records the executions of the first of `words`, and has the reference answer them too.
    fn take_in(
        &mut self,
        words: &[Word],
        executions: Vec<Execution>,
        wants: Wants,
    ) -> Result<Vec<Executed>, Error> {
        let record = |(word, execution): (&Word, _)| self.record(word, execution);
        let mut all: Vec<Executed> =
            words.iter().zip(executions).map(record).collect::<Result<_, _>>()?;
        self.consult_reference(&mut all)?;
        // Only the reference needed these.
        all.iter_mut().filter(|_| !wants.values).for_each(|it| it.case.values = Vec::new());
        Ok(all)
    }
}
