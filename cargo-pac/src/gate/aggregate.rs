//! What can be said of a group of tests. Bounds are never averaged: a mean would hide the weak one.

use super::{TestId, TestResult};
use pac_runtime::{Claim, Verdict};
use serde::Serialize;

/// The counts of verdicts, and the weakest bound, of one package's tests or of all.
#[derive(Clone, Debug, Serialize)]
pub struct Aggregate {
    /// The package's name, or `workspace`.
    pub name: String,
    pub tests: usize,
    /// Those that pass the gate, which an adequate test with a denied warning does not.
    pub passed: usize,
    pub ignored: usize,
    pub adequate: usize,
    /// Those of them whose claim is the weaker one.
    pub approximate: usize,
    pub unscored: usize,
    pub inadequate: usize,
    pub inconclusive: usize,
    pub fault: usize,
    pub changed: usize,
    /// The lowest lower bound. `None` unless every test has a bound.
    pub weakest_bound: Option<f64>,
    /// The confidence with which all the bounds hold together. `None` unless every test has one.
    pub joint_confidence: Option<f64>,
}

impl Aggregate {
    /// Sums up one package's tests, or all the tests.
    pub(super) fn of(package: Option<&str>, results: &[TestResult], ignored: &[TestId]) -> Self {
        let belongs = |name: &str| package.is_none_or(|package| package == name);
        let results: Vec<_> = results.iter().filter(|result| belongs(&result.package)).collect();
        let count =
            |verdict| results.iter().filter(|result| result.report.verdict == verdict).count();
        let is_approximate = |result: &&&TestResult| {
            result.report.passed() && result.report.claim == Some(Claim::Approximate)
        };
        let bounds: Option<Vec<f64>> =
            results.iter().map(|result| result.report.bcr_lower).collect();
        let weakest_bound = bounds.and_then(|bounds| bounds.into_iter().reduce(f64::min));
        // The union bound, which holds though tests share seeds and code. The bound shown for
        // several trials was picked from them all, so each trial counts.
        let risk = |result: &&TestResult| {
            let details = &result.report.details;
            details.delta * details.trials.as_ref().map_or(1, |trials| trials.count) as f64
        };
        let risk: f64 = results.iter().map(risk).sum();
        // Rounded, so that N shares of delta/N add up to delta again.
        let confidence = ((1.0 - risk).max(0.0) * 1e12).round() / 1e12;
        Self {
            name: package.unwrap_or("workspace").to_owned(),
            tests: results.len(),
            passed: results.iter().filter(|result| result.passed()).count(),
            ignored: ignored.iter().filter(|test| belongs(&test.package)).count(),
            adequate: count(Verdict::Adequate),
            approximate: results.iter().filter(is_approximate).count(),
            unscored: count(Verdict::Unscored),
            inadequate: count(Verdict::Inadequate),
            inconclusive: count(Verdict::Inconclusive),
            fault: count(Verdict::Fault),
            changed: count(Verdict::Changed),
            weakest_bound,
            joint_confidence: weakest_bound.map(|_| confidence),
        }
    }
}
