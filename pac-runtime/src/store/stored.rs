//! A committed file that a run is compared with, and when the run may write it.

use std::path::PathBuf;

/// The place of one such file, and what this run may do to it.
#[derive(Clone)]
pub struct Stored {
    pub path: PathBuf,
    /// The path as reports give it, which is the same on every machine.
    pub shown: String,
    /// What the run finds replaces what is stored.
    pub accept: bool,
    /// How the user asks for that. In a message, it follows the word "run".
    pub accept_command: &'static str,
    /// A missing file is written. Not in CI, where it would be thrown away and the check with it.
    pub may_create: bool,
}

/// Azure Pipelines and TeamCity set only variables of their own.
pub fn is_ci() -> bool {
    let mut values = ["CI", "TF_BUILD", "TEAMCITY_VERSION"].map(std::env::var).into_iter();
    let first = values.find_map(Result::ok);
    first.is_some_and(|value| !["", "0", "false"].contains(&value.to_lowercase().as_str()))
}

impl Stored {
    pub fn new(path: PathBuf) -> Self {
        Self {
            shown: path.display().to_string(),
            path,
            accept: false,
            accept_command: "`cargo pac accept`",
            may_create: !is_ci(),
        }
    }
}
