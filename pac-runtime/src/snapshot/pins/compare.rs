//! Runs a snapshot's examples and walks on the system as it is now.

use super::record::answer;
use super::walks::PinnedWalks;
use super::{Example, Pins, Sequence};
use crate::Error;
use crate::exec::{Executor, Stop};
use crate::model::Reply;
use crate::order::Order;
use crate::placeholders::{conceal, placeholders_in, restore};
use crate::report::Difference;
use crate::snapshot::{Comparison, Doubt, NO_SUCH_ACTION, Snapshot, Version};
use crate::system::{Variation, rerun};
use crate::values::{NamedSequence, Rerun};
use pac_engine::secrets::Placeholder;
use std::collections::BTreeMap;

/// A difference is believed after so many reruns, under each of so many variations.
const RERUNS: usize = 8;
const VARIATIONS: u32 = 16;
/// Once it has not repeated, this many reruns are enough to look for the pinned answer in.
const ENOUGH_UNSTEADY: usize = 32;
const MOST_CHANGES: usize = 3;
/// Something that varies, in more sequences than this, would have been seen when the file was
/// written. So it did not vary then.
const MOST_UNSTEADY: usize = 24;
const MOST_SHOWN_REPLIES: usize = 4;

/// One comparison of the system with a snapshot's pins.
struct Comparer<'c, 'o> {
    executor: &'c mut Executor<'o>,
    pins: &'c Pins,
    found: &'c mut Comparison,
    /// Those of the unsteady sequences that never gave the pinned answer.
    set_aside: usize,
    /// The file was written before secrets were concealed.
    is_old: bool,
    /// The secrets that it seems to hold.
    former: Vec<Placeholder>,
}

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
        let generator = PinnedWalks::new(&self.actions, &pins.examples, self.model(), self.depth);
        let walks: Vec<Sequence> = (0..pins.digests.len()).map(|nth| generator.walk(nth)).collect();
        executor.announce("comparing values with the snapshot", walks.len());
        let (is_old, former) = (self.version < Version::Third, Vec::new());
        let mut comparer = Comparer { executor, pins, found, set_aside: 0, is_old, former };
        comparer.examples()?;
        if comparer.found.changes.is_empty() {
            let lost = self.actions.names().find(|name| {
                comparer.executor.word(&comparer.today(std::slice::from_ref(name))).is_err()
            });
            match lost {
                Some(name) => {
                    comparer.found.changes.push(removal(vec![name.clone()], "an action".to_owned()))
                }
                None => comparer.walks(&walks)?,
            }
        }
        Ok(())
    }
}

fn removal(actions: Sequence, expected: String) -> Difference {
    Difference { actions, expected, observed: NO_SUCH_ACTION.to_owned() }
}

impl Comparer<'_, '_> {
    fn today(&self, names: &[String]) -> Sequence {
        let renamed = |name: &String| {
            self.found
                .renamed
                .iter()
                .find(|(old, _)| old == name)
                .map_or(name, |(_, new)| new)
                .clone()
        };
        names.iter().map(renamed).collect()
    }

    fn examples(&mut self) -> Result<(), Stop> {
        let (pins, form) = (self.pins, self.executor.form());
        let mut examples: Vec<&Example> =
            pins.examples.iter().filter(|it| it.actions.len() <= self.executor.max_len()).collect();
        examples.order_by_key(|example| example.actions.len());
        for Example { actions, reply } in examples {
            let today = self.today(actions);
            if self.found.changes.len() == MOST_CHANGES {
                break;
            }
            if let Some(step) = today.iter().position(|name| self.executor.word(&[name]).is_err()) {
                let was = if step + 1 == today.len() {
                    conceal(reply.in_full())
                } else {
                    "an action".to_owned()
                };
                self.found.changes.push(removal(today[..=step].to_vec(), was));
                break;
            }
            let last = |replies: &[Reply]| {
                pins.example(NamedSequence(form, actions), replies).map(|example| example.reply)
            };
            let now = answer(self.executor, std::slice::from_ref(&today))?.concat();
            self.note_former_secret(reply, &now);
            if self.has_changed(&today, &Some(reply.clone()), &now, &last).map_err(Stop::Error)? {
                let hide = |text: String, it: &Placeholder| text.replace(&it.text, &it.name);
                let was =
                    reply.clone().map_texts(&|text| self.former.iter().fold(conceal(text), hide));
                let (expected, observed) = Reply::describe_pair(Some(&was), last(&now).as_ref());
                self.found.changes.push(Difference { actions: today, expected, observed });
            }
        }
        Ok(())
    }

