//! GitHub Actions: annotations, and the step summary.

use super::content::{self, CAVEAT};
use super::markdown;
use crate::exit::Exit;
use crate::gate::{Summary, TestResult};
use crate::terminal;
use pac_engine::text::{printable, shortened};
use pac_runtime::__protocol::{Fact, Topic};
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

/// GitHub shows this many annotations of a level for a step, and drops the rest in silence.
const MOST_OF_A_LEVEL: usize = 10;
/// GitHub cuts off the rest of an annotation.
const MOST_MESSAGE_CHARACTERS: usize = 4_096;
/// GitHub rejects a larger step summary whole.
const MOST_SUMMARY_BYTES: usize = 1 << 20;
/// A fact of this topic is shown without its label.
const PLAIN: Topic = Topic::Failed;

/// A message that GitHub shows beside a run, and at the driver's line if it is about one test.
struct Annotation<'r> {
    about: Option<&'r TestResult>,
    message: String,
}

impl Annotation<'_> {
    fn general(message: &str) -> Self {
        Self { about: None, message: fitted(vec![(PLAIN, printable(message).into_owned())]) }
    }

    fn command(&self, level: &str) -> String {
        let title = self.about.map_or("cargo pac".to_owned(), |result| result.id().to_string());
        let mut properties = format!("title={}", property(&title));
        if let Some(TestResult { file: Some(file), line, .. }) = self.about {
            properties += &format!(",file={}", property(file));
            properties.extend(line.map(|line| format!(",line={line}")));
        }
        format!("::{level} {properties}::{}\n", data(&self.message))
    }
}

/// What went wrong, the calls as Rust, and what to do. The job's summary has what the score rests on.
fn failure(result: &TestResult) -> Vec<Fact> {
    let (mut facts, rest) = content::facts_in_two(result);
    let report = &result.report;
    let calls = report.witness.as_ref().and_then(|it| result.calls.get(it));
    let calls = calls.into_iter().flatten().map(|it| (PLAIN, format!("    {}", printable(it))));
    let first = facts.len().min(1);
    facts.splice(first..first, calls);
    let shown = [
        Topic::Score(report.details.metric),
        Topic::Snapshot,
        Topic::Saved,
        Topic::Note,
        Topic::Suite,
    ];
    facts.extend(rest.into_iter().filter(|it| shown.contains(&it.0)));
    facts
}

/// A line for each fact. The longest are cut until all fit, but never the command to rerun.
fn fitted(facts: Vec<Fact>) -> String {
    let line = |(label, fact): &Fact, most: usize| {
        let line = if *label == PLAIN { fact.clone() } else { format!("{label}: {fact}") };
        if *label == Topic::Rerun { line } else { shortened(&line, most).into_owned() }
    };
    let message = |most| Vec::from_iter(facts.iter().map(|fact| line(fact, most))).join("\n");
    let cuts = (0..=MOST_MESSAGE_CHARACTERS).rev().step_by(32);
    let fitting = cuts.map(message).find(|it| it.encode_utf16().count() <= MOST_MESSAGE_CHARACTERS);
    fitting.unwrap_or_else(|| message(0))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}

/// Workflow commands, a line each. The first is the gate's one-line decision.
pub fn annotations(summary: &Summary) -> String {
    let (mut errors, mut warnings, mut notices) = (Vec::new(), Vec::new(), Vec::new());
    // Under `--report-only`, nothing is red.
    let failures = if summary.exit() == Exit::Passed { &mut warnings } else { &mut errors };
    if summary.passed() {
        notices.push(Annotation::general(&format!("{}. {CAVEAT}", summary.headline())));
    } else {
        failures.push(Annotation::general(&summary.headline()));
    }
    failures.extend(summary.problems.iter().map(|problem| Annotation::general(problem)));
    let (passed, failed): (Vec<_>, Vec<_>) = summary.results.iter().partition(|r| r.passed());
    for result in failed {
        failures.push(Annotation { about: Some(result), message: fitted(failure(result)) });
    }
    for result in passed.into_iter().filter(|result| !result.report.warnings.is_empty()) {
        let lines = result.report.warnings.iter().map(|line| (PLAIN, printable(line).into_owned()));
        warnings.push(Annotation { about: Some(result), message: fitted(lines.collect()) });
    }
    notices.extend(summary.notes.iter().map(|note| Annotation::general(note)));
    let mut levels = [("error", errors), ("warning", warnings), ("notice", notices)];
    if summary.passed() {
        levels.reverse();
    }
    levels.into_iter().map(|(level, annotations)| commands(level, annotations)).collect()
}

fn commands(level: &str, mut annotations: Vec<Annotation>) -> String {
    if annotations.len() > MOST_OF_A_LEVEL {
        let rest = annotations.split_off(MOST_OF_A_LEVEL - 1).len();
        annotations.push(Annotation::general(&format!("and {rest} more; see the job's summary")));
    }
    annotations.iter().map(|annotation| annotation.command(level)).collect()
}

/// The user did not name this file, so a failure to write it does not decide the gate.
pub fn append_step_summary(summary: &Summary) {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return;
    };
    if let Err(error) = append(path.as_ref(), summary) {
        terminal::note(&format!("{}: no step summary was written: {error}", path.display()));
    }
}

fn append(path: &Path, summary: &Summary) -> io::Result<()> {
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    let room = MOST_SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize);
    let text = format!("\n{}", markdown::render(summary, room.saturating_sub(1)));
    if text.len() > room {
        return Err(io::Error::other("it is already at GitHub's limit of 1 MiB"));
    }
    file.write_all(text.as_bytes())
}
