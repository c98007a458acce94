//! Accounts for the files under `pac/`. Each protects something only while a test uses it.

use super::Session;
use super::list::names;
use super::stems;
use crate::cargo::label;
use crate::gate::{TestId, TestResult, UnusedFile, UnusedReason};
use crate::paths;
use anyhow::Result;
use cargo_metadata::Package;
use pac_runtime::__protocol::{
    BASELINE, EXTENSIONS, FAULTS, FOLDER, Files, SNAPSHOT, SnapshotStatus,
};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The number of parts in a stored file's path, `pac/TARGET/FILE`.
const DEPTH: usize = 3;

/// What became of the files under `pac/` in one run.
#[derive(Default)]
pub struct StoredFiles {
    /// The snapshots and baselines of the tests that ran.
    pub stored: Vec<PathBuf>,
    pub unused: Vec<UnusedFile>,
    pub problems: Vec<String>,
    pub notes: Vec<String>,
}

/// A test that a file is named for.
struct Owner {
    test: TestId,
    /// What the file would be called if it were written today.
    preferred: String,
}

impl Session<'_> {
    /// Judges only the files of the packages, targets and names that the flags select.
    pub fn check_stored_files(
        &self,
        results: &[TestResult],
        ignored: &[TestId],
    ) -> Result<StoredFiles> {
        let names_packages = self.metadata.workspace_members.len() > 1;
        let mut found = StoredFiles {
            notes: results.iter().filter_map(|it| written(it, names_packages)).collect(),
            ..StoredFiles::default()
        };
        for package in self.metadata.workspace_packages() {
            let root = package.manifest_path.with_file_name("");
            let files = files_under(root.as_std_path());
            if files.is_empty() || !self.selects(package) {
                continue;
            }
            let (owners, name) = (self.owners(package, root.as_std_path())?, &package.name);
            for path in files {
                let why = match owners.get(&path).map_or(&[][..], Vec::as_slice) {
                    [] => self.is_selected(package, &path).then(|| why_ownerless(&path)),
                    [Owner { test, preferred }] => {
                        if *preferred != path {
                            found.notes.push(format!("in {name}, rename {path} to {preferred}, which no other test shares on any system"));
                        }
                        if !path.ends_with(FAULTS) && results.iter().any(|it| it.id() == *test) {
                            found.stored.push(root.join(&path).into());
                        }
                        why_unused(test, &path, results, ignored)
                    }
                    [first, second, ..] => {
                        let (first, second) = (&first.test, &second.test);
                        found
                            .problems
                            .push(format!("{first} and {second} share {path}; rename one of them"));
                        None
                    }
                };
                found.unused.extend(why.map(|(neglect, why)| UnusedFile {
                    package: name.to_string(),
                    path,
                    why,
                    neglect,
                }));
            }
        }
        Ok(found)
    }

    fn owners(&self, package: &Package, root: &Path) -> Result<BTreeMap<String, Vec<Owner>>> {
        let mut owners = BTreeMap::<_, Vec<_>>::new();
        for binary in self.binaries.iter().filter(|binary| package.name == binary.package) {
            let names = names(binary, &[])?;
            for name in &names {
                let test = TestId::new(&binary.package, &binary.target, name);
                let homes: Vec<Files> =
                    homes(package, &binary.target, name).map(|it| it.among(&names)).collect();
                for extension in EXTENSIONS {
                    let mut places =
                        homes.iter().map(|files| (files.locate(root, extension), files));
                    if let Some((path, files)) = places.find(|(path, _)| root.join(path).exists()) {
                        let owner =
                            Owner { test: test.clone(), preferred: files.preferred(extension) };
                        owners.entry(path).or_default().push(owner);
                    }
                }
            }
        }
        Ok(owners)
    }

    /// Whether the flags would select the test that this file is named for, if there were one.
    fn is_selected(&self, package: &Package, path: &str) -> bool {
        let is_in = |target: &str| {
            let folder = homes(package, target, "").next().map(|files| files.preferred(""));
            folder.is_some_and(|folder| Path::new(&folder).parent() == Path::new(path).parent())
        };
        let mut built = self.build.tests().filter(|it| it.package_id == package.id);
        let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        (!self.selection.cargo.names_targets() || built.any(|it| is_in(&label(&it.target))))
            && stems::may_match(self.selection, &stem)
    }
}