    fn walks(&mut self, walks: &[Sequence]) -> Result<(), Stop> {
        let (pins, form) = (self.pins, self.executor.form());
        let mut is_alike = vec![true; walks.len()];
        let today: Vec<Sequence> = walks
            .iter()
            .map(|walk| self.today(&walk[..walk.len().min(self.executor.max_len())]))
            .collect();
        let (answers, mut kinds) = (answer(self.executor, &today)?, BTreeMap::new());
        for nth in (0..walks.len()).filter(|&nth| pins.digests[nth].is_some()) {
            let digest = pins.digest(NamedSequence(form, &walks[nth]), &answers[nth], &mut kinds);
            is_alike[nth] = Some(digest) == pins.digests[nth];
        }
        let mut runnable: Vec<usize> = (0..walks.len())
            .filter(|&nth| !is_alike[nth] && walks[nth].len() <= self.executor.max_len())
            .collect();
        runnable.order_by_key(|&nth| {
            NamedSequence(form, &walks[nth]).steps_to(answers[nth].len().saturating_sub(1))
        });
        for nth in runnable {
            let (sequence, replies) = (NamedSequence(form, &walks[nth]), &answers[nth]);
            let digest =
                |replies: &[Reply]| Some(pins.digest(sequence, replies, &mut BTreeMap::new()));
            if !self
                .has_changed(&today[nth], &pins.digests[nth], replies, &digest)
                .map_err(Stop::Error)?
            {
                continue;
            }
            let is_suspect = |step: &usize| {
                kinds.get(&*sequence.kind(*step)) != pins.kinds.get(&*sequence.kind(*step))
            };
            let suspects: Vec<usize> = (0..replies.len()).filter(is_suspect).collect();
            let pinned = pins.pinned(sequence, replies);
            let said = |&step: &usize| {
                format!(
                    "{} at step {}",
                    Pins::shown(pinned[step].clone()).in_full(),
                    sequence.steps_to(step)
                )
            };
            let latest: Vec<String> = suspects[suspects.len().saturating_sub(MOST_SHOWN_REPLIES)..]
                .iter()
                .map(said)
                .collect();
            let steps = suspects.last().map_or(today[nth].len(), |&last| sequence.steps_to(last));
            self.found.changes.push(Difference {
                actions: today[nth][..steps].to_vec(),
                expected: "something else".to_owned(),
                observed: latest.join(", and "),
            });
            self.found.doubt = Some(Doubt::Digested);
            break;
        }
        Ok(())
    }

    /// The ways in which a file may hold these replies with a text in place of its placeholder. A
    /// constant may equal a secret or a folder of this machine, and an old file may hold a real secret.
    fn restorations<'r>(&self, replies: &'r [Reply]) -> impl Iterator<Item = Vec<Reply>> + use<'r> {
        /// Of more placeholders than this, not every combination is tried.
        const MOST_COMBINED: usize = 5;
        let all = [self.former.clone(), placeholders_in(replies.iter())].concat();
        (1..1_u32 << all.len().min(MOST_COMBINED)).map(move |bits| {
            let chosen = all
                .iter()
                .enumerate()
                .filter(|(nth, _)| bits >> nth.min(&(MOST_COMBINED - 1)) & 1 == 1);
            restore(replies, &Vec::from_iter(chosen.map(|it| it.1.clone())))
        })
    }

    /// Notes that an example of an old file may hold a secret whose value has changed since.
    fn note_former_secret(&mut self, was: &Reply, now: &[Reply]) {
        let values = was.value().zip(now.last().and_then(Reply::value));
        let former =
            values.filter(|_| self.is_old).and_then(|(was, now)| Placeholder::former(was, now));
        let new = former.filter(|it| self.former.iter().all(|known| known.name != it.name));
        self.former.extend(new);
        self.found.holds_secret = !self.former.is_empty();
    }

    /// Whether the system's answer is steadily another than it `was`. `reduce` makes an answer of replies.
    fn has_changed<T: PartialEq>(
        &mut self,
        names: &Sequence,
        was: &T,
        replies: &[Reply],
        reduce: &dyn Fn(&[Reply]) -> T,
    ) -> Result<bool, Error> {
        let now = reduce(replies);
        if *was == now || self.restorations(replies).any(|it| reduce(&it) == *was) {
            return Ok(false);
        }
        // A system that goes another way in other surroundings says nothing about this difference.
        let counts =
            |it: &Rerun| it.shows_random_outcome(replies) || it.alike(replies) == replies.len();
        let mut again: Vec<T> = Vec::new();
        for variation in Variation::series(VARIATIONS, self.executor.options) {
            if again.len() < ENOUGH_UNSTEADY || again.iter().all(|answer| *answer == now) {
                let reruns =
                    rerun(&mut self.executor.replica, variation, &vec![names.clone(); RERUNS])?;
                again.extend(reruns.iter().filter(|it| counts(it)).map(|it| reduce(&it.replies)));
            }
        }
        if again.iter().all(|answer| *answer == now) {
            return Ok(true);
        }
        self.found.unsteady += 1;
        self.set_aside += usize::from(!again.contains(was));
        Ok(self.set_aside > MOST_UNSTEADY)
    }
}
