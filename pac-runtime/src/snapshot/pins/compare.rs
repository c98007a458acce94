//! Runs a snapshot's examples and walks on the system as it is now, and lists what has changed.

use super::confirm::Checker;
use super::describe::{Describer, Suspect};
use super::pinned::{Pin, Pinned};
use super::varying::newly_varying;
use super::{Pins, Sequence, answer, seek_two_answers};
use crate::Error;
use crate::collections::{CollectVec, Order, SortedSet};
use crate::exec::{Executor, Stop};
use crate::model::{Reply, variant_of};
use crate::placeholders::conceal;
use crate::report::Difference;
use crate::snapshot::{Comparison, Snapshot, Version};
use pac_engine::secrets::Placeholder;

impl Snapshot {
    /// Adds to what the automaton `found`, and uses the names that it matched.
    pub fn compare_pins(
        &self,
        executor: &mut Executor,
        found: &mut Comparison,
    ) -> Result<(), Stop> {
        let Some(pins) = &self.pins else { return Ok(()) };
        if self.automaton.is_none() {
            found.added = self.actions.lacks(executor);
        }
        let pinned = Pinned::new(self, pins);
        found.unpinned.extend(pinned.unpinned.iter().cloned());
        executor.announce("comparing values with the snapshot", pinned.sequences.len());
        let (today, removals) = runnable(&pinned, executor, &found.renamed);
        let answers = answer(executor, &today)?;
        let mut checker = Checker::new(&pinned, &today, &answers);
        if self.version < Version::Third {
            checker.former = former_secrets(pins, &answers);
            found.holds_secret = !checker.former.is_empty();
        }
        let replies = pinned.all_replies(&answers);
        let can_run = |pin: &&Pin| pin.steps.iter().all(|it| it.length <= today[it.sequence].len());
        let broken = pinned.all.iter().filter(can_run).filter(|it| !checker.holds(it, &replies));
        let describer = Describer::new(&pinned, &today, &replies, &checker.former);
        let mut suspects = broken.map(|pin| describer.suspect(pin)).collect_vec();
        let mut changes = confirmed(&mut checker, executor, &mut suspects)?;
        let unsteady = checker.unsteady_sequences();
        seek_two_answers(executor, unsteady.iter().map(|&nth| &today[nth]))?;
        found.unsteady = unsteady.len();
        if changes.is_empty() {
            checker.newly_varying = newly_varying(executor, &pinned, &today, unsteady)?;
            suspects.retain(|it| checker.has_begun_to_vary(&it.pin));
            changes = confirmed(&mut checker, executor, &mut suspects)?;
        }
        let changes = [removals, changes].concat();
        found.has_changed_pins = !changes.is_empty();
        found.add_changed_pins(changes);
        Ok(())
    }

    /// The sequences that it pins, as far as today's driver can run them. A step that it lacks is left out.
    pub fn pinned_sequences(&self, executor: &Executor) -> Vec<Sequence> {
        let mut all =
            self.pins.as_ref().map_or(Vec::new(), |pins| Pinned::new(self, pins).sequences);
        let lost = lost_actions(&all, executor);
        for sequence in &mut all {
            sequence.retain(|it| !lost.contains(it));
            sequence.truncate(executor.max_len());
        }
        all
    }

    /// The variants of which it pins another answer than the one that `ask` gets from some build of the system.
    pub fn variants_that_differ(
        &self,
        ask: impl FnOnce(&[Sequence]) -> Result<Vec<Vec<Reply>>, Error>,
    ) -> Result<SortedSet<String>, Error> {
        let Some(pins) = &self.pins else { return Ok(SortedSet::new()) };
        let pinned = Pinned::new(self, pins);
        let answers = ask(&pinned.sequences)?;
        let (checker, replies) =
            (Checker::new(&pinned, &pinned.sequences, &answers), pinned.all_replies(&answers));
        let broken = pinned.all.iter().filter(|it| !checker.holds(it, &replies));
        let variant =
            |pin: &Pin| Some(variant_of(pinned.actions(*pin.steps.first()?).last()?).to_owned());
        Ok(broken.filter_map(variant).collect())
    }
}

fn lost_actions(sequences: &[Sequence], executor: &Executor) -> SortedSet<String> {
    let names = rustc_hash::FxHashSet::<&String>::from_iter(sequences.iter().flatten());
    names.into_iter().filter(|it| !executor.has_action(it)).cloned().collect()
}

