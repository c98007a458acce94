//! Shrinks drawn arguments, and looks for a shorter sequence that takes other ones.

use super::{Goal, delete};
use crate::data::{Datum, Numbers, Shape, Unit};
use crate::explore::data::Walker;
use crate::lab::{Fault, Halt, Lab};
use crate::random::Random;
use std::collections::BTreeMap;
use std::rc::Rc;

const MOST_EXECUTIONS: usize = 6_000;
/// Random edits of a shorter sequence, for each step that the witness has.
const EDITS_PER_STEP: usize = 48;
/// A longer witness is only simplified.
const LONGEST_EDITED: usize = 24;
/// Candidates that run between two looks at their answers.
const AT_ONCE: usize = 16;

type Walk = Vec<Datum>;

struct Shrinker<'l, 'o, 'p> {
    lab: &'l mut Lab<'o>,
    shape: Rc<Shape>,
    goal: Goal<'p>,
    fault: Fault,
    /// The count of executions at which to stop.
    limit: usize,
}

pub(super) fn shrink(lab: &mut Lab, fault: Fault, goal: Goal) -> Fault {
    let Some(shape) = lab.drawn.as_ref().map(|drawn| Rc::clone(&drawn.shape)) else { return fault };
    let (limit, mut random) =
        (lab.tally.executions + MOST_EXECUTIONS, Random::new(lab.options.seed));
    let mut shrinker = Shrinker { lab, shape, goal, fault, limit };
    loop {
        while shrinker.simplify_equals() | shrinker.simplify_each() {}
        let steps = shrinker.fault.word.len();
        shrinker.fault = delete(shrinker.lab, shrinker.fault, goal);
        if shrinker.fault.word.len() == steps
            && !shrinker.delete_and_count_down()
            && !shrinker.edit(&mut random)
        {
            return shrinker.fault;
        }
    }
}

impl Shrinker<'_, '_, '_> {
    fn walk(&self) -> Walk {
        self.lab.data(&self.fault.word)
    }

    /// Takes the first of `candidates` that meets the goal, if any does.
    fn take_first(&mut self, candidates: impl IntoIterator<Item = Walk>) -> bool {
        let shape = Rc::clone(&self.shape);
        let mut candidates =
            candidates.into_iter().filter(|walk| walk.iter().all(|action| shape.admits(action)));
        while self.lab.tally.executions < self.limit && self.lab.tally.hangs <= 1 {
            let words: Vec<_> =
                candidates.by_ref().take(AT_ONCE).map(|walk| self.lab.word_of(&walk)).collect();
            match self.lab.unmetered(|lab| lab.attempt(&words)) {
                Err(Halt::Fault(fault)) if self.goal.is_met_by(&fault) => {
                    self.fault = fault;
                    return true;
                }
                Ok(_) if words.is_empty() => break,
                Ok(_) => {}
                // Another fault hid those after it.
                Err(_) => {
                    if let Some(fault) =
                        words.iter().find_map(|word| self.goal.attempt(self.lab, word))
                    {
                        self.fault = fault;
                        return true;
                    }
                }
            }
        }
        false
    }

    fn simplify_each(&mut self) -> bool {
        let (mut step, mut has_changed) = (0, false);
        while step < self.fault.word.len() {
            let walk = self.walk();
            let with = |action| [&walk[..step], &[action], &walk[step + 1..]].concat();
            // Wherever the same action comes again, it may have to stay the same.
            let everywhere = |action: Datum| {
                walk.iter()
                    .map(|it| if *it == walk[step] { action.clone() } else { it.clone() })
                    .collect()
            };
            let simpler = self.shape.simpler(&walk[step]);
            let is_repeated = walk[step + 1..].contains(&walk[step]);
            let together = simpler.iter().filter(|_| is_repeated).cloned().map(everywhere);
            match self.take_first(together.chain(simpler.iter().cloned().map(with))) {
                true => has_changed = true,
                false => step += 1,
            }
        }
        has_changed
    }

    /// A key or a string must often stay equal to itself in another step.
    fn simplify_equals(&mut self) -> bool {
        let (walk, shape) = (self.walk(), Rc::clone(&self.shape));
        let mut uses = BTreeMap::<Datum, (Vec<Datum>, usize)>::new();
        for action in &walk {
            shape.visit(action, &mut |shape, part| {
                if matches!(shape, Shape::Number(_) | Shape::List { .. }) {
                    uses.entry(part.clone()).or_insert_with(|| (shape.simpler(part), 0)).1 += 1;
                }
            });
        }
        let swaps = uses
            .iter()
            .rev()
            .filter(|(_, (_, count))| *count > 1)
            .flat_map(|(old, (simpler, _))| simpler.iter().map(move |new| (old, new)));
        let swapped =
            |(old, new)| walk.iter().map(|action| action.replacing(old, new)).collect::<Walk>();
        let before = weight(&shape, &walk);
        self.take_first(swaps.map(swapped).filter(|candidate| {
            candidate.iter().all(|action| shape.admits(action))
                && weight(&shape, candidate) < before
        }))
    }

    /// Without a step, the handles and places that later steps name may each be one less.
    fn delete_and_count_down(&mut self) -> bool {
        let (walk, shape) = (self.walk(), Rc::clone(&self.shape));
        let without = |(step, from): (usize, i128)| {
            let less = |numbers: &Numbers, number| {
                number
                    - i128::from(number >= from && matches!(numbers.unit, Unit::Pick | Unit::Size))
            };
            let later = walk[step + 1..].iter().map(|action| shape.map_numbers(action, &less));
            walk[..step].iter().cloned().chain(later).collect()
        };
        let steps = 0..walk.len().min(LONGEST_EDITED);
        self.take_first(steps.flat_map(|step| (1..4).map(move |from| (step, from))).map(without))
    }

    /// Drops a step or two, and changes a few of the others.
    fn edit(&mut self, random: &mut Random) -> bool {
        let (walk, shape) = (self.walk(), Rc::clone(&self.shape));
        if !(2..=LONGEST_EDITED).contains(&walk.len()) {
            return false;
        }
        let walker = Walker::new(Rc::clone(&shape), usize::MAX);
        let edited = |_| {
            let (mut edited, mut dice) = (walk.clone(), walker.dice_after(&walk, random));
            for _ in 0..if walk.len() > 3 && random.one_in(4) { 2 } else { 1 } {
                edited.remove(random.below(edited.len()));
            }
            for _ in 0..random.between(1, 3) {
                let (step, other) = (random.below(edited.len()), random.below(edited.len()));
                let variant = match random.below(6) {
                    0 => {
                        edited.swap(step, other);
                        continue;
                    }
                    1 | 2 => random.below(walker.kinds()),
                    _ => edited[step].index(),
                };
                edited[step] = dice.draw_variant(&shape, variant, random);
            }
            edited
        };
        self.take_first((0..EDITS_PER_STEP * walk.len()).map(edited))
    }
}

/// Equal numbers may be of unlike types, and simpler in only one. This falls, so that shrinking ends.
fn weight(shape: &Shape, walk: &[Datum]) -> (usize, u128) {
    let (mut parts, mut distance) = (0, 0u128);
    for action in walk {
        shape.visit(action, &mut |shape, part| {
            parts += 1;
            if let Shape::Number(numbers) = shape {
                distance = distance.saturating_add(part.as_number().abs_diff(numbers.origin()));
            }
        });
    }
    (parts, distance)
}
