//! The terminal report: what went wrong, then a table, then one line.

use crate::gate::{Summary, TestResult};
use crate::terminal::{BAD, DOUBTFUL, GOOD};
use anstyle::Style;
use pac_runtime::__private::text::{grouped, printable, rate};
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
        summary.results.iter().partition(|result| result.report.passed());
    let mut blocks: Vec<String> = failures.iter().map(|result| block(&result.report)).collect();
    blocks.push(table(summary));
    let warnings: Vec<String> = passes.iter().flat_map(|result| warnings(result)).collect();
    blocks.extend((!warnings.is_empty()).then(|| warnings.join("\n")));
    let (style, word) = if summary.passed() { (GOOD, "passed") } else { (BAD, "failed") };
    blocks.push(format!(
        "{style}{word}{style:#}: {} of {} adequate",
        passes.len(),
        summary.results.len()
    ));
    format!("\n{}", blocks.join("\n\n"))
}

/// The whole report, with its verdict in colour.
pub fn block(report: &Report) -> String {
    let (verdict, style) = (report.verdict.to_string(), style(report.verdict));
    report.to_string().replacen(&verdict, &format!("{style}{verdict}{style:#}"), 1)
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
            format!("{package} {target}"),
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
