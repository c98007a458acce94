//! Gives a result the score of its recorded calls, where its own automaton could give none.

use super::recording::Recorded;
use super::tape::Tape;
use super::{Session, Test, process};
use crate::calls::{Player, Scorer, Subject, Suggestion};
use crate::existing::Existing;
use crate::gate::{Policy, TestResult};
use crate::terminal;
use anyhow::{Context, Result};
use indicatif::ProgressBar;
use pac_engine::options::Options;
use pac_runtime::__tooling::protocol::{Material, Request, Task};
use pac_runtime::__tooling::record::{DRIVER_VARIABLE, LOG_VARIABLE};
use pac_runtime::__tooling::remote::RemoteDriver;
use pac_runtime::__tooling::report::Warning;
use pac_runtime::__tooling::suite::{SuiteReport, name_apart};
use pac_runtime::__tooling::verdict::{Finding, weigh};
use pac_runtime::Report;
use std::collections::BTreeSet;
use std::{env, fs};

/// For a benchmark, and not promised. It names a JSON file of lists of tests, whose scores are noted.
const SUBSETS_VARIABLE: &str = "__PAC_SUBSETS";

impl Session<'_> {
    /// For the drivers that have `recorded`.
    pub fn score_recorded(
        &self,
        Recorded { drivers, tapes }: &mut Recorded,
        policy: &Policy,
        results: &mut [TestResult],
    ) -> Result<()> {
        for result in results.iter_mut().filter(|it| it.report.passed()) {
            let test = drivers.iter().find(|test| test.id == result.id());
            let tape = tapes.iter_mut().find(|tape| tape.package.name == result.package);
            let Some((test, tape)) = test.zip(tape) else { continue };
            // An automaton's score is a floor, so a gate that it passes is passed soundly.
            if result
                .report
                .details
                .suite
                .as_ref()
                .is_some_and(|it| !it.is_thin || policy.is_met_by_suite(result))
            {
                continue;
            }
            tape.find_unsteady()?;
            let material = self.material(test)?;
            let id = material.recorded.clone().unwrap_or_default();
            let subject = Subject::new(&id, id.rsplit(':').next().unwrap_or_default(), false);
            let suggestions = self.score_calls(test, tape, subject, &material, &mut result.report);
            suggest(
                &mut result.report,
                &material,
                suggestions.into_iter().map(|it| (it, None)),
                self.request.suggestions,
            );
            if let Some(suite) = result.report.details.suite.take_if(|it| it.calls_used == 0) {
                let why = suite.describe(result.report.details.metric).join("; ");
                let reason = format!("nothing was recorded for `{id}` that the driver does: {why}");
                let next = "give the driver an action for each method that the tests call";
                weigh(&mut result.report, Finding::unchecked(reason, next));
                result.is_error = true;
            }
        }
        Ok(())
    }

    /// For the other drivers, under `--existing-tests`. A fault does not stop it, since it needs no model.
    pub fn score_existing(
        &self,
        existing: &mut Existing,
        tests: &[Test],
        results: &mut [TestResult],
    ) -> Result<()> {
        for result in results.iter_mut().filter(|it| !it.is_error) {
            let (id, report) = (result.id(), &mut result.report);
            let test = tests.iter().find(|test| test.id == id);
            let Some((test, subject)) = test.zip(existing.subjects.get(&id).cloned()) else {
                continue;
            };
            let tape = existing.tapes.iter().find(|tape| tape.package.name == id.package);
            let (subject, tape) = match (subject, tape) {
                (Ok(subject), Some(tape)) => (subject, tape),
                (subject, _) => {
                    withhold(report, subject.err().unwrap_or_default());
                    continue;
                }
            };
            existing.note(&id).into_iter().for_each(|note| report.note(note));
            // A test that fails only in the copy may never have got to its calls.
            let failed =
                tape.recording.tests.iter().filter(|it| it.failed).map(|it| it.name.clone());
            if let Some(text) = SuiteReport::failure_warning(&Vec::from_iter(failed)) {
                report.withdraw(Warning::FailedTest);
                report.warn(Warning::FailedTest, &text);
            }
            let material = self.material(test)?;
            let is_settled =
                |it: &SuiteReport| it.ratchet.is_some() || it.calls_used > 0 && !it.is_thin;
            let suggestions = match report.details.suite.as_ref().filter(|it| is_settled(it)) {
                Some(suite) if self.request.suggestions.is_some() => {
                    Suggestion::of_automaton(suite)
                }
                Some(_) => continue,
                None => self.score_calls(test, tape, subject, &material, report),
            };
            let plain = match &material.driver {
                Some(name) if !suggestions.is_empty() => {
                    existing.plain_tests(&id, name, &suggestions)?
                }
                _ => Vec::new(),
            };
            let plain = plain.into_iter().chain(std::iter::repeat(None));
            suggest(
                report,
                &material,
                suggestions.into_iter().zip(plain),
                self.request.suggestions,
            );
        }
        Ok(())
    }

    fn material(&self, test: &Test) -> Result<Material> {
        let results = self.request.recordings.join("material");
        let request = Request { task: Task::Material, results, ..self.request.clone() };
        process::spawn(test, &request, &ProgressBar::hidden())?;
        let answer: Option<Result<Material, String>> = process::answer(test, &request)?;
        let material =
            answer.context("it gave no answer").and_then(|it| it.map_err(anyhow::Error::msg));
        material.with_context(|| format!("could not draw walks of {}", test.id))
    }

    fn score_calls(
        &self,
        test: &Test,
        tape: &Tape,
        subject: Subject,
        material: &Material,
        report: &mut Report,
    ) -> Vec<Suggestion> {
        terminal::note(&format!(
            "{:>12} the calls on `{}` for {}",
            "Scoring", subject.name, test.id
        ));
        // These spoke of the automaton's score.
        report.withdraw(Warning::SetAside);
        report.withdraw(Warning::UnscoredSuite);
        (report.details.suite, report.details.suite_is_unscored) = (None, false);
        let score = || {
            let binary = tape.binary(&test.id.target).context("it has a harness of its own")?;
            let (mut command, log) =
                (binary.launch.answering(&test.id.name), tape.logs().join("driver"));
            let variables =
                [(LOG_VARIABLE, log.display().to_string()), (DRIVER_VARIABLE, "1".to_owned())];
            command.variables.extend(variables.map(|(name, value)| (name.to_owned(), Some(value))));
            let player = Player::new(subject, RemoteDriver::new(command, &Options::default()), log);
            let mut scorer = Scorer::new(player, material, &tape.recording.tests, report)?;
            let is_told = report.has_warning(Warning::FailedTest);
            if let Some(text) = SuiteReport::failure_warning(&scorer.failed).filter(|_| !is_told) {
                report.warn(Warning::FailedTest, &text);
            }
            if let Some(path) = env::var_os(SUBSETS_VARIABLE) {
                let subsets: Vec<BTreeSet<String>> = serde_json::from_slice(&fs::read(path)?)?;
                let scores =
                    subsets.iter().map(|names| scorer.score(|name| names.contains(name)).estimate);
                report
                    .note(format!("subsets: {}", serde_json::to_string(&Vec::from_iter(scores))?));
            }
            // Some more than are wanted, since not all can be written as plain calls.
            let suggestions = self
                .request
                .suggestions
                .map(|most| scorer.suggestions(most.saturating_add(most / 2)))
                .transpose()?;
            report.details.suite = Some(scorer.report());
            anyhow::Ok(suggestions.unwrap_or_default())
        };
        let suggestions = score();
        suggestions.unwrap_or_else(|error| {
            withhold(report, format!("the driver could not be recorded: {error:#}"));
            Vec::new()
        })
    }
}

