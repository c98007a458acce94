//! What `cargo pac` has learned from the earlier runs of a test that ended at fatal faults.

use crate::report::FaultNote;
use serde::{Deserialize, Serialize};

/// How a test that is started again differs from its first run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Restart {
    /// The fatal faults at which earlier runs ended. This run avoids them, and reports them.
    pub earlier: Vec<FaultNote>,
    /// The known fatal faults that no longer happen. This run no longer avoids them.
    pub fixed: Vec<FaultNote>,
    pub extent: Extent,
}

impl Restart {
    pub(super) fn has_fixed(&self, known: &FaultNote) -> bool {
        self.fixed.iter().any(|it| (it.kind, &it.witness) == (known.kind, &known.witness))
    }
}

/// How much of a test is run. Less is for a test that keeps ending at fatal faults, so that its other
/// faults can still be reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Extent {
    #[default]
    Whole,
    /// The saved sequences are run, and their faults are shrunk.
    Saved,
    /// Only the saved sequences are run.
    SavedUnshrunk,
}
