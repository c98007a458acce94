//! The one way to ask git.

use crate::interrupt::Interruptible;
use anyhow::Result;
use std::path::Path;
use std::process::Command;

/// Git, for the repository that holds `folder`.
pub fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    // A hook is given these, and they would hold for the submodules too.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        git.env_remove(variable);
    }
    git.current_dir(folder);
    git
}

/// The tracked files that differ from `HEAD`, by their paths from the top of the working tree.
pub fn edited_files(folder: &Path) -> Result<Vec<String>> {
    // `git diff` would write the index.
    let status = [
        "--no-optional-locks",
        "status",
        "--porcelain=v2",
        "-z",
        "--no-renames",
        "--untracked-files=no",
    ];
    let path = |entry: &str| {
        entry.splitn(if entry.starts_with('u') { 11 } else { 9 }, ' ').last().map(str::to_owned)
    };
    let entries = ask(folder, &status)?;
    Ok(entries.split_terminator('\0').filter(|it| !it.starts_with('#')).filter_map(path).collect())
}

pub fn ask(folder: &Path, arguments: &[&str]) -> Result<String> {
    command(folder).args(arguments).read_output()
}
