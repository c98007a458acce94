//! Executes a snapshot's checks, and whatever else seems to differ, on the system as it is now.

use super::Snapshot;
use super::checks::is_loop;
use super::renames::Translation;
use super::suspects::Suspects;
use crate::lab::{Halt, Lab};
use crate::model::{Form, Machine, Reply, StateId, Symbol, Word};
use std::collections::HashSet;

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// By today's names.
    pub actions: Vec<String>,
    pub was: Reply,
    /// `None` if the last action no longer exists.
    pub now: Option<Reply>,
}

pub struct Comparison {
    /// Shortest first, and one for each of the snapshot's transitions.
    pub changes: Vec<Change>,
    /// The old answers were only inferred, so the snapshot may have been wrong all along.
    pub is_inferred: bool,
    pub added: Vec<String>,
    /// Old and new names of actions that behave alike.
    pub renamed: Vec<(String, String)>,
}

impl Snapshot {
    /// `current` is today's model, of the same form. It only chooses what to execute. If it
    /// `has_tried_pairs`, of all actions from each of its states, it is believed about those.
    pub fn compare(
        &self,
        lab: &mut Lab,
        current: &Machine,
        has_tried_pairs: bool,
    ) -> Result<Comparison, Halt> {
        let checks = self.checks();
        let translation =
            Translation::new(&self.model, &checks.core, current, &lab.vocabulary, lab.max_len());
        let (added, renamed) = (translation.added(), translation.renamed());
        let suspects = Suspects::new(self, &translation, lab);
        let wider = checks.wider.iter().filter(|word| {
            !has_tried_pairs || is_loop(word) || translation.disagrees(word, current)
        });
        let chosen = (checks.core.iter().chain(wider).cloned())
            .chain(suspects.predicted(current))
            .chain(suspects.executed(lab));
        let translated: Vec<(Word, Word)> =
            chosen.filter_map(|word| translation.runnable(&word).map(|new| (word, new))).collect();

        lab.announce("comparing with the snapshot", translated.len());
        lab.unmetered(|lab| lab.ask(translated.iter().map(|(_, new)| new.clone()).collect()))?;
        let removals = checks.core.iter().filter_map(|word| self.removal(word, &translation));
        let changes = translated.iter().filter_map(|(old, new)| self.change(lab, old, new));
        let (seen, inferred): (Vec<_>, Vec<_>) =
            removals.chain(changes).partition(|(word, _)| checks.cover(word, lab.form()));
        let is_inferred = seen.is_empty();
        let mut found = if is_inferred { inferred } else { seen };
        found.sort_by_key(|(word, change)| {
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
        Ok(Comparison {
            changes: found.into_iter().map(|(_, change)| change).collect(),
            is_inferred,
            added,
            renamed,
        })
    }

    /// The first reply to `new` that differs from what `old`, the same sequence, got.
    fn change(&self, lab: &Lab, old: &[Symbol], new: &[Symbol]) -> Option<(Word, Change)> {
        let was = self
            .model
            .machine
            .predict(old)
            .into_iter()
            .filter_map(|label| self.model.vocabulary.reply(label));
        let now = lab.tree.answer(new)?.into_iter().filter_map(|label| lab.vocabulary.reply(label));
        let (step, (was, now)) = was.zip(now).enumerate().find(|(_, (was, now))| was != now)?;
        let steps = if lab.form() == Form::Steps { step + 1 } else { new.len() };
        Some((
            old[..steps].to_vec(),
            Change { actions: lab.vocabulary.names(&new[..steps]), was, now: Some(now) },
        ))
    }

    fn removal(&self, word: &[Symbol], translation: &Translation) -> Option<(Word, Change)> {
        let (last, before) = word.split_last()?;
        let is_only_gap = translation.is_removed(*last)
            && !before.iter().any(|&symbol| translation.is_removed(symbol));
        let was = self
            .model
            .vocabulary
            .reply(*is_only_gap.then(|| self.model.machine.predict(word))?.last()?)?;
        Some((
            word.to_vec(),
            Change {
                actions: word.iter().map(|&symbol| translation.name(symbol)).collect(),
                was,
                now: None,
            },
        ))
    }
}
