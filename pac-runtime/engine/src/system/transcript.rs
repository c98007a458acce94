//! What a system answered, in a form that can be compared with another's and sent to another process.

use super::{Execution, Failure, Variation};
use crate::Error;
use crate::model::{Form, Reply};
use crate::options::Options;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    pub replies: Vec<Reply>,
    /// What happened in place of the next reply.
    pub trouble: Option<Trouble>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    /// At this step. As with a crash, the replies before it are lost.
    Hang(usize),
    Crash,
    Other(String),
}

impl Trouble {
    pub(super) fn no_such_action(name: &str) -> Self {
        Self::Other(format!("no action `{name}`"))
    }

    pub fn describe(&self) -> &str {
        match self {
            Self::Hang(_) => "a hang",
            Self::Crash => "a crash of the process",
            Self::Other(words) => words,
        }
    }
}

impl Transcript {
    pub(super) fn of(
        Execution { mut replies, failure, .. }: Execution,
        form: Form,
        options: &Options,
    ) -> Result<Self, Error> {
        let trouble = match failure {
            None => None,
            Some(Failure::Panic { panic, mid_step: true })
                if panic.is_among(&options.expected_panics) || panic.is_overflow() =>
            {
                replies.push(form.dead_end());
                None
            }
            Some(Failure::Panic { panic, .. }) => {
                Some(Trouble::Other(format!("a panic at {}: {}", panic.place, panic.said())))
            }
            Some(Failure::Hang { steps, .. }) => Some(Trouble::Hang(steps)),
            Some(Failure::Breach { .. }) => Some(Trouble::Other("a failed program".to_owned())),
            Some(Failure::NoSuchAction(name)) => Some(Trouble::no_such_action(&name)),
            Some(Failure::Unusable(cause) | Failure::Misuse(cause)) => {
                return Err(Error::Driver(cause));
            }
        };
        Ok(Self { replies, trouble })
    }
}

/// A system that is asked by the names of its actions, outside any budget.
pub trait Answers {
    /// One for each sequence, up to and including the first with trouble.
    fn transcribe(&mut self, sequences: &[Vec<String>]) -> Result<Vec<Transcript>, Error>;

    /// The next answers come from another thread or process, which runs under `variation`.
    fn restart(&mut self, variation: Variation);
}
