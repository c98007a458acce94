//! A model's cycles of up to four steps, each repeated and then probed, in case it works a counter.

use crate::collections::{CollectVec, Order, SortedMap, SortedSet};
use crate::model::{Machine, Paths, StateId, Symbol, Word};
use crate::random::Random;

const LONGEST_CYCLE: usize = 4;
/// Every cycle is tried if this many times the allowance is enough to repeat each `FEWEST_REPEATS` times.
const STRETCH: usize = 4;
const FEWEST_REPEATS: usize = 8;
/// Past that, a counter on a cycle of four steps makes too many states to close.
const MOST_REPEATS: usize = 26;
/// Enough to overflow a byte.
const MANY_REPEATS: usize = 260;
const LONGEST_PROBE: usize = 24;
/// A family of more cycles than this is only sampled.
const MOST_LISTED: usize = 8_192;
const MOST_SEARCH: usize = 500_000;

/// The transitions of a cycle, in order.
type Cycle = Vec<(StateId, Symbol)>;

/// A way to try one cycle.
#[derive(Clone, Copy, PartialEq)]
enum Trial {
    /// Repeated, and followed by a tour of what is near.
    Plain,
    /// As `Plain`, with enough repeats to overflow a byte.
    Many,
    /// Left midway by a random action, which a tour might have come to only after resetting the count.
    Interrupted,
}

/// The cycles of one length, and with one number of steps that change nothing, under one trial.
/// Each queue gets a share of the allowance, so a small family is tried whole beside a vast one.
struct Queue {
    family: usize,
    trial: Trial,
    done: usize,
    /// Steps so far, each weighed by how unlikely the queue is to find something.
    spent: usize,
}

/// Plans the executions that repeat cycles, until all are tried or the allowance of steps is spent.
pub struct Cycles<'m> {
    machine: &'m Machine,
    live: Vec<Word>,
    paths: Paths,
    families: Vec<Vec<Cycle>>,
    queues: Vec<Queue>,
    repeats: usize,
    /// Every cycle gets its plain trial, on top of the allowance.
    is_exhaustive: bool,
    allowance: usize,
    max_len: usize,
    random: Random,
}

impl<'m> Cycles<'m> {
    pub fn new(machine: &'m Machine, allowance: usize, max_len: usize, mut random: Random) -> Self {
        let live = machine.live_steps();
        let (families, are_all) = families(machine, &live, &mut random);
        let all = || families.iter().flatten();
        let probe = LONGEST_PROBE.min(live.iter().map(Vec::len).sum());
        let affordable = (STRETCH * allowance).saturating_sub(all().count() * probe)
            / all().map(Vec::len).sum::<usize>().max(1);
        let queue = |family| {
            [Trial::Plain, Trial::Many, Trial::Interrupted].map(|trial| Queue {
                family,
                trial,
                done: 0,
                spent: 0,
            })
        };
        Self {
            paths: Paths::new(machine, StateId::START),
            queues: (0..families.len()).flat_map(queue).collect_vec(),
            repeats: affordable.clamp(FEWEST_REPEATS, MOST_REPEATS),
            is_exhaustive: are_all && affordable >= FEWEST_REPEATS,
            machine,
            live,
            families,
            allowance,
            max_len,
            random,
        }
    }

    /// How often each cycle is repeated, if every one is.
    pub fn repeats_of_all(&self) -> Option<usize> {
        self.is_exhaustive.then_some(self.repeats)
    }

    /// Appends a walk that takes each transition near `state` once, those that succeed first.
    fn probe(&mut self, mut state: StateId, word: &mut Word) {
        let mut taken: Cycle = Vec::new();
        let mut idle = 0;
        while taken.len() < LONGEST_PROBE && idle < LONGEST_CYCLE {
            let here = &self.live[state.index()];
            let turn = self.random.below(here.len());
            let worth = |&&symbol: &&Symbol| {
                let step = self.machine.step(state, symbol);
                let is_new = !taken.contains(&(state, symbol));
                (is_new, if is_new { step.label.is_ok() } else { step.target != state })
            };
            let Some(best) = here[turn..].iter().chain(&here[..turn]).max_by_key(worth) else {
                break;
            };
            idle = if worth(&best).0 { 0 } else { idle + 1 };
            taken.push((state, *best));
            state = self.machine.step(state, *best).target;
        }
        word.extend(taken.iter().map(|&(_, symbol)| symbol));
    }

    fn question(&mut self, cycle: &Cycle, trial: Trial) -> Word {
        let mut word = self.paths.to(cycle[0].0).unwrap_or_default();
        // The count varies, so that a counter which wraps around can't hide at a multiple.
        let repeats = if trial == Trial::Many { MANY_REPEATS } else { self.repeats };
        let mut steps = (repeats + self.random.below(2)) * cycle.len();
        if trial == Trial::Interrupted {
            steps += self.random.below(cycle.len());
        }
        word.extend(cycle.iter().cycle().take(steps).map(|&(_, symbol)| symbol));
        let state = cycle[steps % cycle.len()].0;
        if trial != Trial::Interrupted {
            self.probe(state, &mut word);
        }
        // In the sequence form this step would hide what the probe found.
        if trial == Trial::Interrupted || self.machine.form().answers_prefixes() {
            word.push(Symbol::new(self.random.below(self.machine.action_count())));
        }
        word.truncate(self.max_len);
        word
    }
}

