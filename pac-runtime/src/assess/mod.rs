//! The flow of one assessment: explore, infer, hold out, verdict, report.

mod against;
mod evidence;
mod faults;
mod replay;
mod resume;
mod rules;
mod snapshots;
mod specimens;
mod study;
mod suites;
mod summary;
mod trials;

pub use against::Revision;
pub use replay::Replay;
pub use study::{Measured, Study};

use crate::cache::Cache;
use crate::explore::{Effort, Findings};
use crate::lab::{FaultKind, Halt, Instruments, Lab, Peer};
use crate::model::Model;
use crate::options::Options;
use crate::report::{ReferenceNote, Warning};
use crate::store::Stored;
use crate::suite::Suite;
use crate::system::{Local, Source};
use crate::twin::{Twin, TwinCommand};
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
    pub twin: Option<TwinCommand>,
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
            twin: None,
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
        if self.source.lists_only_samples() {
            report.note("no arguments were drawn: the actions are a list made from `all()`, which holds only a few samples of each".to_owned());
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

    fn lab<'o>(&self, options: &'o Options) -> Result<Lab<'o>, Error> {
        let mut lab = Lab::new(Arc::clone(&self.source), options, &self.instruments)?;
        if let Some(command) = &self.twin {
            lab.replica.use_process(Twin::new(command.clone(), options));
        }
        let Some(source) = &self.reference else { return Ok(lab) };
        let reference = Local::new(Arc::clone(source), options)?;
        let lacking = lab.vocabulary.actions().iter().find(|action| !reference.has(action));
        let problem = match lacking {
            _ if source.form() != lab.form() => {
                "judges whole sequences where the driver answers each step, or the other way round"
                    .to_owned()
            }
            Some(action) => format!("has no action `{}`", text::printable(action)),
            None if lab.drawn.is_some() && source.shape().is_none() => {
                "lists its actions, but the driver's are drawn".to_owned()
            }
            None => {
                lab.peer = Some(Peer::reference(reference));
                return Ok(lab);
            }
        };
        Err(Error::Options(format!("the reference {problem}")))
    }

    fn trial(&self, options: &Options, demands: &[Demand]) -> Result<Report, Error> {
        let mut lab = self.lab(options)?;
        let effort = Effort::of(options);
        let mut study =
            Study::new(&lab, if self.snapshot.is_some() { effort.for_snapshot() } else { effort });
        let (mut may_rerun, mut is_rule_broken) = (true, false);
        let mut report = match self.examine(&mut lab, &mut study, demands) {
            Ok(report) => report,
            Err(Halt::Fault(fault)) => {
                may_rerun = !matches!(fault.kind, FaultKind::Hang { .. } | FaultKind::Breach(_));
                is_rule_broken = matches!(fault.kind, FaultKind::Broken(_));
                self.pursue(&mut lab, &study, fault)
            }
            Err(other) => return Err(other.into_error()),
        };
        faults::mention_panics(&lab, &mut report);
        mention_reference(&lab, &mut report);
        let compares =
            self.snapshot.is_some() || self.reference.is_some() || self.against.is_some();
        for name in lab.tally.valueless.iter().filter(|_| compares && options.has_values) {
            report.note(format!(
                "a `{name}` was returned and gave no value to compare; that takes `Debug`, and outside the attribute's function `reply!(..)` too"
            ));
        }
        (report.executions, report.details.steps) = (lab.tally.executions, lab.tally.steps);
        if self.explains {
            if is_rule_broken {
                let machine = study.sketch(&mut lab, Vec::new()).filter(|it| it.stage.is_closed());
                let model = machine.map(|it| Model::new(&it.machine, &lab.vocabulary));
                report.details.specimens.get_or_insert_default().sketch = model;
            }
            self.add_specimens(&mut lab, &mut report, may_rerun);
        }
        Ok(report)
    }

    fn replay_saved_faults(&self, lab: &mut Lab) -> Result<(), Halt> {
        // More than once, in case the fault was that the answer varies.
        const TIMES: usize = 4;
        let Some(path) = &self.saved_faults else { return Ok(()) };
        let words = store::FAULTS
            .words(path, |names| lab.word(names), "Edit this line, or delete it")
            .map_err(Halt::Error)?;
        match (0..TIMES).try_for_each(|_| lab.observe(&words).map(drop)) {
            Err(Halt::Budget) => Ok(()),
            other => other,
        }
    }

    fn examine(
        &self,
        lab: &mut Lab,
        study: &mut Study,
        demands: &[Demand],
    ) -> Result<Report, Halt> {
        // Read first, so that a bad file costs no executions.
        let snapshot = self.snapshot.as_ref().map(|stored| SnapshotFile { stored });
        let stored = snapshot.as_ref().map_or(Ok(None), SnapshotFile::read).map_err(Halt::Error)?;
        lab.initialise_statics()?;
        self.replay_saved_faults(lab)?;
        let claim = if demands.is_empty() { lab.options.claim } else { Claim::Closed };
        let measured = study.measure(lab, claim)?;
        let mut report = summary::report(&self.name, lab, &measured, demands.to_vec());
        if let (true, Findings::Survey(survey)) = (self.explains, &measured.findings) {
            let outline = survey
                .outline
                .as_ref()
                .map(|it| Model::new(&it.without_outputs(), &lab.vocabulary));
            report.details.specimens.get_or_insert_default().outline = outline;
        }
        rules::settle(lab, &measured, &mut report)?;
        if report.verdict == crate::Verdict::Fault {
            return Ok(report);
        }
        // Before any file is written, so that none is made from stale answers.
        self.cache
            .iter()
            .try_for_each(|cache| resume::confirm(lab, cache, &measured, snapshot.is_some()))?;
        let mut settled = self.score_suite(lab, &measured, &mut report);
        // No snapshot is written of code that has changed. Where there is one, the revision's
        // witness is the better, and so comes last.
        let (before, after) =
            if stored.is_none() { (&self.against, &None) } else { (&None, &self.against) };
        if let (Ok(()), Some(revision)) = (&settled, before) {
            settled = revision.compare(lab, &mut report);
        }
        if let (Ok(()), Some(file)) = (&settled, snapshot) {
            settled = file.settle(stored.as_ref(), lab, study, &measured, &mut report);
        }
        if let (Ok(()), Some(revision)) = (&settled, after) {
            settled = revision.compare(lab, &mut report);
        }
        if let Err(Halt::Error(Error::File { cause, .. })) = &mut settled {
            let Report { verdict, reason, .. } = &report;
            cause.push_str(&format!(". Apart from this file, the verdict is {verdict}: {reason}"));
        }
        settled.map(|()| report)
    }
}

fn mention_reference(lab: &Lab, report: &mut Report) {
    let Some(peer) = &lab.peer else { return };
    peer.notes().into_iter().for_each(|note| report.note(note));
    if report.verdict != crate::Verdict::Fault {
        report.details.reference = Some(ReferenceNote { sequences: peer.sequences });
    }
}
