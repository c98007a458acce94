//! Scores a package's ordinary tests, for drivers with `recorded` and under `--existing-tests`.
//!
//! 1. Before the adequacy tests run, the ordinary tests are recorded. Each driver is sent the calls
//!    that are its actions, as sequences ([`automaton`]).
//! 2. The adequacy test scores those sequences on its model, as it scores any suite.
//! 3. If the model is not closed, or too few of the calls are actions, [`guards`] score all the
//!    calls instead.
//! 4. The suggestions of either scorer are written as Rust, as [`plain`] calls where that can be done.
//!
//! The `README.md` beside this file has the method.

mod automaton;
mod guards;
mod matching;
mod plain;
mod suggestion;

use crate::existing::ExistingTests;
use crate::gate::{Policy, TestId, TestResult};
use crate::recording::{Recording, Source, Subject};
use crate::terminal;
use crate::workspace::{Session, Test, build};
use anyhow::{Context, Result};
use automaton::Matched;
use cargo_metadata::Package;
use guards::{Runner, Scorer};
use indicatif::ProgressBar;
use pac_engine::files;
use pac_engine::text;
use pac_runtime::__protocol::{
    Description, Finding, RECORDED_MARK, SampleWalks, SuiteReport, Task, Warning, weigh,
};
use pac_runtime::Report;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::{env, fs};
use suggestion::Suggestion;

/// For a benchmark, and not promised. It names a JSON file of lists of tests, whose scores are noted.
const SUBSETS_VARIABLE: &str = "__PAC_SUBSETS";

/// The recorded tests of one run, kept from before the adequacy tests start until they are scored.
#[derive(Default)]
pub struct RecordedSuites {
    drivers: BTreeMap<TestId, Driver>,
    /// The drivers whose types can't be recorded, each with the reason.
    unrecorded: BTreeMap<TestId, String>,
    existing: Option<ExistingTests>,
}

/// A driver whose type has been recorded.
struct Driver {
    test: Test,
    description: Description,
    source: Source,
    /// What became of the calls that were matched to its actions, if they were.
    matched: Option<Matched>,
}

impl RecordedSuites {
    /// Records the ordinary tests for each of `tests` that asks for it, or for all of them under
    /// `--existing-tests`.
    pub fn record(session: &Session, tests: &[Test]) -> Result<Self> {
        let (mut suites, described) = (Self::default(), describe(session, tests)?);
        let drivers_of = |package: &Package, is_marked: bool| {
            let drivers = described.iter().filter(|(test, _)| package.name == test.id.package);
            Vec::from_iter(drivers.filter(|(_, it)| it.recorded.is_some() == is_marked))
        };
        for package in &session.metadata.packages {
            let drivers = drivers_of(package, true);
            if drivers.is_empty() {
                continue;
            }
            let recording = Rc::new(Recording::with_feature(session, package)?);
            for (test, description) in drivers {
                let id = description.recorded.clone().unwrap_or_default();
                let name = id.rsplit(':').next().unwrap_or_default().to_owned();
                let subject = Subject { id, name, is_shared: false };
                let source = Source { subject, recording: Rc::clone(&recording) };
                suites.add(session, test, description, source)?;
            }
        }
        if session.request.existing_tests && !tests.is_empty() {
            let mut existing = ExistingTests::new(session)?;
            for package in &session.metadata.packages {
                let drivers = drivers_of(package, false);
                let tests = Vec::from_iter(drivers.iter().map(|(test, _)| *test));
                let sources = existing.record(session, package, &tests)?;
                for ((test, description), source) in drivers.into_iter().zip(sources) {
                    match source {
                        Ok(source) => suites.add(session, test, description, source)?,
                        Err(why) => _ = suites.unrecorded.insert(test.id.clone(), why),
                    }
                }
            }
            existing.put_programs_back()?;
            suites.existing = Some(existing);
        }
        Ok(suites)
    }

