//! The terminal report: a diagnostic for each failure, a line for each pass, and the decision.

use super::content::CAVEAT;
use super::{diagnostic, verbose};
use crate::gate::{Summary, TestResult};
use crate::terminal::{self, BAD, GOOD, style};
use pac_engine::text::{counted, printable, rate, whole_percent};
use pac_runtime::__protocol::Topic;
use std::collections::BTreeSet;
use unicode_width::UnicodeWidthStr;

/// The facts of a pass that say what it wrote, left untested or was asked for.
const SHOWN: [Topic; 6] =
    [Topic::Accepted, Topic::Known, Topic::Fixed, Topic::Time, Topic::Trials, Topic::Against];

pub fn render(summary: &Summary) -> String {
    if summary.standalone().is_some() {
        return verbose::render(summary);
    }
    let (passes, failures): (Vec<_>, Vec<_>) = summary.results.iter().partition(|it| it.passed());
    let mut blocks = Vec::from_iter(failures.into_iter().map(diagnostic::render));
    // A test that a threshold has stopped may have written files too.
    let remarks = (summary.results.iter().filter(|it| it.report.passed()).flat_map(remarks))
        .chain(summary.results.iter().flat_map(verbose::suite))
        .chain(remarks_of_run(summary));
    let ignored =
        summary.ignored.iter().map(|it| format!("ignored   {}", printable(&it.to_string())));
    let wrapped = |line: String| terminal::wrapped(&line, "", "  ");
    let mut lines = rows(&passes, summary.packages.len() > 1);
    lines.extend(ignored.chain(remarks.map(wrapped)));
    blocks.push(lines.join("\n"));
    let mut ending = Vec::new();
    if summary.passed() {
        ending.push(wrapped(legend(&passes)));
    }
    // Scripts read the last line, so it is never wrapped.
    ending.push(decision(summary));
    blocks.push(ending.join("\n"));
    blocks.retain(|it| !it.is_empty());
    blocks.join("\n\n")
}

/// What the score means and needs, what a pass says, and what `--verbose` would add about what the tests left out.
fn legend(passes: &[&TestResult]) -> String {
    let scored = passes.iter().filter(|it| it.report.bcr.is_some());
    let needed = BTreeSet::from_iter(scored.map(|it| rate(it.threshold())));
    let score = needed.first().map(|least| {
        let more = if needed.len() > 1 { ", or more in some tests" } else { "" };
        format!("BCR is how often a model of your code predicts new answers; a pass needs at least {least}{more}.")
    });
    let details = passes.iter().map(|it| &it.report.details);
    let notes = details.map(|it| it.notes.len().saturating_sub(it.urgent_notes.len())).sum();
    let has_gaps = passes.iter().any(|it| it.code.as_ref().is_some_and(|it| it.share() < 1.0));
    let hidden = [
        has_gaps.then(|| "the code that never ran".to_owned()),
        (notes > 0).then(|| counted(notes, "more note")),
    ];
    let hidden = hidden.into_iter().flatten().reduce(|code, notes| format!("{code} and {notes}"));
    let more = hidden.map(|it| format!("`--verbose` shows {it}."));
    Vec::from_iter([score, Some(CAVEAT.to_owned()), more].into_iter().flatten()).join(" ")
}

/// The last line.
pub(super) fn decision(summary: &Summary) -> String {
    let style = if summary.passed() { GOOD } else { BAD };
    format!("{style}{}", summary.headline().replacen(':', &format!("{style:#}:"), 1))
}

/// The notes and problems that belong to no one test.
pub(super) fn remarks_of_run(summary: &Summary) -> impl Iterator<Item = String> {
    let notes = summary.notes.iter().map(|note| format!("note: {}", printable(note)));
    notes.chain(summary.problems.iter().map(|it| format!("{BAD}problem{BAD:#}: {}", printable(it))))
}

/// A line for each pass, with its parts in columns. A column that no test has takes no room.
fn rows(passes: &[&TestResult], names_packages: bool) -> Vec<String> {
    let cells = Vec::from_iter(passes.iter().map(|it| cells(it, names_packages)));
    let width = |column: usize| cells.iter().map(|it| it[column].width()).max().unwrap_or(0);
    let widths: [usize; 5] = std::array::from_fn(width);
    let row = |(result, cells): (&&TestResult, &[String; 5])| {
        let padded = cells.iter().zip(widths).filter(|it| it.1 > 0);
        let padded =
            padded.map(|(cell, width)| format!("  {cell}{}", " ".repeat(width - cell.width())));
        let (verdict, style) = (result.report.verdict, style(result.report.verdict));
        format!("{style}{verdict}{style:#}{}", String::from_iter(padded).trim_end())
    };
    passes.iter().zip(&cells).map(row).collect()
}

fn cells(result @ TestResult { report, .. }: &TestResult, names_package: bool) -> [String; 5] {
    let package = if names_package { format!("{} ", result.package) } else { String::new() };
    let bound = report.bcr_lower.map_or(String::new(), |it| format!(", at least {}", rate(it)));
    let score =
        report.bcr.map(|it| format!("{} {}{bound}", report.details.metric.name(), rate(it)));
    let code = match (&result.code, &result.unmeasured) {
        (Some(code), _) => format!("{} of lines ran", whole_percent(code.share())),
        (None, Some(_)) => "lines not measured".to_owned(),
        (None, None) => String::new(),
    };
    let laws = report.details.laws.iter().filter(|it| it.checks > 0 && !it.is_broken).count();
    [
        printable(&(package + &report.name)).into_owned(),
        score.unwrap_or("no score".to_owned()),
        code,
        if laws > 0 { format!("{} held", counted(laws, "law")) } else { String::new() },
        format!("{:.1} s", result.seconds),
    ]
}

/// What a pass needs to say beside its line.
fn remarks(result @ TestResult { report, .. }: &TestResult) -> Vec<String> {
    let facts = report.facts().into_iter().filter(|(label, _)| SHOWN.contains(label));
    // A denied warning has been told as a failure.
    let mut lines = if result.denies_warnings { Vec::new() } else { verbose::warnings(result) };
    lines.extend(facts.map(|(label, fact)| verbose::remark(label, report, &fact)));
    lines.extend(
        report.details.urgent_notes.iter().map(|it| verbose::remark(Topic::Note, report, it)),
    );
    lines
}
