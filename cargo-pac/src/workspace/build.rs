//! The test binaries of a build, and which of them hold adequacy tests.

use super::launch::{Launch, Launches};
use crate::cargo::{Build, CargoFlags, label, name_and_version};
use anyhow::{Context, Result};
use cargo_metadata::Artifact;
use pac_runtime::__protocol::MARK;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One target's compiled tests, and how to start them.
pub struct Binary {
    pub package: String,
    /// The target's [`label`].
    pub target: String,
    pub executable: PathBuf,
    pub launch: Launch,
    pub artifact: Artifact,
}

impl Binary {
    pub fn new(artifact: &Artifact, launches: &Launches) -> Result<Self> {
        let (package, target) = (name_and_version(artifact).0.to_owned(), label(&artifact.target));
        let executable = (artifact.executable.clone().map(PathBuf::from))
            .with_context(|| format!("cargo built no binary for {package} ({target})"))?;
        let launch = launches.of(&executable)?;
        Ok(Self { package, target, executable, launch, artifact: artifact.clone() })
    }
}

/// The test targets that hold adequacy tests.
pub fn with_drivers(build: &Build) -> Result<Vec<&Artifact>> {
    let mut marked = Vec::new();
    for artifact in build.tests() {
        let Some(path) = &artifact.executable else { continue };
        if holds(path.as_std_path(), MARK).with_context(|| format!("could not read {path}"))? {
            marked.push(artifact);
        }
    }
    Ok(marked)
}

/// The binaries that hold adequacy tests. `flags` made the build.
pub fn binaries(build: &Build, flags: &CargoFlags, scratch: &Path) -> Result<Vec<Arc<Binary>>> {
    let marked = with_drivers(build)?;
    if marked.is_empty() {
        return Ok(Vec::new());
    }
    let launches = Launches::note(flags, scratch)?;
    marked.into_iter().map(|artifact| Binary::new(artifact, &launches).map(Arc::new)).collect()
}

/// Whether the file holds `mark`. A binary holds its tests' names as text, and one without the mark
/// is never started. That matters for `harness = false` targets, which may ignore `--list`.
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
