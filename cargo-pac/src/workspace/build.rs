//! Builds the test targets, and keeps those that hold adequacy tests.

use super::Selection;
use super::launch::{Launch, Launches};
use crate::api::Build;
use crate::exit::NothingRan;
use crate::interrupt::Interruptible;
use anyhow::{Context, Result, bail};
use cargo_metadata::{Artifact, Message, Metadata, Target};
use pac_runtime::__tooling::protocol::MARK;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

pub struct Binary {
    pub package: String,
    /// `lib`, `bin/NAME`, `test/NAME`, `example/NAME` or `bench/NAME`.
    pub target: String,
    pub executable: PathBuf,
    pub launch: Launch,
}

/// The package and label of a target that was built for testing.
pub type Built = (String, String);

/// The binaries that hold adequacy tests, and every target that was built.
pub fn binaries(
    artifacts: &[Artifact],
    selection: &Selection,
    metadata: &Metadata,
    scratch: &Path,
) -> Result<(Vec<Arc<Binary>>, Vec<Built>)> {
    let package = |artifact: &Artifact| {
        let member = metadata.packages.iter().find(|package| package.id == artifact.package_id);
        member.map_or(artifact.package_id.repr.clone(), |package| package.name.to_string())
    };
    let (mut marked, mut built) = (Vec::new(), Vec::new());
    for artifact in artifacts {
        let Some(executable) = artifact.executable.clone().filter(|_| artifact.profile.test) else {
            continue;
        };
        built.push((package(artifact), label(&artifact.target)));
        if holds(executable.as_std_path(), MARK)
            .with_context(|| format!("could not read {executable}"))?
        {
            marked.push((artifact, executable.into_std_path_buf()));
        }
    }
    if marked.is_empty() {
        return Ok((Vec::new(), built));
    }
    let launches = Launches::note(&selection.cargo, scratch)?;
    let binary = |(artifact, executable): (&Artifact, PathBuf)| {
        Ok(Arc::new(Binary {
            package: package(artifact),
            target: label(&artifact.target),
            launch: launches.of(&executable)?,
            executable,
        }))
    };
    Ok((marked.into_iter().map(binary).collect::<Result<_>>()?, built))
}

pub fn run(selection: &Selection) -> Result<Build> {
    let mut cargo = selection
        .cargo
        .command(&["test", "--no-run", "--message-format=json-render-diagnostics"], "--profile");
    let output = cargo
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .capture()
        .context("could not run cargo")?;
    let messages: Vec<Message> = Message::parse_stream(&output.stdout[..]).flatten().collect();
    if !output.status.success() {
        // Cargo reports on a build only once it has accepted the flags and resolved the dependencies.
        let began = messages.iter().any(|message| matches!(message, Message::BuildFinished(_)));
        if !began && selection.cargo.dependencies_resolve() {
            bail!("cargo refused these flags");
        }
        bail!(NothingRan("the build failed".to_owned()));
    }
    Ok(messages.into_iter().collect())
}

pub fn label(target: &Target) -> String {
    let kinds = [
        (target.is_bin(), "bin"),
        (target.is_test(), "test"),
        (target.is_example(), "example"),
        (target.is_bench(), "bench"),
    ];
    kinds
        .iter()
        .find(|(is, _)| *is)
        .map_or("lib".to_owned(), |(_, kind)| format!("{kind}/{}", target.name))
}

/// A binary holds its tests' names as text. One without the mark is never started, which matters
/// for `harness = false` targets: they may ignore `--list` and do anything.
pub fn holds(executable: &Path, mark: &str) -> io::Result<bool> {
    const CHUNK: u64 = 1 << 20;
    let (mut file, mut window) = (File::open(executable)?, Vec::new());
    while file.by_ref().take(CHUNK).read_to_end(&mut window)? > 0 {
        if memchr::memmem::find(&window, mark.as_bytes()).is_some() {
            return Ok(true);
        }
        window.drain(..window.len().saturating_sub(mark.len()));
    }
    Ok(false)
}
