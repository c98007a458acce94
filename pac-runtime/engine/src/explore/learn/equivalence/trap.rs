//! Checks the steps of a wide machine that are presumed to enter its trap.
//!
//! A step with the trap's reply is presumed to enter it, so the rest of the machine is learned at
//! the cost of its live transitions. The presumption is then checked, with the fewest sequences
//! that tell the trap from every other state.

use super::check::ConformanceCheck;
use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, Stop};
use crate::explore::learn::wide::are_all_pairs_affordable;
use crate::model::{Machine, Separators, StateId, Symbol, Tree, Word};
use crate::random::Random;
use std::collections::HashSet;

const COVER_ATTEMPTS: usize = 48;
const LONGEST_ENDING: usize = 4;

/// A model of a wide machine, with the trap that its fatal steps were presumed to enter.
pub struct WideModel<'m> {
    pub machine: &'m Machine,
    pub trap: StateId,
    /// The access sequence of each state.
    pub ways: Vec<Word>,
}

/// A test of all the fatal actions in one state. Each follows `entrance`, which leads to that state.
/// If the action should enter the trap, `probe` then follows it. Tours try the live actions.
#[derive(Clone)]
pub struct FatalTest {
    entrance: Word,
    probe: Word,
}

/// Plans and runs the [`FatalTest`]s, and remembers them from one model to the next.
#[derive(Default)]
pub struct TrapTests {
    /// Sequences that together tell the trap from each other state.
    cover: Vec<Word>,
    /// The tests that were run, each with the state that its entrance was thought to reach.
    done: Vec<(FatalTest, StateId)>,
}

/// What the tests so far have asked of the current model.
#[derive(Default)]
struct Asked {
    probes: HashSet<(StateId, Word)>,
    /// The last few steps of an entrance, and the state before them.
    endings: HashSet<(StateId, Word)>,
}

impl Asked {
    fn add(&mut self, machine: &Machine, FatalTest { entrance, probe }: &FatalTest) {
        self.probes.insert((machine.run(StateId::START, entrance), probe.clone()));
        for steps in 1..=entrance.len().min(LONGEST_ENDING) {
            let (before, ending) = entrance.split_at(entrance.len() - steps);
            self.endings.insert((machine.run(StateId::START, before), ending.to_vec()));
        }
    }
}

impl TrapTests {
    /// Runs `tests`. False if there was a surprise.
    pub fn run(
        &mut self,
        executor: &mut Executor,
        check: &mut ConformanceCheck,
        wide: &WideModel,
        tests: Vec<FatalTest>,
    ) -> Result<bool, Stop> {
        // A large model is dear to plan for, and most tests still hold in the next one.
        let mut patience = wide.machine.state_count() / 8;
        for test in tests {
            let is_as_expected = check.through(executor, test.questions(wide))?;
            let state = wide.machine.run(StateId::START, &test.entrance);
            self.done.push((test, state));
            let Some(left) = patience.checked_sub((!is_as_expected).into()) else { break };
            patience = left;
        }
        Ok(!check.is_surprised())
    }

    /// A test that led to another state than was thought is due again. The tree has most of its answers.
    fn take_stock(&mut self, machine: &Machine) -> (Asked, Vec<FatalTest>) {
        let is_astray = |(test, state): &mut (FatalTest, StateId)| {
            machine.run(StateId::START, &test.entrance) != *state
        };
        let due: Vec<FatalTest> =
            self.done.extract_if(.., is_astray).map(|(test, _)| test).collect_vec();
        let mut asked = Asked::default();
        self.done.iter().map(|(test, _)| test).chain(&due).for_each(|it| asked.add(machine, it));
        (asked, due)
    }