    /// Matches the calls to the driver's actions, and leaves the sequences where its test looks.
    fn add(
        &mut self,
        session: &Session,
        test: &Test,
        description: &Description,
        source: Source,
    ) -> Result<()> {
        // Unless the user has mapped it, a call is seldom equal to a sample of drawn arguments.
        let is_worth_matching = description.recorded.is_some() || !description.draws_arguments;
        let mut matched = None;
        if is_worth_matching {
            let (sequences, tally) = automaton::sequences(&test.id.name, description, &source)?;
            let path = session.request.recorded_path(&test.binary.executable, &test.id.name);
            files::write_atomically(&path, &serde_json::to_string(&sequences)?)?;
            matched = Some(tally);
        }
        let driver =
            Driver { test: test.clone(), description: description.clone(), source, matched };
        self.drivers.insert(test.id.clone(), driver);
        Ok(())
    }

    /// Completes the `suite` in each result, once the adequacy tests have run.
    pub fn score(
        mut self,
        session: &Session,
        policy: &Policy,
        results: &mut [TestResult],
    ) -> Result<()> {
        for result in results.iter_mut().filter(|result| !result.is_error) {
            if let Some(why) = self.unrecorded.remove(&result.id()) {
                leave_unscored(&mut result.report, why);
            } else if let Some(driver) = self.drivers.get(&result.id()) {
                let copy = self.existing.as_mut().filter(|_| !driver.is_marked());
                driver.score(session, policy, copy, result)?;
            }
        }
        Ok(())
    }
}

impl Driver {
    /// Whether it has `recorded`, and so does not rely on `--existing-tests`.
    fn is_marked(&self) -> bool {
        self.description.recorded.is_some()
    }

    /// `copy` is the copy of the workspace in which the type was recorded, if it was in one.
    fn score(
        &self,
        session: &Session,
        policy: &Policy,
        copy: Option<&mut ExistingTests>,
        result: &mut TestResult,
    ) -> Result<()> {
        self.matched.iter().for_each(|matched| matched.complete(&mut result.report));
        // Guards need no model, so a fault does not stop `--existing-tests`, which asks for a score.
        if self.is_marked() && !result.report.passed() {
            return Ok(());
        }
        let unseen = copy.as_ref().and_then(|copy| copy.unrecorded_methods(&self.source.subject));
        unseen.into_iter().for_each(|note| result.report.note(note));
        self.warn_of_failed_tests(&mut result.report);

        let automaton = result.report.details.suite.as_ref();
        let suggestions = match automaton.filter(|suite| self.keeps(suite, policy, result)) {
            Some(suite) => Suggestion::of_automaton(suite),
            None => self.rescore_by_guards(session, result),
        };
        match (session.request.suggestions, &mut result.report.details.suite) {
            (Some(most), Some(suite)) => self.write(suggestions, most, copy, suite),
            _ => Ok(()),
        }
    }

    /// A test that fails only in the copy may never have got to its calls, so there any test counts.
    fn warn_of_failed_tests(&self, report: &mut Report) {
        let failed = self.source.recording.tests.iter().filter(|test| test.has_failed);
        let failed = failed.filter(|test| !self.is_marked() || test.log.exists());
        let names = Vec::from_iter(failed.map(|test| &test.name));
        if !names.is_empty() {
            let (count, names) =
                (text::counted(names.len(), "recorded test"), text::list(&names, 5));
            let text = format!("{count} failed: {names}; a trace counts as far as it got");
            report.warn(Warning::FailedTest, &text);
        }
    }

    /// Whether the score on the automaton stands. Only that score can serve a ratchet. It is also
    /// a floor, however few calls it rests on, so a gate that it passes is passed soundly.
    fn keeps(&self, suite: &SuiteReport, policy: &Policy, result: &TestResult) -> bool {
        suite.ratchet.is_some()
            || match self.is_marked() {
                true => !suite.is_thin || policy.is_met_by_suite(result),
                false => !suite.is_thin && suite.calls_used > 0,
            }
    }

    /// Replaces whatever the adequacy test said of the suite, and returns the tests to suggest.
    fn rescore_by_guards(&self, session: &Session, result: &mut TestResult) -> Vec<Suggestion> {
        let (Subject { id, name, .. }, report) = (&self.source.subject, &mut result.report);
        terminal::status("Scoring", &format!("the calls on `{name}` for {}", self.test.id));
        report.withdraw(Warning::SetAside);
        report.withdraw(Warning::UnscoredSuite);
        let (suite, suggestions) = self.score_by_guards(session, report).unwrap_or_else(|error| {
            let why = format!("the driver could not be recorded: {error:#}");
            (SuiteReport::unscored(why), Vec::new())
        });
        (report.details.suite, report.details.suite_is_unscored) = (Some(suite), false);
        if let Some(suite) =
            report.details.suite.take_if(|it| self.is_marked() && it.calls_used == 0)
        {
            let why = suite.describe(report.details.metric).join("; ");
            let reason = format!("nothing was recorded for `{id}` that the driver does: {why}");
            let next = "give the driver an action for each method that the tests call";
            weigh(report, Finding::unchecked(reason, next));
            result.is_error = true;
        }
        suggestions
    }

