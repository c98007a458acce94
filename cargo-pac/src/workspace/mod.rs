//! Finds and runs a workspace's adequacy tests: build through cargo, list, then one process a test.

pub mod build;
mod compile;
mod crash;
mod execute;
pub mod launch;
pub mod list;
mod nextest;
pub mod origin;
mod process;
mod reruns;
mod selection;
mod stems;
mod stored;

pub use list::Test;
pub use selection::Selection;

use crate::cargo::{Build, CargoFlags, Crates};
use crate::coverage::Measurement;
use crate::formats;
use crate::interrupt::Scratch;
use anyhow::Result;
use build::Binary;
use cargo_metadata::{Artifact, Metadata, Package};
use pac_engine::files::write_atomically;
use pac_runtime::__protocol::{Request, SuiteTest};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One build of the selected tests, which can then be listed and run.
pub struct Session<'a> {
    pub selection: &'a Selection,
    pub metadata: &'a Metadata,
    /// The selection's flags, with what it takes to measure coverage.
    flags: CargoFlags,
    pub build: Build,
    pub measurement: Measurement,
    /// Those that hold adequacy tests.
    pub binaries: Vec<Arc<Binary>>,
    /// A private folder for what the tests leave.
    pub scratch: Scratch,
    /// What each test is asked.
    pub request: Request,
    /// The file of `--suite`, as the user named it.
    suite: Option<PathBuf>,
}

impl<'a> Session<'a> {
    pub fn build(selection: &'a Selection, metadata: &'a Metadata) -> Result<Self> {
        let scratch = Scratch::new()?;
        let (flags, build, measurement) = compile::measured(selection, metadata, scratch.path())?;
        let binaries = build::binaries(&build, &flags, scratch.path())?;
        let (request, suite) = (request_in(scratch.path())?, None);
        Ok(Self {
            selection,
            metadata,
            flags,
            build,
            measurement,
            binaries,
            scratch,
            request,
            suite,
        })
    }

    /// Has each test score the sequences of this trace file too. The tests get a copy in UTF-8, which
    /// is all that they read.
    pub fn add_suite(&mut self, path: &Path) -> Result<()> {
        let text = formats::text::read(path)?;
        SuiteTest::parse(&text, path)?;
        let copy = self.scratch.path().join("suite.jsonl");
        write_atomically(&copy, &text)?;
        (self.request.suite, self.suite) = (Some(copy), Some(path.to_owned()));
        Ok(())
    }

    /// Leaves each test the regions that guide its search.
    pub fn prepare_measurement(&mut self, tests: &[Test]) -> Result<()> {
        tests.iter().try_for_each(|Test { id, binary, .. }| {
            let table = self.request.regions_path(&binary.executable, &id.name);
            self.measurement.prepare(id, &binary.executable, &table)
        })
    }

    pub fn crates(&self) -> Crates<'_> {
        Crates::new(&self.build, &self.selection.cargo)
    }

    /// The workspace's member that an artifact belongs to.
    pub fn package_of(&self, artifact: &Artifact) -> Option<&'a Package> {
        self.metadata.packages.iter().find(|it| it.id == artifact.package_id)
    }

    /// Whether the flags select the package, by name or by a pattern that cargo has resolved.
    pub fn selects(&self, package: &Package) -> bool {
        self.selection.cargo.names(package, self.metadata)
            || self.build.tests().any(|it| it.package_id == package.id)
    }
}

/// The folder of results exists from the start, since tests then keep their own temporary folders in
/// it. One that crashes leaves nothing behind, whether or not another test has finished before it.
fn request_in(scratch: &Path) -> Result<Request> {
    let (results, recordings) = (scratch.join("results"), scratch.join("recordings"));
    std::fs::create_dir(&results)?;
    Ok(Request { results, recordings, ..Request::default() })
}

#[test]
fn the_first_test_already_has_a_folder_of_results() {
    let scratch = tempfile::tempdir().unwrap();
    assert!(request_in(scratch.path()).unwrap().results.is_dir());
}
