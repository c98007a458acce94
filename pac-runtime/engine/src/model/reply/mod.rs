//! What a system says to a step, as text ([`Reply`]) and packed into an integer ([`Label`]).

mod serial;

use crate::variants::serde_variants;
use std::fmt;

/// How a step, or a whole sequence, went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[warn(missing_docs)]
pub enum Outcome {
    /// The system did it: `()`, `true` or `Ok`.
    Ok,
    /// The system said no: `false` or `Err`.
    Refused,
    /// The call can't be made in this state: `None`. It is learned, but earns no score.
    Skipped,
}

serde_variants!(Outcome { Ok = "ok", Refused = "refused", Skipped = "skipped" });

impl Outcome {
    /// Reads an outcome as people and their logs write one, such as `OK` or `failed`.
    #[doc(hidden)]
    pub fn of_word(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "ok" | "true" | "yes" | "accepted" | "success" | "succeeded" | "successful"
            | "pass" | "passed" => Self::Ok,
            "refused" | "false" | "no" | "rejected" | "denied" | "failure" | "fail" | "failed"
            | "error" | "err" => Self::Refused,
            "skipped" => Self::Skipped,
            _ => return None,
        })
    }

    #[doc(hidden)]
    pub fn named(name: &str) -> Option<Self> {
        [Self::Ok, Self::Refused, Self::Skipped]
            .into_iter()
            .find(|outcome| outcome.spelling() == name)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.spelling())
    }
}

/// An [`Outcome`]; an output, if the model should learn one; and a value, which is only compared.
///
/// Drivers usually return `()`, `bool`, a `Result` or an `Option`. [`reply!`](crate::reply) makes a
/// `Reply` of any type. Build one to choose the output yourself.
///
/// ```
/// use pac_runtime::{Outcome, Reply};
///
/// let reply = Reply::new(Outcome::Refused).with_output("Locked");
/// assert_eq!(reply.to_string(), "refused: Locked");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[warn(missing_docs)]
pub struct Reply {
    outcome: Outcome,
    output: Option<String>,
    ends: bool,
    value: Option<Box<str>>,
}

#[warn(missing_docs)]
impl Reply {
    /// A reply with no output.
    pub fn new(outcome: Outcome) -> Self {
        Self { outcome, output: None, ends: false, value: None }
    }

    /// Adds an output, which the model must then predict too. Empty text is no output.
    #[must_use]
    pub fn with_output(mut self, output: impl Into<String>) -> Self {
        self.output = Some(output.into()).filter(|text| !text.is_empty());
        self
    }

    /// How the step went.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The output, if there is one.
    pub fn output(&self) -> Option<&str> {
        self.output.as_deref()
    }