/// As much of each sequence as can be run, by today's names; and a change for each variant that has lost an action.
fn runnable(
    pinned: &Pinned,
    executor: &Executor,
    renamed: &[(String, String)],
) -> (Vec<Sequence>, Vec<Difference>) {
    let mut today = pinned.sequences.clone();
    for (old, new) in renamed {
        today.iter_mut().flatten().filter(|it| *it == old).for_each(|it| it.clone_from(new));
    }
    let is_renamed = |name: &&String| renamed.iter().any(|it| it.0 == **name);
    let mut lost = lost_actions(&today, executor);
    let listed = pinned.snapshot.actions.names();
    lost.extend(listed.filter(|it| !is_renamed(it) && !executor.has_action(it)).cloned());
    let mut removals = Vec::<Difference>::new();
    for name in &lost {
        let ends_in_it = |it: &&super::Example| {
            it.actions.split_last().is_some_and(|(last, rest)| {
                last == name && rest.iter().all(|it| !lost.contains(it))
            })
        };
        let example = pinned
            .pins
            .examples
            .iter()
            .filter(ends_in_it)
            .find_map(|it| Some((&it.actions, it.reply.as_ref()?)));
        if removals.iter().all(|it| it.variant() != variant_of(name)) {
            removals.push(match example {
                Some((actions, reply)) => {
                    Difference::of_removal(actions.clone(), conceal(reply.in_full()))
                }
                None => Difference::of_removal(vec![name.clone()], "an action".to_owned()),
            });
        }
    }
    for sequence in &mut today {
        let gap = sequence.iter().position(|it| lost.contains(it)).unwrap_or(usize::MAX);
        sequence.truncate(gap.min(executor.max_len()));
    }
    (today, removals)
}

/// The secrets that the examples of an old file seem to hold, and whose values have changed since.
fn former_secrets(pins: &Pins, answers: &[Vec<Reply>]) -> Vec<Placeholder> {
    let mut former = Vec::<Placeholder>::new();
    for (example, replies) in pins.examples.iter().zip(answers) {
        let values = example
            .reply
            .as_ref()
            .and_then(Reply::value)
            .zip(replies.last().and_then(Reply::value));
        let found = values.and_then(|(was, now)| Placeholder::former(was, now));
        former.extend(found.filter(|it| former.iter().all(|known| known.name != it.name)));
    }
    former
}

/// All the changes of one variant whose old answers are not known count as one.
fn key(change: &Difference) -> &str {
    change.id.as_deref().unwrap_or(change.variant())
}

/// One change for each key that a suspect shows steadily. Those that say the most are checked first. A digest
/// adds nothing about a variant that is known to have changed.
fn confirmed(
    checker: &mut Checker,
    executor: &mut Executor,
    suspects: &mut [Suspect],
) -> Result<Vec<Difference>, Stop> {
    let vagueness = |it: &Suspect| (it.changes[0].aspect.is_none(), it.pin.steps.len() > 1);
    suspects.order_by_key(|it| (vagueness(it), it.changes[0].actions.len()));
    let (mut told, mut changes) = (SortedSet::new(), Vec::new());
    for alike in suspects.chunk_by(|a, b| vagueness(a) == vagueness(b)) {
        let mut waiting = alike.collect_vec();
        // One suspect for each key is nearly always enough.
        for takes_all in [false, true] {
            let mut asked = told.clone();
            let is_news = |&it: &_| {
                let it: &Suspect = it;
                let is_first =
                    |key| if takes_all { !asked.contains(key) } else { asked.insert(key) };
                it.changes.iter().map(key).map(is_first).fold(false, |any, it| any | it)
            };
            let (chosen, rest): (Vec<_>, Vec<_>) = waiting.into_iter().partition(is_news);
            let steady =
                checker.confirm(executor, &chosen.iter().map(|it| &it.pin).collect_vec())?;
            for change in
                chosen.into_iter().zip(steady).filter(|it| it.1).flat_map(|it| &it.0.changes)
            {
                changes.extend(told.insert(key(change)).then(|| change.clone()));
            }
            waiting = rest;
        }
        let is_told = |it: &&Suspect| it.changes.iter().all(|it| told.contains(key(it)));
        let variants = alike.iter().filter(is_told).map(|it| it.changes[0].variant()).collect_vec();
        told.extend(variants);
    }
    Ok(changes)
}
