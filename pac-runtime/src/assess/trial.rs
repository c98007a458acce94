//! One trial of a test, from its saved faults to its snapshot.

use super::evidence::never_succeeded;
use super::faults::FaultReview;
use super::guidance::Guidance;
use super::snapshots::{self, SnapshotFile};
use super::time_limit::TimeLimit;
use super::{Extent, Measured, Pipeline, Plan, corpus, laws, recheck, rules, summary};
use crate::collections::CollectVec;
use crate::exec::{Executor, Stop};
use crate::explore::Findings;
use crate::model::Model;
use crate::options::Options;
use crate::report::{Judgement, ReferenceNote, Warning};
use crate::snapshot::Snapshot;
use crate::verdict::{self, Demand, weigh};
use crate::{Claim, Error, Report, Verdict};
use std::time::Instant;

/// A trial under way.
pub(super) struct Trial<'t> {
    plan: &'t Plan,
    executor: Executor<'t>,
    pipeline: Pipeline,
    faults: FaultReview,
    limit: Option<&'t TimeLimit>,
    corpus: CorpusState,
}

/// What has become of the test's corpus in this run.
#[derive(Clone, Copy, PartialEq)]
enum CorpusState {
    Unchanged,
    /// It has just got sequences that the model knew nothing of. The trial starts again from them, so that its
    /// result is the one that the next run will have.
    Opened,
    Written,
}

/// What the parts of a trial have executed so far.
struct Spent {
    since: Instant,
    executions: usize,
    steps: usize,
}

impl Spent {
    /// An executor for the next part, whose progress lines go on from those of the earlier parts.
    fn executor<'o>(&self, plan: &Plan, options: &'o Options) -> Result<Executor<'o>, Error> {
        let mut executor = plan.executor(options)?;
        executor.continue_progress(self.since, self.executions);
        Ok(executor)
    }

    fn add(&mut self, executor: &Executor) {
        self.executions += executor.statistics.executions;
        self.steps += executor.statistics.steps;
    }
}

impl<'t> Trial<'t> {
    /// A run that writes a snapshot ends with the recheck that later runs will make. So a fault or a warning
    /// which only that meets shows in this run, and not first in the next.
    pub fn run(
        plan: &'t Plan,
        options: &'t Options,
        demands: &[Demand],
        limit: Option<&'t TimeLimit>,
    ) -> Result<Report, Error> {
        let is_accepting = plan.snapshot.iter().chain(&plan.saved_faults).any(|it| it.accept);
        let has_snapshot = plan.snapshot.as_ref().is_some_and(|it| it.path.exists());
        let mut spent = Spent { since: Instant::now(), executions: 0, steps: 0 };
        let rechecked = match has_snapshot && !is_accepting {
            true => Self::recheck(plan, options, demands, &mut spent)?,
            false => None,
        };
        let mut report = match rechecked {
            Some(report) => report,
            None => Self::search_in_full(plan, options, demands, limit, &mut spent)?,
        };
        if snapshots::was_written(&report) {
            let mut next = plan.clone();
            next.snapshot.iter_mut().for_each(|it| it.accept = false);
            match Trial::recheck(&next, options, demands, &mut spent)? {
                Some(mut failed) if failed.verdict == Verdict::Fault => {
                    failed.details.snapshot = report.details.snapshot;
                    failed.details.accepted = report.details.accepted;
                    report = failed;
                }
                Some(rechecked) => report.adopt_warnings(&rechecked),
                None => {}
            }
        }
        (report.executions, report.details.steps) = (spent.executions, spent.steps);
        Ok(report)
    }

    fn new(plan: &'t Plan, executor: Executor<'t>, is_recheck: bool) -> Self {
        let pipeline = recheck::pipeline(plan, &executor, is_recheck);
        let (faults, corpus) = (FaultReview::default(), CorpusState::Unchanged);
        Self { plan, executor, pipeline, faults, limit: None, corpus }
    }

