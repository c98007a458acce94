//! One execution, as scoring and training see it.

use super::{Label, Picked, View, Word};
use crate::collections::CollectVec;
use crate::coverage::Hit;
use std::sync::Arc;

/// A sequence, and what the system answered.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub word: Word,
    pub answer: Vec<Label>,
    /// Before each step and after the last, where there was one. Empty if there was none at all.
    pub views: Vec<Option<Arc<View>>>,
    /// The handles that were used, each with the place of its step.
    pub picked: Vec<(usize, Picked)>,
    /// For each reply, if values were wanted.
    pub values: Vec<Option<Box<str>>>,
    /// The regions of the code that it ran, if coverage was wanted.
    pub hits: Vec<Hit>,
}

impl Case {
    pub fn new(word: Word, answer: Vec<Label>) -> Self {
        Self { word, answer, ..Self::default() }
    }

    /// The view after this many steps, if one was taken.
    pub fn view(&self, steps: usize) -> Option<&View> {
        self.views.get(steps)?.as_deref()
    }

    /// The first `steps` steps, of a case that has a label for each.
    pub fn cut(&self, steps: usize) -> Self {
        Self {
            word: self.word[..steps].to_vec(),
            answer: self.answer[..steps].to_vec(),
            views: self.views.iter().take(steps).cloned().collect_vec(),
            picked: self.picked.iter().take_while(|it| it.0 < steps).copied().collect_vec(),
            ..Self::default()
        }
    }
}
