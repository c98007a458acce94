//! The flow of one assessment: explore, infer, hold out, verdict, report.

mod against;
mod changes;
mod corpus;
mod evidence;
mod faults;
mod fuzz;
mod guidance;
mod laws;
mod pipeline;
mod recheck;
mod replay;
mod restart;
mod rules;
mod sample_runs;
mod snapshots;
mod suites;
mod summary;
mod time_limit;
mod trial;
mod trials;

pub use against::Revision;
pub use changes::{AuthorChanges, PinChanges};
pub use corpus::EXTENSION as CORPUS;
pub use faults::FaultFile;
pub use fuzz::Fuzzing;
pub use pipeline::{Measured, Pipeline};
pub use replay::Replay;
pub use restart::{Extent, Restart};

use crate::collections::CollectVec;
use crate::exec::{Executor, Instruments, Reference, Stop};
use crate::options::Options;
use crate::remote::{RemoteCommand, RemoteDriver};
use crate::report::{Difference, FaultNote, Warning};
use crate::store::Stored;
use crate::suite::Suite;
use crate::system::{Local, Source};
use crate::verdict::Demand;
use crate::{Claim, Error, Report, text};
use std::sync::Arc;
use time_limit::TimeLimit;
use trial::Trial;

/// Stops the run unless the system still gives the answers that the model rests on.
pub type ConfirmAnswers = Arc<dyn Fn(&mut Executor, &Measured) -> Result<(), Stop> + Send + Sync>;

/// Everything that an assessment is made from.
#[derive(Clone)]
pub struct Plan {
    pub name: String,
    pub source: Arc<dyn Source>,
    pub options: Options,
    pub instruments: Instruments,
    /// The file of sequences to run before any others, and of known faults. New faults are added to it.
    pub saved_faults: Option<Stored>,
    /// The file of sequences that reach the code. It is written along with the snapshot.
    pub corpus: Option<Stored>,
    /// Set under `cargo pac fuzz`, where the test only searches.
    pub fuzzing: Option<Fuzzing>,
    pub restart: Restart,
    pub suite: Suite,
    /// The type whose use in ordinary tests joins the suite, under `cargo pac`.
    pub recorded: Option<&'static str>,
    pub snapshot: Option<Stored>,
    /// The changes of the snapshot's pins, where `cargo pac` has found them out before it accepts them.
    pub known_changes: Option<Vec<Difference>>,
    /// The attribute asks for a snapshot. Only the running test knows where that is.
    pub wants_snapshot: bool,
    /// A second driver, which must answer as the first does.
    pub reference: Option<Arc<dyn Source>>,
    pub against: Option<Revision>,
    /// This test in another process, for experiments.
    pub remote: Option<RemoteCommand>,
    /// Set if `source` may give answers from an earlier run.
    pub confirm_answers: Option<ConfirmAnswers>,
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
            corpus: None,
            fuzzing: None,
            restart: Restart::default(),
            suite: Suite::default(),
            recorded: None,
            snapshot: None,
            known_changes: None,
            wants_snapshot: false,
            reference: None,
            against: None,
            remote: None,
            confirm_answers: None,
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
        let mut options = Options { avoided: self.avoided()?, ..self.options.clone() };
        let limit = TimeLimit::fit(self, &mut options)?;
        let mut plan = self.clone();
        let mut run = |demands: &[Demand]| {
            trials::repeat(&options, |seed| {
                let options = Options { seed, hash_seed: Some(seed), ..options.clone() };
                let report = Trial::run(&plan, &options, demands, limit.as_ref())?;
                // They are the changes since the file that has just been replaced.
                plan.known_changes.take_if(|_| snapshots::was_written(&report));
                Ok(report)
            })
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
        self.save_faults(&mut report);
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

    /// The witnesses of the fatal faults that are known, or that earlier runs found.
    fn avoided(&self) -> Result<Vec<Vec<String>>, Error> {
        let file = self.saved_faults.as_ref().map(|it| FaultFile::read(&it.path)).transpose()?;
        let known = file.iter().flat_map(FaultFile::known).filter(|it| !self.restart.has_fixed(it));
        Ok(known.chain(&self.restart.earlier).filter_map(FaultNote::avoided).collect_vec())
    }

    /// Each thing that rules out the approximate claim.
    fn demands(&self) -> Vec<Demand> {
        let has_suite = !self.suite.tests.is_empty() || self.suite.has_baseline();
        let all = [
            (Demand::MaxStates, self.options.max_states.is_some()),
            (Demand::Claim, self.options.claim == Claim::Closed),
            (Demand::Suite, has_suite),
        ];
        all.into_iter().filter_map(|(demand, is_made)| is_made.then_some(demand)).collect_vec()
    }

    fn executor<'o>(&self, options: &'o Options) -> Result<Executor<'o>, Error> {
        let mut executor = Executor::new(Arc::clone(&self.source), options, &self.instruments)?;
        if let Some(stored) = &self.corpus {
            executor.corpus = corpus::read(&stored.path, &executor)?;
        }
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
}
