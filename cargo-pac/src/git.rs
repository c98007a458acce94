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

pub fn ask(folder: &Path, arguments: &[&str]) -> Result<String> {
    command(folder).args(arguments).read_output()
}