/// Where a test may keep its files. The harness takes any target but an example for a `test`.
fn homes(package: &Package, target: &str, name: &str) -> impl Iterator<Item = Files> {
    let (kind, krate) = kind_and_crate(package, target);
    let is_free = |other: &&str| {
        let mut targets = package.targets.iter().map(|it| kind_and_crate(package, &label(it)));
        !targets.any(|it| it == (other.to_owned(), krate.clone()))
    };
    let own = Files::new(kind, &krate, name);
    let others: Vec<Files> = match kind {
        "example" => ["bin", "test"]
            .into_iter()
            .filter(is_free)
            .map(|it| own.clone().formerly(it, &krate))
            .collect(),
        _ => ["test"].into_iter().filter(is_free).map(|it| Files::new(it, &krate, name)).collect(),
    };
    [own].into_iter().chain(others)
}

/// The kind of a target and the name of its crate, as the runtime sees them.
fn kind_and_crate(package: &Package, target: &str) -> (&'static str, String) {
    let (kind, name) = match target.split_once('/') {
        None => ("lib", package.name.as_str()),
        Some(("bin", name)) => ("bin", name),
        Some(("example", name)) => ("example", name),
        Some((_, name)) => ("test", name),
    };
    (kind, name.replace('-', "_"))
}

fn why_ownerless(path: &str) -> (UnusedReason, String) {
    if path.split('/').count() == DEPTH {
        (UnusedReason::Orphaned, "no test of this build has its name".to_owned())
    } else {
        (UnusedReason::Misplaced, format!("tests keep their files directly in {FOLDER}/TARGET/"))
    }
}

/// Why `test` made no use of its file. One that is in another shard, or not selected, is not judged.
fn why_unused(
    test: &TestId,
    path: &str,
    results: &[TestResult],
    ignored: &[TestId],
) -> Option<(UnusedReason, String)> {
    let orphaned = |why| Some((UnusedReason::Orphaned, format!("`{}` {why}", test.name)));
    if ignored.contains(test) {
        return orphaned("is ignored");
    }
    // A test that failed may never have got to the file.
    let result = results.iter().find(|result| result.id() == *test && result.report.passed())?;
    let details = &result.report.details;
    let has_no_ratchet = details.suite.as_ref().is_none_or(|suite| suite.ratchet.is_none());
    if path.ends_with(SNAPSHOT) && details.snapshot.is_none() {
        orphaned("no longer has `snapshot`")
    } else if !path.ends_with(BASELINE) || !has_no_ratchet {
        None
    } else if result.is_ratcheted {
        orphaned("scored no suite")
    } else {
        Some((UnusedReason::Unratcheted, format!("`{}` ran with the ratchet off", test.name)))
    }
}

fn written(result: &TestResult, names_package: bool) -> Option<String> {
    let note = result.report.details.snapshot.as_ref()?;
    let package = names_package.then(|| format!(" in the package `{}`", result.package));
    let (path, package) = (&note.path, package.unwrap_or_default());
    (note.status == SnapshotStatus::Written).then(|| {
        format!("wrote the snapshot {path}{package}; skim it, and commit the folder `{FOLDER}`")
    })
}

/// The stored files of the package in `root`, by their paths from there, with `/` between folders.
fn files_under(root: &Path) -> BTreeSet<String> {
    let (mut files, mut folders) = (BTreeSet::new(), vec![(FOLDER.to_owned(), false)]);
    while let Some((folder, is_foreign)) = folders.pop() {
        // Another package, or build output, may lie under this name too.
        let is_foreign = is_foreign || paths::is_foreign(&root.join(&folder));
        for entry in root.join(&folder).read_dir().into_iter().flatten().flatten() {
            let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
            let depth = path.split('/').count();
            // Links are followed only as far as a test follows them, since they may loop.
            let is_entered = match depth < DEPTH {
                true => entry.path().is_dir(),
                false => !is_foreign && entry.file_type().is_ok_and(|kind| kind.is_dir()),
            };
            let is_stored = path.rsplit_once('.').is_some_and(|(_, it)| EXTENSIONS.contains(&it));
            if is_entered {
                folders.push((path, is_foreign));
            } else if is_stored && (depth == DEPTH || !is_foreign) {
                files.insert(path);
            }
        }
    }
    files
}
