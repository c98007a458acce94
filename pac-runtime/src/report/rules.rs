//! What became of each rule.

use serde::{Deserialize, Serialize};

/// One rule, and what the run found out about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleNote {
    pub rule: String,
    pub status: RuleStatus,
    /// The executions that made its action while that was forbidden.
    pub walks: usize,
    /// Follows the rule, in a sentence.
    pub finding: String,
}

/// How sure the run is that a rule holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RuleStatus {
    /// On all of a closed model.
    Holds,
    /// On every walk that put it to the test.
    Tried,
    Untriggered,
    Undecided,
    Broken,
    /// A `possible` rule is broken. No one sequence shows that.
    Stuck,
}