/// A suite of scenarios keeps its score.
fn withhold(report: &mut Report, why: String) {
    if report.details.suite.as_ref().is_some_and(|suite| suite.tests > 0) {
        return report.note(format!("the existing tests are no part of the suite: {why}"));
    }
    report.details.suite =
        Some(SuiteReport { unscored: Some(why), bcr_upper: 1.0, ..SuiteReport::default() });
    report.details.suite_is_unscored = false;
}

/// Each comes with its test of plain calls, if it has one. Those go first.
fn suggest(
    report: &mut Report,
    material: &Material,
    suggestions: impl Iterator<Item = (Suggestion, Option<String>)>,
    most: Option<usize>,
) {
    let (Some(suite), Some(most)) = (&mut report.details.suite, most) else { return };
    let mut all = Vec::from_iter(suggestions);
    all.sort_by_key(|(_, plain)| plain.is_none());
    all.truncate(most);
    (suite.names, suite.suggestions, suite.replies) = Default::default();
    for (suggestion, _) in &all {
        suite.names.push(name_apart(suggestion.name(suggestion.outcome()), &suite.names));
        suite.suggestions.push(suggestion.actions.clone());
        suite.replies.push(suggestion.replies.clone());
    }
    let replays = material.driver.iter().flat_map(|driver| driver.replay_tests(suite));
    suite.rust = replays.zip(all).map(|(replay, (_, plain))| plain.unwrap_or(replay)).collect();
}
