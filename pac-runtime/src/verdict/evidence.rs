//! What a run found, as far as the verdict depends on it.

use crate::Claim;
use crate::explore::Stage;
use crate::holdout::{Confusion, Interval, Metric, Score};
use std::fmt;

/// The measurements from which the score's verdict and its warnings follow.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub method: Method,
    /// What rules out the approximate claim.
    pub demands: Vec<Demand>,
    pub states: usize,
    /// States that observations tell apart, less a rejecting sink.
    pub proven_states: usize,
    pub metric: Metric,
    pub confusion: Confusion,
    pub score: Score,
    pub baseline: Option<f64>,
    pub actions: usize,
    pub never_succeeded: Vec<String>,
    /// The variants that were ever refused or skipped, each with whether it also succeeded. Those that a rule
    /// bans are left out, and so are those whose fault is reported.
    pub fallible: Vec<(String, bool)>,
    /// A driver of the sequence form seems to return only its last step's result, so only last steps were counted.
    pub answers_last_step: bool,
    /// The actions of which a rule says that they never succeed.
    pub banned: Vec<String>,
    /// The kinds whose drawn arguments matter, if they do in more ways than the model has samples.
    pub open_arguments: Vec<String>,
    /// The most steps that one execution made and did not skip.
    pub most_made: usize,
    /// In each state of the model, all actions do the same.
    pub are_actions_alike: bool,
    pub outputs: usize,
    /// A sequence, by name, each repeat of which reaches a new state.
    pub growth: Option<NamedGrowth>,
    /// A `budget` that would not have run out.
    pub ample_budget: usize,
}

/// How the system was explored, and how far that got.
#[derive(Clone, Debug, PartialEq)]
pub enum Method {
    Sampling { has_too_many_outputs: bool },
    Closing(Stage),
    Surveying(Surveyed),
    Hunting { is_finished: bool },
}

/// How far the exploration for the approximate claim got.
#[derive(Clone, Debug, PartialEq)]
pub struct Surveyed {
    pub is_finished: bool,
    /// It is a protocol too large to close, of which random walks would see little.
    pub is_out_of_reach: bool,
    /// A few samples of the drawn arguments have a closed model, so their states were counted.
    pub have_samples_closed: bool,
    /// Some action gave two different replies.
    pub has_guards: bool,
    /// `None` if there was no hold-out.
    pub novelty: Option<Interval>,
    /// The kind with the most mistakes.
    pub weakest: Option<String>,
    /// The kinds whose guards are little better than a coin.
    pub unpredicted: Vec<String>,
    /// The hold-out is of a few sequences, drawn again and again.
    pub is_repetitive: bool,
    /// `None` where the driver can give no view.
    pub has_view: Option<bool>,
}

impl Method {
    /// `None` under a blind sampler, whose score is of neither claim.
    pub fn claim(&self) -> Option<Claim> {
        match self {
            Self::Sampling { .. } => None,
            Self::Closing(_) => Some(Claim::Closed),
            Self::Surveying(_) => Some(Claim::Approximate),
            Self::Hunting { .. } => Some(Claim::Faults),
        }
    }

    /// It reached all that it was going to.
    pub fn is_complete(&self) -> bool {
        match self {
            Self::Sampling { has_too_many_outputs } => !has_too_many_outputs,
            Self::Closing(stage) => stage.is_closed(),
            Self::Surveying(survey) => survey.is_finished && !survey.is_out_of_reach,
            Self::Hunting { is_finished } => *is_finished,
        }
    }
}

/// Something that takes a closed model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Demand {
    MaxStates,
    Claim,
    Suite,
}

impl fmt::Display for Demand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MaxStates => "`max_states`",
            Self::Claim => "`claim = closed`",
            Self::Suite => "the suite (`recorded`, `--suite` or a baseline)",
        })
    }
}

/// Steps that reach a new state each time that they are repeated.
#[derive(Clone, Debug)]
pub struct NamedGrowth {
    pub after: Vec<String>,
    pub repeating: Vec<String>,
    pub checked_to: usize,
}

impl fmt::Display for NamedGrowth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.after.is_empty() {
            write!(f, "after {}, ", crate::text::sequence(&self.after))?;
        }
        write!(
            f,
            "repeating {} keeps reaching new states (checked to {} repeats)",
            crate::text::sequence(&self.repeating),
            self.checked_to
        )
    }
}

#[cfg(test)]
impl Evidence {
    /// A settled model of five states with a flawless hold-out.
    pub(super) fn flawless() -> Self {
        let confusion =
            Confusion { true_positives: 300, true_negatives: 300, ..Confusion::default() };
        Self {
            method: Method::Closing(Stage::Settled),
            demands: Vec::new(),
            states: 5,
            proven_states: 5,
            metric: Metric::Bcr,
            confusion,
            score: confusion.score(Metric::Bcr, 0.05),
            baseline: Some(0.5),
            actions: 3,
            never_succeeded: Vec::new(),
            fallible: Vec::new(),
            answers_last_step: false,
            banned: Vec::new(),
            open_arguments: Vec::new(),
            most_made: 40,
            are_actions_alike: false,
            outputs: 0,
            growth: None,
            ample_budget: 300_000,
        }
    }

    pub(super) fn scored(self, lower: f64, upper: f64) -> Self {
        Self { score: Score { estimate: Some(f64::midpoint(lower, upper)), lower, upper }, ..self }
    }

    #[track_caller]
    pub(super) fn assert_judged(
        &self,
        options: &crate::options::Options,
        verdict: super::Verdict,
        words: &str,
    ) {
        let judgement = super::judge(self, options);
        assert_eq!(judgement.verdict, verdict, "{judgement:?}");
        let said = format!("{} | {}", judgement.reason, judgement.next_step.unwrap_or_default());
        assert!(said.contains(words), "{said}");
    }
}
