//! Whether a pin holds, and whether one that does not fails in the same way on every run.

use super::digest::{Hash, Sums};
use super::pinned::{Expected, Pin, Pinned};
use super::sets::{Step, hashes};
use super::{Sequence, hashed, is_hashed, second};
use crate::collections::{CollectVec, SortedMap, SortedSet};
use crate::exec::{Executor, Stop};
use crate::model::Reply;
use crate::placeholders::{placeholders_in, restore};
use crate::snapshot::Version;
use crate::system::{Variation, rerun};
use pac_engine::secrets::Placeholder;

/// A difference is believed after so many reruns, under each of so many variations.
const RERUNS: usize = 8;
const VARIATIONS: usize = 16;
/// Where that would take more steps than this, there are fewer reruns, but at least half of the variations.
const MOST_STEPS: usize = 100_000;
/// Once one change is sure, the verdict no longer rests on the others.
const FURTHER_VARIATIONS: usize = 2;
/// Something that varies, in more sequences than this, would have been seen when the file was
/// written. So it did not vary then.
const MOST_UNSTEADY: usize = 24;
/// Nor did an answer that came three times in a row then, and not once in this many reruns now.
const AMPLE_RERUNS: usize = 64;
/// Of more placeholders than this, not every combination is put back.
const MOST_COMBINED: usize = 5;

/// What running a broken pin's sequences again has shown.
struct Reruns<'r> {
    pin: &'r Pin<'r>,
    /// The sequences in which its replies moved.
    moved: SortedSet<usize>,
    /// In how many reruns the pin held.
    held: usize,
}

/// Checks pins against one run of their sequences, and against reruns.
pub(super) struct Checker<'c> {
    pinned: &'c Pinned<'c>,
    /// The sequences by today's names, and what they got before any mask.
    today: &'c [Sequence],
    answers: &'c [Vec<Reply>],
    /// The secrets that an old file seems to hold.
    pub former: Vec<Placeholder>,
    /// The sequences whose answers vary. Each says whether its pin failed on every rerun.
    unsteady: SortedMap<usize, bool>,
    /// Those of which it is known that they did not vary when the file was written.
    pub newly_varying: SortedSet<usize>,
    has_confirmed: bool,
}

impl<'c> Checker<'c> {
    pub fn new(pinned: &'c Pinned, today: &'c [Sequence], answers: &'c [Vec<Reply>]) -> Self {
        Self {
            pinned,
            today,
            answers,
            former: Vec::new(),
            unsteady: SortedMap::new(),
            newly_varying: SortedSet::new(),
            has_confirmed: false,
        }
    }

    pub fn unsteady_sequences(&self) -> Vec<usize> {
        self.unsteady.keys().copied().collect_vec()
    }

    pub fn has_begun_to_vary(&self, pin: &Pin) -> bool {
        pin.steps.iter().any(|it| self.newly_varying.contains(&it.sequence))
    }

    fn fits(&self, pin: &Pin, replies: &[Vec<Reply>]) -> bool {
        let (form, first) = (self.pinned.snapshot.form, pin.steps[0]);
        match pin.expected {
            Expected::Reply(was) => first
                .reply(form, replies)
                .is_some_and(|now| now == was || is_hashed(was) && hashed(now) == *was),
            Expected::Sums(sums) => sums == Sums::of(&hashes(form, &pin.steps, replies)),
            Expected::Walk(digest) => digest == second::digest(&replies[first.sequence]),
        }
    }

    /// `replies` are the answers as they are pinned. The file may also hold them with a text in place of its
    /// placeholder: a constant may equal a secret or a folder of this machine, and an old file may hold a real secret.
    pub fn holds(&self, pin: &Pin, replies: &[Vec<Reply>]) -> bool {
        if self.fits(pin, replies) {
            return true;
        }
        let sequences = SortedSet::from_iter(pin.steps.iter().map(|it| it.sequence));
        let own = pin.steps.iter().flat_map(|it| match pin.expected {
            Expected::Walk(_) => &self.answers[it.sequence][..],
            _ => it
                .reply(self.pinned.snapshot.form, self.answers)
                .map_or(&[][..], std::slice::from_ref),
        });
        let all = [self.former.clone(), placeholders_in(own)].concat();
        (1..1_u32 << all.len().min(MOST_COMBINED)).any(|bits| {
            let chosen = all
                .iter()
                .enumerate()
                .filter(|(nth, _)| bits >> nth.min(&(MOST_COMBINED - 1)) & 1 == 1);
            let chosen = chosen.map(|it| it.1.clone()).collect_vec();
            let mut restored = vec![Vec::new(); replies.len()];
            for &nth in &sequences {
                restored[nth] = self.pinned.replies(nth, &restore(&self.answers[nth], &chosen));
            }
            self.fits(pin, &restored)
        })
    }

