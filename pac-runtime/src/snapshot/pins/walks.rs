//! The walks whose digests a snapshot holds.
//!
//! This generator is part of the file format, and shares nothing with the explorers, which may
//! change. Changing it takes a new format version.

use super::Sequence;
use crate::collections::CollectVec;
use crate::model::variant_of;
use crate::random::Random;
use crate::snapshot::pool::Kind;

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
const MOST_RESETS: usize = 3;
/// With no automaton, each so many walks are followed by half as many narrow ones.
const BROAD_WALKS: usize = 1_024;
const NARROW_KINDS: usize = 3;
const NARROW_STEPS: usize = 120;
/// One step in this many of a narrow walk is of any kind, to read what the others built.
const ANY_KIND: usize = 8;
/// Only one broad walk in this many has the kinds that start the system anew.
const WITH_RESETS: usize = 2;

/// Generates the walks whose digests a snapshot holds. Each depends only on the file and on its own
/// number.
pub(crate) struct PinnedWalks<'p> {
    kinds: Vec<&'p Kind>,
    /// Those of them that do not start the system anew; or all, if every one does.
    building: Vec<&'p Kind>,
    starts: Vec<Sequence>,
    /// The way to each of a model's transitions, and through it.
    transitions: Vec<Sequence>,
    depth: usize,
}

impl<'p> PinnedWalks<'p> {
    /// Each of `kinds` has an action. Half of the walks begin with one of `starts`.
    pub fn new(kinds: Vec<&'p Kind>, starts: Vec<Sequence>, depth: Option<usize>) -> Self {
        let mut building = kinds.clone();
        building.retain(|it| !it.resets || kinds.iter().all(|it| it.resets));
        Self {
            kinds,
            building,
            starts,
            transitions: Vec::new(),
            depth: depth.unwrap_or(usize::MAX),
        }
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

    /// Two walks from each start, which show what it has built: an action of each kind that keeps that, in a
    /// random order and then in the reverse order, since one kind may remove what another would read. A start is also
    /// run again after each of a few resets, which shows what those have left behind.
    pub fn follow_ups(&self) -> Vec<Sequence> {
        let mut all = Vec::new();
        for (start, nth) in self.starts.iter().zip(0..).filter(|_| self.transitions.is_empty()) {
            let mut actions =
                self.building.iter().map(|it| about_the_same(it, start)).collect_vec();
            Random::new(nth).shuffle(&mut actions);
            actions.truncate(MOST_FOLLOWING_STEPS);
            for _ in 0..2 {
                all.push(start.iter().chain(&actions).take(self.depth).cloned().collect_vec());
                actions.reverse();
            }
            let resets = self.kinds.iter().filter(|it| it.resets).map(|it| &it.actions[0]);
            let count = resets.clone().count().min(MOST_RESETS);
            for reset in resets.cycle().skip(count * nth as usize).take(count) {
                let twice = start.iter().chain([reset]).chain(start);
                all.push(twice.take(self.depth).cloned().collect_vec());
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

    /// Where many kinds remove things, only a walk without them builds much.
    fn narrow_walk(&self, random: &mut Random) -> Sequence {
        let all = &self.building;
        let few = [(); NARROW_KINDS].map(|()| random.below(all.len()));
        let step = |_| {
            let kind = match random.one_in(ANY_KIND) {
                true => random.below(all.len()),
                false => few[random.below(NARROW_KINDS)],
            };
            all[kind].actions[random.below(all[kind].actions.len())].clone()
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
        let kinds = if nth.is_multiple_of(WITH_RESETS) { &self.kinds } else { &self.building };
        let mut urn = Vec::new();
        for step in 0..random.between(fewest, most) {
            if step % PHASE == 0 {
                urn = Self::urn(kinds, random);
            }
            let names = urn[random.below(urn.len())];
            walk.push(names[random.below(names.len().min(variety))].clone());
        }
        walk.truncate(self.depth);
        walk
    }

    /// Each kind's actions, as many times as its weight. A kind that has many weighs more.
    fn urn(kinds: &[&'p Kind], random: &mut Random) -> Vec<&'p [String]> {
        let (is_even, mut urn) = (random.one_in(3), Vec::new());
        while urn.is_empty() {
            for Kind { actions: names, .. } in kinds {
                let weight = if is_even { 1 } else { WEIGHTS[random.below(WEIGHTS.len())] };
                urn.resize(urn.len() + weight * names.len().isqrt(), &names[..]);
            }
        }
        urn
    }
}

/// The first action of `kind` whose first `Pick` is that of the last of `start`, or else its first.
fn about_the_same(kind: &Kind, start: &Sequence) -> String {
    fn pick(action: &str) -> Option<&str> {
        let arguments = action.get(variant_of(action).len()..)?;
        Some(arguments.split_once("Pick(")?.1.split_once(')')?.0)
    }
    let last = start.last().and_then(|it| pick(it));
    let same = kind.actions.iter().find(|it| last.is_some() && pick(it) == last);
    same.unwrap_or(&kind.actions[0]).clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(name: impl ToString, resets: bool) -> Kind {
        Kind { name: name.to_string(), actions: vec![name.to_string()], is_added: false, resets }
    }

    #[test]
    fn each_start_is_read_and_many_walks_go_on_with_no_reset() {
        let pool =
            ["Default", "Get", "New", "Put"].map(|it| kind(it, ["Default", "New"].contains(&it)));
        let starts = Vec::from_iter((0..20).map(|nth| vec![format!("Put({nth})")]));
        let generator = PinnedWalks::new(pool.iter().collect(), starts, None);
        let resets = |walk: &&Sequence| walk.iter().any(|it| it == "New" || it == "Default");
        let reads = |walk: &Sequence| walk.iter().any(|it| it == "Get") && !resets(&walk);
        assert_eq!(generator.follow_ups().iter().filter(|it| reads(it)).count(), 40);
        assert!(generator.follow_ups().iter().any(|it| *it == ["Put(7)", "New", "Put(7)"]));
        assert!((30..=50).contains(&generator.walks(100).iter().filter(resets).count()));
    }

    #[test]
    fn a_start_is_followed_by_calls_about_the_id_of_its_last() {
        let actions = ["Cancel(Pick(1))", "Cancel(Pick(21))", "Cancel(Pick(2))"].map(String::from);
        let cancel = Kind { actions: actions.to_vec(), ..kind("Cancel", false) };
        let after = |last: &str| about_the_same(&cancel, &vec![last.to_owned()]);
        assert_eq!(after("Pay(Pick(2), 100)"), actions[2]);
        assert_eq!(after("Pay { cents: 100, order: Pick(21) }"), actions[1]);
        assert_eq!(["Open(2)", "Count", "CherryPick(2)"].map(after), [&*actions[0]; 3]);
    }

    #[test]
    fn some_walks_build_much_though_a_quarter_of_the_kinds_remove_it() {
        let pool = Vec::from_iter((0..48).map(|name| kind(name, false)));
        let generator = PinnedWalks::new(pool.iter().collect(), Vec::new(), None);
        let builds = |nth: &usize| {
            let walk = generator.walk(*nth);
            let mut stretches = walk.split(|name| name.parse::<usize>().unwrap() >= 36);
            stretches.any(|it| it.iter().filter(|name| *name == "0").count() >= 12)
        };
        assert_eq!([64, 1_024].map(|broad| generator.count(broad)), [64, 1_536]);
        assert!((1_024..1_536).filter(builds).count() >= 8);
    }
}
