//! Runs a snapshot's examples and walks on the system as it is now.

use super::record::answer;
use super::walks::Generator;
use super::{Example, Pins, Sequence};
use crate::Error;
use crate::lab::{Halt, Lab};
use crate::model::Reply;
use crate::order::Order;
use crate::report::Difference;
use crate::snapshot::{Comparison, Doubt, NO_SUCH_ACTION, Snapshot};
use crate::system::Answers;
use crate::twin::{Twin, TwinCommand};
use crate::values::Asked;
use std::collections::BTreeMap;

const RERUNS: usize = 32;
const PROCESSES: usize = 16;
const MOST_CHANGES: usize = 3;
/// Something that varies, in more sequences than this, would have been seen when the file was
/// written. So it did not vary then.
const MOST_UNSTEADY: usize = 24;
const MOST_SHOWN_REPLIES: usize = 4;

struct Comparer<'c, 'o> {
    lab: &'c mut Lab<'o>,
    pins: &'c Pins,
    twin: Option<&'c TwinCommand>,
    found: &'c mut Comparison,
    /// Those of the unsteady sequences that never gave the pinned answer.
    set_aside: usize,
}

impl Snapshot {
    /// Adds to what the automaton `found`, and uses the names that it matched.
    pub fn compare_pins(
        &self,
        lab: &mut Lab,
        twin: Option<&TwinCommand>,
        found: &mut Comparison,
    ) -> Result<(), Halt> {
        let Some(pins) = &self.pins else { return Ok(()) };
        if self.automaton.is_none() {
            found.added = self.actions.lacks(lab);
        }
        let generator = Generator::new(&self.actions, &pins.examples, self.model(), self.depth);
        let walks: Vec<Sequence> = (0..pins.digests.len()).map(|nth| generator.walk(nth)).collect();
        lab.announce("comparing values with the snapshot", walks.len());
        let mut comparer = Comparer { lab, pins, twin, found, set_aside: 0 };
        comparer.examples()?;
        if comparer.found.changes.is_empty() {
            let lost = self.actions.names().find(|name| {
                comparer.lab.word(&comparer.today(std::slice::from_ref(name))).is_err()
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

    fn examples(&mut self) -> Result<(), Halt> {
        let (pins, form) = (self.pins, self.lab.form());
        let mut examples: Vec<&Example> =
            pins.examples.iter().filter(|it| it.actions.len() <= self.lab.max_len()).collect();
        examples.order_by_key(|example| example.actions.len());
        for Example { actions, reply } in examples {
            let today = self.today(actions);
            if self.found.changes.len() == MOST_CHANGES {
                break;
            }
            if let Some(step) = today.iter().position(|name| self.lab.word(&[name]).is_err()) {
                let was =
                    if step + 1 == today.len() { reply.in_full() } else { "an action".to_owned() };
                self.found.changes.push(removal(today[..=step].to_vec(), was));
                break;
            }
            let last = |replies: &[Reply]| {
                pins.example(Asked(form, actions), replies).map(|example| example.reply)
            };
            let now = last(&answer(self.lab, std::slice::from_ref(&today))?.concat());
            if self.has_changed(&today, &Some(reply.clone()), &now, &last).map_err(Halt::Error)? {
                let (expected, observed) = Reply::describe_pair(Some(reply), now.as_ref());
                self.found.changes.push(Difference { actions: today, expected, observed });
            }
        }
        Ok(())
    }

    fn walks(&mut self, walks: &[Sequence]) -> Result<(), Halt> {
        let (pins, form) = (self.pins, self.lab.form());
        let mut runnable: Vec<usize> =
            (0..walks.len()).filter(|&nth| walks[nth].len() <= self.lab.max_len()).collect();
        let today: Vec<Sequence> = walks
            .iter()
            .map(|walk| self.today(&walk[..walk.len().min(self.lab.max_len())]))
            .collect();
        let (answers, mut kinds) = (answer(self.lab, &today)?, BTreeMap::new());
        let digests: Vec<u16> = walks
            .iter()
            .zip(&answers)
            .map(|(walk, replies)| pins.digest(Asked(form, walk), replies, &mut kinds))
            .collect();
        runnable.order_by_key(|&nth| {
            Asked(form, &walks[nth]).steps_to(answers[nth].len().saturating_sub(1))
        });
        for nth in runnable {
            let (asked, replies) = (Asked(form, &walks[nth]), &answers[nth]);
            let digest = |replies: &[Reply]| pins.digest(asked, replies, &mut BTreeMap::new());
            if !self
                .has_changed(&today[nth], &pins.digests[nth], &digests[nth], &digest)
                .map_err(Halt::Error)?
            {
                continue;
            }
            let is_suspect = |step: &usize| {
                kinds.get(&*asked.kind(*step)) != pins.kinds.get(&*asked.kind(*step))
            };
            let suspects: Vec<usize> = (0..replies.len()).filter(is_suspect).collect();
            let said = |&step: &usize| {
                format!(
                    "{} at step {}",
                    pins.shown(asked, step, &replies[step]).in_full(),
                    asked.steps_to(step)
                )
            };
            let latest: Vec<String> = suspects[suspects.len().saturating_sub(MOST_SHOWN_REPLIES)..]
                .iter()
                .map(said)
                .collect();
            let steps = suspects.last().map_or(today[nth].len(), |&last| asked.steps_to(last));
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

    /// Whether the system's answer is steadily another than it `was`. `reduce` makes one of replies.
    fn has_changed<T: PartialEq>(
        &mut self,
        names: &Sequence,
        was: &T,
        now: &T,
        reduce: &dyn Fn(&[Reply]) -> T,
    ) -> Result<bool, Error> {
        if was == now {
            return Ok(false);
        }
        let mut reruns = self.lab.second_opinion()?.transcribe(&vec![names.clone(); RERUNS])?;
        for command in std::iter::repeat_n(self.twin, PROCESSES).flatten() {
            if reruns.iter().all(|rerun| reduce(&rerun.replies) == *now) {
                reruns.extend(
                    Twin::new(command.clone())
                        .transcribe(std::slice::from_ref(names))
                        .into_iter()
                        .flatten(),
                );
            }
        }
        let again: Vec<T> = reruns
            .iter()
            .filter(|rerun| rerun.trouble.is_none())
            .map(|rerun| reduce(&rerun.replies))
            .collect();
        if again.iter().all(|answer| answer == now) {
            return Ok(true);
        }
        self.found.unsteady += 1;
        self.set_aside += usize::from(!again.contains(was));
        Ok(self.set_aside > MOST_UNSTEADY)
    }
}
