//! Suggested tests: as Rust that can be pasted whole, or as a list where there is no driver.

use crate::gate::{Summary, TestResult};
use pac_engine::text::{self, counted, printable, rate, whole_percent};
use pac_runtime::__protocol::{SuiteModel, SuiteReport};

const CAVEAT: &str = "These tests assert what the code does today, right or wrong. Check each reply before you keep it.";
const MOST_NAMES: usize = 20;

pub fn render(summary: &Summary) -> String {
    summary.results.iter().map(for_driver).collect::<Vec<_>>().join("\n\n")
}

fn for_driver(result: &TestResult) -> String {
    let report = &result.report;
    let comment = |lines: Vec<String>| {
        lines.iter().map(|line| format!("// {}", printable(line))).collect::<Vec<_>>().join("\n")
    };
    let Some(suite) = &report.details.suite else {
        return comment(vec![
            format!(
                "{}: there are no suggestions. They need --existing-tests, or an adequate test whose states can all be listed.",
                result.id()
            ),
            format!("It is {}: {}", report.beside_claim(report.verdict), report.reason),
        ]);
    };
    let mut lines = vec![format!("{}:", result.id())];
    lines.extend(suite.describe(report.details.metric).into_iter().map(|line| format!("- {line}")));
    if suite.tests == 0 && suite.unscored.is_none() {
        lines.push("To score the tests that you have, pass --existing-tests.".to_owned());
    }
    lines.extend(report.warnings.iter().map(|warning| format!("Warning: {warning}.")));
    lines.extend(remarks(suite));
    if let Some(file) = result.file.as_ref().filter(|_| !suite.rust.is_empty()) {
        lines.push(format!("Paste them beside the driver, in {file}."));
    }
    [vec![comment(lines)], suite.rust.clone()].concat().join("\n\n")
}

fn remarks(suite: &SuiteReport) -> Vec<String> {
    let mut lines = Vec::new();
    if !suite.redundant.is_empty() {
        let names = text::list(&suite.redundant, MOST_NAMES);
        lines.push(format!(
            "These add nothing in this model, though they may check what it leaves out: {names}."
        ));
    }
    if suite.suggestions.is_empty() {
        return lines;
    }
    if suite.model == SuiteModel::Automaton {
        lines.push(format!(
            "With {} more, it scores {} on new sequences, and exercises {} of the transitions.",
            counted(suite.suggestions.len(), "test"),
            suite.bcr_with_suggestions.map_or("unknown".to_owned(), rate),
            whole_percent(suite.transition_coverage_with_suggestions),
        ));
    }
    lines.push(CAVEAT.to_owned());
    lines
}

/// For `assess`, which has no Rust to paste beside.
pub fn listing(suite: &SuiteReport) -> String {
    let mut lines = remarks(suite);
    for (number, actions) in (1..).zip(&suite.suggestions) {
        lines.push(format!("{number:>3}. {}", text::sequence(actions)));
    }
    lines.join("\n")
}