    fn score_by_guards(
        &self,
        session: &Session,
        report: &mut Report,
    ) -> Result<(SuiteReport, Vec<Suggestion>)> {
        let walks: Option<Result<SampleWalks, String>> =
            session.ask(&self.test, Task::DrawWalks, &ProgressBar::hidden())?.answer();
        let walks = walks.context("it drew no sequences")?.map_err(anyhow::Error::msg)?;
        let runner = Runner::start(&self.source, &self.test.id)?;
        let mut scorer = Scorer::new(runner, &walks, &self.source, report)?;
        if let Some(path) = env::var_os(SUBSETS_VARIABLE) {
            let subsets: Vec<BTreeSet<String>> = serde_json::from_slice(&fs::read(path)?)?;
            let scores =
                subsets.iter().map(|names| scorer.score(|name| names.contains(name)).estimate);
            report.note(format!("subsets: {}", serde_json::to_string(&Vec::from_iter(scores))?));
        }
        let suggestions = match session.request.suggestions {
            // Some more than are wanted, since not all can be written as plain calls.
            Some(most) => scorer.suggestions(most.saturating_add(most / 2))?,
            None => Vec::new(),
        };
        Ok((scorer.report(), suggestions))
    }

    /// Puts the suggestions into `suite` with their Rust. Those that can be plain calls come first,
    /// and the others replay their actions on the driver.
    fn write(
        &self,
        suggestions: Vec<Suggestion>,
        most: usize,
        copy: Option<&mut ExistingTests>,
        suite: &mut SuiteReport,
    ) -> Result<()> {
        let mut plain = match (copy, &self.description.name) {
            (Some(copy), Some(name)) if !suggestions.is_empty() => {
                copy.try_tests(&self.test.id, &self.source.recording, |index, driver, bed| {
                    plain::tests(index, driver, name, &suggestions, bed)
                })?
            }
            _ => Vec::new(),
        };
        plain.resize(suggestions.len(), None);
        let mut all = Vec::from_iter(suggestions.into_iter().zip(plain));
        all.sort_by_key(|(_, plain)| plain.is_none());
        (suite.names, suite.suggestions, suite.replies) = Default::default();
        let mut plain = Vec::new();
        for (suggestion, test) in all.into_iter().take(most) {
            let name = suggestion.name(suggestion.outcome());
            suite.add_suggestion(name, suggestion.actions, suggestion.replies);
            plain.push(test);
        }
        let replays = self.description.name.iter().flat_map(|name| name.replay_tests(suite));
        suite.rust = replays.zip(plain).map(|(replay, plain)| plain.unwrap_or(replay)).collect();
        Ok(())
    }
}

/// Describes the drivers that may be recorded. A test that dies here gives no description, and
/// its own run then reports why.
fn describe<'t>(session: &Session, tests: &'t [Test]) -> Result<Vec<(&'t Test, Description)>> {
    let mut described = Vec::new();
    for tests in tests.chunk_by(|a, b| a.binary.executable == b.binary.executable) {
        let executable = &tests[0].binary.executable;
        if session.request.existing_tests || build::holds(executable, RECORDED_MARK)? {
            for test in tests {
                let description =
                    session.ask(test, Task::Describe, &ProgressBar::hidden())?.answer();
                described.extend(description.map(|it| (test, it)));
            }
        }
    }
    Ok(described)
}

/// Says why the ordinary tests have no score. A suite of scenarios keeps its own.
fn leave_unscored(report: &mut Report, why: String) {
    if report.details.suite.as_ref().is_some_and(|suite| suite.tests > 0) {
        return report.note(format!("the existing tests are no part of the suite: {why}"));
    }
    report.details.suite = Some(SuiteReport::unscored(why));
    report.details.suite_is_unscored = false;
}
