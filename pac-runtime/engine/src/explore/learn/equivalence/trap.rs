//! Wide machines, in which nearly every step falls into one trap.
//!
//! A step with the trap's reply is presumed to enter it, so the rest of the machine is learned at
//! the cost of its live transitions. The presumption is then checked, with the fewest sequences
//! that tell the trap from every other state.

use crate::explore::learn::model_walks::Walks;
use crate::model::{Machine, Paths, Separators, StateId, Symbol, Tree, Word};
use crate::order::Order;
use crate::random::Random;
use std::collections::HashSet;

/// With fewer actions, to ask everything costs little more.
pub const FEWEST_ACTIONS: usize = 24;
/// Of a hundred transitions, those that must be fatal.
pub const FATAL_SHARE: usize = 75;
/// Up to this many, pairs whose first step enters the trap are tried as well.
const AFFORDABLE_PAIRS: usize = 20_000;
const COVER_ATTEMPTS: usize = 48;
const LEGS: usize = 8;
const LONGEST_ENDING: usize = 4;

/// If `machine` is wide and nearly all fatal, its transitions that are not.
pub fn live_transitions(machine: &Machine) -> Option<usize> {
    let (states, actions) = (machine.state_count(), machine.action_count());
    if !machine.form().answers_prefixes() || actions < FEWEST_ACTIONS {
        return None;
    }
    let live: usize = machine.live_steps().iter().map(Vec::len).sum();
    (100 * live <= (100 - FATAL_SHARE) * states * actions).then_some(live)
}

pub fn are_all_pairs_affordable(machine: &Machine) -> bool {
    machine.state_count() * machine.action_count().pow(2) <= AFFORDABLE_PAIRS
}

pub struct Site<'m> {
    pub machine: &'m Machine,
    pub trap: StateId,
    pub walks: &'m Walks,
    /// By state.
    pub ways: Vec<Word>,
}

/// A way to a state, which each fatal action is to follow; and, if that enters the trap, a probe.
/// Tours try the live actions.
#[derive(Clone)]
pub struct Errand {
    entrance: Word,
    probe: Word,
}

#[derive(Default)]
pub struct Prober {
    /// Together they tell the trap from each other state.
    cover: Vec<Word>,
    /// Each with the state that it was taken to be about.
    done: Vec<(Errand, StateId)>,
}

/// What the errands so far have asked of today's model.
#[derive(Default)]
struct Asked {
    probes: HashSet<(StateId, Word)>,
    /// The last few steps of an entrance, and the state before them.
    endings: HashSet<(StateId, Word)>,
}

impl Asked {
    fn add(&mut self, machine: &Machine, Errand { entrance, probe }: &Errand) {
        self.probes.insert((machine.run(StateId::START, entrance), probe.clone()));
        for steps in 1..=entrance.len().min(LONGEST_ENDING) {
            let (before, ending) = entrance.split_at(entrance.len() - steps);
            self.endings.insert((machine.run(StateId::START, before), ending.to_vec()));
        }
    }
}

impl Prober {
    pub fn finish(&mut self, site: &Site, errand: Errand) {
        let state = site.machine.run(StateId::START, &errand.entrance);
        self.done.push((errand, state));
    }

    /// An errand that led to another state than was thought is due again. The tree has most of its answers.
    fn take_stock(&mut self, machine: &Machine) -> (Asked, Vec<Errand>) {
        let is_astray = |(errand, state): &mut (Errand, StateId)| {
            machine.run(StateId::START, &errand.entrance) != *state
        };
        let due: Vec<Errand> =
            self.done.extract_if(.., is_astray).map(|(errand, _)| errand).collect();
        let mut asked = Asked::default();
        self.done
            .iter()
            .map(|(errand, _)| errand)
            .chain(&due)
            .for_each(|it| asked.add(machine, it));
        (asked, due)
    }

