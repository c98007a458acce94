//! What each step is about: the keys of its arguments, with the handle in place of each `Pick`.
//!
//! `Pick(0)` and `Pick(2)` may name one order, and `Pick(1)` another order at each step. A guard needs the history of
//! the order itself.

use super::TrainingSet;
use crate::collections::CollectVec;
use crate::model::{ARGUMENTS, Case, Kinds, Picked, PickedBy};
use std::sync::Arc;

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
    kinds: Arc<Kinds>,
    /// By action, how many uses of handles each of its steps starts with, from the same places in the driver. A later
    /// use may depend on how the step went, and so could give that away.
    steady_uses: Vec<usize>,
}

/// The uses of handles in `case`, for each step that has any.
fn uses(case: &Case) -> impl Iterator<Item = &[(usize, Picked)]> {
    case.picked.chunk_by(|a, b| a.0 == b.0)
}

impl Keys {
    pub fn new(training_set: &TrainingSet) -> Self {
        let mut shared = vec![None::<&[(usize, Picked)]>; training_set.is_scored.len()];
        let has_handles = training_set.walks.iter().any(|it| !it.case.picked.is_empty());
        for case in training_set.walks.iter().map(|it| &it.case).filter(|_| has_handles) {
            let mut uses = uses(case).peekable();
            for (step, (symbol, label)) in case.word.iter().zip(&case.answer).enumerate() {
                let own = uses.next_if(|it| it[0].0 == step).unwrap_or_default();
                if label.is_scored() {
                    let known = shared[symbol.index()].get_or_insert(own);
                    let alike = known.iter().zip(own).take_while(|(a, b)| a.1.place == b.1.place);
                    *known = &known[..alike.count()];
                }
            }
        }
        let steady_uses = shared.iter().map(|it| it.map_or(0, <[_]>::len)).collect_vec();
        Self { kinds: Arc::clone(&training_set.kinds), steady_uses }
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
        let uses = uses(case).take_while(|it| it[0].0 < steps).flat_map(|it| it.iter().enumerate());
        for (nth, &(step, Picked { by, ty, serial, .. })) in uses {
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
                nth < self.steady_uses[symbol.index()]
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
