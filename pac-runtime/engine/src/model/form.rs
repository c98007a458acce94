//! The two forms of a driver, and what follows from the choice.

use super::{Label, Outcome, Reply};
use crate::variants::serde_variants;

/// Whether a driver answers each step, or only a whole sequence.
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

    /// Whether an execution also answers each prefix of its sequence. If not, each prefix needs an
    /// execution of its own.
    #[inline(always)]
    pub fn answers_prefixes(self) -> bool {
        matches!(self, Self::Steps)
    }

    /// Whether a model keeps its replies on its states. If not, they are on its transitions.
    #[inline(always)]
    pub fn labels_states(self) -> bool {
        matches!(self, Self::Sequences)
    }

    /// Whether running `executed` gives the answer to `word`.
    pub fn covers<T: PartialEq>(self, executed: &[T], word: &[T]) -> bool {
        if self.answers_prefixes() { executed.starts_with(word) } else { executed == word }
    }

    /// Whether a transition with this label counts as done. A verdict says nothing of its last step.
    #[inline(always)]
    pub fn takes_effect(self, label: Label) -> bool {
        label.is_ok() || self.labels_states()
    }

    /// Whether it is worth adding a step to a sequence whose answer ends with `last`.
    pub fn goes_on(self, last: Label) -> bool {
        last.is_known() && if self.answers_prefixes() { !last.ends() } else { last.is_ok() }
    }

    /// The part of `word` that its first `replies` replies are about. In the sequence form nobody
    /// knows how far the driver got, so it is the whole word.
    pub fn answered<T>(self, word: &[T], replies: usize) -> &[T] {
        match self {
            Self::Steps => &word[..replies.min(word.len())],
            Self::Sequences => word,
        }
    }

    /// The step that an execution's first reply stands beside. A verdict stands beside the last.
    pub fn first_replied(self, steps: usize) -> usize {
        if self.answers_prefixes() { 0 } else { steps.saturating_sub(1) }
    }

    /// The steps of `word` that its replies stand beside, one each.
    pub fn replied<T>(self, word: &[T]) -> &[T] {
        &word[self.first_replied(word.len())..]
    }

    /// A refusal after which no step runs. A verdict comes last anyway, so it needs no such mark.
    pub fn dead_end(self) -> Reply {
        Reply::new(Outcome::Refused).ending(self.answers_prefixes())
    }

    /// The reply to a step that panicked. Models and snapshots hold it where a fault is known.
    pub fn panicked(self) -> Reply {
        self.dead_end().with_output("panicked")
    }
}
