//! Finds and runs a workspace's adequacy tests: build through cargo, list, then one process a test.

pub mod build;
mod coverage;
mod crash;
mod execute;
pub mod launch;
pub mod list;
mod nextest;
pub mod origin;
pub mod process;
mod reruns;
mod selection;
mod stems;
mod stored;

pub use list::Test;
pub use selection::Selection;

use crate::cargo::{self, Build};
use crate::interrupt::Scratch;
use anyhow::Result;
use build::Binary;
use cargo_metadata::{Artifact, Metadata, Package};
use pac_runtime::__protocol::Request;
use std::sync::Arc;

/// One build of the selected tests, which can then be listed and run.
pub struct Session<'a> {
    pub selection: &'a Selection,
    pub metadata: &'a Metadata,
    pub build: Build,
    /// Those that hold adequacy tests.
    pub binaries: Vec<Arc<Binary>>,
    /// A private folder for what the tests leave.
    pub scratch: Scratch,
    /// What each test is asked.
    pub request: Request,
}

impl<'a> Session<'a> {
    pub fn build(selection: &'a Selection, metadata: &'a Metadata) -> Result<Self> {
        let scratch = Scratch::new()?;
        let build = cargo::build_tests(&selection.cargo)?;
        let binaries = build::binaries(&build, &selection.cargo, scratch.path())?;
        let request = Request {
            results: std::path::absolute(scratch.path())?.join("results"),
            recordings: std::path::absolute(scratch.path())?.join("recordings"),
            ..Request::default()
        };
        Ok(Self { selection, metadata, build, binaries, scratch, request })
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
