//! What cargo reports about a build, and the ways to read it.

use crate::interrupt::Interruptible;
use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use cargo_metadata::{Artifact, BuildScript, CompilerMessage, Message, PackageId, Target};
use std::process::{Command, Stdio};

/// The outcome of one cargo command that compiles code, whether it succeeded or not.
#[derive(Default)]
pub struct Build {
    pub has_succeeded: bool,
    /// Cargo accepted the flags and resolved the dependencies.
    pub has_begun: bool,
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<BuildScript>,
    /// The compiler's errors and warnings.
    pub messages: Vec<CompilerMessage>,
    /// Cargo's own words, if the command piped them.
    pub stderr: String,
}

impl Build {
    /// Runs a command that prints its messages as JSON.
    pub fn run(cargo: &mut Command) -> Result<Self> {
        let output = cargo.stdin(Stdio::null()).capture().context("could not run cargo")?;
        let stderr = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        let mut build = Self { has_succeeded: output.status.success(), stderr, ..Self::default() };
        for message in Message::parse_stream(&output.stdout[..]).flatten() {
            match message {
                Message::CompilerArtifact(artifact) => build.artifacts.push(artifact),
                Message::BuildScriptExecuted(script) => build.scripts.push(script),
                Message::CompilerMessage(message) => build.messages.push(message),
                Message::BuildFinished(_) => build.has_begun = true,
                _ => {}
            }
        }
        Ok(build)
    }

    /// The targets that were compiled as tests.
    pub fn tests(&self) -> impl Iterator<Item = &Artifact> {
        self.artifacts.iter().filter(|it| it.profile.test)
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.messages.iter().map(|it| &it.message)
    }

    pub fn errors(&self) -> impl Iterator<Item = &CompilerMessage> + Clone {
        let levels = [DiagnosticLevel::Error, DiagnosticLevel::Ice];
        self.messages.iter().filter(move |it| levels.contains(&it.message.level))
    }
}

/// An error's code, such as `E0063`, or a lint's name. It is empty if there is neither.
pub fn code(diagnostic: &Diagnostic) -> &str {
    diagnostic.code.as_ref().map_or("", |it| &it.code)
}

pub fn primary_span(diagnostic: &Diagnostic) -> Option<&DiagnosticSpan> {
    diagnostic.spans.iter().find(|span| span.is_primary)
}

/// Where the outermost macro was called.
pub fn call_site(span: &DiagnosticSpan) -> &DiagnosticSpan {
    span.expansion.as_ref().map_or(span, |expansion| call_site(&expansion.span))
}

/// The manifest's key for targets of this kind: `lib`, `bin`, `test`, `example` or `bench`.
pub fn kind(target: &Target) -> &'static str {
    let kinds = [
        (target.is_bin(), "bin"),
        (target.is_test(), "test"),
        (target.is_example(), "example"),
        (target.is_bench(), "bench"),
    ];
    kinds.into_iter().find_map(|(is, kind)| is.then_some(kind)).unwrap_or("lib")
}

/// A target as reports name it: `lib`, `bin/NAME`, `test/NAME`, `example/NAME` or `bench/NAME`.
pub fn label(target: &Target) -> String {
    match kind(target) {
        "lib" => "lib".to_owned(),
        kind => format!("{kind}/{}", target.name),
    }
}

/// The name and version of the artifact's package. Both are empty if cargo's id has a form that is not known.
pub fn name_and_version(artifact: &Artifact) -> (&str, &str) {
    // An id ends in `#name@version`; or in `/name#version`, where the folder has the name.
    let PackageId { repr } = &artifact.package_id;
    let (url, fragment) = repr.rsplit_once('#').unwrap_or_default();
    let folder = url.split('?').next().and_then(|path| path.rsplit('/').next());
    fragment.split_once('@').unwrap_or((folder.unwrap_or_default(), fragment))
}
