//! Which code is being tested, and where it lies in its repository.

use crate::cargo::{self, CargoFlags};
use crate::gate::{ExpectedRun, Hashes, Origin, Workspace, fingerprint};
use crate::git;
use crate::paths::is_build_output;
use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use pac_engine::text::stable_hash;
use pac_runtime::__protocol::is_ci;
use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind::PermissionDenied;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// The commit that is checked out. It is `None` outside a git checkout, or without git.
fn commit(folder: &Path) -> Option<String> {
    git::ask(folder, &["rev-parse", "--verify", "HEAD"]).ok()
}

/// The checkout's root and its edits. Those are of tracked files, but for prose and the faults that
/// a run appends to; and new Rust files.
fn checkout(folder: &Path) -> Option<(PathBuf, Hashes)> {
    let top = PathBuf::from(git::ask(folder, &["rev-parse", "--show-toplevel"]).ok()?);
    let new = ["ls-files", "--others", "--exclude-standard", "-z", "--", "*.rs", "*Cargo.toml"];
    let (tracked, new) = (git::edited_files(&top).ok()?, git::ask(&top, &new).ok()?);
    let is_built =
        |path: &str| Path::new(path).ancestors().any(|it| is_build_output(&top.join(it)));
    let paths = (tracked
        .iter()
        .map(String::as_str)
        .filter(|path| !path.ends_with(".md") && !path.ends_with(".faults")))
    .chain(new.split_terminator('\0').filter(|path| !is_built(path)));
    // A file that was deleted, or is a submodule, has no hash.
    let hash = |path: &str| (path.to_owned(), fingerprint(&top.join(path)).unwrap_or_default());
    Some((top.to_owned(), paths.map(hash).collect()))
}

/// The hashes of the sources that git does not track. It shows no edit of a file that it ignores, or
/// that lies in a submodule.
fn untracked(root: &Path, sources: &[PathBuf]) -> Option<Hashes> {
    let tracked = git::ask(root, &["ls-files", "-z"]).ok()?;
    let tracked: BTreeSet<&str> = tracked.split_terminator('\0').collect();
    let is_untracked = |path: &&PathBuf| {
        !path.ends_with("Cargo.lock")
            && relative(root, path).is_some_and(|path| !tracked.contains(&*path))
    };
    Some(hashes(root, sources.iter().filter(is_untracked)))
}

/// The hashes of those `files` that lie under `root`, by their paths from it.
pub fn hashes<'a>(root: &Path, files: impl IntoIterator<Item = &'a PathBuf>) -> Hashes {
    files.into_iter().filter_map(|file| relative(root, file).zip(fingerprint(file))).collect()
}

/// The path of `file` from `root`, with `/` between folders.
fn relative(root: &Path, file: &Path) -> Option<String> {
    let parts: Vec<_> = file.strip_prefix(root).ok()?.iter().map(|p| p.to_string_lossy()).collect();
    Some(parts.join("/"))
}

/// What the current folder says of the run that is to be reported on. It may say nothing.
pub fn expected(chosen_id: Option<&str>) -> ExpectedRun {
    let here = Path::new(".");
    // A fresh copy without a lock file can't be told from an edited one.
    let metadata = cargo::metadata(&CargoFlags::default())
        .ok()
        .filter(|it| it.workspace_root.join("Cargo.lock").exists());
    let workspace = metadata.and_then(|metadata| {
        let packages = metadata.packages.iter().map(|package| package.name.to_string()).collect();
        let sources = hash_all(&sources(&metadata).ok()?).ok()?;
        Some(Workspace { root: metadata.workspace_root.into(), packages, sources })
    });
    ExpectedRun {
        run_id: run_id(chosen_id),
        commit: commit(here),
        checkout: checkout(here),
        workspace,
        is_ci: is_ci(),
    }
}

/// The CI service's name for the current run. It stays the same when one job is run again.
pub fn run_id(chosen: Option<&str>) -> Option<String> {
    let variable = |name| std::env::var(name).ok().filter(|id| !id.is_empty());
    let of_service = || ["GITHUB_RUN_ID", "CI_PIPELINE_ID"].into_iter().find_map(variable);
    chosen.map(str::to_owned).or_else(of_service)
}

/// Identifies the code of the workspace as it is now.
pub fn origin(metadata: &Metadata) -> Result<Origin> {
    let root = metadata.workspace_root.as_std_path();
    let sources = sources(metadata)?;
    Ok(Origin {
        commit: commit(root),
        sources: hash_all(&sources)?,
        edits: checkout(root).map(|(_, edits)| edits),
        folder: git::ask(root, &["rev-parse", "--show-prefix"]).ok(),
        untracked: untracked(root, &sources).unwrap_or_default(),
    })
}

fn hash_all(sources: &[PathBuf]) -> Result<String> {
    let hash = |path: &PathBuf| {
        let bytes = fs::read(path).with_context(|| format!("could not read {}", path.display()))?;
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(stable_hash(&format!("{name}\n{text}")))
    };
    let mut hashes = sources.iter().map(hash).collect::<Result<Vec<_>>>()?;
    hashes.sort_unstable();
    Ok(format!("{:016x}", stable_hash(&format!("{hashes:?}"))))
}

/// The workspace's Rust files and manifests. It skips links, hidden folders and build output, which
/// differ between machines.
fn sources(metadata: &Metadata) -> Result<Vec<PathBuf>> {
    let is_own = |entry: &DirEntry| {
        !entry.file_name().as_encoded_bytes().starts_with(b".")
            && entry.path() != metadata.target_directory
            && !is_build_output(entry.path())
    };
    let (root, mut found) = (&metadata.workspace_root, Vec::new());
    for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(is_own) {
        let entry = match entry {
            // Cargo could not read it either, so it holds nothing that was tested.
            Err(error) if error.io_error().is_some_and(|it| it.kind() == PermissionDenied) => {
                continue;
            }
            other => other.with_context(|| format!("could not read the source files in {root}"))?,
        };
        let name = entry.file_name().to_string_lossy();
        let is_source = name.ends_with(".rs") || name == "Cargo.toml" || name == "Cargo.lock";
        if is_source && entry.file_type().is_file() {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

/// Turns what `file!()` gave, which starts at the workspace, into a path from the repository's root.
pub fn in_repository(workspace: &Path, file: &str) -> Option<String> {
    let root = workspace.ancestors().find(|folder| folder.join(".git").exists());
    let root = fs::canonicalize(root.unwrap_or(workspace)).ok()?;
    relative(&root, &fs::canonicalize(workspace.join(file)).ok()?)
}
