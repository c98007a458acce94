//! The one generator of random walks.
//!
//! Under even odds, actions that undo each other keep a system small, and keys seldom collide. So
//! each walk gets its own weights for the kinds of action, and its own way to choose arguments. Some
//! walks then fill a container and others drain it (Groce and others, *Swarm Testing*, 2012).

use crate::collections::CollectVec;
use crate::random::Random;

// A walk draws each kind's weight from one of these lists.
pub(super) const EVEN: &[usize] = &[1];
pub(super) const MILD: &[usize] = &[0, 1, 1, 2, 4];
pub(super) const LOPSIDED: &[usize] = &[0, 1, 1, 4, 16];

/// The first walks of a run take these turns: the odds, the weights, and the most steps. Even weights
/// find most bugs soonest. Uneven ones find the rest, which take a large or lopsided state.
const OPENING_TURNS: [(Odds, &[usize], usize); 4] = [
    (Odds::ByAction, EVEN, 32),
    (Odds::ByAction, MILD, 48),
    (Odds::Between, EVEN, 32),
    (Odds::ByAction, LOPSIDED, 48),
];
/// A shorter opening walk would spend its steps on getting started.
const FEWEST_OPENING_STEPS: usize = 12;
/// An ordinary walk has up to one of these many steps.
const LENGTHS: [usize; 3] = [8, 40, 100];
const SIMPLE_STEPS: usize = 32;
const LONG_STEPS: usize = 2_000;
const LONGEST_CYCLE: usize = 4;
/// A cycle is repeated about one of these many times. The last overflows a byte.
const REPEATS: [usize; 8] = [12, 12, 12, 12, 12, 36, 36, 260];
/// The random steps after a repeated cycle, which may show what the repeats changed.
const STEPS_AFTER_CYCLE: usize = 20;

/// A mutant is cut to this many steps, which is enough to overflow a byte.
const LONGEST_MUTANT: usize = 300;

/// The actions that walks are made of, grouped into kinds that are numbered from 0.
pub trait Alphabet {
    /// One step of a walk.
    type Action: Clone;
    /// How one walk chooses among the actions of a kind.
    type Arguments;
    /// The lists of weights, of which an ordinary walk takes one at random.
    const WEIGHTS: &[&[usize]];

    fn kind_count(&self) -> usize;

    /// How often `kind` comes up beside the other kinds, before a walk's own weights.
    fn share(&self, kind: usize, odds: Odds) -> usize;

    /// The choices of a walk that goes on from the steps in `start`.
    fn arguments(
        &self,
        spread: Spread,
        start: &[Self::Action],
        random: &mut Random,
    ) -> Self::Arguments;

    fn draw(
        &self,
        kind: usize,
        arguments: &mut Self::Arguments,
        random: &mut Random,
    ) -> Self::Action;

    /// An action like `action`, for a mutant.
    fn edit(
        &self,
        action: &Self::Action,
        arguments: &mut Self::Arguments,
        random: &mut Random,
    ) -> Self::Action;
}

/// Whether a kind with many listed actions comes up more often than a kind with few.
#[derive(Clone, Copy)]
pub enum Odds {
    ByKind,
    Between,
    ByAction,
}

/// How much a walk's arguments may differ from those of other walks.
#[derive(Clone, Copy, PartialEq)]
pub enum Spread {
    /// Every walk chooses alike: among all listed actions, or among the smallest drawn values.
    Plain,
    /// The walk has its own range of keys, but no boundaries and no large values.
    Modest,
    /// The walk has its own range of keys, and may have boundaries and large values.
    Wide,
}

/// Makes random walks over `A`, none of which is longer than the test's `max_len`.
#[derive(Clone)]
pub struct WalkGenerator<A> {
    pub(super) actions: A,
    pub(super) max_len: usize,
}

/// Draws the steps of one walk, with that walk's own weights and arguments.
pub struct Walker<'g, A: Alphabet> {
    pub(super) actions: &'g A,
    /// Each kind, as often as its weight.
    pub(super) urn: Vec<usize>,
    pub(super) arguments: A::Arguments,
}

/// The number of steps for an ordinary walk.
pub fn walk_length(random: &mut Random) -> usize {
    let longest = LENGTHS[random.below(LENGTHS.len())];
    random.between(1, longest)
}

impl<A: Alphabet> WalkGenerator<A> {
    pub fn kind_count(&self) -> usize {
        self.actions.kind_count()
    }

