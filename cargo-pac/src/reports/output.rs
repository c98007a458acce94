//! The flags that choose reports, and where each goes.

use super::content::CAVEAT;
use super::{brief, explanation, github, html, json, junit, lcov, markdown, suggestions, verbose};
use crate::exit;
use crate::gate::Summary;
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
    /// [`terminal::show`] defuses the formats that are only ever printed.
    fn render(self, summary: &Summary, is_verbose: bool) -> Result<String> {
        let for_people = if is_verbose { verbose::render } else { brief::render };
        Ok(match self {
            Self::Human => for_people(summary),
            Self::Github => github::annotations(summary) + &for_people(summary),
            Self::Json => terminal::defused_json(&json::render(summary)?)?,
            Self::Junit => terminal::defused_markup(&junit::render(summary)?),
            Self::Html => terminal::defused_markup(&html::render(summary)?),
            Self::Markdown => markdown::render(summary, usize::MAX),
            Self::Lcov => terminal::defused(&lcov::render(summary)),
        })
    }
}

/// The flags that choose which reports are printed and written.
#[derive(clap::Args)]
#[group(id = "reports")]
pub struct Output {
    /// What to print on standard output; `github` also writes the step summary
    #[arg(long, default_value = "human", help_heading = "Reports")]
    format: Format,

    /// Print all that each test found out, and what its score rests on
    #[arg(short, long, env = "PAC_VERBOSE", value_parser = clap::builder::FalseyValueParser::new(), hide_env_values = true, help_heading = "Reports")]
    verbose: bool,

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

    pub fn has_lcov(&self) -> bool {
        self.lcov.is_some()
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
                terminal::show(&text)
            }
            Format::Json => {
                let results = Vec::from_iter(results.map(explanation::as_json));
                let all = serde_json::json!({ "version": RESULT_VERSION, "results": results });
                terminal::emit_json(&all)
            }
            _ => self.print(summary),
        };
        self.write_files(summary, printed)
    }

    /// Prints the suggested tests in place of the report.
    pub fn suggest(&self, summary: &Summary) -> Result<()> {
        let printed = terminal::show(suggestions::render(summary).trim_end_matches('\n'));
        self.write_files(summary, printed)
    }

    pub fn publish(&self, summary: &Summary) -> Result<()> {
        self.write_files(summary, self.print(summary))
    }

    /// A failure to print, or to write one file, does not cost the other files their report.
    fn write_files(&self, summary: &Summary, printed: Result<()>) -> Result<()> {
        let write = |(format, path): (Format, &PathBuf)| {
            Ok(write_atomically(path, &format.render(summary, self.verbose)?)?)
        };
        exit::all_of([printed].into_iter().chain(self.destinations().map(write)))
    }

    fn print(&self, summary: &Summary) -> Result<()> {
        let text = self.format.render(summary, self.verbose)?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggesting_tests_writes_the_report_files_too() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("report.xml");
        let junit = Some(path.clone());
        let output = Output {
            format: Format::Human,
            verbose: false,
            junit,
            html: None,
            markdown: None,
            lcov: None,
        };
        output.suggest(&Summary::new(Vec::new(), Vec::new())).unwrap();
        assert!(is_report(&std::fs::read_to_string(path).unwrap()));
    }
}
