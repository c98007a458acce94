//! Finds the narrowest masks that make the reruns of a sequence equal to its first run.

use super::Masks;
use super::place::{Mask, Places, add};
use super::render::{Ids, MaskedPart, Renderer};
use super::search::narrowest_mask;
use crate::collections::{CollectVec, Order, SortedMap, SortedSet};
use crate::model::Reply;
use crate::text::stable_hash;
use crate::values::NamedSequence;
use rustc_hash::FxHashSet;

/// Of the texts that never moved in a masked place, the shortest so many are still compared.
const MOST_STEADY: usize = 32;
const LONGEST_STEADY: usize = 80;
/// An opening that was steady in so many runs, and never moved, is not steady by luck.
const SURE_SIGHTINGS: usize = 100;
/// A value that moves in at most one of so many steps of its kind is not masked for that.
const RARELY: usize = 32;
/// Such a value is masked anyway once more sequences than this have shown it to move in only some of their reruns. It can
/// then move in many other sequences too, and together those would break a digest on nearly every run.
const MOST_BY_CHANCE: usize = 6;
const MOST_MOVING_SEQUENCES: usize = 16;

/// Another run of a sequence, in which something was varied on purpose.
pub struct Rerun {
    pub replies: Vec<Reply>,
    /// What was varied is the seed of the system's randomness.
    pub is_reseeded: bool,
}

impl Rerun {
    /// How many of its first replies went as those of `first` did. Later values follow from another
    /// history, so they say nothing about masks.
    pub fn alike(&self, first: &[Reply]) -> usize {
        let is_alike =
            |(a, b): &(&Reply, &Reply)| a.outcome() == b.outcome() && a.output() == b.output();
        first.iter().zip(&self.replies).take_while(is_alike).count()
    }

    /// Whether the random numbers decide how a step of this sequence goes.
    pub fn shows_random_outcome(&self, first: &[Reply]) -> bool {
        self.is_reseeded && self.alike(first) < first.len().min(self.replies.len())
    }
}

/// What has been seen in one masked place.
#[derive(Default)]
struct PlaceHistory {
    texts: SeenTexts,
    /// Of the strings that held those texts.
    openings: SeenTexts,
}

/// Some texts, sorted by whether they moved between reruns.
#[derive(Default)]
struct SeenTexts {
    /// The same in every rerun of their sequence, with how often that was seen.
    steady: SortedMap<String, usize>,
    /// By their hashes.
    moved: FxHashSet<u64>,
}

impl SeenTexts {
    fn note(&mut self, text: &str, is_steady: bool) {
        if !is_steady {
            self.moved.insert(stable_hash(text));
        } else if text.len() <= LONGEST_STEADY {
            *self.steady.get_or_default(text.to_owned()) += 1;
        }
    }

    /// Those that were steady each time, with the shortest first.
    fn never_moved(&self) -> Vec<&String> {
        let mut all =
            self.steady.keys().filter(|it| !self.moved.contains(&stable_hash(it))).collect_vec();
        all.order_by_key(|text| text.len());
        all
    }
}

/// How often the values of one kind of action have stayed and moved.
#[derive(Default)]
struct KindHistory {
    steps: usize,
    /// The hashes of the values that stayed in every rerun.
    steady: FxHashSet<u64>,
    /// Some sequences whose last value moved. One that only adds steps to an earlier one is not kept.
    moving: Vec<Vec<String>>,
    /// How many sequences were left out in place of masking a value.
    left_out: usize,
    /// In how many of those the value moved in only some of the reruns.
    by_chance: usize,
}

/// The first value in which a rerun differs, and the mask that would cover it.
struct Difference {
    step: usize,
    kind: String,
    /// The hash of the value in each run.
    values: [u64; 2],
    path: String,
    mask: Mask,
}

