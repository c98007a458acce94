//! A file under `pac/` that no test used, so that what it protected is unprotected.

use pac_runtime::__private::report::Warning;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UnusedFile {
    pub package: String,
    /// Relative to the package.
    pub path: String,
    pub why: String,
}

impl UnusedFile {
    pub(super) fn describe(&self, fails: bool) -> String {
        let Self { package, path, why } = self;
        let kind = path.rsplit('.').next().unwrap_or_default().replace("faults", "file of faults");
        let in_ci = if fails { "" } else { ", which fails the gate in CI" };
        Warning::UnusedFile.tag(&format!(
            "the {kind} {path} in {package} is orphaned{in_ci}: {why}; restore the test, or rename or delete the file"
        ))
    }
}
