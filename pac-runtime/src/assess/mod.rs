//! The flow of one assessment: explore, infer, hold out, verdict, report.

mod against;
mod evidence;
mod faults;
mod pipeline;
mod replay;
mod resume;
mod rules;
mod sample_runs;
mod snapshots;
mod suites;
mod summary;
mod trials;

pub use against::Revision;
pub use pipeline::{Measured, Pipeline};
pub use replay::Replay;

use crate::cache::Cache;
use crate::exec::{Executor, FaultKind, Instruments, Reference, Stop};
use crate::explore::{Effort, Findings};
use crate::model::Model;
use crate::options::Options;
use crate::remote::{RemoteCommand, RemoteDriver};
use crate::report::{ReferenceNote, Warning};
use crate::store::Stored;
use crate::suite::Suite;
use crate::system::{Local, Source};
use crate::verdict::Demand;
use crate::{Claim, Error, Report, store, text};
use snapshots::SnapshotFile;
use std::path::PathBuf;
use std::sync::Arc;

/// Everything that an assessment is made from.
#[derive(Clone)]
pub struct Plan {
    pub name: String,
    pub source: Arc<dyn Source>,
    pub options: Options,
    pub instruments: Instruments,
    /// A file of sequences to run before any others, to which a fault is added.
    pub saved_faults: Option<PathBuf>,
    pub suite: Suite,
    /// The type whose use in ordinary tests joins the suite, under `cargo pac`.
    pub recorded: Option<&'static str>,
    /// Suggest tests even if there is no suite yet.
    pub suggests: bool,
    pub baseline: Option<Stored>,
    pub snapshot: Option<Stored>,
    /// The attribute asks for a snapshot. Only the running test knows where that is.
    pub wants_snapshot: bool,
    /// A second driver, which must answer as the first does.
    pub reference: Option<Arc<dyn Source>>,
    pub against: Option<Revision>,
    /// This test in another process, for experiments.
    pub remote: Option<RemoteCommand>,
    /// Set while `source` may answer from this cache.
    pub cache: Option<Cache>,
    /// Gather what an explanation is made of.
    pub explains: bool,
    /// The source of the view's expression, or of each part of its tuple.
    pub view_names: Vec<String>,
}

impl Plan {
    pub fn new(source: impl Source + 'static) -> Self {
        Self {
            name: "system".to_owned(),
            source: Arc::new(source),
            options: Options::default(),
            instruments: Instruments::default(),
            saved_faults: None,
            suite: Suite::default(),
            recorded: None,
            suggests: false,
            baseline: None,
            snapshot: None,
            wants_snapshot: false,
            reference: None,
            against: None,
            remote: None,
            cache: None,
            explains: false,
            view_names: Vec::new(),
        }
    }

    pub fn assess(&self) -> Result<Report, Error> {
        self.options.validate()?;
        let demand = self.demands().first().copied().or(self.recorded.map(|_| Demand::Suite));
        if let (Claim::Faults, Some(demand)) = (self.options.claim, demand) {
            return Err(Error::Options(format!(
                "`claim = faults` learns no model, which {demand} needs"
            )));
        }
        let run = |demands: &[Demand]| {
            let trial = |seed| self.trial(&Options { seed, ..self.options.clone() }, demands);
            trials::repeat(&self.options, trial)
        };
        // Recorded calls are best scored on a closed model, but can do without one.
        let demands = self.demands();
        let is_hopeful =
            demands.is_empty() && self.recorded.is_some() && self.source.shape().is_none();
        let mut report = run(if is_hopeful { &[Demand::Suite] } else { &demands })?;
        if is_hopeful
            && !report.passed()
            && report.details.reach.as_ref().is_some_and(|it| !it.closed)
        {
            report = run(&demands)?;
        }
        if self.source.forgoes_drawing() {
            report.note("no arguments were drawn: the actions are a list other than `all()`, so only the values in that list were tried".to_owned());
        }
        if let Some(news) = self.options.missing_sandbox() {
            report.warn(Warning::NoSandbox, &news);
        }
        // Only now has every copy of the system been shut down.
        if let Some(exit) = self.source.take_failed_exit() {
            report.warn(Warning::FailedExit, &exit.describe());
        }
        Ok(report)
    }

    /// Each thing that rules out the approximate claim.
    fn demands(&self) -> Vec<Demand> {
        let has_suite = !self.suite.tests.is_empty() || self.has_baseline();
        let all = [
            (Demand::MaxStates, self.options.max_states.is_some()),
            (Demand::Claim, self.options.claim == Claim::Closed),
            (Demand::Suite, has_suite),
        ];
        all.into_iter().filter_map(|(demand, is_made)| is_made.then_some(demand)).collect()
    }

