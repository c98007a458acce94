//! Learns which earlier events decide a reply, when only the latest of them counts.
//!
//! `GetUser(7)` is ok if the latest of `SetUser(7, ..)`, `RemoveUser(7)` and any `Clear` is the first of these. A tree
//! can't put events in order, and the latest event of all is mostly about another key or another table.

use super::counters::gini;
use super::events::Events;
use super::keys::{Keys, NO_KEY, StepKeys};
use super::training_set::{ClassRows, Row, TrainingSet};
use crate::model::ARGUMENTS;

const MOST_DECIDING: usize = 12;
/// This many steps of each reply class are learned from.
const MOST_ROWS: usize = 192;
/// An event must explain as much as this many steps, or it is taken for luck.
const LEAST_GAIN: f32 = 1.5;

/// An event, which counts wherever it comes, or only where one of its arguments is the key of the step to predict.
#[derive(Clone, Copy)]
struct Candidate(usize);

impl Candidate {
    const PER_EVENT: usize = 1 + ARGUMENTS;

    /// The candidates that a step with `event` counts as. The one that shares `key` comes first.
    #[inline(always)]
    fn of(event: usize, keys: &StepKeys, key: usize) -> [Self; 2] {
        let argument = match keys.arguments {
            _ if key == NO_KEY => 0,
            [first, _] if first == key || keys.added == key => 1,
            [_, second] if second == key => 2,
            _ => 0,
        };
        [Self(Self::PER_EVENT * event + argument), Self(Self::PER_EVENT * event)]
    }
}

/// The events that decide the replies to one kind of action, by one of its arguments.
#[derive(Default)]
pub(super) struct DecidingEvents {
    /// By candidate. It is empty if there are none.
    is_deciding: Vec<bool>,
}

/// A step to learn from.
struct Example {
    /// 1 for the first reply class, 0 for any other.
    class: usize,
    /// The place of its latest deciding event among those chosen, from 1; or 0.
    group: usize,
    /// The candidates that came after that event, each once, the latest first.
    later: Vec<Candidate>,
}

/// For each group, its steps of each class.
type Tally = [[u32; 2]; MOST_DECIDING + 1];

impl DecidingEvents {
    /// For each argument of the kind whose steps are `by_reply_class`.
    pub fn learn(
        training_set: &TrainingSet,
        events: &Events,
        keys: &Keys,
        by_reply_class: &[ClassRows],
    ) -> [Self; ARGUMENTS] {
        let mut examples: [Vec<Example>; ARGUMENTS] = Default::default();
        let mut is_met = vec![false; Candidate::PER_EVENT * events.count()];
        for (nth, (_, rows)) in by_reply_class.iter().enumerate() {
            for &Row { walk, step } in rows.iter().take(MOST_ROWS) {
                let case = &training_set.walks[walk].case;
                let (past, keys) = (events.of_case(case, step), keys.of_case(case, step + 1));
                for (slot, key) in keys[step].arguments.into_iter().enumerate() {
                    if slot == 0 || key != NO_KEY {
                        let later = latest_first(&past, &keys, key, &mut is_met);
                        examples[slot].push(Example {
                            class: usize::from(nth == 0),
                            group: 0,
                            later,
                        });
                    }
                }
            }
        }
        examples.map(|examples| Self::choose(examples, is_met.len()))
    }

    /// Adds the event that makes the groups purest, as long as any does.
    fn choose(mut examples: Vec<Example>, candidates: usize) -> Self {
        let mut this = Self::default();
        for group in 1..=MOST_DECIDING {
            let Some(best) = best_candidate(&examples, group, candidates) else { break };
            this.is_deciding.resize(candidates, false);
            this.is_deciding[best] = true;
            for example in &mut examples {
                if let Some(at) = example.later.iter().position(|it| it.0 == best) {
                    example.later.truncate(at);
                    example.group = group;
                }
            }
        }
        this
    }

    /// A number that names the latest deciding event in `past`, for a step with `key`.
    pub fn latest(&self, past: &[usize], keys: &[StepKeys], key: usize) -> Option<i16> {
        let (is_deciding, mut step) = (self.is_deciding.as_slice(), past.len());
        while step > 0 && !is_deciding.is_empty() {
            step -= 1;
            match Candidate::of(past[step], &keys[step], key) {
                [Candidate(it), _] | [_, Candidate(it)] if is_deciding[it] => {
                    return Some(it as i16);
                }
                _ => {}
            }
        }
        None
    }
}

/// The candidates in `past`, each once. `is_met` is all false before and after.
fn latest_first(
    past: &[usize],
    keys: &[StepKeys],
    key: usize,
    is_met: &mut [bool],
) -> Vec<Candidate> {
    let (mut all, mut step) = (Vec::new(), past.len());
    while step > 0 {
        step -= 1;
        let [first, second] = Candidate::of(past[step], &keys[step], key);
        for candidate in &[first, second] {
            if !is_met[candidate.0] {
                is_met[candidate.0] = true;
                all.push(*candidate);
            }
        }
    }
    all.iter().for_each(|it| is_met[it.0] = false);
    all
}

/// The candidate that lowers the impurity most, by taking steps from the `groups` so far into one of its own.
fn best_candidate(examples: &[Example], groups: usize, candidates: usize) -> Option<usize> {
    let (mut all, mut moved) = (Tally::default(), vec![Tally::default(); candidates]);
    let moved = moved.as_mut_slice();
    for Example { class, group, later } in examples {
        all[*group][*class] += 1;
        let mut rest = later.as_slice();
        while let [candidate, others @ ..] = rest {
            moved[candidate.0][*group][*class] += 1;
            rest = others;
        }
    }
    let (mut best, mut to_beat) = (None, LEAST_GAIN);
    for (candidate, moved) in moved.iter().enumerate() {
        let (mut gain, mut own, mut group) = (0.0, [0; 2], 0);
        while group < groups {
            let ([no, yes], [moved_no, moved_yes]) = (all[group], moved[group]);
            if moved_no + moved_yes > 0 {
                gain += gini(no, yes) - gini(no - moved_no, yes - moved_yes);
                own = [own[0] + moved_no, own[1] + moved_yes];
            }
            group += 1;
        }
        gain -= gini(own[0], own[1]);
        if gain > to_beat {
            (best, to_beat) = (Some(candidate), gain);
        }
    }
    best
}