    /// For each of `broken`, whether the system steadily answers otherwise than it says.
    pub fn confirm(&mut self, executor: &mut Executor, broken: &[&Pin]) -> Result<Vec<bool>, Stop> {
        let mut seen = broken
            .iter()
            .map(|&pin| Reruns { pin, moved: SortedSet::new(), held: 0 })
            .collect_vec();
        let first_count = self.rerun(executor, &mut seen, |_| true)?;
        let mut count = first_count;
        let never_held = seen.iter().filter(|it| it.held == 0);
        let doubtful = SortedSet::from_iter(never_held.flat_map(|it| &it.moved).copied());
        if count < AMPLE_RERUNS {
            count += self.rerun(executor, &mut seen, |nth| doubtful.contains(&nth))?;
        }
        for Reruns { moved, held, .. } in &seen {
            moved.iter().for_each(|&nth| *self.unsteady.get_or_default(nth) |= *held == 0);
        }
        let was_steady = self.unsteady.values().filter(|&&it| it).count() > MOST_UNSTEADY
            // Earlier releases varied less before they wrote a file.
            || self.pinned.snapshot.version >= Version::Third && count >= AMPLE_RERUNS;
        // An example with no mask held in over a hundred runs when it was written. If it now fails a third of its runs, it has changed.
        let is_exact = |it: &Reruns| {
            self.pinned.pins.examples.get(it.pin.steps[0].sequence).is_some_and(|it| it.is_exact)
        };
        let is_change = |it: &Reruns| {
            it.moved.is_empty()
                || was_steady && it.held == 0
                || self.has_begun_to_vary(it.pin)
                || is_exact(it) && first_count >= VARIATIONS && 3 * it.held <= 2 * first_count
        };
        let steady = seen.iter().map(is_change).collect_vec();
        self.has_confirmed |= steady.contains(&true);
        Ok(steady)
    }

    /// Runs those sequences of the pins again that are `chosen`, and says how often.
    fn rerun(
        &self,
        executor: &mut Executor,
        seen: &mut [Reruns],
        chosen: impl Fn(usize) -> bool,
    ) -> Result<usize, Stop> {
        let (form, mut lengths) = (self.pinned.snapshot.form, SortedMap::<usize, usize>::new());
        for step in seen.iter().flat_map(|it| &it.pin.steps) {
            let length = lengths.get_or_default(step.sequence);
            *length = step.length.max(*length);
        }
        let mut first = vec![Vec::new(); self.answers.len()];
        lengths.keys().for_each(|&nth| first[nth] = self.pinned.replies(nth, &self.answers[nth]));
        lengths.retain_keys(|&nth| chosen(nth));
        let sequences =
            lengths.iter().map(|(&nth, &length)| self.today[nth][..length].to_vec()).collect_vec();
        let runs = MOST_STEPS / sequences.iter().map(Vec::len).sum::<usize>().max(1);
        let variations = match sequences[..] {
            [] => 0,
            _ if self.has_confirmed => FURTHER_VARIATIONS,
            _ => runs.clamp(VARIATIONS / 2, VARIATIONS),
        };
        let repeats = (runs / VARIATIONS).clamp(1, RERUNS);
        let copies = vec![sequences; repeats].concat();
        for variation in Variation::series(variations as u32, executor.options) {
            for run in rerun(&mut executor.replica, variation, &copies)?.chunks(lengths.len()) {
                let mut replies = first.clone();
                for (again, (&nth, &length)) in run.iter().zip(&lengths) {
                    let own = &self.answers[nth][..self.answers[nth].len().min(length.max(1))];
                    // A system that goes another way in other surroundings says nothing about this difference.
                    if again.replies != own
                        && (again.shows_random_outcome(own) || again.alike(own) == own.len())
                    {
                        replies[nth] = self.pinned.replies(nth, &again.replies);
                    }
                }
                for Reruns { pin, moved, held } in seen.iter_mut() {
                    let has_moved = |it: &&Step| match pin.expected {
                        Expected::Walk(_) => replies[it.sequence] != first[it.sequence],
                        _ => Hash::of(it.reply(form, &replies)) != Hash::of(it.reply(form, &first)),
                    };
                    moved.extend(pin.steps.iter().filter(has_moved).map(|it| it.sequence));
                    *held += usize::from(self.fits(pin, &replies));
                }
            }
        }
        Ok(variations * repeats)
    }
}
