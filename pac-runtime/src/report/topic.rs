//! What each line under a verdict is about. A format chooses and orders its lines by this.

use crate::holdout::Metric;
use std::fmt;

/// A line of text, and what it is about.
pub type Fact = (Topic, String);

macro_rules! topics {
    ($($variant:ident = $text:literal,)*) => {
        /// It displays as the label that stands before the line.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Topic {
            Score(Metric),
            $($variant,)*
        }

        impl fmt::Display for Topic {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    Self::Score(metric) => metric.name(),
                    $(Self::$variant => $text,)*
                })
            }
        }
    };
}

topics! {
    Failed = "failed",
    Adequate = "adequate",
    Unscored = "unscored",
    Fault = "fault",
    Change = "change",
    Wrong = "wrong",
    Accepted = "accepted",
    Known = "known",
    Fixed = "fixed",
    Trials = "trials",
    Claim = "claim",
    Size = "size",
    Sample = "sample",
    Novelty = "novelty",
    Predicted = "predicted",
    Run = "run",
    ScoredOn = "scored on",
    Theory = "theory",
    Reach = "reach",
    Rule = "rule",
    Laws = "laws",
    Arguments = "arguments",
    Reference = "reference",
    Against = "against",
    Suite = "suite",
    Ratchet = "ratchet",
    Api = "api",
    Code = "code",
    NeverRan = "never ran",
    Time = "time",
    Warning = "warning",
    Note = "note",
    Snapshot = "snapshot",
    Cache = "cache",
    Saved = "saved",
    Next = "next",
    AsRust = "as Rust",
    Rerun = "rerun",
}