/// Learns masks from reruns of sequences, and keeps the counts that it needs to refine them later.
#[derive(Default)]
pub struct MaskLearner {
    pub masks: Masks,
    /// By kind and path.
    texts: SortedMap<(String, String), PlaceHistory>,
    /// By kind.
    histories: SortedMap<String, KindHistory>,
}

impl MaskLearner {
    /// Learns from some sequences, each with its first replies and the reruns that differ from
    /// them. Returns for each sequence whether it must be left out, because no mask makes its
    /// reruns equal.
    pub fn learn(&mut self, runs: &[(NamedSequence, &[Reply], &[Rerun])]) -> Vec<bool> {
        runs.iter().for_each(|&(sequence, first, reruns)| self.count(sequence, first, reruns));
        let mut is_left_out = vec![false; runs.len()];
        for is_reseeded in [false, true] {
            let is_of_sort = |it: &&Rerun| it.is_reseeded == is_reseeded;
            let most = runs.iter().map(|it| it.2.iter().filter(is_of_sort).count()).max();
            for (&(sequence, first, reruns), is_left_out) in runs.iter().zip(&mut is_left_out) {
                let reruns = reruns.iter().filter(is_of_sort);
                let is_by_chance = |step: usize| {
                    let moved = reruns.clone().filter(|it| it.replies.get(step) != first.get(step));
                    Some(moved.count()) < most
                };
                for rerun in reruns.clone() {
                    *is_left_out =
                        *is_left_out || !self.cover(sequence, first, rerun, &is_by_chance);
                }
            }
        }
        if !self.masks.kinds.is_empty() {
            runs.iter()
                .for_each(|&(sequence, first, reruns)| self.note_texts(sequence, first, reruns));
            self.keep_steady_texts();
        }
        // A later mask may have covered what was rare at first.
        let is_unsteady = |(&(sequence, first, reruns), is_left_out): (&(_, _, &[Rerun]), bool)| {
            reruns.iter().any(|it| {
                it.shows_random_outcome(first)
                    || (is_left_out && self.first_difference(sequence, first, it).is_some())
            })
        };
        runs.iter().zip(is_left_out).map(is_unsteady).collect_vec()
    }

    fn count(&mut self, sequence: NamedSequence, first: &[Reply], reruns: &[Rerun]) {
        for (nth, reply) in first.iter().enumerate() {
            let Some(value) = reply.telling_value() else { continue };
            let history = self.histories.get_or_default(sequence.kind(nth).into_owned());
            history.steps += 1;
            if reruns.iter().all(|it| it.replies.get(nth) == Some(reply)) {
                history.steady.insert(stable_hash(value));
            } else if history.moving.len() < MOST_MOVING_SEQUENCES
                && !history.moving.iter().any(|it| sequence.1.starts_with(it))
            {
                history.moving.push(sequence.1[..sequence.steps_to(nth)].to_vec());
            }
        }
    }

    /// Some sequences that end in a step of `kind`, whose value has moved.
    pub fn moving_sequences(&self, kind: &str) -> &[Vec<String>] {
        self.histories.get(kind).map_or(&[], |it| &it.moving)
    }

    /// Masks what differs in `rerun`. False if that is a value which is nearly always steady, such
    /// as a length at the moment when an item expires. A mask would then hide far more than it has to.
    /// `is_by_chance` says whether the value of a step stayed in some other rerun.
    fn cover(
        &mut self,
        sequence: NamedSequence,
        first: &[Reply],
        rerun: &Rerun,
        is_by_chance: &dyn Fn(usize) -> bool,
    ) -> bool {
        // Each mask leaves out more, so the loop ends.
        while let Some(Difference { step, kind, values, path, mask }) =
            self.first_difference(sequence, first, rerun)
        {
            let history = self.histories.get_or_default(kind.clone());
            let is_rare =
                history.left_out < history.steps / RARELY && history.by_chance < MOST_BY_CHANCE;
            if mask == Mask::Whole && is_rare && values.iter().any(|it| history.steady.contains(it))
            {
                history.left_out += 1;
                history.by_chance += usize::from(is_by_chance(step));
                return false;
            }
            let places = self.masks.kinds.get_or_default(kind);
            if !add(places, &path, mask.into()) && !add(places, "", Mask::Whole.into()) {
                break;
            }
        }
        true
    }

