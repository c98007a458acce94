//! The code that was tested, and whether the code that is here now is the same.

use pac_runtime::__private::text::list;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// A hash of each file that differs from the commit, by its path in the repository.
pub type Edits = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub commit: Option<String>,
    /// A hash of the workspace's Rust files and manifests.
    pub sources: String,
    /// `None` outside a git checkout.
    #[serde(default)]
    pub edits: Option<Edits>,
}

impl Origin {
    /// What has changed since, given the edits of a checkout of the same commit.
    pub(super) fn changed(&self, now: &Edits) -> Option<String> {
        let then = self.edits.as_ref()?;
        // A build or a set-up step may rewrite a lock file or data, which a fresh checkout then lacks.
        let matters = |path: &&String| {
            now.contains_key(*path)
                || [".rs", "Cargo.toml", ".snapshot", ".baseline"]
                    .iter()
                    .any(|end| path.ends_with(end))
        };
        let paths: BTreeSet<&String> = then.keys().chain(now.keys()).filter(matters).collect();
        let changed: Vec<&String> =
            paths.into_iter().filter(|&path| then.get(path) != now.get(path)).collect();
        (!changed.is_empty()).then(|| format!("{} changed after it was written", list(&changed, 3)))
    }
}
