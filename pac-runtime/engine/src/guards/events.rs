//! An event is a kind of action together with the reply class of its reply.

use super::TrainingSet;
use crate::collections::CollectVec;
use crate::model::{Case, Kind, Kinds, Label, Symbol};
use std::sync::Arc;

/// Numbers the events that occur in a training set.
pub(super) struct Events {
    pub kinds: Arc<Kinds>,
    /// By kind: each reply class that was seen, and its event.
    known: Vec<Vec<(Label, usize)>>,
    pub all: Vec<(Kind, Label)>,
}

impl Events {
    pub fn new(training_set: &TrainingSet) -> Self {
        let kinds = Arc::clone(&training_set.kinds);
        let mut this = Self { known: vec![Vec::new(); kinds.count()], all: Vec::new(), kinds };
        for case in training_set.walks.iter().map(|walk| &walk.case) {
            for (&symbol, &reply_class) in case.word.iter().zip(&case.answer) {
                if this.of(symbol, reply_class).is_none() {
                    let kind = this.kinds.of(symbol);
                    this.known[kind.index()].push((reply_class, this.all.len()));
                    this.all.push((kind, reply_class));
                }
            }
        }
        this
    }

    fn of(&self, symbol: Symbol, reply_class: Label) -> Option<usize> {
        let mut rest = self.known[self.kinds.of(symbol).index()].as_slice();
        while let [(known, event), later @ ..] = rest {
            if known.0 == reply_class.0 {
                return Some(*event);
            }
            rest = later;
        }
        None
    }

    /// One more than there are, since the last stands for any that training did not see.
    pub fn count(&self) -> usize {
        self.all.len() + 1
    }

    /// The events of the first `steps` steps.
    pub fn of_case(&self, case: &Case, steps: usize) -> Vec<usize> {
        let event = |step: usize| self.of(case.word[step], case.answer[step]);
        (0..steps).map(|step| event(step).unwrap_or(self.all.len())).collect_vec()
    }
}