    /// Steps that seem to enter the trap, but have a reply of their own. Most lead to a state that
    /// only some action shows to be alive.
    pub fn suspects(&mut self, site: &Site) -> Vec<Errand> {
        let (Site { machine, trap, ways, .. }, (asked, mut due)) =
            (site, self.take_stock(site.machine));
        for (from, symbol) in
            machine.states().rev().flat_map(|it| machine.symbols().map(move |s| (it, s)))
        {
            let step = machine.step(from, symbol);
            let is_suspect =
                step.target == *trap && step.label != machine.step(*trap, symbol).label;
            if is_suspect && !asked.endings.contains(&(from, vec![symbol])) {
                due.push(Errand {
                    entrance: [&ways[from.index()], &[symbol][..]].concat(),
                    probe: Word::new(),
                });
            }
        }
        due
    }

    /// Each state needs each probe, and each live transition needs each fatal action after it. One errand
    /// does both; and where there are more probes than transitions, it comes by a longer way that is
    /// new, in case that leads to a state that only looks the same.
    pub fn errands(&mut self, site: &Site, tree: &Tree, random: &mut Random) -> Vec<Errand> {
        let (Site { machine, trap, ways, .. }, (mut asked, mut due)) =
            (site, self.take_stock(site.machine));
        self.cover = cover(machine, *trap, &self.cover, random);
        let mut probes = self.cover.clone();
        if are_all_pairs_affordable(machine) {
            probes
                .extend(machine.symbols().map(|it| vec![it]).filter(|it| !self.cover.contains(it)));
        }
        let mut sources = vec![Vec::new(); machine.state_count()];
        for (from, symbols) in machine.states().zip(machine.live_steps()) {
            symbols
                .into_iter()
                .for_each(|it| sources[machine.step(from, it).target.index()].push((from, it)));
        }
        let states = machine.states().rev();
        let mut add = |asked: &mut Asked, entrance: Word, probe: &Word| {
            let errand = Errand { entrance, probe: probe.clone() };
            asked.add(machine, &errand);
            due.push(errand);
        };
        for (probe, state) in
            probes.iter().flat_map(|it| states.clone().map(move |state| (it, state)))
        {
            if !asked.probes.contains(&(state, probe.clone())) {
                let way = &ways[state.index()];
                let is_known = |it: &Symbol| tree.knows(&[way, &[*it][..], probe].concat());
                let is_half_done =
                    2 * machine.symbols().filter(is_known).count() > machine.action_count();
                let fresh = fresh_entrance(site, &sources, &asked, state).filter(|_| !is_half_done);
                add(&mut asked, fresh.unwrap_or(way.clone()), probe);
            }
        }
        for &(from, symbol) in sources.iter().rev().flatten() {
            if !asked.endings.contains(&(from, vec![symbol])) {
                add(&mut asked, [&ways[from.index()], &[symbol][..]].concat(), &Word::new());
            }
        }
        due
    }
}

impl Site<'_> {
    pub fn journeys(&self, random: &mut Random) -> impl Iterator<Item = Word> {
        let (live, paths) = (self.machine.live_steps(), Paths::from_each(self.machine));
        std::iter::repeat_with(move || self.journey(&live, &paths, random))
    }

    /// Any live transition, then the shortest way to some far state, and so on. Where a whole part
    /// of the machine is taken for another, they differ only far from where they are entered.
    fn journey(&self, live: &[Word], paths: &[Paths], random: &mut Random) -> Word {
        let mut state = StateId::new(random.below(self.ways.len()));
        let mut word = self.ways[state.index()].clone();
        for _ in 0..LEGS {
            for _ in 0..random.between(1, 3) {
                let Some(&symbol) = random.pick(&live[state.index()]) else { break };
                word.push(symbol);
                state = self.machine.step(state, symbol).target;
            }
            let paths = &paths[state.index()];
            let near = random.between(1, paths.order().len());
            if let Some(&far) = random.pick(&paths.order()[..near]).filter(|&&far| far != self.trap)
            {
                word.extend(paths.to(far).unwrap_or_default());
                state = far;
            }
        }
        self.walks.identify(state, &mut word, random);
        word
    }
}

