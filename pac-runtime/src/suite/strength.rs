//! What some sequences exercise in a model, and which of its one-transition faults they would
//! expose. Unlike a learner's score, neither can fall when a sequence is added.

use crate::model::{Machine, Outcome, StateId, Symbol};
use crate::order::Order;

pub(super) struct Strength<'m> {
    machine: &'m Machine,
    cells: Vec<Cell>,
    visited: Vec<bool>,
    /// How many wrong targets weigh as much as one transition.
    targets_per_transition: f64,
}

struct Cell {
    /// A skipped step is one that no test can write, and a DFA's sink only restates a refusal.
    counts: bool,
    taken: bool,
    /// Wrong targets that no sequence has exposed.
    survivors: Vec<StateId>,
}

/// A transition, and a wrong target for it; or `None` for a wrong reply.
type Find = (usize, Option<StateId>);

impl<'m> Strength<'m> {
    pub fn new(machine: &'m Machine) -> Self {
        let sink = machine.implied_sink();
        let cell = |(state, symbol)| {
            let step = machine.step(state, symbol);
            let counts = Some(state) != sink
                && matches!(step.label.outcome(), Some(Outcome::Ok | Outcome::Refused));
            let others = machine
                .states()
                .filter(|&other| counts && step.target != StateId::DEAD && other != step.target);
            Cell { counts, taken: false, survivors: others.collect() }
        };
        let cells: Vec<Cell> = machine
            .states()
            .flat_map(|state| machine.symbols().map(move |symbol| (state, symbol)))
            .map(cell)
            .collect();
        let targets: usize = cells.iter().map(|cell| cell.survivors.len()).sum();
        let targets_per_transition =
            targets.max(1) as f64 / cells.iter().filter(|cell| cell.counts).count().max(1) as f64;
        Self { machine, cells, visited: vec![false; machine.state_count()], targets_per_transition }
    }

    fn index(&self, state: StateId, symbol: Symbol) -> usize {
        state.index() * self.machine.action_count() + symbol.index()
    }

    fn finds(&self, word: &[Symbol]) -> Vec<Find> {
        let (mut finds, mut state) = (Vec::new(), StateId::START);
        for (step, &symbol) in word.iter().enumerate() {
            let index = self.index(state, symbol);
            let cell = &self.cells[index];
            finds.extend((cell.counts && !cell.taken).then_some((index, None)));
            let exposed = cell
                .survivors
                .iter()
                .filter(|&&wrong| self.exposes((state, symbol), wrong, &word[step + 1..]));
            finds.extend(exposed.map(|&wrong| (index, Some(wrong))));
            state = self.machine.step(state, symbol).target;
            if state == StateId::DEAD {
                break;
            }
        }
        finds.order();
        finds.dedup();
        finds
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
        self.finds(word)
            .iter()
            .map(|(_, wrong)| if wrong.is_some() { 1.0 / self.targets_per_transition } else { 1.0 })
            .sum()
    }

    /// Says whether `word` added anything.
    pub fn add(&mut self, word: &[Symbol]) -> bool {
        let finds = self.finds(word);
        for &(index, wrong) in &finds {
            self.cells[index].taken = true;
            self.cells[index].survivors.retain(|&survivor| Some(survivor) != wrong);
        }
        let passed = word.iter().scan(StateId::START, |state, &symbol| {
            *state = self.machine.step(*state, symbol).target;
            Some(*state)
        });
        for state in passed.chain([StateId::START]).filter(|&state| state != StateId::DEAD) {
            self.visited[state.index()] = true;
        }
        !finds.is_empty()
    }

    /// Whether there is more to find at this transition, and the wrong targets among that.
    pub fn open(&self, state: StateId, symbol: Symbol) -> Option<&[StateId]> {
        let cell = &self.cells[self.index(state, symbol)];
        (cell.counts && (!cell.taken || !cell.survivors.is_empty())).then_some(&cell.survivors)
    }

    pub fn transitions(&self) -> usize {
        self.cells.iter().filter(|cell| cell.counts).count()
    }

    pub fn untaken(&self) -> Vec<(StateId, Symbol)> {
        let all = self
            .machine
            .states()
            .flat_map(|state| self.machine.symbols().map(move |symbol| (state, symbol)));
        all.zip(&self.cells)
            .filter(|(_, cell)| cell.counts && !cell.taken)
            .map(|(transition, _)| transition)
            .collect()
    }

    /// A DFA's sink is left out, as it is from the count of states.
    pub fn unvisited(&self) -> Vec<StateId> {
        let sink = self.machine.implied_sink();
        self.machine
            .states()
            .filter(|&state| !self.visited[state.index()] && Some(state) != sink)
            .collect()
    }

    pub fn surviving_targets(&self) -> usize {
        self.cells.iter().map(|cell| cell.survivors.len()).sum()
    }
}
