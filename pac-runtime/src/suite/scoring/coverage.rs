//! Fault coverage: which transitions of a model some sequences take, and which mutants of one
//! transition they would expose. Unlike a learner's score, neither can fall when a sequence is added.

use crate::collections::{CollectVec, Order};
use crate::model::{Machine, Outcome, StateId, Symbol};

/// The mutants of a model that the sequences so far have killed, and those that survive.
pub(super) struct FaultCoverage<'m> {
    machine: &'m Machine,
    table: Vec<Transition>,
    visited: Vec<bool>,
    /// How many wrong targets weigh as much as one transition.
    targets_per_transition: f64,
}

/// What is left to find at one transition.
struct Transition {
    /// Whether a test can cover it. A skipped step is one that no test can write, and
    /// a DFA's sink only restates a refusal.
    counts: bool,
    taken: bool,
    /// Wrong targets that no sequence has exposed.
    survivors: Vec<StateId>,
}

/// The index of a transition, with a wrong target for it, or with `None` for a wrong reply.
type Mutant = (usize, Option<StateId>);

/// Each state with each action, in the order of a [`FaultCoverage`]'s table.
fn transitions(machine: &Machine) -> impl Iterator<Item = (StateId, Symbol)> {
    machine.states().flat_map(move |state| machine.symbols().map(move |symbol| (state, symbol)))
}

impl<'m> FaultCoverage<'m> {
    pub fn new(machine: &'m Machine) -> Self {
        let sink = machine.implied_sink();
        let entry = |(state, symbol)| {
            let step = machine.step(state, symbol);
            let counts = Some(state) != sink
                && matches!(step.label.outcome(), Some(Outcome::Ok | Outcome::Refused));
            let others = machine
                .states()
                .filter(|&other| counts && step.target != StateId::DEAD && other != step.target);
            Transition { counts, taken: false, survivors: others.collect_vec() }
        };
        let table: Vec<Transition> = transitions(machine).map(entry).collect_vec();
        let targets: usize = table.iter().map(|entry| entry.survivors.len()).sum();
        let targets_per_transition =
            targets.max(1) as f64 / table.iter().filter(|entry| entry.counts).count().max(1) as f64;
        Self { machine, table, visited: vec![false; machine.state_count()], targets_per_transition }
    }

    fn index(&self, state: StateId, symbol: Symbol) -> usize {
        state.index() * self.machine.action_count() + symbol.index()
    }

    /// The surviving mutants that `word` would kill.
    fn kills(&self, word: &[Symbol]) -> Vec<Mutant> {
        let (mut kills, mut state) = (Vec::new(), StateId::START);
        for (step, &symbol) in word.iter().enumerate() {
            let index = self.index(state, symbol);
            let entry = &self.table[index];
            kills.extend((entry.counts && !entry.taken).then_some((index, None)));
            let exposed = entry
                .survivors
                .iter()
                .filter(|&&wrong| self.exposes((state, symbol), wrong, &word[step + 1..]));
            kills.extend(exposed.map(|&wrong| (index, Some(wrong))));
            state = self.machine.step(state, symbol).target;
            if state == StateId::DEAD {
                break;
            }
        }
        kills.order();
        kills.dedup();
        kills
    }

    /// Whether `rest` is answered differently if the transition `changed` leads to `wrong`.
    fn exposes(&self, changed: (StateId, Symbol), wrong: StateId, rest: &[Symbol]) -> bool {
        let machine = self.machine;
        let (mut right, mut astray) = (machine.step(changed.0, changed.1).target, wrong);
        for &symbol in rest {
            let (expected, got) = (machine.step(right, symbol), machine.step(astray, symbol));
            if !machine.form().labels_states() && expected.label.contradicts(got.label) {
                return true;
            }
            (right, astray) =
                (expected.target, if (astray, symbol) == changed { wrong } else { got.target });
            if right == astray {
                return false;
            }
        }
        machine.verdict(right).contradicts(machine.verdict(astray))
    }

    /// What adding `word` would be worth. All wrong replies weigh as much as all wrong targets.
    pub fn gain(&self, word: &[Symbol]) -> f64 {
        self.kills(word)
            .iter()
            .map(|(_, wrong)| if wrong.is_some() { 1.0 / self.targets_per_transition } else { 1.0 })
            .sum()
    }

    /// Says whether `word` added anything.
    pub fn add(&mut self, word: &[Symbol]) -> bool {
        let kills = self.kills(word);
        for &(index, wrong) in &kills {
            self.table[index].taken = true;
            self.table[index].survivors.retain(|&survivor| Some(survivor) != wrong);
        }
        let passed = word.iter().scan(StateId::START, |state, &symbol| {
            *state = self.machine.step(*state, symbol).target;
            Some(*state)
        });
        for state in passed.chain([StateId::START]).filter(|&state| state != StateId::DEAD) {
            self.visited[state.index()] = true;
        }
        !kills.is_empty()
    }

    /// The wrong targets that survive at this transition, or `None` if no mutant of it does.
    pub fn survivors(&self, state: StateId, symbol: Symbol) -> Option<&[StateId]> {
        let entry = &self.table[self.index(state, symbol)];
        (entry.counts && (!entry.taken || !entry.survivors.is_empty())).then_some(&entry.survivors)
    }

    /// The share of the transitions that are taken.
    pub fn share_taken(&self) -> f64 {
        let all = self.table.iter().filter(|entry| entry.counts).count();
        1.0 - self.untaken().len() as f64 / all.max(1) as f64
    }

    pub fn untaken(&self) -> Vec<(StateId, Symbol)> {
        transitions(self.machine)
            .zip(&self.table)
            .filter(|(_, entry)| entry.counts && !entry.taken)
            .map(|(transition, _)| transition)
            .collect_vec()
    }

    /// A DFA's sink is left out, as it is from the count of states.
    pub fn unvisited(&self) -> Vec<StateId> {
        let sink = self.machine.implied_sink();
        self.machine
            .states()
            .filter(|&state| !self.visited[state.index()] && Some(state) != sink)
            .collect_vec()
    }

    pub fn surviving_targets(&self) -> usize {
        self.table.iter().map(|entry| entry.survivors.len()).sum()
    }
}
