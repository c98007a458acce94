//! A fault as a result gives it.

use crate::exec::FaultKind;
use crate::model::{Form, variant_of};
use crate::options::Options;
use crate::panics::{Origin, wording};
use crate::text;
use pac_engine::encoded_secrets::conceal_encoded;
use serde::{Deserialize, Serialize};

/// One distinct fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FaultNote {
    pub kind: FaultSort,
    /// A panic's message, a rule, a law, or the two answers.
    pub message: String,
    /// Of a panic, as `file:line:column`.
    pub location: Option<String>,
    pub witness: Vec<String>,
    /// The user has accepted it, so it does not fail the test.
    pub known: bool,
    /// The name of the law that is broken, if that is the fault.
    pub law: Option<String>,
    /// For a law of a state, plain Rust that fails after the witness. It uses the names of the law's line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assertion: Option<String>,
    /// For a law of sequences, the one whose last answer should be the witness's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twin: Option<Vec<String>>,
    /// All of the above as a sentence.
    pub reason: String,
    /// Whether running the witness alone shows the fault.
    #[serde(skip, default = "yes")]
    pub replays: bool,
}

fn yes() -> bool {
    true
}

/// The sorts of fault, by the names that results and files give them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FaultSort {
    Panic,
    Rule,
    /// A law, or the invariant.
    Law,
    Difference,
    Hang,
    Crash,
    Nondeterminism,
}

impl FaultSort {
    pub const ALL: [Self; 7] = [
        Self::Panic,
        Self::Rule,
        Self::Law,
        Self::Difference,
        Self::Hang,
        Self::Crash,
        Self::Nondeterminism,
    ];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether a run ends at it. The next run then avoids its witness.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::Hang | Self::Crash | Self::Nondeterminism)
    }
}

impl FaultNote {
    pub fn new(kind: FaultSort, message: String, witness: Vec<String>, reason: String) -> Self {
        Self {
            kind,
            message: conceal_encoded(message),
            location: None,
            witness,
            known: false,
            law: None,
            assertion: None,
            twin: None,
            reason: conceal_encoded(reason),
            replays: true,
        }
    }

    /// Whether it breaks the law with this text. How that is spaced depends on the compiler.
    pub fn is_of_law(&self, text: &str) -> bool {
        self.kind == FaultSort::Law && self.message.replace(' ', "") == text.replace(' ', "")
    }

    /// Whether both are fatal faults of one sort that end in the same kind of action.
    pub fn is_fatal_like(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|it| (it.kind, it.witness.last().map(|it| variant_of(it))));
        self.kind.is_fatal()
            && own == others
            && (self.kind != FaultSort::Crash || wording(&self.message) == wording(&other.message))
    }

    /// The witness that later runs must keep away from, if there is one.
    pub fn avoided(&self) -> Option<Vec<String>> {
        // Which earlier steps make an answer vary can't be told for sure.
        let skipped = match self.kind {
            FaultSort::Nondeterminism => self.witness.len().saturating_sub(1),
            _ => 0,
        };
        self.kind.is_fatal().then(|| self.witness[skipped..].to_vec())
    }

    pub(crate) fn of(kind: &FaultKind, witness: &[String], options: &Options, form: Form) -> Self {
        let sequence = text::sequence(witness);
        let note = |sort, message, reason| Self::new(sort, message, witness.to_vec(), reason);
        match kind {
            FaultKind::Panic(panic) => {
                let what = match panic.origin {
                    Origin::Thread if witness.is_empty() => {
                        "a thread of the system panics".to_owned()
                    }
                    Origin::Thread => {
                        format!("{sequence} makes a thread or a task of the system panic")
                    }
                    Origin::View => format!("the view after {sequence} panics"),
                    _ => format!("{sequence} panics"),
                };
                let location = Some(panic.place_in_crate().to_owned()).filter(|it| !it.is_empty());
                let place = location.as_ref().map_or(String::new(), |it| format!(" at {it}"));
                let replays = !matches!(panic.origin, Origin::Allowed { .. });
                let reason = format!("{what}{place}: {}", panic.said());
                Self { location, replays, ..note(FaultSort::Panic, panic.said(), reason) }
            }
            FaultKind::Changed(change) => {
                let message = format!("was {}, now {}", change.was, change.now);
                note(FaultSort::Difference, message.clone(), format!("{sequence} {message}"))
            }
            FaultKind::Differs { ours, theirs } => {
                let message = format!("gives {ours}, but the reference gives {theirs}");
                note(FaultSort::Difference, message.clone(), format!("{sequence} {message}"))
            }
            FaultKind::Broken(_, rule) => {
                note(FaultSort::Rule, rule.clone(), format!("{sequence} breaks `{rule}`"))
            }
            FaultKind::Law { name, text, violation } => {
                let what = if *name == "invariant" { "invariant" } else { "law" };
                let reason = format!("{sequence} breaks the {what} `{text}`: {}", violation.sides);
                Self {
                    law: Some((*name).to_owned()),
                    assertion: Some(violation.assertion.clone()).filter(|it| !it.is_empty()),
                    twin: violation.twin.clone(),
                    ..note(FaultSort::Law, text.clone(), reason)
                }
            }
            FaultKind::Breach(breach) => {
                note(FaultSort::Crash, breach.describe(&[]), breach.describe(witness))
            }
            &FaultKind::Hang { in_reset } => {
                let step = match witness.last() {
                    _ if in_reset => " at the reset that follows it".to_owned(),
                    Some(action) if form.answers_prefixes() => {
                        format!(" at step {}, `{action}`", witness.len())
                    }
                    _ => String::new(),
                };
                let (timeout, retry) = (options.timeout, options.retry_timeout());
                let message = format!("no answer in {timeout:?}, nor in {retry:?} on a retry");
                note(FaultSort::Hang, message.clone(), format!("{sequence} hangs{step}: {message}"))
            }
            FaultKind::TwoAnswers { first, second } => {
                let message = format!("first {first}, then {second}");
                let reason = format!(
                    "the system is not deterministic: {sequence} ends in two ways: {message}"
                );
                note(FaultSort::Nondeterminism, message, reason)
            }
        }
    }
}
