//! JUnit XML: a suite for each package, and one for the gate itself.

use super::content::{self, CAVEAT};
use crate::gate::{Summary, TestResult};
use anyhow::Result;
use pac_engine::text::printable;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;

pub fn render(summary: &Summary) -> Result<String> {
    let mut report = Report::new("cargo-pac");
    for package in summary.packages.iter().map(|package| &package.name) {
        let mut suite = TestSuite::new(&*printable(package));
        suite.add_test_cases(summary.results.iter().filter(|r| r.package == *package).map(case));
        for test in summary.ignored.iter().filter(|test| test.package == *package) {
            let skipped = TestCaseStatus::skipped();
            suite.add_test_case(named(package, &test.target, &test.name, skipped));
        }
        report.add_test_suite(suite);
    }
    report.add_test_suite(gate(summary));
    // XML has no way to write these two, and quick-junit lets them through.
    Ok(report.to_string()?.replace('\u{fffe}', r"\u{fffe}").replace('\u{ffff}', r"\u{ffff}"))
}

fn named(package: &str, target: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(&*printable(name), status);
    case.set_classname(&*printable(&format!("{package}::{target}")));
    case
}

fn failure(kind: NonSuccessKind, message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(&*printable(message));
    status
}

fn case(result: &TestResult) -> TestCase {
    let text = content::plain(result);
    let mut status = TestCaseStatus::success();
    if let Some(reason) = result.failures().first() {
        let kind = if result.is_error { NonSuccessKind::Error } else { NonSuccessKind::Failure };
        status = failure(kind, reason);
        status.set_type(content::status(result)).set_description(&text);
    }
    let mut case = named(&result.package, &result.target, &result.report.name, status);
    case.set_time(Duration::try_from_secs_f64(result.seconds).unwrap_or_default());
    if result.passed() {
        case.set_system_out(format!("{text}\n{CAVEAT}"));
    }
    if let Some(claim) = result.report.claim {
        case.add_property(("claim".to_owned(), claim.to_string()));
    }
    if let Some(file) = &result.file {
        case.extra.insert("file".into(), (&*printable(file)).into());
    }
    case
}

/// A gate that fails with no failing test must not look green, so it gets a failing case.
fn gate(summary: &Summary) -> TestSuite {
    let mut suite = TestSuite::new("cargo-pac gate");
    let mut problems = summary.problems.clone();
    if problems.is_empty() && !summary.passed() && summary.results.iter().all(TestResult::passed) {
        problems.push(summary.headline());
    }
    for (number, problem) in (1..).zip(&problems) {
        let status = failure(NonSuccessKind::Failure, problem);
        suite.add_test_case(named("cargo-pac", "gate", &format!("problem {number}"), status));
    }
    let notes = summary.notes.iter().map(|note| format!("note: {}", printable(note)));
    let lines = [summary.headline()].into_iter().chain(content::aggregates(summary)).chain(notes);
    suite.set_system_out(lines.chain([CAVEAT.to_owned()]).collect::<Vec<_>>().join("\n"));
    suite
}
