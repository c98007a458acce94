//! The flags that choose reports, and where each goes.

use super::content::{CAVEAT, DEFUSED};
use super::{explanation, github, html, human, json, junit, lcov, markdown};
use crate::exit;
use crate::gate::{Summary, TestResult};
use crate::terminal;
use anyhow::Result;
use pac_engine::files::write_atomically;
use pac_runtime::__protocol::RESULT_VERSION;
use std::path::PathBuf;

/// A format in which results can be reported.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Human,
    Json,
    Junit,
    Github,
    Markdown,
    Html,
    Lcov,
}

impl Format {
    /// GitHub's runner obeys `##[` anywhere in a line of any output, so each format spells that
    /// bracket with an escape of its own.
    fn defuse(self, text: &str) -> String {
        let escaped = match self {
            Self::Human | Self::Github | Self::Markdown | Self::Lcov => DEFUSED,
            Self::Json => r"##\u005b",
            Self::Junit | Self::Html => "##&#91;",
        };
        text.replace("##[", escaped)
    }
}

/// The flags that choose which reports are printed and written.
#[derive(clap::Args)]
#[group(id = "reports")]
pub struct Output {
    /// What to print on standard output; `github` also writes the step summary
    #[arg(long, default_value = "human", help_heading = "Reports")]
    format: Format,

    /// Also write JUnit XML here
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    junit: Option<PathBuf>,

    /// Also write a self-contained page with state diagrams here
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    html: Option<PathBuf>,

    /// Also write Markdown here
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    markdown: Option<PathBuf>,
    /// Also write here which lines the tests ran, in the lcov format
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    lcov: Option<PathBuf>,
}

impl Output {
    /// The files that publishing will write.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.destinations().map(|(_, path)| path)
    }

    fn destinations(&self) -> impl Iterator<Item = (Format, &PathBuf)> {
        [
            (Format::Junit, &self.junit),
            (Format::Html, &self.html),
            (Format::Markdown, &self.markdown),
            (Format::Lcov, &self.lcov),
        ]
        .into_iter()
        .filter_map(|(format, path)| Some((format, path.as_ref()?)))
    }

    pub fn is_human(&self) -> bool {
        self.format == Format::Human
    }

    pub fn is_json(&self) -> bool {
        self.format == Format::Json
    }

    /// Whether a report will show explanations.
    pub fn has_page(&self) -> bool {
        self.format == Format::Html || self.html.is_some()
    }

    /// Prints explanations in place of the report for people, or of the JSON.
    pub fn explain(&self, summary: &Summary) -> Result<()> {
        let results = summary.results.iter();
        let printed = match self.format {
            Format::Human => {
                let text = results.map(explanation::screen).collect::<Vec<_>>().join("\n\n");
                terminal::show(&self.format.defuse(&text))
            }
            Format::Json => {
                let results = Vec::from_iter(results.map(explanation::as_json));
                let all = serde_json::json!({ "version": RESULT_VERSION, "results": results });
                terminal::emit(&self.format.defuse(&format!("{all:#}")))
            }
            _ => self.print(summary, None),
        };
        exit::all_of([printed, self.write(summary, None)])
    }

    pub fn publish(&self, summary: &Summary) -> Result<()> {
        self.deliver(summary, None)
    }

    /// A result from outside any workspace. Its JSON is the one result, and its text has no table.
    pub fn publish_one(&self, result: &TestResult) -> Result<()> {
        self.deliver(&Summary::new(vec![result.clone()], Vec::new()), Some(result))
    }

    /// One destination's failure does not cost the others their report.
    fn deliver(&self, summary: &Summary, alone: Option<&TestResult>) -> Result<()> {
        exit::all_of([self.print(summary, alone), self.write(summary, alone)])
    }

    fn write(&self, summary: &Summary, alone: Option<&TestResult>) -> Result<()> {
        let write = |(format, path): (_, &PathBuf)| {
            Ok(write_atomically(path, &render(format, summary, alone)?)?)
        };
        exit::all_of(self.destinations().map(write))
    }

    fn print(&self, summary: &Summary, alone: Option<&TestResult>) -> Result<()> {
        let text = render(self.format, summary, alone)?;
        match self.format {
            Format::Human => terminal::show(&text),
            Format::Github => {
                github::append_step_summary(summary);
                terminal::show(&text)
            }
            _ => terminal::emit(&text),
        }
    }
}

/// Whether a file that starts like this is a report, of this release or an earlier one.
pub fn is_report(opening: &str) -> bool {
    opening.starts_with("<?xml") && opening.contains("<testsuites name=\"cargo-pac\"")
        || opening.starts_with("<!doctype html>") && opening.contains("<title>Test adequacy: ")
        || opening.starts_with(lcov::OPENING)
        || opening.starts_with(&format!("## Test adequacy\n\n{CAVEAT}"))
}

fn render(format: Format, summary: &Summary, alone: Option<&TestResult>) -> Result<String> {
    let human = || alone.map_or_else(|| human::render(summary), human::alone);
    Ok(format.defuse(&match (format, alone) {
        (Format::Human, _) => human(),
        (Format::Github, _) => github::annotations(summary) + &human(),
        (Format::Json, None) => json::render(summary)?,
        (Format::Json, Some(result)) => serde_json::to_string_pretty(&json::alone(result)?)?,
        (Format::Junit, _) => junit::render(summary)?,
        (Format::Markdown, _) => markdown::render(summary, usize::MAX),
        (Format::Lcov, _) => lcov::render(summary),
        (Format::Html, _) => html::render(summary)?,
    }))
}