    /// `None` if it takes the full search to give a verdict.
    fn recheck(
        plan: &'t Plan,
        options: &'t Options,
        demands: &[Demand],
        spent: &mut Spent,
    ) -> Result<Option<Report>, Error> {
        let executor = spent.executor(plan, options)?;
        if !recheck::applies(plan, &executor, demands) {
            return Ok(None);
        }
        let mut trial = Self::new(plan, executor, true);
        let examined = trial.examine(demands);
        if trial.must_search_in_full(&examined) {
            spent.add(&trial.executor);
            return Ok(None);
        }
        trial.conclude(examined, spent).map(Some)
    }

    fn search_in_full(
        plan: &'t Plan,
        options: &'t Options,
        demands: &[Demand],
        limit: Option<&'t TimeLimit>,
        spent: &mut Spent,
    ) -> Result<Report, Error> {
        let mut corpus = CorpusState::Unchanged;
        loop {
            let mut trial =
                Self { limit, corpus, ..Self::new(plan, spent.executor(plan, options)?, false) };
            trial.pipeline.search_deadline = limit.map(TimeLimit::for_search);
            trial.executor.budget.deadline = limit.map(TimeLimit::for_checks);
            let examined = trial.examine(demands);
            if trial.corpus != CorpusState::Opened {
                return trial.conclude(examined, spent);
            }
            spent.add(&trial.executor);
            corpus = CorpusState::Written;
        }
    }

    /// A recheck ends with [`Stop::Budget`] where its effort is too little for a pass. Which panic a `may_panic`
    /// excuses is judged by how often each comes, so that takes the full search too.
    fn must_search_in_full(&mut self, examined: &Result<Report, Stop>) -> bool {
        match self.has_faults() {
            true => {
                let found = self.executor.faults.unknown();
                !found.is_empty() && found.iter().all(|it| it.kind.is_in_may_panic())
            }
            false => matches!(examined, Err(Stop::Budget)),
        }
    }

    /// The phases of a trial, in their order.
    fn examine(&mut self, demands: &[Demand]) -> Result<Report, Stop> {
        let Self { plan, executor, pipeline, faults, .. } = self;
        // Read first, so that a bad file costs no executions.
        let mut file =
            plan.snapshot.as_ref().map(|it| SnapshotFile::new(it, plan.known_changes.as_deref()));
        let snapshot = file.as_ref().map_or(Ok(None), SnapshotFile::read)?;
        let rechecked = snapshot.as_ref().filter(|_| pipeline.is_recheck);
        if rechecked.is_some_and(|it| !recheck::can_rest_on(it, executor)) {
            return Err(Stop::Budget);
        }
        executor.initialise_statics()?;
        faults.replay(executor, plan)?;
        if plan.restart.extent != Extent::Whole
            || plan.restart.earlier.len() >= executor.options.max_faults
        {
            return Err(Stop::Faults);
        }
        if let Some(fuzzing) = &plan.fuzzing {
            return fuzzing.run(plan, executor);
        }
        let claim = if demands.is_empty() { executor.options.claim } else { Claim::Closed };
        let measured = pipeline.measure(executor, claim)?;
        // This comes before the score, so that a call which succeeds in a pinned sequence counts as one that does.
        if let (Some(file), Some(old), []) = (&mut file, rechecked, &executor.faults.unknown()[..])
        {
            file.compare_early(old, executor, &measured)?;
        }
        let mut report = summary::report(&plan.name, executor, &measured, demands.to_vec());
        // A change fails the test whatever its score.
        if pipeline.is_recheck
            && !report.passed()
            && !file.as_ref().is_some_and(SnapshotFile::has_changes)
        {
            return Err(Stop::Budget);
        }
        report.details.is_recheck = pipeline.is_recheck;
        if let (true, Findings::Survey(survey)) = (plan.explains, &measured.findings) {
            let model = survey.control_model.as_ref();
            report.details.sample_runs.get_or_insert_default().control_model =
                model.map(|it| Model::new(&it.without_outputs(), &executor.vocabulary));
        }
        for stuck in rules::check(executor, &measured, &mut report)? {
            faults.add_stuck(stuck);
        }
        if let Some(error) = executor.unsteady_view.take() {
            return Err(Stop::Error(error));
        }
        // A snapshot is compared before the search for new code, which some machines can't make. One that is written
        // comes after it, and pins what it finds.
        let is_comparing = file.as_ref().is_some_and(|it| snapshot.is_some() && !it.stored.accept);
        let mut guidance = (!is_comparing || self.has_faults())
            .then(|| self.follow_new_code(&mut report))
            .transpose()?;
        // Code that has a fault is compared with nothing, and no file is written from it.
        if self.has_faults() {
            return Ok(report);
        }
        let may_write = file.as_ref().is_some_and(|it| it.wants_writing(snapshot.as_ref()));
        if let Some(guidance) = guidance.as_mut().filter(|_| may_write) {
            let may_start_again = self.corpus == CorpusState::Unchanged && self.limit.is_none();
            if guidance.opens_the_way
                && may_start_again
                && guidance.save(self.plan.corpus.as_ref(), &self.executor)?
            {
                self.corpus = CorpusState::Opened;
                return Ok(report);
            }
            // A snapshot that was written without coverage has no corpus yet, and gets a whole one.
            let lacks_corpus = self.plan.corpus.as_ref().is_some_and(|it| !it.path.exists());
            let updated = snapshots::updatable(
                snapshot.as_ref().filter(|_| !lacks_corpus),
                &mut self.executor,
            )?;
            updated.into_iter().for_each(|it| guidance.keep_to_new_actions(it));
        }
        match self.compare(file, snapshot.as_ref(), guidance, &measured, &mut report) {
            Err(Stop::Error(error)) => {
                let Report { verdict, reason, .. } = report;
                let remark = format!("Apart from this file, the verdict is {verdict}: {reason}");
                Err(Stop::Error(error.with_remark(&remark)))
            }
            Err(Stop::Budget) => {
                let Judgement { reason, next_step, .. } =
                    verdict::out_of_time("the comparisons were over");
                weigh(
                    &mut report,
                    verdict::Finding::unchecked(reason, next_step.unwrap_or_default()),
                );
                Ok(report)
            }
            other => other.map(|()| report),
        }
    }

