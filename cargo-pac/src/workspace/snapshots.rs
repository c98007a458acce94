//! What a run has to say about snapshot files: those it wrote, and those that no test uses.

use super::Session;
use super::list::names;
use crate::gate::TestResult;
use anyhow::Result;
use cargo_metadata::{Metadata, Package};
use pac_runtime::__private::report::SnapshotStatus;
use pac_runtime::__private::site::{FOLDER, SNAPSHOT, stored_path};
use pac_runtime::Verdict;
use std::path::{Path, PathBuf};

impl Session<'_> {
    pub fn snapshot_notes(
        &self,
        metadata: &Metadata,
        results: &[TestResult],
    ) -> Result<Vec<String>> {
        let written = |result: &TestResult| {
            let note = result
                .report
                .details
                .snapshot
                .as_ref()
                .filter(|note| note.status == SnapshotStatus::Written)?;
            Some(format!(
                "wrote the snapshot {} in {}; read it and commit it",
                note.path, result.package
            ))
        };
        let mut notes: Vec<String> = results.iter().filter_map(written).collect();
        for package in metadata.workspace_packages() {
            for orphan in self.orphans(package, results)? {
                let (path, package) = (orphan.display(), &package.name);
                notes.push(format!(
                    "the snapshot {path} in {package} is orphaned: no test of this build uses it"
                ));
            }
        }
        Ok(notes)
    }

    /// A target that was not built may use its snapshots, so only the others are judged.
    fn orphans(&self, package: &Package, results: &[TestResult]) -> Result<Vec<PathBuf>> {
        let Some(root) = package.manifest_path.parent() else { return Ok(Vec::new()) };
        let mut orphans = snapshots_under(root.as_std_path());
        for target in package.targets.iter().map(super::build::label) {
            let is_here = |name: &str, built: &str| *package.name == name && built == target;
            let folder = folder_of(&target);
            let binary =
                self.binaries.iter().find(|binary| is_here(&binary.package, &binary.target));
            if !orphans.iter().any(|path| path.starts_with(Path::new(FOLDER).join(&folder))) {
                continue;
            }
            if !self.built.iter().any(|(name, built)| is_here(name, built)) {
                orphans.retain(|path| !path.starts_with(Path::new(FOLDER).join(&folder)));
            }
            for name in binary.map_or(Ok(Vec::new()), |binary| names(binary, &[]))? {
                let result = results.iter().find(|result| {
                    is_here(&result.package, &result.target) && result.report.name == name
                });
                // A test that ended early never got to its snapshot.
                let has_none = |result: &TestResult| {
                    result.report.details.snapshot.is_none()
                        && !result.is_error
                        && result.report.verdict != Verdict::Fault
                };
                if !result.is_some_and(has_none) {
                    orphans.retain(|path| *path != stored_path(&folder, &name, SNAPSHOT));
                }
            }
        }
        Ok(orphans)
    }
}

/// The folder that the runtime gives a target, from what the compiler tells it.
fn folder_of(target: &str) -> String {
    match target.split_once('/') {
        None => target.to_owned(),
        Some(("test" | "bench", name)) => format!("test-{}", name.replace('-', "_")),
        Some((_, name)) => format!("bin-{}", name.replace('-', "_")),
    }
}

/// Relative to `root`, and sorted.
fn snapshots_under(root: &Path) -> Vec<PathBuf> {
    let entries = |folder: PathBuf| {
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let files = entries(root.join(FOLDER))
        .flat_map(entries)
        .filter(|path| path.extension().is_some_and(|extension| extension == SNAPSHOT));
    let mut found: Vec<PathBuf> =
        files.filter_map(|path| Some(path.strip_prefix(root).ok()?.to_owned())).collect();
    found.sort();
    found
}
