//! Random walks with drawn arguments. Each has a taste in kinds, as a swarm's has, and its own dice.

use super::{LONG_WALK, REPEATS, Swarm};
use crate::data::{ArgumentGenerator, Datum, Shape};
use crate::explore::Effort;
use crate::random::Random;
use std::rc::Rc;

const EVEN: &[usize] = &[1];
const MILD: &[usize] = &[0, 1, 1, 2, 4];
const LOPSIDED: &[usize] = &[0, 1, 1, 4, 16];
/// The first walks take these turns: the weights of the kinds, and the most steps.
const TURNS: [(&[usize], usize); 4] = [(EVEN, 32), (MILD, 48), (EVEN, 32), (LOPSIDED, 48)];
const FEWEST_FIRST_STEPS: usize = 12;
/// The very first, one in this many, keep to the smallest values. Most bugs need no others, and
/// their witnesses then need little shrinking.
const PLAIN_SHARE: usize = 16;
const LONGEST_BRANCH: usize = 12;
const LONGEST_CYCLE: usize = 4;
/// A kind with drawn arguments comes up this much more often, since it stands for many actions.
const DRAWN_SHARE: usize = 3;

pub type Walk = Vec<Datum>;

pub struct Walker {
    shape: Rc<Shape>,
    /// By variant.
    shares: Vec<usize>,
    max_len: usize,
}

impl Walker {
    pub fn new(shape: Rc<Shape>, max_len: usize) -> Self {
        let shares = match &*shape {
            Shape::Choice(variants) => variants
                .iter()
                .map(|it| if it.fields.is_empty() { 1 } else { DRAWN_SHARE })
                .collect(),
            _ => vec![1],
        };
        Self { shape, shares, max_len }
    }

    pub fn kinds(&self) -> usize {
        self.shares.len()
    }

    /// The `nth` of `count`.
    pub fn opening(&self, nth: usize, count: usize, random: &mut Random) -> Walk {
        let (weights, longest) = TURNS[nth % TURNS.len()];
        let steps = random.between(FEWEST_FIRST_STEPS, longest);
        let generator = if nth < count / PLAIN_SHARE {
            ArgumentGenerator::plain()
        } else {
            ArgumentGenerator::new(random)
        };
        self.extend(Walk::new(), generator, weights, steps, random)
    }

    pub fn fresh(&self, random: &mut Random) -> Walk {
        let (weights, steps) = (TURNS[random.below(TURNS.len())].0, Swarm::length(random));
        self.extend(Walk::new(), ArgumentGenerator::new(random), weights, steps, random)
    }

    /// With values that a person might write.
    pub fn simple(&self, random: &mut Random) -> Walk {
        self.extend(Walk::new(), ArgumentGenerator::modest(random), EVEN, TURNS[0].1, random)
    }

    /// A few more steps, which favour the arguments of `start` and the values that it `returned`.
    pub fn go_on(&self, start: Walk, returned: &[String], random: &mut Random) -> Walk {
        let mut generator = self.generator_after(&start, random);
        returned.iter().for_each(|value| generator.note_returned(value));
        let (weights, steps) =
            (TURNS[random.below(TURNS.len())].0, random.between(1, LONGEST_BRANCH));
        self.extend(start, generator, weights, steps, random)
    }

    /// The same actions, with other arguments from step `from` on.
    pub fn vary(&self, mut walk: Walk, from: usize, random: &mut Random) -> Walk {
        let mut generator = self.generator_after(&walk[..from], random);
        for action in &mut walk[from..] {
            for slot in self.shape.slots(action) {
                *action = slot.set(action, generator.draw(slot.shape(&self.shape), random));
            }
        }
        walk
    }

    /// Walks of thousands of steps, and repeated cycles; but at most `most` of those.
    pub fn last_walks(&self, effort: &Effort, most: usize, random: &mut Random) -> Vec<Walk> {
        let long = |nth: usize| {
            self.extend(
                Walk::new(),
                ArgumentGenerator::modest(random),
                TURNS[nth % TURNS.len()].0,
                LONG_WALK,
                random,
            )
        };
        let mut walks: Vec<Walk> = (0..effort.long_walks).map(long).collect();
        let mut steps = 0;
        while steps < effort.cycle_steps && walks.len() < most {
            let (before, length) = (random.below(LONGEST_CYCLE), random.between(1, LONGEST_CYCLE));
            let mut walk = self.extend(
                Walk::new(),
                ArgumentGenerator::modest(random),
                EVEN,
                before + length,
                random,
            );
            let cycle = walk.split_off(before.min(walk.len()));
            walk.extend(
                cycle.iter().cycle().take(length * REPEATS[random.below(REPEATS.len())]).cloned(),
            );
            let walk = self.go_on(walk, &[], random);
            steps += walk.len();
            walks.push(walk);
        }
        walks
    }

    fn generator_after(&self, start: &[Datum], random: &mut Random) -> ArgumentGenerator {
        let mut generator = ArgumentGenerator::new(random);
        start.iter().for_each(|action| generator.note(&self.shape, action));
        generator
    }

    fn extend(
        &self,
        mut walk: Walk,
        mut generator: ArgumentGenerator,
        weights: &[usize],
        steps: usize,
        random: &mut Random,
    ) -> Walk {
        let mut urn = Vec::new();
        while urn.is_empty() {
            for (variant, share) in self.shares.iter().enumerate() {
                urn.resize(urn.len() + share * weights[random.below(weights.len())], variant);
            }
        }
        walk.extend(
            (0..steps)
                .map(|_| generator.draw_variant(&self.shape, urn[random.below(urn.len())], random)),
        );
        walk.truncate(self.max_len);
        walk
    }
}
