//! What every format says, before any markup.

use crate::gate::{Aggregate, Summary, TestResult};
use pac_runtime::__private::text::{grouped, percent, printable, rate};

pub const CAVEAT: &str = "A pass says that the behaviour is well explored, not that it is correct.";

pub const FIGURES: [&str; 5] = ["BCR", "at least", "needed", "states", "executions"];

/// The cells under [`FIGURES`].
pub fn figures(result: &TestResult) -> [String; 5] {
    let report = &result.report;
    let score = |value: Option<f64>| value.map_or("-".to_owned(), rate);
    [
        score(report.bcr),
        score(report.bcr_lower),
        rate(result.threshold()),
        grouped(report.states),
        grouped(report.executions),
    ]
}

/// The verdict, unless that would make a failure look like a pass.
pub fn status(result: &TestResult) -> String {
    if result.report.passed() && !result.passed() {
        return "stopped".to_owned();
    }
    result.report.verdict.to_string()
}

/// The gate's failures, then the report's facts, each on one line.
pub fn facts(result: &TestResult) -> Vec<(&'static str, String)> {
    let report = &result.report;
    let mut facts: Vec<_> = result.failures().into_iter().map(|why| ("failed", why)).collect();
    if report.passed() {
        facts.push(("adequate", printable(&report.reason).into_owned()));
    }
    facts.extend(report.facts());
    facts
}

/// The test that replays the witness, with no control character but its line ends.
pub fn replay(result: &TestResult) -> Option<String> {
    let lines = result.report.details.test.as_ref()?.lines().map(printable);
    Some(lines.collect::<Vec<_>>().join("\n"))
}

/// [`facts`] and [`replay`] as plain text.
pub fn plain(result: &TestResult) -> String {
    let facts = facts(result).into_iter().map(|(label, fact)| format!("{label:<9} {fact}"));
    facts.chain(replay(result).map(|test| format!("\n{test}"))).collect::<Vec<_>>().join("\n")
}

/// A line for each package, if there are several, and one for them all.
pub fn aggregates(summary: &Summary) -> Vec<String> {
    if summary.results.is_empty() {
        return Vec::new();
    }
    let packages = summary.packages.iter().filter(|_| summary.packages.len() > 1);
    packages.chain([&summary.total]).map(aggregate).collect()
}

fn aggregate(group: &Aggregate) -> String {
    let mut line = format!("{}: {} of {} pass", printable(&group.name), group.passed, group.tests);
    if let Some(bound) = group.weakest_bound {
        line += &format!(", weakest bound {}", rate(bound));
    }
    match group.joint_confidence.filter(|_| group.tests > 1) {
        Some(0.0) => line + "; each bound holds alone, and --suite-delta makes them hold together",
        Some(joint) => line + &format!("; all bounds hold with {} confidence", percent(joint)),
        None => line,
    }
}
