//! The walks whose digests a snapshot holds.
//!
//! This generator is part of the file format, and shares nothing with the explorers, which may
//! change. Changing it takes a new format version.

use super::Sequence;
use crate::collections::CollectVec;
use crate::random::Random;

const WEIGHTS: [usize; 5] = [0, 1, 1, 4, 16];
/// A walk keeps to this many of each kind's first actions, so that keys collide in some.
const VARIETIES: [usize; 4] = [4, 12, 20, usize::MAX];
/// The fewest and most steps.
const LENGTHS: [(usize, usize); 4] = [(1, 8), (1, 24), (1, 40), (1, 100)];
/// With no automaton, only a long walk fills the system. Its digest takes no more room.
const OPEN_LENGTHS: [(usize, usize); 4] = [(1, 8), (12, 24), (40, 80), (100, 200)];
/// The weights are drawn anew after this many steps, so that what one phase built the next may read.
const PHASE: usize = 50;
const STEPS_AFTER_TRANSITION: usize = 4;
const MOST_FOLLOWING_STEPS: usize = 24;
/// With no automaton, each so many walks are followed by half as many narrow ones.
const BROAD_WALKS: usize = 1_024;
const NARROW_KINDS: usize = 3;
const NARROW_STEPS: usize = 120;
/// One step in this many of a narrow walk is of any kind, to read what the others built.
const ANY_KIND: usize = 8;

/// Generates the walks whose digests a snapshot holds. Each depends only on the file and on its own
/// number.
pub(crate) struct PinnedWalks<'p> {
    /// The actions of each kind.
    kinds: Vec<&'p [String]>,
    starts: Vec<Sequence>,
    /// The way to each of a model's transitions, and through it.
    transitions: Vec<Sequence>,
    depth: usize,
}

impl<'p> PinnedWalks<'p> {
    /// No list in `kinds` is empty. Half of the walks begin with one of `starts`.
    pub fn new(kinds: Vec<&'p [String]>, starts: Vec<Sequence>, depth: Option<usize>) -> Self {
        Self { kinds, starts, transitions: Vec::new(), depth: depth.unwrap_or(usize::MAX) }
    }

    /// Has the walks take each of `actions` after each of `ways`, which lead to the states of a model.
    pub fn taking_each(self, ways: &[Sequence], actions: &[String]) -> Self {
        let through = |way: &Sequence| {
            actions.iter().map(|it| way.iter().chain([it]).cloned().collect_vec()).collect_vec()
        };
        Self { transitions: ways.iter().flat_map(through).collect_vec(), ..self }
    }

    pub fn walks(&self, count: usize) -> Vec<Sequence> {
        (0..count).map(|nth| self.walk(nth)).collect_vec()
    }

    /// Two walks from each start, which show what it has built: the first action of each kind in a random order, and
    /// then in the reverse order. So each comes before a kind that starts anew in one of them.
    pub fn follow_ups(&self) -> Vec<Sequence> {
        let mut all = Vec::new();
        for (start, nth) in self.starts.iter().zip(0..).filter(|_| self.transitions.is_empty()) {
            let mut actions = self.kinds.iter().map(|it| it[0].clone()).collect_vec();
            Random::new(nth).shuffle(&mut actions);
            actions.truncate(MOST_FOLLOWING_STEPS);
            for _ in 0..2 {
                all.push(start.iter().chain(&actions).take(self.depth).cloned().collect_vec());
                actions.reverse();
            }
        }
        all
    }

    pub fn transitions(&self) -> usize {
        self.transitions.len()
    }

    /// How many walks it takes to have so many broad ones.
    pub fn count(&self, broad: usize) -> usize {
        match self.transitions.is_empty() {
            true => broad + broad / BROAD_WALKS * (BROAD_WALKS / 2),
            false => broad,
        }
    }

    /// Where many kinds start anew, as constructors do, only a walk without them builds much.
    fn narrow_walk(&self, random: &mut Random) -> Sequence {
        let all = &self.kinds;
        let few = [(); NARROW_KINDS].map(|()| random.below(all.len()));
        let step = |_| {
            let kind = match random.one_in(ANY_KIND) {
                true => random.below(all.len()),
                false => few[random.below(NARROW_KINDS)],
            };
            all[kind][random.below(all[kind].len())].clone()
        };
        (0..NARROW_STEPS.min(self.depth)).map(step).collect_vec()
    }

    /// Every second one takes a transition, until each has been taken.
    pub fn walk(&self, nth: usize) -> Sequence {
        let random = &mut Random::new(nth as u64);
        if self.transitions.is_empty() && nth % self.count(BROAD_WALKS) >= BROAD_WALKS {
            return self.narrow_walk(random);
        }
        let (mut walk, (fewest, most)) =
            match self.transitions.get(nth / 2).filter(|_| nth % 2 == 1) {
                Some(transition) => (transition.clone(), (1, STEPS_AFTER_TRANSITION)),
                None => {
                    let start = random.pick(&self.starts).filter(|_| random.one_in(2));
                    let lengths = if self.transitions.is_empty() { OPEN_LENGTHS } else { LENGTHS };
                    (start.cloned().unwrap_or_default(), lengths[random.below(lengths.len())])
                }
            };
        let variety = VARIETIES[random.below(VARIETIES.len())];
        let mut urn = Vec::new();
        for step in 0..random.between(fewest, most) {
            if step % PHASE == 0 {
                urn = self.urn(random);
            }
            let names = urn[random.below(urn.len())];
            walk.push(names[random.below(names.len().min(variety))].clone());
        }
        walk.truncate(self.depth);
        walk
    }

    /// Each kind's actions, as many times as its weight. A kind that has many weighs more.
    fn urn(&self, random: &mut Random) -> Vec<&'p [String]> {
        let (is_even, mut urn) = (random.one_in(3), Vec::new());
        while urn.is_empty() {
            for &names in &self.kinds {
                let weight = if is_even { 1 } else { WEIGHTS[random.below(WEIGHTS.len())] };
                urn.resize(urn.len() + weight * names.len().isqrt(), names);
            }
        }
        urn
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_start_is_read_before_anything_starts_anew() {
        let pool = ["Get", "New", "Put"].map(|it| [it.to_owned()]);
        let starts = Vec::from_iter((0..20).map(|nth| vec![format!("Put({nth})")]));
        let walks = PinnedWalks::new(pool.iter().map(|it| &it[..]).collect(), starts.clone(), None)
            .follow_ups();
        for start in starts {
            let mut own = walks.iter().filter(|it| it.starts_with(&start));
            assert!(
                own.any(|walk| walk.iter().take_while(|it| *it != "New").any(|it| it == "Get"))
            );
        }
    }

    #[test]
    fn some_walks_build_much_though_a_quarter_of_the_kinds_start_anew() {
        let pool = Vec::from_iter((0..48).map(|kind| [kind.to_string()]));
        let generator = PinnedWalks::new(pool.iter().map(|it| &it[..]).collect(), Vec::new(), None);
        let builds = |nth: &usize| {
            let walk = generator.walk(*nth);
            let mut stretches = walk.split(|name| name.parse::<usize>().unwrap() >= 36);
            stretches.any(|it| it.iter().filter(|name| *name == "0").count() >= 12)
        };
        assert_eq!([64, 1_024].map(|broad| generator.count(broad)), [64, 1_536]);
        assert!((1_024..1_536).filter(builds).count() >= 8);
    }
}