impl Iterator for Cycles<'_> {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        let is_free = |queue: &Queue| self.is_exhaustive && queue.trial == Trial::Plain;
        let is_open = |&at: &usize| {
            let (queue, actions) = (&self.queues[at], self.machine.action_count());
            let turns =
                if queue.trial == Trial::Interrupted { 2 * LONGEST_CYCLE * actions } else { 1 };
            queue.done < turns * self.families[queue.family].len()
                && (is_free(queue) || self.allowance > 0)
        };
        let at = (0..self.queues.len()).filter(is_open).min_by_key(|&at| self.queues[at].spent)?;
        let queue = &self.queues[at];
        let (family, trial, is_free) = (&self.families[queue.family], queue.trial, is_free(queue));
        let cycle = family[queue.done % family.len()].clone();
        let word = self.question(&cycle, trial);
        if !is_free {
            self.allowance = self.allowance.saturating_sub(word.len().max(1));
        }
        self.queues[at].done += 1;
        self.queues[at].spent += word.len() * if trial == Trial::Plain { 1 } else { cycle.len() };
        Some(word)
    }
}

/// The cycles, grouped by length and by idle steps, and whether those are all that there are.
/// Within a family, those with more successes come first.
fn families(machine: &Machine, live: &[Word], random: &mut Random) -> (Vec<Vec<Cycle>>, bool) {
    let ways_of = |state: StateId| {
        let mut ways = SortedMap::<StateId, Word>::new();
        for &symbol in &live[state.index()] {
            ways.get_or_default(machine.step(state, symbol).target).push(symbol);
        }
        ways
    };
    let ways: Vec<SortedMap<StateId, Word>> = machine.states().map(ways_of).collect_vec();
    let (rounds, mut are_all) = rounds(&ways);
    let list = |rounds: Vec<Vec<StateId>>| {
        let choices = |round: &[StateId], step: usize| {
            &ways[round[step].index()][&round[(step + 1) % round.len()]]
        };
        let count = |round: &Vec<StateId>| {
            (0..round.len()).map(|step| choices(round, step).len() as u64).product::<u64>()
        };
        let is_listed = rounds.iter().map(count).sum::<u64>() <= MOST_LISTED as u64;
        are_all &= is_listed;
        let picks: Vec<(&Vec<StateId>, u64)> = if is_listed {
            rounds
                .iter()
                .flat_map(|round| (0..count(round)).map(move |nth| (round, nth)))
                .collect_vec()
        } else {
            let pick = |_| (&rounds[random.below(rounds.len())], random.bits());
            (0..MOST_LISTED / 16).map(pick).collect_vec()
        };
        let cycle = |(round, mut nth): (&Vec<StateId>, u64)| {
            let step = |step: usize| {
                let choices = choices(round, step);
                let symbol = choices[(nth % choices.len() as u64) as usize];
                nth /= choices.len() as u64;
                (round[step], symbol)
            };
            canonical((0..round.len()).map(step).collect_vec())
        };
        let mut family =
            picks.into_iter().filter_map(cycle).collect::<SortedSet<_>>().collect_vec();
        random.shuffle(&mut family);
        family.order_by_key(|cycle| {
            cycle
                .iter()
                .filter(|&&(state, symbol)| !machine.step(state, symbol).label.is_ok())
                .count()
        });
        family
    };
    let families = rounds.into_values().map(list).collect_vec();
    (families, are_all)
}

/// Round trips through the states, by their length and their number of idle steps.
type Rounds = SortedMap<(usize, usize), Vec<Vec<StateId>>>;

/// The short round trips through the states, each from its lowest, and whether all were found.
fn rounds(ways: &[SortedMap<StateId, Word>]) -> (Rounds, bool) {
    let (mut rounds, mut are_all) = (Rounds::new(), true);
    for start in StateId::all(ways.len()) {
        let (mut trips, mut at) = (vec![vec![start]], 0);
        while let Some(trip) = trips.get(at).cloned() {
            at += 1;
            let onward = &ways[trip[trip.len() - 1].index()];
            if onward.contains_key(&start) {
                let idle =
                    (0..trip.len()).filter(|&n| trip[n] == trip[(n + 1) % trip.len()]).count();
                rounds.get_or_default((trip.len(), idle)).push(trip.clone());
            }
            if trip.len() < LONGEST_CYCLE {
                let has_room = trips.len() * ways.len() < MOST_SEARCH;
                are_all &= has_room;
                let longer =
                    onward.starting_at(&start).map(|(&next, _)| [&trip[..], &[next]].concat());
                trips.extend(longer.filter(|_| has_room));
            }
        }
    }
    (rounds, are_all)
}

/// The least rotation; or `None` if it only repeats a shorter cycle.
fn canonical(cycle: Cycle) -> Option<Cycle> {
    let rotations: Vec<Cycle> =
        (0..cycle.len()).map(|by| [&cycle[by..], &cycle[..by]].concat()).collect_vec();
    if rotations[1..].contains(&cycle) { None } else { rotations.into_iter().min() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Form, Label, Transition};

    #[test]
    fn each_cycle_is_listed_once() {
        let mut machine = Machine::new(Form::Steps, 1, 3);
        let stay = Transition { target: StateId::START, label: Label::OK };
        machine.symbols().for_each(|symbol| machine.set(StateId::START, symbol, stay));
        let (families, are_all) = families(&machine, &machine.live_steps(), &mut Random::new(0));
        // The aperiodic necklaces of three colours.
        assert_eq!((families.iter().map(Vec::len).collect(), are_all), (vec![3, 3, 8, 18], true));
    }
}
