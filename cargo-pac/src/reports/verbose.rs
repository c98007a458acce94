//! The terminal report under `--verbose`: all that is known of each failure, a table, and what each pass rests on.

use super::brief::{decision, remarks_of_run};
use super::content::{self, CAVEAT};
use crate::gate::{Summary, TestResult};
use crate::terminal::{BAD, DOUBTFUL, style};
use anstyle::Style;
use pac_engine::text::{grouped, printable};
use pac_runtime::__protocol::Topic;
use pac_runtime::{Report, Verdict};
use std::fmt::Display;
use unicode_width::UnicodeWidthStr;

pub fn render(summary: &Summary) -> String {
    if let Some(result) = summary.standalone() {
        return standalone(result);
    }
    let (passes, failures): (Vec<_>, Vec<_>) =
        summary.results.iter().partition(|result| result.passed());
    let mut blocks: Vec<String> = failures.into_iter().map(failure).collect();
    if !summary.results.is_empty() {
        blocks.push(table(summary));
        blocks.extend(Some(content::claims(summary).join("\n")).filter(|text| !text.is_empty()));
        blocks.push(content::aggregates(summary).join("\n"));
    }
    let remarks: Vec<String> = (passes.iter().copied().filter_map(survey))
        .chain(summary.results.iter().filter(|it| it.report.passed()).flat_map(data))
        .chain(summary.results.iter().flat_map(suite))
        .chain(passes.iter().copied().flat_map(warnings))
        .chain(remarks_of_run(summary))
        .collect();
    blocks.extend((!remarks.is_empty()).then(|| remarks.join("\n")));
    blocks.extend(summary.passed().then(|| CAVEAT.to_owned()));
    blocks.push(decision(summary));
    format!("\n{}", blocks.join("\n\n"))
}

/// The report of a result from outside any package, which gets no table.
fn standalone(result: &TestResult) -> String {
    let mut blocks = vec![block(&result.report)];
    let suggestions = result.report.details.suite.iter().map(super::suggestions::listing);
    blocks.extend(suggestions.filter(|text| !text.is_empty()));
    if result.report.passed() && !result.passed() {
        blocks.push(failure(result));
    }
    blocks.join("\n\n")
}

/// A verdict explains itself. An adequate test that fails needs the gate's reasons.
fn failure(result: &TestResult) -> String {
    if !result.report.passed() {
        let plain = content::plain_command(result)
            .map(|command| format!("\n\nFor tests that call your type directly, run `{command}`."));
        // A verdict that says too little was explored is best read beside the code that was not.
        let facts = content::coverage(result)
            .into_iter()
            .filter(|_| result.report.verdict == Verdict::Inconclusive);
        let facts = String::from_iter(facts.map(|(label, fact)| format!("\n  {label:<9} {fact}")));
        return block(&result.report) + &facts + &plain.unwrap_or_default();
    }
    let reasons = result.failures().join("\n  ");
    format!("{BAD}stopped{BAD:#} {}\n  {reasons}", printable(&result.id().to_string()))
}

/// The whole report, with its verdict in colour.
pub fn block(report: &Report) -> String {
    let (verdict, style) = (report.verdict.to_string(), style(report.verdict));
    report.to_string().replacen(&verdict, &format!("{style}{verdict}{style:#}"), 1)
}

/// One line about a test, such as "note: shop: …".
pub(super) fn remark(label: impl Display, report: &Report, text: &str) -> String {
    format!("{label}: {}: {}", printable(&report.name), printable(text))
}

/// What an approximate pass rests on. A failure has said so in full.
fn survey(TestResult { report, .. }: &TestResult) -> Option<String> {
    Some(remark("approximate", report, &report.details.survey.as_ref()?.in_brief()))
}

/// What a pass drew, compared and called, and what it left out.
fn data(result: &TestResult) -> Vec<String> {
    const TOPICS: [Topic; 14] = [
        Topic::Accepted,
        Topic::Known,
        Topic::Fixed,
        Topic::Time,
        Topic::Trials,
        Topic::Rule,
        Topic::Laws,
        Topic::Arguments,
        Topic::Reference,
        Topic::Against,
        Topic::Note,
        Topic::Api,
        Topic::Code,
        Topic::NeverRan,
    ];
    let facts = content::facts(result).into_iter().filter(|(label, _)| TOPICS.contains(label));
    facts.map(|(label, fact)| remark(label, &result.report, &fact)).collect()
}

/// The table is about the driver's own test, so a suite gets lines of its own.
pub(super) fn suite(result: &TestResult) -> Vec<String> {
    let details = &result.report.details;
    let Some(suite) = &details.suite else { return Vec::new() };
    let has_advice = !suite.suggestions.is_empty() || !suite.gaps.is_empty();
    let advice = has_advice
        .then(|| "`cargo pac suggest`, with the same flags, writes tests to add".to_owned());
    let written = suite
        .ratchet
        .iter()
        .filter(|ratchet| ratchet.written)
        .map(|ratchet| ratchet.reason.clone());
    let lines = suite.describe(details.metric).into_iter().chain(advice).chain(written);
    lines.map(|line| remark("suite", &result.report, &line)).collect()
}

pub(super) fn warnings(TestResult { report, .. }: &TestResult) -> Vec<String> {
    let label = format!("{DOUBTFUL}warning{DOUBTFUL:#}");
    report.warnings.iter().map(|warning| remark(&label, report, warning)).collect()
}

/// The columns that are flush left. The others hold figures.
const WORDS: [&str; 4] = ["verdict", "claim", "test", "target"];

fn table(summary: &Summary) -> String {
    let heading = [
        "verdict",
        "claim",
        "test",
        "BCR",
        "at least",
        "with no states",
        "code",
        "states",
        "sequences",
        "target",
    ];
    let mut rows = vec![(Style::new().bold(), heading.map(str::to_owned), None)];
    for result @ TestResult { package, target, report, .. } in &summary.results {
        let cells = [
            report.verdict.to_string(),
            report.claim.map_or("-".to_owned(), |claim| claim.to_string()),
            printable(&report.name).into_owned(),
            content::score(report.bcr),
            content::score(report.bcr_lower),
            content::score(report.details.baseline),
            content::code(result),
            content::states(report),
            grouped(report.executions),
            printable(&format!("{package} {target}")).into_owned(),
        ];
        rows.push((style(report.verdict), cells, content::despite_score(result)));
    }
    for test in &summary.ignored {
        let (name, target) = (printable(&test.name), format!("{} {}", test.package, test.target));
        let cells = ["ignored", "", &name, "", "", "", "", "", "", &target];
        rows.push((Style::new(), cells.map(str::to_owned), None));
    }
    let width = |column: usize| rows.iter().map(|(_, cells, _)| cells[column].width()).max();
    let widths: Vec<usize> = (0..heading.len()).filter_map(width).collect();
    let line = |(style, cells, remark): &(Style, [String; 10], Option<String>)| {
        let cell = |(column, cell): (usize, &String)| {
            let gap = " ".repeat(widths[column] - cell.width());
            match column {
                0 => format!("{style}{cell}{style:#}{gap}"),
                _ if WORDS.contains(&heading[column]) => format!("{cell}{gap}"),
                _ => format!("{gap}{cell}"),
            }
        };
        let row = cells.iter().enumerate().map(cell).collect::<Vec<_>>().join("  ");
        let remark = remark.as_ref().map_or(String::new(), |remark| format!("\n  ^ {remark}"));
        format!("{}{remark}", row.trim_end())
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
