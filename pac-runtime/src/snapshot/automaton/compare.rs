//! Executes a snapshot's checks, and whatever else seems to differ, on the system as it is now.

use super::checks::is_loop;
use super::renames::Translation;
use super::suspects::Suspects;
use super::{Automaton, execute};
use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, Stop};
use crate::model::{Machine, Model, Reply, StateId, Symbol, Word};
use crate::placeholders::conceal;
use crate::report::Difference;
use crate::snapshot::Comparison;
use crate::values::Aspect;
use std::collections::HashSet;

/// A sequence whose last reply differs from the snapshot's.
struct Change {
    /// By today's names.
    actions: Vec<String>,
    was: Reply,
    /// `None` if the last action no longer exists.
    now: Option<Reply>,
}

impl Change {
    fn into_difference(self) -> Difference {
        let (expected, observed) =
            Reply::describe_pair(Some(&self.was.clone().map_texts(&conceal)), self.now.as_ref());
        let Some(now) = self.now else { return Difference::of_removal(self.actions, expected) };
        let is_of_output = (self.was.outcome(), self.was.ends()) == (now.outcome(), now.ends());
        let aspect = Some(if is_of_output { Aspect::Value } else { Aspect::Outcome });
        Difference { aspect, ..Difference::new(self.actions, (expected, observed)) }
    }
}

impl Automaton {
    /// `current` is today's model, of the same form. It only chooses what to execute. If it
    /// `has_tried_pairs`, of all actions from each of its states, it is believed about those.
    pub fn compare(
        &self,
        executor: &mut Executor,
        current: &Machine,
        has_tried_pairs: bool,
    ) -> Result<Comparison, Stop> {
        let checks = self.checks();
        let translation = Translation::new(
            &self.model,
            &checks.core,
            current,
            &executor.vocabulary,
            executor.max_len(),
        );
        let (added, renamed) = (translation.added(), translation.renamed());
        let suspects = Suspects::new(self, &translation, executor);
        let wider = checks.wider.iter().filter(|word| {
            !has_tried_pairs || is_loop(word) || translation.disagrees(word, current)
        });
        let chosen = (checks.core.iter().chain(wider).cloned())
            .chain(suspects.predicted(current))
            .chain(suspects.executed(executor));
        let translated: Vec<(Word, Word)> = chosen
            .filter_map(|word| translation.runnable(&word).map(|new| (word, new)))
            .collect_vec();

        let words = translated.iter().map(|(_, new)| new.clone()).collect_vec();
        execute(executor, "comparing with the snapshot", words)?;
        let removals = checks.core.iter().filter_map(|word| self.removal(word, &translation));
        let changes = translated.iter().filter_map(|(old, new)| self.change(executor, old, new));
        let (seen, inferred): (Vec<_>, Vec<_>) =
            removals.chain(changes).partition(|(word, _)| checks.cover(word, executor.form()));
        let is_inferred = seen.is_empty();
        let mut found = if is_inferred { inferred } else { seen };
        found.order_by_key(|(word, change)| {
            (
                change.now.is_none() && change.was.outcome() != crate::Outcome::Ok,
                word.len(),
                word.clone(),
            )
        });
        let mut transitions = HashSet::new();
        found.retain(|(word, change)| {
            let (before, last) = word.split_at(word.len().saturating_sub(1));
            let state = change.now.as_ref().map(|_| self.model.machine.run(StateId::START, before));
            transitions.insert((state, last.first().copied()))
        });
        let has_changes = !found.is_empty();
        Ok(Comparison {
            changes: found.into_iter().map(|(_, change)| change.into_difference()).collect_vec(),
            is_inferred: is_inferred && has_changes,
            added,
            renamed,
            ..Comparison::default()
        })
    }

    /// The first reply to `new` that differs from what `old`, the same sequence, got.
    fn change(
        &self,
        executor: &Executor,
        old: &[Symbol],
        new: &[Symbol],
    ) -> Option<(Word, Change)> {
        let Model { machine, vocabulary } = &self.model;
        let was = machine.predict(old).into_iter().filter_map(|it| vocabulary.reply(it));
        let now =
            executor.tree.answer(new)?.into_iter().filter_map(|it| executor.vocabulary.reply(it));
        let mut pairs = was.map(|it| it.map_texts(&conceal)).zip(now).enumerate();
        let (step, (was, now)) = pairs.find(|(_, (was, now))| was != now)?;
        let steps = executor.form().answered(new, step + 1).len();
        Some((
            old[..steps].to_vec(),
            Change { actions: executor.vocabulary.names(&new[..steps]), was, now: Some(now) },
        ))
    }

    /// The change that `word` shows if its last action, and no other, has been removed.
    fn removal(&self, word: &[Symbol], translation: &Translation) -> Option<(Word, Change)> {
        let (last, before) = word.split_last()?;
        if !translation.is_removed(*last) || before.iter().any(|&it| translation.is_removed(it)) {
            return None;
        }
        let was = self.model.vocabulary.reply(*self.model.machine.predict(word).last()?)?;
        let actions = word.iter().map(|&symbol| translation.name(symbol)).collect_vec();
        Some((word.to_vec(), Change { actions, was, now: None }))
    }
}
