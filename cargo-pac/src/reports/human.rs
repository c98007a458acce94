//! The terminal report: what went wrong, then a table, then one line.

use crate::gate::{Aggregate, Summary, TestResult};
use crate::terminal::{BAD, DOUBTFUL, GOOD};
use anstyle::Style;
use pac_runtime::__private::text::{grouped, percent, printable, rate};
use pac_runtime::{Report, Verdict};

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Adequate => GOOD,
        Verdict::Inconclusive => DOUBTFUL,
        _ => BAD,
    }
}

pub fn render(summary: &Summary) -> String {
    let (passes, failures): (Vec<_>, Vec<_>) =
        summary.results.iter().partition(|result| result.passed());
    let mut blocks: Vec<String> = failures.into_iter().map(failure).collect();
    if !summary.results.is_empty() {
        blocks.push(table(summary));
        let packages = summary.packages.iter().filter(|_| summary.packages.len() > 1);
        let lines: Vec<String> = packages.chain([&summary.total]).map(aggregate).collect();
        blocks.push(lines.join("\n"));
    }
    let remarks: Vec<String> = (summary.results.iter().flat_map(suite))
        .chain(passes.into_iter().flat_map(warnings))
        .chain(summary.notes.iter().map(|note| format!("note: {}", printable(note))))
        .chain(
            summary.problems.iter().map(|text| format!("{BAD}problem{BAD:#}: {}", printable(text))),
        )
        .collect();
    blocks.extend((!remarks.is_empty()).then(|| remarks.join("\n")));
    let style = if summary.passed() { GOOD } else { BAD };
    blocks.push(format!("{style}{}", summary.headline().replacen(':', &format!("{style:#}:"), 1)));
    format!("\n{}", blocks.join("\n\n"))
}

/// A result from outside any package.
pub fn alone(result: &TestResult) -> String {
    let suggestions = result
        .report
        .details
        .suite
        .as_ref()
        .map(super::suggestions::listing)
        .filter(|text| !text.is_empty());
    let stopped = (result.report.passed() && !result.passed()).then(|| failure(result));
    [Some(block(&result.report)), suggestions, stopped]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// A verdict explains itself. An adequate test that fails needs the gate's reasons.
fn failure(result: &TestResult) -> String {
    if !result.report.passed() {
        return block(&result.report);
    }
    let reasons: Vec<String> = result.failures();
    format!(
        "{BAD}stopped{BAD:#} {}\n  {}",
        printable(&result.id().to_string()),
        reasons.join("\n  ")
    )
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

/// The whole report, with its verdict in colour.
fn block(report: &Report) -> String {
    let (verdict, style) = (report.verdict.to_string(), style(report.verdict));
    report.to_string().replacen(&verdict, &format!("{style}{verdict}{style:#}"), 1)
}

/// The table is about the driver's own test, so a suite gets lines of its own.
fn suite(result: &TestResult) -> Vec<String> {
    let Report { name, details, .. } = &result.report;
    let Some(suite) = &details.suite else { return Vec::new() };
    let advice = if suite.suggestions.is_empty() { "" } else { "; see `cargo pac suggest`" };
    let written = suite
        .ratchet
        .iter()
        .filter(|ratchet| ratchet.written)
        .map(|ratchet| ratchet.reason.clone());
    let lines = [format!("{}{advice}", suite.describe(details.metric))].into_iter().chain(written);
    lines.map(|line| printable(&format!("suite: {name}: {line}")).into_owned()).collect()
}

fn warnings(result: &TestResult) -> impl Iterator<Item = String> {
    let name = printable(&result.report.name);
    result.report.warnings.iter().map(move |warning| {
        format!("{DOUBTFUL}warning{DOUBTFUL:#}: {name}: {}", printable(warning))
    })
}

fn table(summary: &Summary) -> String {
    let figure = |value: Option<f64>| value.map_or("-".to_owned(), rate);
    let heading =
        ["verdict", "test", "BCR", "at least", "baseline", "states", "executions", "target"];
    let mut rows = vec![(Style::new().bold(), heading.map(str::to_owned))];
    for TestResult { package, target, report, .. } in &summary.results {
        let cells = [
            report.verdict.to_string(),
            printable(&report.name).into_owned(),
            figure(report.bcr),
            figure(report.bcr_lower),
            figure(report.details.baseline),
            grouped(report.states),
            grouped(report.executions),
            printable(&format!("{package} {target}")).into_owned(),
        ];
        rows.push((style(report.verdict), cells));
    }
    for test in &summary.ignored {
        let (name, target) = (printable(&test.name), format!("{} {}", test.package, test.target));
        rows.push((
            Style::new(),
            ["ignored", &name, "", "", "", "", "", &target].map(str::to_owned),
        ));
    }
    let width = |column: usize| {
        rows.iter().map(|(_, cells)| cells[column].chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..heading.len()).map(width).collect();
    let line = |(style, cells): &(Style, [String; 8])| {
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| match column {
            0 => format!("{style}{cell:<width$}{style:#}"),
            1 => format!("{cell:<width$}"),
            7 => cell.clone(),
            _ => format!("{cell:>width$}"),
        };
        cells.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ")
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
