//! A file under `pac/` that no test used, so that what it protected is unprotected.

use pac_runtime::__protocol::Warning;
use serde::{Deserialize, Serialize};

/// A stored file that no test of the run used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnusedFile {
    pub package: String,
    /// Relative to the package.
    pub path: String,
    pub why: String,
    #[serde(default)]
    pub neglect: UnusedReason,
}

/// Why a stored file went unused, which decides whether that can fail the gate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnusedReason {
    #[default]
    Orphaned,
    /// A baseline in a run with no ratchet. Another job may be the one that ratchets.
    Unratcheted,
    /// No test can have used it there, and `assess` may.
    Misplaced,
}

impl UnusedFile {
    pub(super) fn is_owed(&self, is_ratcheted: bool) -> bool {
        self.neglect == UnusedReason::Orphaned
            || self.neglect == UnusedReason::Unratcheted && is_ratcheted
    }

    pub(super) fn describe(&self, fails: bool) -> String {
        let Self { package, path, why, neglect } = self;
        let kind = path.rsplit('.').next().unwrap_or_default().replace("faults", "file of faults");
        let in_ci = if fails { "" } else { ", which fails the gate in CI" };
        let state = match neglect {
            UnusedReason::Orphaned => {
                format!("is orphaned{in_ci}: {why}; restore the test, or rename or delete the file")
            }
            UnusedReason::Unratcheted => {
                format!("was not checked: {why}; run the tests with --ratchet")
            }
            UnusedReason::Misplaced => format!("was not checked: {why}"),
        };
        Warning::UnusedFile.tag(&format!("the {kind} {path} in {package} {state}"))
    }
}