    fn follow_new_code(&mut self, report: &mut Report) -> Result<Guidance, Stop> {
        let guidance = Guidance::search(
            &mut self.executor,
            &self.pipeline,
            self.limit.map(TimeLimit::for_guidance),
        )?;
        if !report.passed() && guidance.opens_the_way && !guidance.first_successes.is_empty() {
            report.note(format!(
                "once the verdict was given, the search for new code made {} succeed; `cargo pac fuzz` keeps such sequences, and later runs start from them",
                crate::text::list(&guidance.first_successes, 8)
            ));
        }
        Ok(guidance)
    }

    /// Compares the system with the user's own tests, its snapshot and another revision. Without `guidance`, the
    /// search for new code is yet to be made.
    fn compare(
        &mut self,
        file: Option<SnapshotFile>,
        snapshot: Option<&Snapshot>,
        guidance: Option<Guidance>,
        measured: &Measured,
        report: &mut Report,
    ) -> Result<(), Stop> {
        let Self { plan, executor, pipeline, .. } = self;
        // Before any file is written, so that none is made from stale answers.
        if let Some(confirm) = &plan.confirm_answers {
            confirm(executor, measured)?;
        }
        plan.score_suite(executor, measured, report)?;
        // No snapshot is written of code that has changed. Where there is one, the revision's
        // witness is the better, and so comes last.
        let mut against = plan.against.as_ref();
        if let Some(revision) = against.take_if(|_| snapshot.is_none()) {
            let finding = revision.compare(executor, report)?;
            weigh(report, finding);
        }
        if let Some(file) = file {
            let finding =
                file.check(snapshot, guidance.as_ref(), executor, pipeline, measured, report)?;
            finding.into_iter().for_each(|finding| weigh(report, finding));
            // A recheck counts the successes in the snapshot's sequences, and must give the same warning.
            let banned = executor.banned();
            if never_succeeded(executor).iter().all(|it| banned.contains(it)) {
                report.withdraw(Warning::NeverSucceeded);
            }
        }
        let is_accepted = report.passed() && plan.snapshot.as_ref().is_some_and(|it| it.accept);
        let may_save = is_accepted || snapshots::was_written(report);
        match guidance {
            Some(guidance) if may_save && guidance.save(plan.corpus.as_ref(), executor)? => {
                self.corpus = CorpusState::Written
            }
            Some(_) => {}
            None => drop(self.follow_new_code(report)?),
        }
        if let Some(revision) = against {
            let finding = revision.compare(&mut self.executor, report)?;
            weigh(report, finding);
        }
        Ok(())
    }

