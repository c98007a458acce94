//! A quiet build of a changed copy of the tests, whose messages say what to change next.

use super::CargoFlags;
use crate::interrupt::Interruptible;
use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, CompilerMessage, Message};
use std::process::Stdio;

#[derive(Default)]
pub struct Attempt {
    pub has_built: bool,
    pub artifacts: Vec<Artifact>,
    pub errors: Vec<CompilerMessage>,
    pub warnings: Vec<CompilerMessage>,
    /// By cargo itself.
    pub said: String,
}

impl Attempt {
    pub fn make(flags: &CargoFlags) -> Result<Self> {
        let arguments = ["test", "--no-run", "--quiet", "--message-format=json"];
        let mut cargo = flags.command(&arguments, "--profile");
        cargo.stdin(Stdio::null()).stderr(Stdio::piped());
        let output = cargo.capture().context("could not run cargo")?;
        let said = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        let mut attempt = Self { has_built: output.status.success(), said, ..Self::default() };
        for message in Message::parse_stream(&output.stdout[..]).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => attempt.artifacts.push(artifact),
                Message::CompilerMessage(it) => match it.message.level {
                    DiagnosticLevel::Error => attempt.errors.push(it),
                    DiagnosticLevel::Warning => attempt.warnings.push(it),
                    _ => {}
                },
                _ => {}
            }
        }
        Ok(attempt)
    }
}

/// Where the outermost macro was called.
pub fn call_site(span: &DiagnosticSpan) -> &DiagnosticSpan {
    span.expansion.as_ref().map_or(span, |expansion| call_site(&expansion.span))
}