    fn executor<'o>(&self, options: &'o Options) -> Result<Executor<'o>, Error> {
        let mut executor = Executor::new(Arc::clone(&self.source), options, &self.instruments)?;
        if let Some(command) = &self.remote {
            executor.replica.use_process(RemoteDriver::new(command.clone(), options));
        }
        let Some(source) = &self.reference else { return Ok(executor) };
        let reference = Local::new(Arc::clone(source), options)?;
        let lacking = executor.vocabulary.actions().iter().find(|action| !reference.has(action));
        let problem = match lacking {
            _ if source.form() != executor.form() => {
                "judges whole sequences where the driver answers each step, or the other way round"
                    .to_owned()
            }
            Some(action) => format!("has no action `{}`", text::printable(action)),
            None if executor.drawn.is_some() && source.shape().is_none() => {
                "lists its actions, but the driver's are drawn".to_owned()
            }
            None => {
                executor.reference = Some(Reference::new(reference));
                return Ok(executor);
            }
        };
        Err(Error::Options(format!("the reference {problem}")))
    }

    fn trial(&self, options: &Options, demands: &[Demand]) -> Result<Report, Error> {
        let mut executor = self.executor(options)?;
        let effort = Effort::of(options);
        let mut pipeline = Pipeline::new(
            &executor,
            if self.snapshot.is_some() { effort.for_snapshot() } else { effort },
        );
        let (mut may_rerun, mut is_rule_broken) = (true, false);
        let mut report = match self.examine(&mut executor, &mut pipeline, demands) {
            Ok(report) => report,
            Err(Stop::Fault(fault)) => {
                may_rerun = !matches!(fault.kind, FaultKind::Hang { .. } | FaultKind::Breach(_));
                is_rule_broken = matches!(fault.kind, FaultKind::Broken(_));
                self.pursue(&mut executor, &pipeline, fault)
            }
            Err(other) => return Err(other.into_error()),
        };
        faults::mention_panics(&executor, &mut report);
        mention_reference(&executor, &mut report);
        let compares =
            self.snapshot.is_some() || self.reference.is_some() || self.against.is_some();
        for name in executor.statistics.valueless.iter().filter(|_| compares && options.has_values)
        {
            report.note(format!(
                "a `{name}` was returned and gave no value to compare; that takes `Debug`, and outside the attribute's function `reply!(..)` too"
            ));
        }
        (report.executions, report.details.steps) =
            (executor.statistics.executions, executor.statistics.steps);
        if self.explains {
            if is_rule_broken {
                let machine =
                    pipeline.sketch(&mut executor, Vec::new()).filter(|it| it.stage.is_closed());
                let model = machine.map(|it| Model::new(&it.machine, &executor.vocabulary));
                report.details.sample_runs.get_or_insert_default().sketch = model;
            }
            self.add_sample_runs(&mut executor, &mut report, may_rerun);
        }
        Ok(report)
    }

    fn replay_saved_faults(&self, executor: &mut Executor) -> Result<(), Stop> {
        // More than once, in case the fault was that the answer varies.
        const TIMES: usize = 4;
        let Some(path) = &self.saved_faults else { return Ok(()) };
        let words = store::FAULTS
            .words(path, |names| executor.word(names), "Edit this line, or delete it")
            .map_err(Stop::Error)?;
        match (0..TIMES).try_for_each(|_| executor.observe(&words).map(drop)) {
            Err(Stop::Budget) => Ok(()),
            other => other,
        }
    }

    fn examine(
        &self,
        executor: &mut Executor,
        pipeline: &mut Pipeline,
        demands: &[Demand],
    ) -> Result<Report, Stop> {
        // Read first, so that a bad file costs no executions.
        let snapshot = self.snapshot.as_ref().map(|stored| SnapshotFile { stored });
        let stored = snapshot.as_ref().map_or(Ok(None), SnapshotFile::read).map_err(Stop::Error)?;
        executor.initialise_statics()?;
        self.replay_saved_faults(executor)?;
        let claim = if demands.is_empty() { executor.options.claim } else { Claim::Closed };
        let measured = pipeline.measure(executor, claim)?;
        let mut report = summary::report(&self.name, executor, &measured, demands.to_vec());
        if let (true, Findings::Survey(survey)) = (self.explains, &measured.findings) {
            let control_model = survey
                .control_model
                .as_ref()
                .map(|it| Model::new(&it.without_outputs(), &executor.vocabulary));
            report.details.sample_runs.get_or_insert_default().control_model = control_model;
        }
        rules::settle(executor, &measured, &mut report)?;
        if report.verdict == crate::Verdict::Fault {
            return Ok(report);
        }
        // Before any file is written, so that none is made from stale answers.
        self.cache.iter().try_for_each(|cache| {
            resume::confirm(executor, cache, &measured, snapshot.is_some())
        })?;
        let mut settled = self.score_suite(executor, &measured, &mut report);
        // No snapshot is written of code that has changed. Where there is one, the revision's
        // witness is the better, and so comes last.
        let (before, after) =
            if stored.is_none() { (&self.against, &None) } else { (&None, &self.against) };
        if let (Ok(()), Some(revision)) = (&settled, before) {
            settled = revision.compare(executor, &mut report);
        }
        if let (Ok(()), Some(file)) = (&settled, snapshot) {
            settled = file.settle(stored.as_ref(), executor, pipeline, &measured, &mut report);
        }
        if let (Ok(()), Some(revision)) = (&settled, after) {
            settled = revision.compare(executor, &mut report);
        }
        if let Err(Stop::Error(Error::File { cause, .. })) = &mut settled {
            let Report { verdict, reason, .. } = &report;
            cause.push_str(&format!(". Apart from this file, the verdict is {verdict}: {reason}"));
        }
        settled.map(|()| report)
    }
}

fn mention_reference(executor: &Executor, report: &mut Report) {
    let Some(reference) = &executor.reference else { return };
    reference.notes().into_iter().for_each(|note| report.note(note));
    if report.verdict != crate::Verdict::Fault {
        report.details.reference = Some(ReferenceNote { sequences: reference.sequences });
    }
}
