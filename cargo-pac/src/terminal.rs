//! Standard output holds the result and nothing else. All the rest goes to standard error.

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};
use pac_runtime::Verdict;
use serde::Serialize;
use std::io::{ErrorKind, Write};
use std::time::Duration;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// GitHub's runner takes this for the start of a command, anywhere in a line of any output.
const RUNNER_COMMAND: &str = "##[";

/// `text` with the bracket of each [`RUNNER_COMMAND`] escaped, as in a Rust string.
pub fn defused(text: &str) -> String {
    text.replace(RUNNER_COMMAND, r"##\u{5b}")
}

/// As [`defused`], for HTML and XML.
pub fn defused_markup(text: &str) -> String {
    text.replace(RUNNER_COMMAND, "##&#91;")
}

/// `value` as indented JSON, with JSON's own escape for the bracket of each [`RUNNER_COMMAND`].
pub fn defused_json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)?.replace(RUNNER_COMMAND, r"##\u005b"))
}

pub fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Adequate => GOOD,
        Verdict::Inconclusive | Verdict::Unscored => DOUBTFUL,
        _ => BAD,
    }
}

pub fn choose_color(choice: ColorChoice) {
    match choice {
        ColorChoice::Auto => anstream::ColorChoice::Auto,
        ColorChoice::Always => anstream::ColorChoice::Always,
        ColorChoice::Never => anstream::ColorChoice::Never,
    }
    .write_global();
}

/// `text` in lines that fit the terminal. The first starts with `first`, and the others with `later`.
pub fn wrapped(text: &str, first: &str, later: &str) -> String {
    const WIDEST: usize = 120;
    let width =
        terminal_size::terminal_size_of(std::io::stdout()).map_or(WIDEST, |it| it.0.0.into());
    let options = textwrap::Options::new(width.min(WIDEST))
        .initial_indent(first)
        .subsequent_indent(later)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    // GitHub's runner takes `::` at the start of a line for a command, so a line never breaks before one.
    textwrap::fill(&text.replace(" ::", "\u{a0}::"), options).replace("\u{a0}::", " ::")
}

/// Text for people, whose colours are dropped where they are not wanted.
pub fn show(text: &str) -> Result<()> {
    finish(writeln!(anstream::stdout(), "{}", defused(text)))
}

/// Text for programs, byte for byte.
pub fn emit(text: &str) -> Result<()> {
    finish(writeln!(std::io::stdout(), "{}", text.trim_end_matches('\n')))
}

pub fn emit_json(value: &impl Serialize) -> Result<()> {
    emit(&defused_json(value)?)
}

/// A reader that has seen enough, such as `head`, must not change the exit status.
fn finish(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("could not write to standard output"),
    }
}

pub fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", defused(text));
}

/// A line of progress, laid out as cargo's own are.
pub fn status(verb: &str, text: &str) {
    note(&format!("{verb:>12} {text}"));
}

/// Lays `bar` out by one of indicatif's templates, and keeps it moving until it is finished.
pub fn animate(bar: &ProgressBar, template: &str) -> Result<()> {
    bar.set_style(ProgressStyle::with_template(template)?.progress_chars("=> "));
    bar.enable_steady_tick(Duration::from_millis(200));
    Ok(())
}

pub fn warn(text: &str) {
    note(&format!("{DOUBTFUL}warning{DOUBTFUL:#}: {text}"));
}

pub fn error(text: &str) {
    note(&format!("{BAD}error{BAD:#}: {text}"));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defused_text_is_no_command_and_reads_back_the_same() {
        let text = "a ###[error]b";
        let (rust, json) = (defused(&format!("{text:?}")), defused_json(&text).unwrap());
        let xml = defused_markup(&format!("<p>{text}</p>"));
        assert!([&rust, &json, &xml].iter().all(|it| !it.contains(RUNNER_COMMAND)));
        assert_eq!(syn::parse_str::<syn::LitStr>(&rust).unwrap().value(), text);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
        assert_eq!(roxmltree::Document::parse(&xml).unwrap().root_element().text(), Some(text));
    }
}
