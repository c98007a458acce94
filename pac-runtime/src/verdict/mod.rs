//! Turns evidence into a verdict, its reason and the next step. Nothing here executes anything.

mod judge;
mod warnings;

pub use judge::judge;
pub use warnings::warnings;

use crate::explore::Stage;
use crate::holdout::{Confusion, Metric, Score};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The answer to "have I tested this enough?". Only [`Adequate`](Self::Adequate) passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Verdict {
    /// The model predicts fresh sequences well enough. This does not say that the system is correct.
    Adequate,
    /// The model is shown to predict badly, or the system has more than `max_states` states.
    Inadequate,
    /// Neither is shown: the budget ran out, a class is too rare, or too few states were found.
    Inconclusive,
    /// The system panicked, hung or crashed, or gave two answers to one sequence.
    Fault,
    /// Behaviour differs from the snapshot.
    Changed,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Adequate => "adequate",
            Self::Inadequate => "inadequate",
            Self::Inconclusive => "inconclusive",
            Self::Fault => "fault",
            Self::Changed => "changed",
        })
    }
}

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

/// What a run found, as far as the verdict depends on it.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// `None` under a sampler that does not close the model.
    pub stage: Option<Stage>,
    pub states: usize,
    /// States that observations tell apart, less a rejecting sink.
    pub proven_states: usize,
    pub metric: Metric,
    pub confusion: Confusion,
    pub score: Score,
    pub baseline: Option<f64>,
    pub actions: usize,
    pub never_succeeded: Vec<String>,
    pub outputs: usize,
    /// A sequence, by name, each repeat of which reaches a new state.
    pub growth: Option<Growth>,
}

#[derive(Clone, Debug)]
pub struct Growth {
    pub after: Vec<String>,
    pub repeating: Vec<String>,
    pub checked_to: usize,
}

#[cfg(test)]
impl Evidence {
    /// A settled model of five states with a flawless hold-out.
    fn flawless() -> Self {
        let confusion =
            Confusion { true_positives: 300, true_negatives: 300, ..Confusion::default() };
        Self {
            stage: Some(Stage::Settled),
            states: 5,
            proven_states: 5,
            metric: Metric::Bcr,
            confusion,
            score: confusion.score(Metric::Bcr, 0.05),
            baseline: Some(0.5),
            actions: 3,
            never_succeeded: Vec::new(),
            outputs: 0,
            growth: None,
        }
    }
}
