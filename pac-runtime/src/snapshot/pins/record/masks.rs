//! Decides which masks a file keeps when it is updated, and which examples do without them.

use super::{Recorder, Runs};
use crate::Error;
use crate::collections::{CollectVec, SortedSet};
use crate::exec::Stop;
use crate::model::Reply;
use crate::report::Difference;
use crate::snapshot::pins::{Example, Sequence, answer};
use crate::system::{Variation, rerun};
use crate::values::{Mask, Masks, NamedSequence};

/// What an earlier file left out is compared again once it has stayed the same under so many variations.
const SETTLING_VARIATIONS: u32 = 24;
/// Each kind takes seven more processes to look for its ties.
const MOST_TIED_KINDS: usize = 12;

impl Recorder<'_, '_> {
    /// Chooses the examples with no mask for each kind that `is_anew`. One that has a tie counts as
    /// unsteady, unless it shows one of `changes`: that one gets its mask. `runs` are as for [`Self::add_refusals`].
    pub(super) fn choose_exact_examples(
        &mut self,
        is_anew: &dyn Fn(&str) -> bool,
        runs: &mut [Runs],
        changes: &[Difference],
    ) -> Result<(), Stop> {
        let form = self.executor.form();
        let places = self.pins.masks.places().filter(|it| it.2.mask != Mask::Rounded);
        let mut kinds = places.map(|it| it.0).filter(|it| is_anew(it)).collect_vec();
        kinds.dedup();
        let (walks, mut chosen) =
            (runs[1..].iter().flat_map(|it| it.answered(form)).collect_vec(), Vec::new());
        for kind in kinds.into_iter().take(MOST_TIED_KINDS) {
            let moving = self.learner.moving_sequences(kind);
            chosen.extend(self.pins.without_ties(self.executor, kind, &walks, moving)?);
        }
        let added =
            chosen.iter().filter(|it| !runs[0].sequences.contains(it)).cloned().collect_vec();
        let exact = |it: &Sequence| Example { is_exact: true, ..Example::new(it.clone(), false) };
        self.pins.examples.extend(added.iter().map(exact));
        let (replies, is_unsteady) = (answer(self.executor, &added)?, vec![false; added.len()]);
        runs[0].append(Runs { sequences: added, replies, is_unsteady });

        let (unmasked, mut steady) = (self.pins.unmasked(), Vec::new());
        for (Example { actions, is_exact, .. }, replies) in
            self.pins.examples.iter().zip(&runs[0].replies)
        {
            let is_replaced =
                actions.last().is_some_and(|it| is_anew(it)) && !chosen.contains(actions);
            let reply = unmasked.last_reply(NamedSequence(form, actions), replies);
            steady.extend(
                reply.filter(|_| *is_exact && !is_replaced).map(|it| (actions.clone(), it)),
            );
        }
        unmasked.keep_steady(self.executor, &mut steady)?;
        for (example, is_unsteady) in self.pins.examples.iter_mut().zip(&mut runs[0].is_unsteady) {
            if example.is_exact && steady.iter().all(|it| it.0 != example.actions) {
                example.is_exact = false;
                *is_unsteady |= example.changes.is_empty()
                    && changes.iter().all(|it| it.actions != example.actions);
            }
        }
        Ok(())
    }

    /// Finds the kinds whose `old` masks hide something that no longer moves, and takes back the walks that were left
    /// out if nothing moves in any. A value may move only seldom, so both take many more reruns than `runs` have had.
    pub(super) fn settle(
        &mut self,
        old: &Masks,
        runs: &[Runs],
    ) -> Result<SortedSet<String>, Error> {
        let (form, learned) = (self.executor.form(), &self.pins.masks);
        let mut settled = SortedSet::new();
        let has_lost_masks = old.places().any(|it| has_more_places(old, learned, it.0));
        for (names, replies) in runs.iter().filter(|_| has_lost_masks).flat_map(Runs::steady) {
            let named = NamedSequence(form, names);
            settled.extend(differing(
                named,
                &old.apply(named, replies),
                &learned.apply(named, replies),
            ));
        }
        settled.retain(|kind| has_more_places(old, learned, kind));
        // The walks come back all at once, since each that does changes the digests of every kind in it.
        let mut is_steady =
            self.pins.has_unsteady_walks() && runs.iter().all(|it| !it.is_unsteady.contains(&true));
        let sequences = runs.iter().flat_map(|it| it.sequences.clone()).collect_vec();
        for variation in Variation::series(SETTLING_VARIATIONS, self.executor.options) {
            // Where the date can't be varied, a date would seem to be steady.
            if settled.is_empty() && !is_steady || !pac_world::has_hooks() {
                return Ok(SortedSet::new());
            }
            let reruns = rerun(&mut self.executor.replica, variation, &sequences)?;
            let firsts = sequences.iter().zip(runs.iter().flat_map(|it| &it.replies));
            for ((names, first), again) in
                firsts.zip(reruns).filter(|(it, again)| *it.1 != again.replies)
            {
                let (named, alike) = (NamedSequence(form, names), again.alike(first));
                let [was, now] =
                    [first, &again.replies].map(|it| learned.apply(named, &it[..alike]));
                let moved = differing(named, &was, &now);
                is_steady &= moved.is_empty() && !again.shows_random_outcome(first);
                settled.retain(|kind| !moved.contains(kind));
            }
        }
        if is_steady {
            self.pins.sets.iter_mut().for_each(|it| it.unsteady = SortedSet::new());
        }
        Ok(settled)
    }
}

/// The `learned` masks of each kind that `is_anew`, and the `old` masks of the others.
pub(super) fn updated(learned: &Masks, old: &Masks, is_anew: &dyn Fn(&str) -> bool) -> Masks {
    let mut masks = Masks::default();
    let places =
        learned.places().filter(|it| is_anew(it.0)).chain(old.places().filter(|it| !is_anew(it.0)));
    places.for_each(|(kind, path, place)| masks.add(kind, path, place.clone()));
    masks
}

/// Whether `masks` cover a place in the values of `kind` that `others` do not.
pub(super) fn has_more_places(masks: &Masks, others: &Masks, kind: &str) -> bool {
    let is_shared = |path: &str| others.places().any(|it| (it.0, it.1) == (kind, path));
    masks.places().any(|it| it.0 == kind && !is_shared(it.1))
}

/// The kinds of the steps at which two lists of replies to `sequence` differ.
fn differing(sequence: NamedSequence, one: &[Reply], other: &[Reply]) -> Vec<String> {
    let steps = (0..one.len()).filter(|&nth| one.get(nth) != other.get(nth));
    steps.map(|nth| sequence.kind(nth).into_owned()).collect_vec()
}
