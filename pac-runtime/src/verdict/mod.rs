//! Turns evidence into a verdict, its reason and the next step. Nothing here executes anything.

mod approximate;
mod closed;
mod evidence;
mod findings;
mod rules;
mod warnings;

pub use closed::too_many_states;
pub use evidence::{Demand, Evidence, Method, NamedGrowth, Surveyed};
pub use findings::{Finding, weigh};
pub use rules::out_of_time;
pub use warnings::warnings;

use crate::options::Options;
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

/// The verdict that the exploration and its hold-out earn.
pub fn judge(evidence: &Evidence, options: &Options) -> Judgement {
    match &evidence.method {
        Method::Sampling { .. } | Method::Closing(_) => closed::judge(evidence, options),
        Method::Surveying(survey) => approximate::judge(evidence, survey, options),
        Method::Hunting { is_finished: false } => {
            rules::starved(evidence, options, "the hunt was over")
        }
        Method::Hunting { is_finished: true } => rules::hardly_ran(evidence).unwrap_or(Judgement {
            verdict: Verdict::Unscored,
            reason:
                "random walks found no fault; how much of the system they reached was not measured"
                    .to_owned(),
            next_step: None,
        }),
    }
}