    fn first_difference(
        &self,
        sequence: NamedSequence,
        first: &[Reply],
        rerun: &Rerun,
    ) -> Option<Difference> {
        let (mut ids, none) = (<[Ids; 2]>::default(), Places::new());
        for (nth, reply) in first.iter().enumerate().take(rerun.alike(first)) {
            let values =
                [reply, &rerun.replies[nth]].map(|it| it.telling_value().unwrap_or_default());
            let kind = sequence.kind(nth);
            let places = self.masks.kinds.get(&*kind).unwrap_or(&none);
            if values[0] == values[1] && places.values().all(|it| it.mask != Mask::Id) {
                continue;
            }
            let known = ids.each_ref().map(|it| it.texts().len());
            let [a, b] =
                [0, 1].map(|side| Renderer::new(places, &mut ids[side]).value(values[side]));
            if a == b {
                continue;
            }
            let ids = [0, 1].map(|side| {
                let mut earlier = Ids::default();
                ids[side].texts()[..known[side]].iter().for_each(|id| _ = earlier.intern(id));
                earlier
            });
            let (path, mask) = narrowest_mask(places, values, ids, rerun.is_reseeded);
            return Some(Difference {
                step: nth,
                kind: kind.into_owned(),
                values: values.map(stable_hash),
                path,
                mask,
            });
        }
        None
    }

    fn note_texts(&mut self, sequence: NamedSequence, first: &[Reply], reruns: &[Rerun]) {
        let known = reruns.iter().map(|it| it.alike(first)).min().unwrap_or(first.len());
        for (nth, own) in first.iter().enumerate().take(known) {
            let kind = sequence.kind(nth);
            let Some(places) = self.masks.kinds.get(&*kind) else { continue };
            let masked = |reply: &Reply| {
                let mut ids = Ids::default();
                let mut renderer = Renderer::new(places, &mut ids);
                renderer.masked = Some(Vec::new());
                renderer.value(reply.telling_value().unwrap_or_default());
                SortedSet::from_iter(renderer.masked.unwrap_or_default())
            };
            let replies = reruns.iter().map(|it| &it.replies[nth]).chain([own]);
            let runs: Vec<SortedSet<MaskedPart>> = replies.map(masked).collect_vec();
            let shown = runs
                .iter()
                .map(|run| SortedSet::from_iter(run.iter().map(|it| (&it.path, &it.text))))
                .collect_vec();
            for part @ MaskedPart { path, text, opening } in runs.iter().flatten() {
                let PlaceHistory { texts, openings } =
                    self.texts.get_or_default((kind.to_string(), path.clone()));
                texts.note(text, shown.iter().all(|run| run.contains(&(path, text))));
                if let Some(opening) = opening {
                    openings.note(opening, runs.iter().all(|run| run.contains(part)));
                }
            }
        }
    }

    /// Where one text was seen both to move and to stay, as with the winner of a tie, staying is luck.
    fn keep_steady_texts(&mut self) {
        for ((kind, path), PlaceHistory { texts, openings }) in &self.texts {
            let Some(place) = self.masks.kinds.get_mut(kind).and_then(|it| it.get_mut(path)) else {
                continue;
            };
            let is_luck = texts.never_moved().len() < texts.steady.len();
            let is_sure = |it: &&String| !is_luck || openings.steady[*it] >= SURE_SIGHTINGS;
            let sure = openings.never_moved().into_iter().filter(is_sure).take(MOST_STEADY);
            let constants = texts.never_moved().into_iter().filter(|_| !is_luck).take(MOST_STEADY);
            place.steady = sure.chain(constants).cloned().collect();
        }
    }
}
