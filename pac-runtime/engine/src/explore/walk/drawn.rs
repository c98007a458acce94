//! Walks over actions whose arguments are drawn anew for each step.

use super::generator::{Alphabet, EVEN, LOPSIDED, MILD, Odds, Spread, WalkGenerator, Walker};
use crate::collections::{CollectVec, Order, SortedSet};
use crate::data::{ArgumentGenerator, Datum, Shape};
use crate::exec::Executor;
use crate::literals::LazyLiterals;
use crate::random::Random;
use std::rc::Rc;

/// A variant with arguments comes up this much more often, since it stands for many actions.
const SHARE_WITH_ARGUMENTS: usize = 3;
const LONGEST_BRANCH: usize = 12;
const SAMPLES_OF_A_KIND: usize = 8;
const NARROW_START: usize = 4;
const NARROW_STEPS: usize = 200;

/// The actions of a driver that draws arguments. Each variant of its action type is a kind.
pub struct Drawn {
    shape: Rc<Shape>,
    literals: Rc<LazyLiterals>,
}

impl Alphabet for Drawn {
    type Action = Datum;
    type Arguments = ArgumentGenerator;
    const WEIGHTS: &[&[usize]] = &[EVEN, MILD, EVEN, LOPSIDED];

    fn kind_count(&self) -> usize {
        match &*self.shape {
            Shape::Choice(variants) => variants.len(),
            _ => 1,
        }
    }

    fn share(&self, kind: usize, _: Odds) -> usize {
        match &*self.shape {
            Shape::Choice(variants) if !variants[kind].fields.is_empty() => SHARE_WITH_ARGUMENTS,
            _ => 1,
        }
    }

    fn arguments(&self, spread: Spread, start: &[Datum], random: &mut Random) -> ArgumentGenerator {
        let mut arguments = match spread {
            Spread::Plain => ArgumentGenerator::plain(),
            Spread::Modest => ArgumentGenerator::modest(random),
            Spread::Wide => ArgumentGenerator::new(random).with_literals(&self.literals, random),
        };
        start.iter().for_each(|action| arguments.note(&self.shape, action));
        arguments
    }

    fn draw(&self, kind: usize, arguments: &mut ArgumentGenerator, random: &mut Random) -> Datum {
        arguments.draw_variant(&self.shape, kind, random)
    }

    fn edit(
        &self,
        action: &Datum,
        arguments: &mut ArgumentGenerator,
        random: &mut Random,
    ) -> Datum {
        arguments.edited(&self.shape, action, random)
    }
}

impl WalkGenerator<Drawn> {
    /// A generator that draws arguments, or `None` if the driver's actions are all listed.
    pub fn drawn(executor: &Executor) -> Option<Self> {
        let drawn = executor.drawn.as_ref()?;
        let actions =
            Drawn { shape: Rc::clone(&drawn.shape), literals: Rc::clone(&drawn.literals) };
        Some(Self { actions, max_len: executor.max_len() })
    }

    /// Actions of this kind, which have each literal in turn as each argument that can take it. The
    /// literals near the type come first. A text also gets some lengths, which a password may need.
    pub fn with_each_literal(&self, kind: usize, random: &mut Random) -> Vec<Datum> {
        let (shape, mut walker) = (self.shape(), self.even(Spread::Plain, random));
        let (mut slots, mut actions) = (SortedSet::new(), Vec::new());
        // Some arguments are only in some variants of the others.
        for sample in (0..SAMPLES_OF_A_KIND).map(|_| walker.step_of(kind, random)) {
            for slot in shape.slots(&sample).into_iter().filter(|it| slots.insert(it.clone())) {
                let (inner, letter) = (slot.shape(shape), Datum::List(Datum::letters("a")));
                let long = if inner.is_text() { inner.round_values(&letter) } else { Vec::new() };
                for values in [inner.literal_values(&self.actions.literals), long] {
                    actions.extend(
                        values.into_iter().map(|value| slot.set(&sample, value)).enumerate(),
                    );
                }
            }
        }
        actions.order_by_key(|(rank, _)| *rank);
        actions.into_iter().map(|(_, action)| action).collect_vec()
    }

    pub fn shape(&self) -> &Rc<Shape> {
        &self.actions.shape
    }

    /// `start` and a few more steps, which favour its arguments and the values that it `returned`.
    pub fn branch(
        &self,
        mut start: Vec<Datum>,
        returned: &[String],
        random: &mut Random,
    ) -> Vec<Datum> {
        let mut walker = self.weighted(Spread::Wide, &start, random);
        returned.iter().for_each(|value| walker.arguments.note_returned(value));
        start.extend(walker.walk(random.between(1, LONGEST_BRANCH), random));
        start.truncate(self.max_len);
        start
    }

    /// A walk of only two or three of the kinds that have arguments. With no step to empty it, a
    /// container grows to the sizes at which it rehashes or splits.
    pub fn narrow_walk(&self, random: &mut Random) -> Vec<Datum> {
        let mut urn = (0..self.kind_count()).collect_vec();
        urn.retain(|&kind| self.actions.share(kind, Odds::ByKind) == SHARE_WITH_ARGUMENTS);
        random.shuffle(&mut urn);
        urn.truncate(random.between(2, 3));
        let steps = if urn.is_empty() { 0 } else { NARROW_STEPS };
        // A constructor among the first steps may set a small capacity.
        let mut walk = self.even(Spread::Modest, random).walk(random.below(NARROW_START), random);
        let arguments = self.actions.arguments(Spread::Modest, &walk, random);
        walk.extend(Walker { actions: &self.actions, urn, arguments }.walk(steps, random));
        walk.truncate(self.max_len);
        walk
    }

    /// The actions of `walk`, with other arguments from step `from` on.
    pub fn vary(&self, mut walk: Vec<Datum>, from: usize, random: &mut Random) -> Vec<Datum> {
        let mut arguments = self.actions.arguments(Spread::Wide, &walk[..from], random);
        for action in &mut walk[from..] {
            for slot in self.shape().slots(action) {
                *action = slot.set(action, arguments.draw(slot.shape(self.shape()), random));
            }
        }
        walk
    }
}

impl Walker<'_, Drawn> {
    pub fn step_of(&mut self, kind: usize, random: &mut Random) -> Datum {
        self.actions.draw(kind, &mut self.arguments, random)
    }

    /// An action of this kind that has the arguments of `earlier`, mostly in the same places, as a login has those of a
    /// registration. An argument that none of them fits is drawn.
    pub fn step_like(&mut self, kind: usize, earlier: &Datum, random: &mut Random) -> Datum {
        let (mut action, shape) = (self.step_of(kind, random), &*self.actions.shape);
        let values = shape.slots(earlier).iter().map(|it| it.get(earlier)).collect_vec();
        for (nth, slot) in shape.slots(&action).iter().enumerate() {
            let fits = |value: &&Datum| slot.shape(shape).is_safe(value);
            let in_place = values.get(nth).copied().filter(fits).filter(|_| !random.one_in(4));
            let any = || random.pick(&values.iter().copied().filter(fits).collect_vec()).copied();
            if let Some(value) = in_place.or_else(any) {
                action = slot.set(&action, value.clone());
            }
        }
        action
    }

    /// `action`, with one of its arguments changed.
    pub fn mutated(&mut self, action: &Datum, random: &mut Random) -> Datum {
        self.arguments.mutated(&self.actions.shape, action, random)
    }
}
