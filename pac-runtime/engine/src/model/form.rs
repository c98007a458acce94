//! The two forms of a driver, and what follows from the choice.

use super::{Outcome, Reply};
use crate::variants::serde_variants;

/// What one execution tells us.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A reply for each step. The model is a Mealy machine.
    Steps,
    /// One reply for the whole sequence. The model is a DFA.
    Sequences,
}

serde_variants!(Form { Steps = "steps", Sequences = "sequences" });

impl Form {
    /// As files spell it.
    pub fn name(self) -> &'static str {
        self.spelling()
    }

    /// The part of `word` that its first `replies` replies are about. In the sequence form nobody
    /// knows how far the driver got, so it is the whole word.
    pub fn answered<T>(self, word: &[T], replies: usize) -> &[T] {
        match self {
            Self::Steps => &word[..replies.min(word.len())],
            Self::Sequences => word,
        }
    }

    /// A refusal after which no step runs. A verdict comes last anyway, so it needs no such mark.
    pub fn dead_end(self) -> Reply {
        Reply::new(Outcome::Refused).ending(self == Self::Steps)
    }
}