    /// Steps that seem to enter the trap, but have a reply of their own. Most lead to a state that
    /// only some action shows to be alive.
    pub fn suspects(&mut self, wide: &WideModel) -> Vec<FatalTest> {
        let (WideModel { machine, trap, ways, .. }, (asked, mut due)) =
            (wide, self.take_stock(wide.machine));
        for (from, symbol) in
            machine.states().rev().flat_map(|it| machine.symbols().map(move |s| (it, s)))
        {
            let step = machine.step(from, symbol);
            let is_suspect =
                step.target == *trap && step.label != machine.step(*trap, symbol).label;
            if is_suspect && !asked.endings.contains(&(from, vec![symbol])) {
                due.push(FatalTest {
                    entrance: [&ways[from.index()], &[symbol][..]].concat(),
                    probe: Word::new(),
                });
            }
        }
        due
    }

    /// Each state needs each probe, and each live transition needs each fatal action after it. One test
    /// does both; and where there are more probes than transitions, it comes by a longer way that is
    /// new, in case that leads to a state that only looks the same.
    pub fn due(&mut self, wide: &WideModel, tree: &Tree, random: &mut Random) -> Vec<FatalTest> {
        let (WideModel { machine, trap, ways, .. }, (mut asked, mut due)) =
            (wide, self.take_stock(wide.machine));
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
            let test = FatalTest { entrance, probe: probe.clone() };
            asked.add(machine, &test);
            due.push(test);
        };
        for (probe, state) in
            probes.iter().flat_map(|it| states.clone().map(move |state| (it, state)))
        {
            if !asked.probes.contains(&(state, probe.clone())) {
                let way = &ways[state.index()];
                let is_known = |it: &Symbol| tree.knows(&[way, &[*it][..], probe].concat());
                let is_half_done =
                    2 * machine.symbols().filter(is_known).count() > machine.action_count();
                let fresh = fresh_entrance(wide, &sources, &asked, state).filter(|_| !is_half_done);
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

/// A way to `state` with the shortest ending that no entrance has had.
fn fresh_entrance(
    wide: &WideModel,
    sources: &[Vec<(StateId, Symbol)>],
    asked: &Asked,
    state: StateId,
) -> Option<Word> {
    let mut endings = vec![(state, Word::new())];
    for _ in 0..LONGEST_ENDING {
        let longer = |(at, ending): &(StateId, Word)| {
            sources[at.index()]
                .iter()
                .map(|&(from, it)| (from, [&[it], &ending[..]].concat()))
                .collect_vec()
        };
        endings = endings.iter().flat_map(longer).collect_vec();
        if let Some((from, ending)) = endings.iter().find(|it| !asked.endings.contains(it)) {
            return Some([&wide.ways[from.index()], &ending[..]].concat());
        }
    }
    None
}

impl FatalTest {
    fn questions(&self, wide: &WideModel) -> Vec<Word> {
        let WideModel { machine, trap, .. } = wide;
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
        machine.symbols().filter_map(question).collect_vec()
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
    let mut words: Vec<Word> = machine.symbols().map(|symbol| vec![symbol]).collect_vec();
    if !is_enough(&words) {
        let separators = Separators::new(machine);
        words.extend(others.clone().filter_map(|state| separators.between(trap, state)));
    }
    words.extend_from_slice(used);
    words.sort_unstable();
    words.dedup();
    let told: Vec<Vec<bool>> = words
        .iter()
        .map(|it| others.clone().map(|state| tells(it, state)).collect_vec())
        .collect_vec();
    let cost = |cover: &Vec<usize>| {
        cover.iter().map(|&it| if used.contains(&words[it]) { 1 } else { 2 }).sum::<usize>()
    };
    let best = (0..COVER_ATTEMPTS).map(|_| few_sets(&told, random)).min_by_key(cost);
    let mut best = best.unwrap_or_default();
    best.order_by_key(|&nth| std::cmp::Reverse(told[nth].iter().filter(|&&it| it).count()));
    best.into_iter().map(|nth| words[nth].clone()).collect_vec()
}

/// Few of `sets` that hold all that any does. It takes the item that is in the fewest, and then one
/// of the largest sets with it.
fn few_sets(sets: &[Vec<bool>], random: &mut Random) -> Vec<usize> {
    let holders = |item: usize| (0..sets.len()).filter(move |&set| sets[set][item]);
    let mut open: Vec<usize> =
        (0..sets[0].len()).filter(|&it| holders(it).next().is_some()).collect_vec();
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
