//! Which code is being tested, and where it lies in its repository.

use crate::gate::Origin;
use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use pac_runtime::__private::text::stable_hash;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

/// `None` outside a git checkout, or without git.
pub fn commit(folder: &Path) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["rev-parse", "--verify", "HEAD"]).current_dir(folder).stdin(Stdio::null());
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// The CI service's name for the current run. It stays the same when one job is run again.
pub fn run_id(chosen: Option<&str>) -> Option<String> {
    let variable = |name| std::env::var(name).ok().filter(|id| !id.is_empty());
    let of_service = || ["GITHUB_RUN_ID", "CI_PIPELINE_ID"].into_iter().find_map(variable);
    chosen.map(str::to_owned).or_else(of_service)
}

pub fn origin(metadata: &Metadata) -> Result<Origin> {
    let root = metadata.workspace_root.as_std_path();
    let mut hashes = Vec::new();
    hash_sources(root, metadata.target_directory.as_std_path(), &mut hashes)
        .with_context(|| format!("could not read the source files in {}", root.display()))?;
    hashes.sort_unstable();
    let sources = format!("{:016x}", stable_hash(&format!("{hashes:?}")));
    Ok(Origin { commit: commit(root), sources })
}

/// Skips links, hidden folders and build output, which differ between machines.
fn hash_sources(folder: &Path, target: &Path, hashes: &mut Vec<u64>) -> std::io::Result<()> {
    let entries = match fs::read_dir(folder) {
        // Cargo could not read it either, so it holds nothing that was tested.
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let (path, kind, name) = (entry.path(), entry.file_type()?, entry.file_name());
        let name = name.to_string_lossy();
        if name.starts_with('.') {
            continue;
        }
        if kind.is_dir() && path != target && !path.join("CACHEDIR.TAG").exists() {
            hash_sources(&path, target, hashes)?;
        } else if kind.is_file()
            && (name.ends_with(".rs") || name == "Cargo.toml" || name == "Cargo.lock")
        {
            let text = String::from_utf8_lossy(&fs::read(&path)?).replace("\r\n", "\n");
            hashes.push(stable_hash(&format!("{name}\n{text}")));
        }
    }
    Ok(())
}

/// Turns what `file!()` gave, which starts at the workspace, into a path from the repository's root.
pub(super) fn in_repository(workspace: &Path, file: &str) -> Option<String> {
    let root = workspace.ancestors().find(|folder| folder.join(".git").exists());
    let root = fs::canonicalize(root.unwrap_or(workspace)).ok()?;
    let file = fs::canonicalize(workspace.join(file)).ok()?;
    let parts: Vec<_> = file.strip_prefix(root).ok()?.iter().map(|p| p.to_string_lossy()).collect();
    Some(parts.join("/"))
}
