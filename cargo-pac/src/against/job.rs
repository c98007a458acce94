//! What is to be built at the other revision, taken from today's build.

use super::{Revision, sources};
use crate::cargo::CargoFlags;
use crate::workspace::build::Binary;
use crate::workspace::{Session, Test};
use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Metadata, Package};
use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

/// The packages and test targets that are to be built at the revision, with today's build of them.
pub struct Job<'a> {
    pub revision: &'a Revision,
    pub metadata: &'a Metadata,
    pub flags: &'a CargoFlags,
    pub artifacts: &'a [Artifact],
    /// The packages that the flags select, which together decide the features.
    pub selected: Vec<&'a Package>,
    pub wanted: Vec<TestTarget<'a>>,
}

/// One of today's targets that holds selected tests.
pub struct TestTarget<'a> {
    pub package: &'a Package,
    pub binary: &'a Binary,
    /// The files that the compiler read for it.
    pub sources: BTreeSet<PathBuf>,
    pub tests: Vec<&'a str>,
}

impl fmt::Display for TestTarget<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.binary.package, self.binary.target)
    }
}

impl<'a> Job<'a> {
    pub fn new(session: &'a Session, revision: &'a Revision, tests: &[&'a Test]) -> Result<Self> {
        let (metadata, mut wanted) = (session.metadata, Vec::new());
        for binary in &session.binaries {
            let held = tests.iter().filter(|test| test.binary.executable == binary.executable);
            let tests: Vec<&str> = held.map(|test| test.id.name.as_str()).collect();
            if tests.is_empty() {
                continue;
            }
            let package = (session.package_of(&binary.artifact))
                .with_context(|| format!("{} is no member of this workspace", binary.package))?;
            let sources = sources::of(&binary.artifact, metadata.workspace_root.as_std_path());
            wanted.push(TestTarget { package, binary, sources, tests });
        }
        let selected = metadata.packages.iter().filter(|it| session.selects(it)).collect();
        let (flags, artifacts) = (&session.selection.cargo, &session.build.artifacts);
        Ok(Self { revision, metadata, flags, artifacts, selected, wanted })
    }

    /// The packages that hold selected tests.
    pub fn packages(&self) -> Vec<&Package> {
        let is_wanted =
            |package: &&Package| self.wanted.iter().any(|it| it.package.id == package.id);
        self.selected.iter().copied().filter(is_wanted).collect()
    }
}
