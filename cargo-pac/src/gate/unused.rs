//! A file under `pac/` that no test used, so that what it protected is unprotected.

use pac_runtime::__tooling::report::Warning;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnusedFile {
    pub package: String,
    /// Relative to the package.
    pub path: String,
    pub why: String,
    #[serde(default)]
    pub neglect: Neglect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Neglect {
    #[default]
    Orphaned,
    /// A baseline in a run with no ratchet. Another job may be the one that ratchets.
    Unratcheted,
    /// No test can have used it there, and `assess` may.
    Misplaced,
}

impl UnusedFile {
    pub(super) fn is_owed(&self, is_ratcheted: bool) -> bool {
        self.neglect == Neglect::Orphaned || self.neglect == Neglect::Unratcheted && is_ratcheted
    }

    pub(super) fn describe(&self, fails: bool) -> String {
        let Self { package, path, why, neglect } = self;
        let kind = path.rsplit('.').next().unwrap_or_default().replace("faults", "file of faults");
        let in_ci = if fails { "" } else { ", which fails the gate in CI" };
        let state = match neglect {
            Neglect::Orphaned => {
                format!("is orphaned{in_ci}: {why}; restore the test, or rename or delete the file")
            }
            Neglect::Unratcheted => format!("was not checked: {why}; run the tests with --ratchet"),
            Neglect::Misplaced => format!("was not checked: {why}"),
        };
        Warning::UnusedFile.tag(&format!("the {kind} {path} in {package} {state}"))
    }
}