    fn walker(
        &self,
        odds: Odds,
        weights: &[usize],
        arguments: A::Arguments,
        random: &mut Random,
    ) -> Walker<'_, A> {
        let mut urn = Vec::new();
        while urn.is_empty() {
            for kind in 0..self.kind_count() {
                let weight = weights[random.below(weights.len())];
                urn.resize(urn.len() + self.actions.share(kind, odds) * weight, kind);
            }
        }
        Walker { actions: &self.actions, urn, arguments }
    }

    /// A walker that gives every kind the same weight.
    pub fn even(&self, spread: Spread, random: &mut Random) -> Walker<'_, A> {
        self.walker(Odds::ByKind, EVEN, self.actions.arguments(spread, &[], random), random)
    }

    /// A walker with weights of its own, for the steps that follow `start`.
    pub fn weighted(
        &self,
        spread: Spread,
        start: &[A::Action],
        random: &mut Random,
    ) -> Walker<'_, A> {
        let weights = A::WEIGHTS[random.below(A::WEIGHTS.len())];
        self.walker(Odds::ByKind, weights, self.actions.arguments(spread, start, random), random)
    }

    /// The walker for the `nth` walk of a run, and the number of steps that it should take.
    pub fn opening(
        &self,
        nth: usize,
        spread: Spread,
        random: &mut Random,
    ) -> (Walker<'_, A>, usize) {
        let (odds, weights, longest) = OPENING_TURNS[nth % OPENING_TURNS.len()];
        let walker =
            self.walker(odds, weights, self.actions.arguments(spread, &[], random), random);
        (walker, random.between(FEWEST_OPENING_STEPS, longest).min(self.max_len))
    }

    /// The walker for the `nth` long walk, and the number of steps that it should take.
    pub fn long(&self, nth: usize, random: &mut Random) -> (Walker<'_, A>, usize) {
        let walker = match nth {
            0 => self.even(Spread::Plain, random),
            _ => self.weighted(Spread::Modest, &[], random),
        };
        (walker, LONG_STEPS.min(self.max_len))
    }

    /// `start`, followed by `steps` random steps.
    pub fn extend(
        &self,
        mut start: Vec<A::Action>,
        steps: usize,
        random: &mut Random,
    ) -> Vec<A::Action> {
        start.extend(self.weighted(Spread::Wide, &start, random).walk(steps, random));
        start.truncate(self.max_len);
        start
    }

    /// An ordinary walk. It begins at the initial state, or as often after one of `starts`.
    pub fn walk(&self, starts: &[Vec<A::Action>], random: &mut Random) -> Vec<A::Action> {
        self.extend(pick_start(starts, random), walk_length(random), random)
    }

    /// A short walk with arguments that a person might write.
    pub fn simple_walk(&self, random: &mut Random) -> Vec<A::Action> {
        self.even(Spread::Modest, random).walk(SIMPLE_STEPS.min(self.max_len), random)
    }

    /// `walk` with a few changes: to an argument or to its steps, or by a splice with `other`. The mutant of
    /// the empty walk is a new one.
    pub fn mutant(
        &self,
        mut walk: Vec<A::Action>,
        other: &[A::Action],
        random: &mut Random,
    ) -> Vec<A::Action> {
        let mut walker = self.weighted(Spread::Wide, &walk, random);
        for _ in 0..[1, 1, 2, 4][random.below(4)] {
            // The last step is the one that reached the new code.
            let at = if random.one_in(2) {
                walk.len().saturating_sub(1)
            } else {
                random.below(walk.len())
            };
            match random.below(16) {
                _ if walk.is_empty() => walk = walker.walk(random.between(1, SIMPLE_STEPS), random),
                0..=6 => walk[at] = self.actions.edit(&walk[at], &mut walker.arguments, random),
                7 | 8 => walk.extend(walker.walk(random.between(1, LONGEST_CYCLE), random)),
                9 => walk.insert(at, walker.step(random)),
                10 => walk.push(self.actions.edit(&walk[at], &mut walker.arguments, random)),
                11 => walk.extend_from_slice(&other[random.below(other.len())..]),
                12 | 13 => drop(walk.splice(at..at, other.iter().cloned())),
                14 => {
                    let cycle =
                        walk[at..walk.len().min(at + random.between(1, LONGEST_CYCLE))].to_vec();
                    let repeats = cycle.iter().cycle().take(cycle.len() << random.below(5));
                    walk.splice(at..at, repeats.cloned());
                }
                _ => drop(walk.remove(at)),
            }
        }
        walk.truncate(LONGEST_MUTANT.min(self.max_len));
        walk
    }

    /// Walks of thousands of steps.
    pub fn long_walks(&self, count: usize, random: &mut Random) -> Vec<Vec<A::Action>> {
        let walk = |nth| {
            let (mut walker, steps) = self.long(nth, random);
            walker.walk(steps, random)
        };
        (0..count).map(walk).collect_vec()
    }

    /// Walks that each repeat a short random cycle, until they have `steps` steps in all. They
    /// find counters where there is no closed model to list the cycles.
    pub fn repeated_cycles(
        &self,
        starts: &[Vec<A::Action>],
        mut steps: usize,
        random: &mut Random,
    ) -> Vec<Vec<A::Action>> {
        let mut walks = Vec::new();
        while steps > 0 {
            let (mut walk, mut walker) =
                (pick_start(starts, random), self.even(Spread::Modest, random));
            walk.extend(walker.walk(random.below(LONGEST_CYCLE), random));
            let cycle = walker.walk(random.between(1, LONGEST_CYCLE), random);
            // The count varies, so that a counter which wraps around can't hide at a multiple.
            let repeats = REPEATS[random.below(REPEATS.len())] + random.below(2);
            walk.extend(cycle.iter().cycle().take(repeats * cycle.len()).cloned());
            let walk = self.extend(walk, STEPS_AFTER_CYCLE, random);
            steps = steps.saturating_sub(walk.len().max(1));
            walks.push(walk);
        }
        walks
    }
}

fn pick_start<T: Clone>(starts: &[Vec<T>], random: &mut Random) -> Vec<T> {
    random.pick(starts).filter(|_| random.one_in(2)).cloned().unwrap_or_default()
}

impl<A: Alphabet> Walker<'_, A> {
    pub fn step(&mut self, random: &mut Random) -> A::Action {
        self.actions.draw(self.urn[random.below(self.urn.len())], &mut self.arguments, random)
    }

    pub fn walk(&mut self, steps: usize, random: &mut Random) -> Vec<A::Action> {
        (0..steps).map(|_| self.step(random)).collect_vec()
    }
}
