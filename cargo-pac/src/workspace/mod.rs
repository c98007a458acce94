//! Finds and runs a workspace's adequacy tests: build through cargo, list, then one process a test.

pub mod attempt;
pub mod build;
mod coverage;
mod crash;
mod execute;
pub mod folders;
pub mod launch;
pub mod list;
mod nextest;
pub mod origin;
mod process;
pub mod recording;
pub mod runners;
mod selection;
pub mod stamps;
mod stems;
mod stored;
mod suites;
pub mod tape;

pub use list::Test;
pub use selection::{CargoFlags, Selection};

use crate::api::Build;
use crate::interrupt::Scratch;
use anyhow::Result;
use build::Binary;
use cargo_metadata::Metadata;
use pac_runtime::__tooling::protocol::Request;
use std::path::PathBuf;
use std::sync::Arc;

/// One build of the tests, and a private folder for what they leave.
pub struct Session<'a> {
    pub selection: &'a Selection,
    pub build: Build,
    pub binaries: Vec<Arc<Binary>>,
    pub built: Vec<build::Built>,
    pub root: PathBuf,
    pub scratch: Scratch,
    pub request: Request,
}

impl<'a> Session<'a> {
    pub fn build(selection: &'a Selection) -> Result<Self> {
        Self::build_in(selection, &selection.metadata()?)
    }

    pub fn build_in(selection: &'a Selection, metadata: &Metadata) -> Result<Self> {
        let scratch = Scratch::new()?;
        let build = build::run(selection)?;
        let (binaries, built) =
            build::binaries(&build.artifacts, selection, metadata, scratch.path())?;
        let request = Request {
            results: std::path::absolute(scratch.path())?.join("results"),
            recordings: std::path::absolute(scratch.path())?.join("recordings"),
            ..Request::default()
        };
        Ok(Self {
            selection,
            build,
            binaries,
            built,
            root: metadata.workspace_root.clone().into(),
            scratch,
            request,
        })
    }
}