    /// The `Debug` text of what was returned, if there is any.
    pub fn value(&self) -> Option<&str> {
        self.value.as_deref()
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_value(mut self, value: Option<Box<str>>) -> Self {
        self.value = value;
        self
    }

    /// With `change` applied to its output and to its value.
    #[doc(hidden)]
    #[must_use]
    pub fn map_texts(self, change: &dyn Fn(String) -> String) -> Self {
        let value = self.value.map(|value| change(value.into()).into());
        Self { output: self.output.map(change), value, ..self }
    }

    /// Gives the reply this value, unless it has one already.
    #[doc(hidden)]
    #[must_use]
    pub fn or_value(mut self, value: Option<Box<str>>) -> Self {
        self.value = self.value.or(value);
        self
    }

    #[doc(hidden)]
    pub fn into_value(self) -> Option<Box<str>> {
        self.value
    }

    /// The value, unless it only repeats the outcome.
    #[doc(hidden)]
    pub fn telling_value(&self) -> Option<&str> {
        self.value().filter(|value| !["None", "Some(())", "Ok(())", "Err(())"].contains(value))
    }

    /// As it displays, and then its value.
    #[doc(hidden)]
    pub fn in_full(&self) -> String {
        self.value().map_or(self.to_string(), |value| format!("{self} with {value}"))
    }

    /// Two replies in words. If only their values differ, only those are given. The end of the
    /// sequence is mentioned only if nothing else tells the two apart.
    #[doc(hidden)]
    pub fn describe_pair(first: Option<&Self>, second: Option<&Self>) -> (String, String) {
        if let (Some(first), Some(second)) = (first, second)
            && let (Some(a), Some(b)) = (first.value(), second.value())
            && a != b
            && first.to_string() == second.to_string()
        {
            return crate::text::contrast([a, b].map(str::to_owned)).into();
        }
        let plain = |reply: Option<&Self>| reply.map_or("nothing".to_owned(), Self::in_full);
        let say = |reply: Option<&Self>| match plain(reply) {
            text if plain(first) == plain(second) && reply.is_some_and(Self::ends) => {
                format!("{text} and the end of the sequence")
            }
            text => text,
        };
        crate::text::contrast([say(first), say(second)]).into()
    }

    /// Says whether the sequence stops after this step.
    #[doc(hidden)]
    #[must_use]
    pub fn ending(mut self, ends: bool) -> Self {
        self.ends = ends;
        self
    }

    #[doc(hidden)]
    pub fn ends(&self) -> bool {
        self.ends
    }
}

/// `ok`, `refused` or `skipped`, then `: ` and the output if there is one.
impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.output {
            Some(output) => write!(f, "{}: {output}", self.outcome),
            None => write!(f, "{}", self.outcome),
        }
    }
}

/// A [`Reply`] in 32 bits: two for the outcome, one for "ends", the rest for the output's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

impl Label {
    pub const OK: Self = Self(0);
    pub const REFUSED: Self = Self(1);
    /// Not observed. It has no outcome, and does not end a sequence.
    pub const UNKNOWN: Self = Self(3);
    const ENDS: u32 = 4;

    /// `output` is 0 for none.
    pub fn new(outcome: Outcome, ends: bool, output: u32) -> Self {
        Self(outcome as u32 | if ends { Self::ENDS } else { 0 } | output << 3)
    }

    #[inline(always)]
    pub fn outcome(self) -> Option<Outcome> {
        match self.0 & 3 {
            0 => Some(Outcome::Ok),
            1 => Some(Outcome::Refused),
            2 => Some(Outcome::Skipped),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn is_ok(self) -> bool {
        self.0 & 3 == 0
    }

    #[inline(always)]
    pub fn is_refused(self) -> bool {
        self.0 & 3 == 1
    }

    /// Ok or refused, and so neither skipped nor unknown.
    #[inline(always)]
    pub fn is_scored(self) -> bool {
        self.0 & 2 == 0
    }

    #[inline(always)]
    pub fn is_known(self) -> bool {
        self.0 != Self::UNKNOWN.0
    }

    #[inline(always)]
    pub fn ends(self) -> bool {
        self.0 & Self::ENDS != 0
    }

    /// The same, as the last of its sequence.
    pub fn ending(self) -> Self {
        Self(self.0 | Self::ENDS)
    }

    pub fn output(self) -> u32 {
        self.0 >> 3
    }

    /// The reply that this stands for, where `outputs` are the texts of its numbering. It is `None`
    /// for [`Self::UNKNOWN`].
    pub(super) fn reply(self, outputs: &[String]) -> Option<Reply> {
        let reply = Reply::new(self.outcome()?).ending(self.ends());
        Some(reply.with_output(self.output_text(outputs)))
    }

    /// Its output among `outputs`. The text is empty if it has none.
    pub(crate) fn output_text(self, outputs: &[String]) -> &str {
        match self.output() {
            0 => "",
            number => &outputs[number as usize - 1],
        }
    }

    /// Both were observed, and they differ.
    #[inline(always)]
    pub fn contradicts(self, other: Self) -> bool {
        self.0 != other.0 && self.is_known() && other.is_known()
    }
}
