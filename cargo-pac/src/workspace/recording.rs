//! Runs a package's ordinary tests with recording on, for drivers that have `recorded = ..`.
//!
//! They get a build of their own, so drivers never run on the altered type, and a process each,
//! so whatever a process records belongs to one test, on whichever thread it happens.

use super::build::{self, Binary};
use super::launch::Launches;
use super::{Session, Test, list, process};
use crate::exit::NothingRan;
use crate::interrupt::Interruptible;
use crate::terminal;
use anyhow::{Context, Result};
use cargo_metadata::{Package, Target};
use indicatif::ProgressBar;
use pac_runtime::__private::protocol::{Errand, MARK, REQUEST_VARIABLE, Request, UNGATED_MARK};
use pac_runtime::__private::record::{FEATURE, LOG_VARIABLE, RECORDED_MARK};
use pac_runtime::__private::recording::{RecordedTest, Recording};
use pac_runtime::__private::{store, text};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Stdio;

impl Session<'_> {
    /// Leaves a recording for each package where one of `tests` asks for it.
    pub(super) fn record(&self, tests: &[Test]) -> Result<()> {
        let mut wanted = self.packages_to_record(tests)?;
        let path = |package: &str| Recording::path(&self.request.recordings, package);
        wanted.retain(|package| !path(package).exists());
        if wanted.is_empty() {
            return Ok(());
        }
        for package in self.selection.metadata()?.packages {
            if wanted.contains(package.name.as_str()) {
                let recording = serde_json::to_string(&self.record_package(&package)?)?;
                store::write_atomically(&path(&package.name), &recording)?;
            }
        }
        Ok(())
    }

    fn packages_to_record<'t>(&self, tests: &'t [Test]) -> Result<BTreeSet<&'t str>> {
        let results = self.request.recordings.join("asked");
        let request = Request { errand: Errand::WantsRecording, results, ..self.request.clone() };
        let (mut marked, mut wanted) = (BTreeMap::new(), BTreeSet::new());
        for test in tests {
            let executable = &test.binary.executable;
            if !marked.contains_key(executable) {
                marked.insert(executable, build::holds(executable, RECORDED_MARK)?);
            }
            if marked[executable] && !wanted.contains(test.id.package.as_str()) {
                process::spawn(test, &request, &ProgressBar::hidden())?;
                if process::answer(test, &request)? == Some(true) {
                    wanted.insert(test.id.package.as_str());
                }
            }
        }
        Ok(wanted)
    }

    fn record_package(&self, package: &Package) -> Result<Recording> {
        let folder = self.request.recordings.join(format!("{}.logs", package.name));
        std::fs::create_dir_all(&folder)?;
        let mut ordinary = Vec::new();
        let binaries = self.recording_binaries(package, &folder)?;
        for binary in &binaries {
            let ignored = list::all_names(binary, &["--ignored"])?;
            let mut names = list::all_names(binary, &[])?;
            names.retain(|name| {
                !name.ends_with(MARK) && !name.ends_with(UNGATED_MARK) && !ignored.contains(name)
            });
            ordinary.extend(names.into_iter().map(|name| (binary, name)));
        }
        ordinary.sort_by_key(|(binary, name)| (binary.target.clone(), name.clone()));
        let count = text::counted(ordinary.len(), "test");
        terminal::note(&format!("{:>12} {count} of {}", "Recording", package.name));
        // One at a time: tests that take turns by a lock in their process would otherwise collide.
        let tests = (ordinary.iter().enumerate())
            .map(|(number, (binary, name))| run(binary, name, &folder.join(number.to_string())))
            .collect::<Result<_>>()?;
        Ok(Recording { has_feature: package.features.contains_key(FEATURE), tests })
    }

    /// All of the package's, whichever were selected, so that a score does not depend on that.
    fn recording_binaries(&self, package: &Package, folder: &Path) -> Result<Vec<Binary>> {
        let mut selection = self.selection.clone();
        selection.cargo = selection.cargo.for_recording(package);
        let artifacts = build::run(&selection).map(|build| build.artifacts).with_context(|| {
            NothingRan(format!(
                "could not build the tests of {} for recording; if `_pac_recorder` is missing above, put `record` above the struct's derives and on the `impl` block that builds it, and elsewhere end the literal with `..Type::new()` and the pattern with `..`",
                package.name
            ))
        })?;
        let manifest: toml::Table =
            store::read_text(package.manifest_path.as_std_path())?.parse()?;
        let launches = Launches::note(&selection.cargo, folder)?;
        let mut binaries = Vec::new();
        for artifact in artifacts {
            if let Some(executable) = artifact.executable
                && artifact.profile.test
                && has_harness(&manifest, &artifact.target)
            {
                binaries.push(Binary {
                    package: package.name.to_string(),
                    target: build::label(&artifact.target),
                    launch: launches.of(executable.as_std_path())?,
                    executable: executable.into(),
                });
            }
        }
        Ok(binaries)
    }
}

/// Only the manifest says; `cargo metadata` does not.
fn has_harness(manifest: &toml::Table, target: &Target) -> bool {
    let label = build::label(target);
    let entry = match label.split_once('/') {
        None => manifest.get("lib"),
        Some((kind, name)) => (manifest.get(kind).and_then(toml::Value::as_array).into_iter())
            .flatten()
            .find(|entry| entry.get("name").and_then(toml::Value::as_str) == Some(name)),
    };
    entry.and_then(|entry| entry.get("harness")?.as_bool()).unwrap_or(true)
}

fn run(binary: &Binary, test: &str, log: &Path) -> Result<RecordedTest> {
    let name = match binary.target.as_str() {
        "lib" => test.to_owned(),
        target => format!("{test} ({target})"),
    };
    let status = (binary.launch.command().args(["--exact", test]))
        .env(LOG_VARIABLE, log)
        .env_remove(REQUEST_VARIABLE)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .run()
        .with_context(|| format!("could not start {name}"))?;
    Ok(RecordedTest { name, failed: !status.success(), log: log.to_owned() })
}
