//! The verdicts that a report can give.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The answer to "have I tested this enough?". Only [`Adequate`](Self::Adequate) passes, and
/// [`Unscored`](Self::Unscored) where no score was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Verdict {
    /// The model predicts fresh sequences well enough. This does not say that the system is correct.
    Adequate,
    /// The model is shown to predict badly, or it must close and the system has too many states.
    Inadequate,
    /// Neither is shown: the budget ran out, a class is too rare, or too few states were found.
    Inconclusive,
    /// The system panicked, hung or crashed, differed from its reference, or gave two answers to one sequence.
    Fault,
    /// Behaviour differs from the snapshot, or from another revision.
    Changed,
    /// Under `claim = faults`, none was found.
    Unscored,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Adequate => "adequate",
            Self::Inadequate => "inadequate",
            Self::Inconclusive => "inconclusive",
            Self::Fault => "fault",
            Self::Changed => "changed",
            Self::Unscored => "unscored",
        })
    }
}

/// A verdict, why it was given, and what the user should do next.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    pub verdict: Verdict,
    pub reason: String,
    pub next_step: Option<String>,
}

impl Judgement {
    pub fn new(verdict: Verdict, reason: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { verdict, reason: reason.into(), next_step: Some(next_step.into()) }
    }
}
