//! Chooses the examples that are compared with no mask.
//!
//! A method that returns the most urgent ticket may let the order of a hash table break a tie. Its value then has a
//! mask, under which it could return the least urgent. But most sequences have no tie, and some of those are pinned whole.

use super::examples::{Answered, Candidate};
use super::{Pins, Sequence};
use crate::Error;
use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::exec::Executor;
use crate::model::Reply;
use crate::system::{Variation, rerun};
use crate::values::{Mask, NamedSequence};

const LONGEST: usize = 24;
const MOST_VALUES: usize = 6;
/// Of the sequences that end in one value, so many are tried, and so many are kept.
const MOST_TRIED: usize = 12;
const MOST_KEPT: usize = 3;
/// A sequence has no tie if it gives one answer in so many runs, under each of so many variations.
const RUNS: usize = 4;
const VARIATIONS: u32 = 6;

/// The sequences that end in each value, of those values that read the same once they are masked.
type Alike = SortedMap<String, Vec<Candidate>>;

impl Pins {
    /// Pins that render a reply as these do, but for their masks.
    pub(super) fn unmasked(&self) -> Self {
        Self { has_values: self.has_values, ..Self::default() }
    }

    /// Beginnings of `walks` whose last value is masked, and yet is the same on every run. `is_wanted` is asked about the kind.
    pub(super) fn without_ties<'w>(
        &self,
        executor: &mut Executor,
        walks: impl Iterator<Item = Answered<'w>>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Sequence>, Error> {
        let mut chosen = Vec::new();
        // Where the date can't be varied, a date would seem to be steady.
        let walks = walks.take_while(|_| pac_world::has_hooks());
        for alike in self.masked_values(walks, is_wanted).into_values() {
            let mut tried = alike.into_values().flatten().collect_vec();
            self.keep_steady(executor, &mut tried)?;
            // A lone value that stays may be a time that is mostly too short to measure.
            let by_value = tried.chunk_by(|a, b| a.1 == b.1).collect_vec();
            let kept = by_value.iter().flat_map(|it| it.iter().take(MOST_KEPT));
            chosen.extend(kept.filter(|_| by_value.len() > 1).map(|it| it.0.clone()));
        }
        Ok(chosen)
    }

    /// For each kind, the masked value that stands for the most different ones.
    fn masked_values<'w>(
        &self,
        walks: impl Iterator<Item = Answered<'w>>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> SortedMap<String, Alike> {
        let hidden = self.masks.places().filter(|it| it.2.mask == Mask::Whole && is_wanted(it.0));
        let (kinds, unmasked) = (SortedSet::from_iter(hidden.map(|it| it.0)), self.unmasked());
        let mut all = SortedMap::<(String, String), Alike>::new();
        for (sequence, replies) in walks.take_while(|_| !kinds.is_empty()) {
            let replies = &replies[..replies.len().min(LONGEST)];
            let both =
                self.pinned(sequence, replies).into_iter().zip(unmasked.pinned(sequence, replies));
            for (nth, (masked, whole)) in both.enumerate().filter(|(_, it)| it.0 != it.1) {
                let (kind, text) = (sequence.kind(nth), |it: &Reply| it.in_full().to_string());
                if !kinds.contains(&*kind) {
                    continue;
                }
                let alike = all.get_or_default((kind.into_owned(), text(&masked)));
                if alike.len() < MOST_VALUES || alike.contains_key(&text(&whole)) {
                    let tried = alike.get_or_default(text(&whole));
                    let candidate = (sequence.1[..sequence.steps_to(nth)].to_vec(), whole);
                    let is_new = tried.len() < MOST_TRIED && !tried.contains(&candidate);
                    tried.extend(is_new.then_some(candidate));
                }
            }
        }
        let mut best = SortedMap::<String, Alike>::new();
        for ((kind, _), alike) in all.into_iter().filter(|it| it.1.len() > 1) {
            let known = best.get_or_default(kind);
            if alike.len() > known.len() {
                *known = alike;
            }
        }
        best
    }

    /// Keeps those of `candidates` that end in their reply on every rerun.
    pub(super) fn keep_steady(
        &self,
        executor: &mut Executor,
        candidates: &mut Vec<Candidate>,
    ) -> Result<(), Error> {
        let (form, unmasked) = (executor.form(), self.unmasked());
        for variation in Variation::series(VARIATIONS, executor.options) {
            let sequences = candidates.iter().flat_map(|it| vec![it.0.clone(); RUNS]).collect_vec();
            if sequences.is_empty() {
                break;
            }
            let reruns = rerun(&mut executor.replica, variation, &sequences)?;
            let mut reruns = reruns.chunks(RUNS);
            candidates.retain(|(actions, reply)| {
                reruns.next().into_iter().flatten().all(|it| {
                    unmasked.last_reply(NamedSequence(form, actions), &it.replies).as_ref()
                        == Some(reply)
                })
            });
        }
        Ok(())
    }
}