/// A way to `state` with the shortest ending that no entrance has had.
fn fresh_entrance(
    site: &Site,
    sources: &[Vec<(StateId, Symbol)>],
    asked: &Asked,
    state: StateId,
) -> Option<Word> {
    let mut endings = vec![(state, Word::new())];
    for _ in 0..LONGEST_ENDING {
        let longer = |(at, ending): &(StateId, Word)| {
            Vec::from_iter(
                sources[at.index()].iter().map(|&(from, it)| (from, [&[it], &ending[..]].concat())),
            )
        };
        endings = endings.iter().flat_map(longer).collect();
        if let Some((from, ending)) = endings.iter().find(|it| !asked.endings.contains(it)) {
            return Some([&site.ways[from.index()], &ending[..]].concat());
        }
    }
    None
}

impl Errand {
    pub fn questions(&self, site: &Site) -> Vec<Word> {
        let Site { machine, trap, .. } = site;
        let state = machine.run(StateId::START, &self.entrance);
        let question = |symbol| {
            let target = machine.step(state, symbol).target;
            let ending = match target {
                _ if target == *trap => &self.probe[..],
                _ if target == StateId::DEAD || machine.is_trap(target) => &[],
                _ => return None,
            };
            Some([&self.entrance, &[symbol][..], ending].concat())
        };
        machine.symbols().filter_map(question).collect()
    }
}

/// Few sequences that tell `trap` from each other state. Each costs an execution for every fatal
/// transition, so they are worth some search, and those that were `used` are favoured.
fn cover(machine: &Machine, trap: StateId, used: &[Word], random: &mut Random) -> Vec<Word> {
    let tells = |word: &[Symbol], state| machine.tells_apart(word, trap, state);
    let others = machine.states().filter(|&state| state != trap);
    let is_enough =
        |words: &[Word]| others.clone().all(|state| words.iter().any(|it| tells(it, state)));
    if is_enough(used) {
        return used.to_vec();
    }
    let mut words: Vec<Word> = machine.symbols().map(|symbol| vec![symbol]).collect();
    if !is_enough(&words) {
        let separators = Separators::new(machine);
        words.extend(others.clone().filter_map(|state| separators.between(trap, state)));
    }
    words.extend_from_slice(used);
    words.sort_unstable();
    words.dedup();
    let told: Vec<Vec<bool>> =
        words.iter().map(|it| others.clone().map(|state| tells(it, state)).collect()).collect();
    let cost = |cover: &Vec<usize>| {
        cover.iter().map(|&it| if used.contains(&words[it]) { 1 } else { 2 }).sum::<usize>()
    };
    let best = (0..COVER_ATTEMPTS).map(|_| few_sets(&told, random)).min_by_key(cost);
    let mut best = best.unwrap_or_default();
    best.order_by_key(|&nth| std::cmp::Reverse(told[nth].iter().filter(|&&it| it).count()));
    best.into_iter().map(|nth| words[nth].clone()).collect()
}

/// Few of `sets` that hold all that any does. It takes the item that is in the fewest, and then one
/// of the largest sets with it.
fn few_sets(sets: &[Vec<bool>], random: &mut Random) -> Vec<usize> {
    let holders = |item: usize| (0..sets.len()).filter(move |&set| sets[set][item]);
    let mut open: Vec<usize> =
        (0..sets[0].len()).filter(|&it| holders(it).next().is_some()).collect();
    random.shuffle(&mut open);
    open.order_by_key(|&item| holders(item).count());
    let mut chosen = Vec::new();
    while let Some(&rarest) = open.first() {
        let mut worth =
            |set: usize| open.iter().filter(|&&it| sets[set][it]).count() * random.between(4, 6);
        let best = holders(rarest).map(|set| (worth(set), set)).max().map_or(0, |it| it.1);
        open.retain(|&item| !sets[best][item]);
        chosen.push(best);
    }
    chosen
}
