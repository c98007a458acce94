//! Pairs of transitions that lie far apart, joined by a shortest path.
//!
//! A step may set a flag that only some far step reads. The system then has two copies of all the
//! states between those steps, and a model takes them for one. Any detour may clear the flag, so a
//! random walk seldom carries it that far. A shortest path from the first step to the second does.

use crate::collections::{CollectVec, SortedMap};
use crate::explore::learn::model_walks::Walks;
use crate::model::{Machine, NodeId, Paths, StateId, Symbol, Transition, Tree, Word};
use crate::random::Random;

/// The table has a bit for each pair, so a larger machine gets a sample of this many transitions.
const MOST_TRANSITIONS: usize = 4_096;
/// Of the actions that do the same in one state, pairs are made of this many.
const MOST_ALIKE: usize = 3;
/// The path to a far transition passes near ones, so the farthest of this many is taken.
const CANDIDATES: usize = 8;
/// The pairs that one execution is planned for.
const LEGS: usize = 8;

/// A state, and the action that is taken in it.
type Step = (StateId, Symbol);

/// Plans executions until each *entry* has been followed by each transition that it can reach. An
/// entry is a transition into a state that has another way in, since only there can a model have
/// joined two copies. Entries take turns, so any number of executions is a fair sample.
pub struct DistantPairs<'m> {
    machine: &'m Machine,
    walks: &'m Walks,
    /// From each state.
    paths: Vec<Paths>,
    /// From each state to each.
    distances: Vec<Vec<Option<u32>>>,
    /// The transitions that pairs are made of, in random order.
    steps: Vec<Step>,
    /// By state and action, a place in `steps`.
    places: Vec<Option<usize>>,
    /// A bit for each pair of places.
    tried: Vec<u64>,
    /// By state, the entries that leave it and have yet to have this turn.
    due: Vec<Vec<usize>>,
    /// The entries that have had this turn, and may have untried pairs left.
    waiting: Vec<usize>,
    random: Random,
}

impl<'m> DistantPairs<'m> {
    /// `actions` has, for each state, the actions that pairs may be made of. None may enter a trap.
    pub fn new(
        machine: &'m Machine,
        walks: &'m Walks,
        actions: &[Word],
        mut random: Random,
    ) -> Self {
        let leaving = |state: StateId| actions[state.index()].iter().map(move |&it| (state, it));
        let mut steps: Vec<Step> = machine.states().flat_map(leaving).collect_vec();
        let target = |&(state, symbol): &Step| machine.step(state, symbol).target.index();
        let mut ways_in = vec![0; machine.state_count()];
        ways_in[StateId::START.index()] = 1;
        steps.iter().for_each(|step| ways_in[target(step)] += 1);
        random.shuffle(&mut steps);
        let mut alike = SortedMap::new();
        steps.retain(|&(state, symbol)| {
            let Transition { target, label } = machine.step(state, symbol);
            let count = alike.get_or_insert((state, target, label), 0);
            *count += 1;
            *count <= MOST_ALIKE
        });
        steps.truncate(MOST_TRANSITIONS);
        let mut places = vec![None; machine.state_count() * machine.action_count()];
        for (place, (state, symbol)) in steps.iter().enumerate() {
            places[state.index() * machine.action_count() + symbol.index()] = Some(place);
        }
        let paths = Paths::from_each(machine);
        Self {
            machine,
            walks,
            distances: paths.iter().map(Paths::distances).collect_vec(),
            paths,
            places,
            tried: vec![0; steps.len().pow(2).div_ceil(64)],
            due: vec![Vec::new(); machine.state_count()],
            waiting: (0..steps.len()).filter(|&it| ways_in[target(&steps[it])] > 1).collect_vec(),
            steps,
            random,
        }
    }

    /// Strikes out the pairs that the executions in `tree` have tried.
    pub fn strike_known(&mut self, tree: &Tree) {
        let mut states = Vec::with_capacity(tree.node_count());
        states.push(StateId::START);
        for node in NodeId::all(tree.node_count()).skip(1) {
            states.push(self.target((states[tree.parent(node).index()], tree.symbol(node))));
            let back = std::iter::successors(Some(node), |&it| Some(tree.parent(it)))
                .take_while(|&it| it != NodeId::ROOT);
            self.strike(back.map(|it| (states[tree.parent(it).index()], tree.symbol(it))));
        }
    }

    fn target(&self, (state, symbol): Step) -> StateId {
        self.machine.step(state, symbol).target
    }

    fn place(&self, (state, symbol): Step) -> Option<usize> {
        let row = (state != StateId::DEAD).then(|| state.index() * self.machine.action_count())?;
        self.places[row + symbol.index()]
    }

    /// Strikes out the pairs that end with the first step of `back`, which lists an execution backwards.
    fn strike(&mut self, mut back: impl Iterator<Item = Step>) {
        let Some((last, Some(second))) = back.next().map(|it| (it, self.place(it))) else { return };
        for (between, step) in (0..).zip(back) {
            // Each part of a shortest path is one too, so no earlier step can qualify after this.
            if self.distances[self.target(step).index()][last.0.index()] != Some(between) {
                break;
            }
            if let Some(first) = self.place(step) {
                let bit = first * self.steps.len() + second;
                self.tried[bit / 64] |= 1 << (bit % 64);
            }
        }
    }

    /// A random transition that `entry` can reach, and that has not followed it.
    fn untried(&mut self, entry: usize) -> Option<Step> {
        let (count, from) = (self.steps.len(), self.random.below(self.steps.len()));
        let distances = &self.distances[self.target(self.steps[entry]).index()];
        let is_untried = |&second: &usize| {
            let bit = entry * count + second;
            self.tried[bit / 64] >> (bit % 64) & 1 == 0
                && distances[self.steps[second].0.index()].is_some()
        };
        let untried = (from..count).chain(0..from).filter(is_untried).map(|it| self.steps[it]);
        untried.take(CANDIDATES).max_by_key(|(source, _)| distances[source.index()])
    }

    /// An untried pair whose entry is due, and as near to `state` as any. With no `state`, any will do.
    fn next_pair(&mut self, state: Option<StateId>) -> Option<[Step; 2]> {
        loop {
            let is_due = |state: &StateId| !self.due[state.index()].is_empty();
            let source = match state {
                Some(state) => self.paths[state.index()].order().iter().copied().find(is_due),
                None => self.machine.states().rev().find(is_due),
            };
            let Some(entry) = source.and_then(|source| self.due[source.index()].pop()) else {
                if state.is_some() || self.waiting.is_empty() {
                    return None;
                }
                for entry in self.waiting.drain(..) {
                    self.due[self.steps[entry].0.index()].push(entry);
                }
                continue;
            };
            if let Some(second) = self.untried(entry) {
                self.waiting.push(entry);
                return Some([self.steps[entry], second]);
            }
        }
    }
}

impl Iterator for DistantPairs<'_> {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        let (mut taken, mut state) = (Vec::<Step>::new(), StateId::START);
        for leg in 0..LEGS {
            let Some(pair) = self.next_pair((leg > 0).then_some(state)) else { break };
            for (source, symbol) in pair {
                let way = self.paths[state.index()].to(source).unwrap_or_default();
                for symbol in way.into_iter().chain([symbol]) {
                    taken.push((state, symbol));
                    state = self.target((state, symbol));
                    self.strike(taken.iter().rev().copied());
                }
            }
        }
        if taken.is_empty() {
            return None;
        }
        let mut word: Word = taken.into_iter().map(|(_, symbol)| symbol).collect_vec();
        self.walks.identify(state, &mut word, &mut self.random);
        Some(word)
    }
}
