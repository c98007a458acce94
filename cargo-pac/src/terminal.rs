//! Standard output holds the result and nothing else. All the rest goes to standard error.

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use clap::ColorChoice;
use pac_runtime::Verdict;
use std::io::{ErrorKind, Write};

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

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

/// Text for people, whose colours are dropped where they are not wanted.
pub fn show(text: &str) -> Result<()> {
    finish(writeln!(anstream::stdout(), "{text}"))
}

/// Text for programs, byte for byte.
pub fn emit(text: &str) -> Result<()> {
    finish(writeln!(std::io::stdout(), "{}", text.trim_end_matches('\n')))
}

/// A reader that has seen enough, such as `head`, must not change the exit status.
fn finish(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context("could not write to standard output"),
    }
}

pub fn note(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// A line of progress, laid out as cargo's own are.
pub fn status(verb: &str, text: &str) {
    note(&format!("{verb:>12} {text}"));
}

pub fn warn(text: &str) {
    note(&format!("{DOUBTFUL}warning{DOUBTFUL:#}: {text}"));
}

pub fn error(text: &str) {
    note(&format!("{BAD}error{BAD:#}: {text}"));
}
