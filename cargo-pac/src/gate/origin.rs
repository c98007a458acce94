//! The code that was tested, and how it differs from other code.

use pac_engine::text::stable_hash;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A [`fingerprint`] of each file, by its path.
pub type Hashes = BTreeMap<String, String>;

/// Identifies the code that a shard tested: its commit, and the edits on top of that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub commit: Option<String>,
    /// A hash of the workspace's Rust files and manifests.
    pub sources: String,
    /// The files that differ from the commit, from the repository's root. `None` without git.
    #[serde(default)]
    pub edits: Option<Hashes>,
    /// The workspace's path in the repository: empty, or ending in `/`.
    #[serde(default)]
    pub folder: Option<String>,
    /// The Rust files and manifests that git does not track, from the workspace's root.
    #[serde(default)]
    pub untracked: Hashes,
}

/// A hash of a file's content, which is the same for either line ending. It is `None` if there is no
/// file to read.
pub fn fingerprint(path: &Path) -> Option<String> {
    let bytes = path.is_file().then(|| std::fs::read(path).ok())??;
    let text = String::from_utf8(bytes)
        .unwrap_or_else(|error| error.into_bytes().into_iter().map(char::from).collect());
    Some(format!("{:016x}", stable_hash(&text.replace("\r\n", "\n"))))
}

impl Origin {
    /// Turns a path from the workspace's root into one from the repository's.
    pub(super) fn in_repository(&self, path: &str) -> String {
        format!("{}{path}", self.folder.as_deref().unwrap_or_default())
    }

    /// Where its edits differ from those of another checkout of the commit, but for `exempt` paths.
    pub(super) fn differences<'a>(
        &'a self,
        other: &'a Hashes,
        exempt: &BTreeSet<String>,
    ) -> BTreeSet<&'a String> {
        let Some(own) = &self.edits else { return BTreeSet::new() };
        let differs = |path: &&String| own.get(*path) != other.get(*path);
        own.keys().chain(other.keys()).filter(differs).filter(|it| !exempt.contains(*it)).collect()
    }
}
