//! What each step is about: the keys of its arguments, with the handle in place of each `Pick`.
//!
//! `Pick(0)` and `Pick(2)` may name one order, and `Pick(1)` another order at each step. A guard needs the history of
//! the order itself.

use super::TrainingSet;
use crate::model::{ARGUMENTS, Case, Kinds, Picked, PickedBy};
use std::rc::Rc;

/// The key of an argument that an action does not have.
pub(super) const NO_KEY: usize = usize::MAX;

/// The things that one step is about. Equal keys are one thing.
#[derive(Clone, Copy)]
pub(super) struct StepKeys {
    pub arguments: [usize; ARGUMENTS],
    /// The handle that the step added. This tells how the step went, so only later steps may read it.
    pub added: usize,
}

impl StepKeys {
    #[inline(always)]
    pub fn has(&self, key: usize) -> bool {
        self.arguments[0] == key || self.arguments[1] == key || self.added == key
    }
}

/// Finds the keys of a case's steps.
pub(super) struct Keys {
    kinds: Rc<Kinds>,
    /// By action, the arguments that are handles. Each was looked up in every step of the action, so that a
    /// lookup can't give away how the step went.
    are_handles: Vec<[bool; ARGUMENTS]>,
}

impl Keys {
    pub fn new(training_set: &TrainingSet) -> Self {
        let are_handles = vec![[true; ARGUMENTS]; training_set.is_scored.len()];
        let mut this = Self { kinds: Rc::clone(&training_set.kinds), are_handles };
        if training_set.walks.iter().all(|it| it.case.picked.is_empty()) {
            this.are_handles.clear();
            return this;
        }
        for case in training_set.walks.iter().map(|it| &it.case) {
            let steps = case.word.iter().zip(&case.answer).zip(this.of_case(case, case.word.len()));
            for ((symbol, _), keys) in steps.filter(|((_, label), _)| label.is_scored()) {
                for slot in 0..ARGUMENTS {
                    this.are_handles[symbol.index()][slot] &= this.is_handle(keys.arguments[slot]);
                }
            }
        }
        this
    }

    fn is_handle(&self, key: usize) -> bool {
        (self.kinds.key_count()..NO_KEY).contains(&key)
    }

    /// The keys of the first `steps` steps. Those of handles follow those of plain values.
    pub fn of_case(&self, case: &Case, steps: usize) -> Vec<StepKeys> {
        let mut all = Vec::with_capacity(steps);
        for &symbol in &case.word[..steps] {
            let arguments = match self.kinds.arguments(symbol) {
                [] => [NO_KEY; ARGUMENTS],
                [only] => [only.key, NO_KEY],
                [first, second, ..] => [first.key, second.key],
            };
            all.push(StepKeys { arguments, added: NO_KEY });
        }
        let mut handles = Vec::new();
        for &(step, Picked { by, ty, serial }) in case.picked.iter().take_while(|it| it.0 < steps) {
            let known = handles.iter().rposition(|it| *it == (serial, ty));
            let key = self.kinds.key_count() + known.unwrap_or(handles.len());
            handles.extend(known.is_none().then_some((serial, ty)));
            let (symbol, keys) = (case.word[step], &mut all[step]);
            if by == PickedBy::Adding {
                keys.added = key;
                continue;
            }
            let arguments = self.kinds.arguments(symbol);
            let is_its = |&slot: &usize| {
                self.are_handles.get(symbol.index()).is_some_and(|it| it[slot])
                    && !self.is_handle(keys.arguments[slot])
                    && (by == PickedBy::Value
                        || by == PickedBy::Number(arguments[slot].size as usize))
            };
            if let Some(slot) = (0..arguments.len()).find(is_its) {
                keys.arguments[slot] = key;
            }
        }
        all
    }
}
