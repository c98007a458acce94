//! What a system answered, in a form that can be compared with another's and sent to another process.

use super::{Execution, Failure, Variation};
use crate::Error;
use crate::model::Reply;
use crate::panics::{Origin, Panic};

/// The replies to one sequence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Transcript {
    pub replies: Vec<Reply>,
    pub trouble: Option<Trouble>,
}

/// What cut a sequence short.
#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    /// In words. The step that panicked has a reply that says so.
    Panic(String),
    /// At this step. As with a crash, the replies before it are lost.
    Hang(usize),
    Crash,
    /// In words. The replies before it are there.
    NoSuchAction(String),
    Other(String),
}

impl Trouble {
    pub(super) fn no_such_action(name: &str) -> Self {
        Self::NoSuchAction(format!("no action `{name}`"))
    }

    pub fn describe(&self) -> &str {
        match self {
            Self::Hang(_) => "a hang",
            Self::Crash => "a crash of the process",
            Self::Panic(words) | Self::NoSuchAction(words) | Self::Other(words) => words,
        }
    }
}

impl Transcript {
    /// Whether the sequences after this one go unanswered.
    pub fn ends_batch(&self) -> bool {
        !matches!(self.trouble, None | Some(Trouble::Panic(_)))
    }

    pub(super) fn of(Execution { replies, failure, panics, .. }: Execution) -> Result<Self, Error> {
        let is_fault = |it: &&Panic| {
            matches!(it.origin, Origin::Step | Origin::Thread) && !it.is_capacity_overflow()
        };
        let trouble = match failure {
            None => (panics.iter().map(|it| &it.1).find(is_fault))
                .map(|it| Trouble::Panic(format!("a panic at {}: {}", it.place, it.said()))),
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
    /// One for each sequence, up to and including the first that [ends the batch](Transcript::ends_batch).
    fn transcribe(&mut self, sequences: &[Vec<String>]) -> Result<Vec<Transcript>, Error>;

    /// The next answers come from another thread or process, which runs under `variation`.
    fn restart(&mut self, variation: Variation);
}
