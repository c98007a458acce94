//! An assessment as a `#[test]`: what generated code calls, and how it talks to `cargo pac`.

mod describe;
pub mod files;
pub mod generated;
#[cfg(feature = "harness")]
pub mod harness;
pub mod laws;
mod own_process;
pub mod paste;
pub mod protocol;
mod remote;
pub mod site;
mod sources;

use crate::assess::{FaultFile, Plan};
use crate::report::Judgement;
use crate::store::{self, Stored};
use crate::suite::SuiteTest;
use crate::{Adequacy, Error, Report, Verdict, text};
use files::{BASELINE, CORPUS, FAULTS, SNAPSHOT};
use pac_engine::coverage::{Meter, RegionTable};
use protocol::{RecordedSuite, Request, Response, Sender, Task};
use site::Site;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

/// Overrides the seed under plain `cargo test`.
const SEED_VARIABLE: &str = "PAC_SEED";
/// For benchmarks, and not promised.
pub const EFFORT_VARIABLE: &str = "__PAC_EFFORT";
/// Accepts snapshots under plain `cargo test`. Not in CI, where it would pass every change unseen.
const ACCEPT_VARIABLE: &str = "PAC_ACCEPT";

/// The text of a test that passed, or of one that did not.
type TestResult = Result<String, String>;

/// `suites` are trace files to score.
fn run(site: &Site, adequacy: Adequacy, suites: &[PathBuf]) -> TestResult {
    if let Some(served) = remote::serve(site, &adequacy.plan) {
        return served.map(|()| String::new());
    }
    match Request::from_environment()?.filter(|_| site.gated) {
        None => own_process::run_where_safe(site, || run_here(site, adequacy, suites, None)),
        request => run_here(site, adequacy, suites, request),
    }
}

fn run_here(
    site: &Site,
    adequacy: Adequacy,
    suites: &[PathBuf],
    request: Option<Request>,
) -> TestResult {
    let started = Instant::now();
    let mut plan = adequacy.name(&site.name).plan;
    let configured = configure(&mut plan, site, request.as_ref());
    if let Some(request) = &request
        && let Some(answered) = answer_query(request, site, &plan, &configured)
    {
        return answered.map(|()| String::new());
    }
    let assessed = configured.and_then(|()| assess(&mut plan, site, request.as_ref(), suites));
    let is_error = assessed.is_err();
    let report = assessed.unwrap_or_else(|error| unusable(&plan, &error));
    let response = conclude(site, report, is_error, started);
    let (passed, text) = (response.report.passed(), response.report.test_output());
    request.map_or(Ok(()), |request| request.respond(site, response))?;
    if passed { Ok(text) } else { Err(text) }
}

/// Does any task but the assessment, for which it gives `None`. Some tasks need no `configured` plan.
fn answer_query(
    request: &Request,
    site: &Site,
    plan: &Plan,
    configured: &Result<(), Error>,
) -> Option<Result<(), String>> {
    let said = |error: Error| error.to_string();
    let configured = configured.as_ref().map_err(Error::to_string);
    Some(match &request.task {
        Task::Assess => return None,
        Task::Replay(names) => {
            request.respond(site, configured.and_then(|_| plan.replay(names, true).map_err(said)))
        }
        Task::Remember(witness) => {
            let saved = FaultFile::edit(&site.file(FAULTS), |file| file.add_unshrunk(witness));
            request.respond(site, saved.is_ok())
        }
        Task::Simplify(action) => request.respond(site, describe::simpler(plan, action)),
        Task::SavedFaults => {
            let saved = FaultFile::read(&site.file(FAULTS)).map(|file| file.witnesses());
            request.respond(site, saved.map_err(said))
        }
        Task::IsFixed(fault) => request.respond(site, plan.is_fixed(fault).unwrap_or(false)),
        Task::ComparePins => {
            request.respond(site, configured.and_then(|_| plan.pin_changes().map_err(said)))
        }
        Task::CompareWithAuthor(author) => {
            let changes = || plan.author_changes(&remote::of_revision(site, author)?);
            request.respond(site, configured.and_then(|_| changes().map_err(said)))
        }
        Task::Describe => request.respond(site, describe::driver(plan, site)),
        Task::DrawWalks => {
            request.respond(site, configured.and_then(|_| describe::walks(plan).map_err(said)))
        }
    })
}

/// Only `cargo pac` records the ordinary tests, so without it they are no part of the suite. Nor does it record
/// them for fuzzing, which scores nothing.
fn assess(
    plan: &mut Plan,
    site: &Site,
    request: Option<&Request>,
    suites: &[PathBuf],
) -> Result<Report, Error> {
    for file in suites {
        plan.suite.tests.extend(SuiteTest::read(file)?);
    }
    let recorded = request
        .filter(|request| request.fuzzing.is_none())
        .map(|request| request.recorded_path(&site::binary(), &site.name));
    if let Some(file) = recorded.filter(|file| plan.recorded.is_some() || file.exists()) {
        let suite: RecordedSuite = (std::fs::read(&file).and_then(crate::message::decode))
            .map_err(|error| Error::file(&file, error))?;
        plan.suite.recorded = Some(suite.map_err(Error::Options)?);
    }
    plan.assess()
}

