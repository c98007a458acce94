//! A model that was learned from traces, and whether it predicts another trace.

use crate::formats::traces::Sample;
use pac_engine::model::{Case, Label, Machine, Vocabulary};

/// A model, what it was learned from, and how to learn another from part of that.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub sample: &'a Sample,
    pub machine: &'a Machine,
    pub vocabulary: &'a Vocabulary,
    pub learn: &'a dyn Fn(&Sample) -> Machine,
}

/// An action that the model has never seen is a step that it does not know.
pub fn is_right(machine: &Machine, case: &Case) -> bool {
    if case.word.iter().all(|symbol| symbol.index() < machine.action_count()) {
        return machine.predict(&case.word) == case.answer;
    }
    machine.form().labels_states() && case.answer == [Label::REFUSED]
}