    /// Shrinks the faults so far, and says whether any fails the test.
    fn has_faults(&mut self) -> bool {
        let later = match self.plan.restart.extent {
            Extent::SavedUnshrunk => Some(Instant::now()),
            _ => self.limit.map(TimeLimit::for_shrinking),
        };
        let has_own = self.executor.until(later, |it| self.faults.confirm(it, &self.pipeline));
        has_own || !self.plan.restart.earlier.is_empty()
    }

    /// Adds the faults to the report, if the trial got as far as one.
    fn conclude(
        mut self,
        examined: Result<Report, Stop>,
        spent: &mut Spent,
    ) -> Result<Report, Error> {
        let (is_whole, has_faults) = (examined.is_ok(), self.has_faults());
        let Self { plan, executor, faults, .. } = &mut self;
        let unscored = |judgement| Report {
            claim: Some(executor.options.claim).filter(|&claim| claim == Claim::Faults),
            ..Report::new(&plan.name, executor.options, judgement)
        };
        let cut_short = Judgement::new(
            Verdict::Inconclusive,
            "the run ended at a fault that is known, or that did not come again",
            "run it again; if it is known, take it out of the test's `.faults` file to see it",
        );
        let mut report = match examined {
            // A score of code that has a fault would only distract from it.
            Ok(report)
                if executor.faults.unknown().is_empty() && plan.restart.earlier.is_empty() =>
            {
                report
            }
            Ok(Report { details, .. }) => {
                let mut report = unscored(cut_short);
                report.details.fuzz = details.fuzz;
                report
            }
            Err(Stop::Faults) => unscored(cut_short),
            Err(Stop::Budget) => unscored(verdict::out_of_time("the search was over")),
            Err(other) if has_faults => {
                let mut report = unscored(cut_short);
                report.note(format!("the test has this problem too: {}", other.into_error()));
                report
            }
            Err(other) => return Err(other.into_error()),
        };
        weigh(&mut report, faults.finding(executor, &plan.restart.earlier));
        rules::mention_broken(executor, &mut report);
        faults.mention(executor, is_whole, &mut report);
        laws::mention(executor, is_whole, &mut report);
        spent.add(&self.executor);
        self.mention_the_run(&mut report);
        if self.plan.explains {
            self.plan.add_sample_runs(&mut self.executor, &self.pipeline, &mut report);
        }
        Ok(report)
    }

    /// What was written, and what could not be compared.
    fn mention_the_run(&self, report: &mut Report) {
        let Self {
            plan, executor: Executor { statistics, reference, budget, options, .. }, ..
        } = self;
        report.details.time = self.limit.map(|it| it.note(options, budget.has_run_late));
        if let Some(file) = plan.corpus.as_ref().filter(|_| self.corpus == CorpusState::Written) {
            let note = format!("wrote {}, for later runs to start from; commit it", file.shown);
            // The news of a snapshot asks to commit the whole folder.
            if snapshots::was_written(report) {
                report.note_detail(note)
            } else {
                report.note(note)
            }
        }
        let lost =
            plan.corpus.as_ref().and_then(|it| corpus::describe_lost_variants(it, &self.executor));
        lost.into_iter().for_each(|note| report.note(note));
        if let Some(reference) = reference {
            reference.notes().into_iter().for_each(|note| report.note_detail(note));
            let has_agreed = report.details.faults.is_empty();
            report.details.reference =
                has_agreed.then_some(ReferenceNote { sequences: reference.sequences });
        }
        if !statistics.constant_arguments.is_empty() {
            let names = statistics.constant_arguments.iter().collect_vec();
            let names = crate::text::list(&names, names.len());
            report.note_detail(format!(
                "only one value was tried for {names}; draw it in place of `constant(..)`"
            ));
        }
        let compares = plan.snapshot.is_some() || reference.is_some() || plan.against.is_some();
        for name in statistics.valueless.iter().filter(|_| compares && options.has_values) {
            report.note_detail(format!(
                "a `{name}` was returned and gave no value to compare; that takes `Debug`, and outside the attribute's function `reply!(..)` too"
            ));
        }
    }
}