fn configure(plan: &mut Plan, site: &Site, request: Option<&Request>) -> Result<(), Error> {
    plan.instruments.progress = site.gated.then(|| site.name.clone());
    plan.remote = remote::of_this_build(site);
    let stored =
        |extension| Stored { shown: site.shown(extension), ..Stored::new(site.file(extension)) };
    let accept = request.is_some_and(|request| request.accepts_faults);
    plan.saved_faults = site.gated.then(|| Stored { accept, ..stored(FAULTS) });
    plan.corpus = site.gated.then(|| stored(CORPUS));
    if plan.wants_snapshot {
        plan.snapshot = Some(stored(SNAPSHOT));
    }
    plan.suite.baseline = request
        .filter(|request| request.tightening.ratcheted.contains(&site.package))
        .map(|_| Stored { accept_command: "`cargo pac accept --ratchet`", ..stored(BASELINE) });
    for file in plan.snapshot.iter_mut().chain(&mut plan.suite.baseline) {
        file.accept = request.is_some_and(|request| request.accept)
            || (env::var_os(ACCEPT_VARIABLE).is_some_and(|value| value == "1") && !store::is_ci());
    }
    plan.options.seed = number_in(SEED_VARIABLE)?.unwrap_or(plan.options.seed);
    plan.options.effort = number_in(EFFORT_VARIABLE)?.unwrap_or(plan.options.effort);
    if let Some(request) = request {
        crate::panics::own_the_process();
        // `cargo pac` removes that folder, even after a crash.
        plan.options.scratch_parent = Some(request.results.clone()).filter(|it| it.is_dir());
        plan.options.seed = request.seed.unwrap_or(plan.options.seed);
        plan.options.trials = request.trials.unwrap_or(plan.options.trials);
        request.tightening.apply(&site.package, &mut plan.options);
        plan.suite.tests.extend(request.suite.as_deref().map_or(Ok(Vec::new()), SuiteTest::read)?);
        plan.options.time = request.time;
        plan.options.cores = 1 + request.idle_cores;
        plan.restart.clone_from(&request.restart);
        plan.explains = request.explains;
        plan.suite.suggests_when_empty = request.suggestions.is_some();
        plan.suite.most_suggestions = request.suggestions.unwrap_or(plan.suite.most_suggestions);
        plan.instruments.journal.clone_from(&request.journal);
        plan.against = request
            .against
            .as_ref()
            .map(|against| remote::of_revision(site, against))
            .transpose()?;
        plan.options.meter =
            meter(&request.regions_path(&site::binary(), &site.name)).map(Arc::new);
        let changes = std::fs::read(request.changes_path(&site::binary(), &site.name));
        plan.known_changes = changes.and_then(crate::message::decode).ok();
        plan.fuzzing.clone_from(&request.fuzzing);
        plan.instruments.progress.take_if(|_| plan.fuzzing.is_some());
        // Workers run side by side, so each saves its faults to a copy. `cargo pac` adds them to the real file.
        // A stretch that is run again keeps its copy, and so replays those faults first.
        if let Some(fuzzing) = plan.fuzzing.as_ref().filter(|it| it.time.is_some())
            && let Some(saved) = &mut plan.saved_faults
        {
            let copy = fuzzing.output(FAULTS);
            if !copy.exists() {
                FaultFile::read(&saved.path)?.write_to(&copy)?;
            }
            saved.path = copy;
        }
    }
    Ok(())
}

/// `None` if `cargo pac` has left no table of regions, or if this platform can't read its own counters.
fn meter(table: &Path) -> Option<Meter> {
    Meter::of_this_process(RegionTable::parse(&std::fs::read_to_string(table).ok()?)?).ok()
}

fn number_in<N: std::str::FromStr>(variable: &str) -> Result<Option<N>, Error> {
    let parse = |text: String| {
        let invalid = format!("{variable} must be a whole number, but is `{text}`");
        text.trim().parse().map_err(|_| Error::Options(invalid))
    };
    env::var(variable).ok().map(parse).transpose()
}

/// Adds what only a test knows: how to run it again, and how to replay its fault.
fn conclude(site: &Site, mut report: Report, is_error: bool, started: Instant) -> Response {
    report.details.reproduce = Some(command(site));
    if let Some(suite) = &mut report.details.suite {
        suite.rust = site.source.as_ref().map_or(Vec::new(), |driver| driver.replay_tests(suite));
    }
    if let Some(fault) =
        report.details.faults.first().filter(|it| !it.known && it.replays && site.gated)
    {
        report.details.test = site.source.as_ref().map(|driver| driver.fault_test(&fault.witness));
    }
    let seconds = started.elapsed().as_secs_f64();
    Response { is_error, seconds, place: site.place.clone(), ..Response::of(report) }
}

fn unusable(plan: &Plan, error: &Error) -> Report {
    let reason = format!("the test could not be run: {error}");
    Report::new(
        &plan.name,
        &plan.options,
        Judgement { verdict: Verdict::Inconclusive, reason, next_step: None },
    )
}

fn command(site: &Site) -> String {
    let seed = env::var(SEED_VARIABLE)
        .map_or(String::new(), |seed| format!("{SEED_VARIABLE}={} ", text::shell_word(&seed)));
    let mark = if site.gated { protocol::MARK } else { "" };
    format!(
        "{seed}cargo test -p {} {}",
        site.package,
        text::shell_word(&format!("{}{mark}", site.name))
    )
}

impl Request {
    fn respond(&self, site: &Site, body: impl serde::Serialize) -> Result<(), String> {
        let json = crate::message::encode(&protocol::Message { sender: Sender::default(), body })
            .map_err(|error| error.to_string())?;
        store::write_atomically(&self.result_path(&site::binary(), &site.name), &json)
            .map_err(|error| error.to_string())
    }
}
