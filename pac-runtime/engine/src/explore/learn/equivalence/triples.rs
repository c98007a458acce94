//! Every three actions in a row from each state, of which the first two enter no trap.
//!
//! A pair is two such steps from a state. Tours go from pair to pair, and at each take an action
//! that has not yet followed it, so most triples cost about one step.

use crate::collections::CollectVec;
use crate::exec::Executor;
use crate::model::{Machine, NodeId, Paths, StateId, Symbol, Word};
use crate::random::Random;

/// Triples are not tried where they would take more than these.
const MOST_STEPS: usize = 1_500_000;
const MOST_EXECUTIONS: usize = 150_000;
/// Where the triples take fewer steps than this, there is room to try the pairs alone too.
const CHEAP: usize = 300_000;
/// In the sequence form each triple is an execution.
const MOST_SEQUENCES: usize = 20_000;
const LONGEST_TOUR: usize = 100;
const NONE: usize = usize::MAX;

/// A step that enters no trap.
struct Live {
    from: StateId,
    symbol: Symbol,
    to: StateId,
    /// The pairs that start with it are numbered from here, in the order of `to`'s live steps.
    first_pair: usize,
    /// Untried triples that start with it.
    untried: usize,
}

/// Plans tours until every triple has been tried, or the allowance of steps is spent.
pub struct Triples {
    actions: usize,
    /// In the order of their states.
    live: Vec<Live>,
    /// For each state, and one more, where its steps start in `live`.
    first_live: Vec<usize>,
    /// For each state and action, a place in `live`.
    places: Vec<usize>,
    /// By pair and third action.
    is_tried: Vec<bool>,
    untried_of_pair: Vec<usize>,
    untried_of_state: Vec<usize>,
    paths: Vec<Paths>,
    /// By state, the steps that it takes to get there from the start.
    depths: Vec<usize>,
    executions: usize,
    allowance: usize,
    is_cheap: bool,
    max_len: usize,
    random: Random,
}

/// The two latest steps, as places in `live`.
type Recent = [usize; 2];

impl Triples {
    /// `None` if there are too many. The system must answer each step.
    pub fn new(
        machine: &Machine,
        executor: &Executor,
        allowance: usize,
        random: Random,
    ) -> Option<Self> {
        let (actions, steps) = (machine.action_count(), machine.live_steps());
        let (mut live, mut first_live, mut pairs) = (Vec::new(), vec![0], 0);
        let mut places = vec![NONE; machine.state_count() * actions];
        let mut untried_of_state = vec![0; machine.state_count()];
        for from in machine.states() {
            for &symbol in &steps[from.index()] {
                let to = machine.step(from, symbol).target;
                let untried = steps[to.index()].len() * actions;
                places[from.index() * actions + symbol.index()] = live.len();
                live.push(Live { from, symbol, to, first_pair: pairs, untried });
                pairs += steps[to.index()].len();
                untried_of_state[from.index()] += untried;
            }
            first_live.push(live.len());
        }
        if pairs == 0 || pairs * actions > MOST_STEPS {
            return None;
        }
        let paths = Paths::from_each(machine);
        let mut this = Self {
            depths: machine
                .states()
                .map(|to| paths[0].to(to).map_or(0, |way| way.len()))
                .collect_vec(),
            is_tried: vec![false; pairs * actions],
            untried_of_pair: vec![actions; pairs],
            executions: 0,
            allowance,
            is_cheap: false,
            max_len: executor.max_len(),
            actions,
            live,
            first_live,
            places,
            untried_of_state,
            paths,
            random,
        };
        let steps = this.estimate();
        this.is_cheap = steps <= CHEAP;
        (steps <= MOST_STEPS && this.executions <= MOST_EXECUTIONS).then(|| {
            this.strike_known(machine, executor);
            this
        })
    }

    /// Sets the executions, and gives the steps. A triple from which there is no way back to its
    /// state takes an execution of its own.
    fn estimate(&mut self) -> usize {
        let mut steps = self.is_tried.len();
        for first in &self.live {
            let fatal = |second: &Live| self.actions - self.steps_of(second.to).len();
            let alone = match self.paths[first.to.index()].reaches(first.from) {
                false => first.untried,
                true => self.live[self.steps_of(first.to)].iter().map(fatal).sum(),
            };
            self.executions += alone;
            steps += alone * (self.depths[first.from.index()] + 2);
        }
        steps
    }

    fn strike_known(&mut self, machine: &Machine, executor: &Executor) {
        let mut reached = vec![(StateId::START, [NONE; 2])];
        for node in NodeId::all(executor.tree.node_count()).skip(1) {
            let ((state, recent), symbol) =
                (reached[executor.tree.parent(node).index()], executor.tree.symbol(node));
            reached.push(if state == StateId::DEAD {
                (state, recent)
            } else {
                (machine.step(state, symbol).target, self.take(state, recent, symbol))
            });
        }
    }

    /// Each pair that stays among the same states, straight after the shortest way to it. Tours meet
    /// those late, when a hidden state may mask what they would show.
    pub fn lone_pairs(&self) -> Vec<Word> {
        let mut words = Vec::new();
        for first in self.live.iter().filter(|_| self.is_cheap) {
            let way = self.paths[0].to(first.from).unwrap_or_default();
            let seconds = self.live[self.steps_of(first.to)].iter();
            let seconds =
                seconds.filter(|second| self.paths[second.to.index()].reaches(first.from));
            words.extend(seconds.map(|second| [&way, &[first.symbol, second.symbol][..]].concat()));
        }
        words
    }

    pub fn executions(&self) -> usize {
        self.executions
    }

    pub fn share_tried(&self) -> f64 {
        self.is_tried.iter().filter(|&&is_tried| is_tried).count() as f64
            / self.is_tried.len() as f64
    }

    fn steps_of(&self, state: StateId) -> std::ops::Range<usize> {
        self.first_live[state.index()]..self.first_live[state.index() + 1]
    }

    #[inline(always)]
    fn pair(&self, first: usize, second: usize) -> usize {
        let (live, first_live) = (self.live.as_slice(), self.first_live.as_slice());
        live[first].first_pair + second - first_live[live[first].to.index()]
    }

    /// Strikes out the triple that `symbol` completes.
    fn take(&mut self, state: StateId, [first, second]: Recent, symbol: Symbol) -> Recent {
        if first != NONE && second != NONE {
            let pair = self.pair(first, second);
            if !std::mem::replace(&mut self.is_tried[pair * self.actions + symbol.index()], true) {
                self.untried_of_pair[pair] -= 1;
                self.live[first].untried -= 1;
                self.untried_of_state[self.live[first].from.index()] -= 1;
            }
        }
        [second, self.places[state.index() * self.actions + symbol.index()]]
    }

    /// The action that completes or starts the most untried triples, the sooner the better.
    fn best_step(&mut self, state: StateId, [first, second]: Recent) -> Option<Symbol> {
        const BEST: usize = 8 + 4 + 2 + 1;
        let row =
            (first != NONE && second != NONE).then(|| self.pair(first, second) * self.actions);
        let (mut best, mut most) = (None, 1);
        let mut action = self.random.below(self.actions);
        for _ in 0..self.actions {
            action = if action + 1 == self.actions { 0 } else { action + 1 };
            let mut worth =
                if matches!(row, Some(row) if !self.is_tried[row + action]) { 8 } else { 0 };
            let next = self.places[state.index() * self.actions + action];
            if next != NONE {
                let step = &self.live[next];
                worth += 4 * usize::from(
                    second != NONE && self.untried_of_pair[self.pair(second, next)] > 0,
                ) + 2 * usize::from(step.untried > 0)
                    + usize::from(self.untried_of_state[step.to.index()] > 0);
            }
            if worth > most {
                (best, most) = (Some(Symbol::new(action)), worth);
            }
            if most == BEST {
                break;
            }
        }
        best
    }

    /// The way to the nearest state with untried triples, unless a new execution gets there sooner.
    fn onward(&self, state: StateId) -> Option<Word> {
        let paths = &self.paths[state.index()];
        let has_room = |near: StateId| self.depths[near.index()] + 3 <= self.max_len;
        let near = *(paths.order().iter())
            .find(|&&near| self.untried_of_state[near.index()] > 0 && has_room(near))?;
        paths.to(near).filter(|way| way.len() <= self.depths[near.index()])
    }
}

/// The triples of the sequence form, each after the shortest way to it. `None` if there are too many.
pub fn as_sequences(machine: &Machine, max_len: usize) -> Option<Vec<Word>> {
    let (live, paths) = (machine.live_steps(), Paths::new(machine, StateId::START));
    let mut words = Vec::new();
    for state in machine.states() {
        let way = paths.to(state).unwrap_or_default();
        for &first in live[state.index()].iter().filter(|_| way.len() + 3 <= max_len) {
            for &second in &live[machine.step(state, first).target.index()] {
                words.extend(
                    machine.symbols().map(|last| [&way, &[first, second, last][..]].concat()),
                );
                if words.len() > MOST_SEQUENCES {
                    return None;
                }
            }
        }
    }
    Some(words)
}

impl Iterator for Triples {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        let (mut state, mut recent) = (StateId::START, [NONE; 2]);
        let mut way = self.onward(state).filter(|_| self.allowance > 0)?.into_iter();
        let longest = self.max_len.min(way.len() + LONGEST_TOUR);
        let mut word = Word::with_capacity(longest);
        while word.len() < longest {
            let symbol = match way.next().or_else(|| self.best_step(state, recent)) {
                Some(symbol) => symbol,
                None => match self.onward(state).filter(|way| !way.is_empty()) {
                    Some(next) => {
                        way = next.into_iter();
                        continue;
                    }
                    None => break,
                },
            };
            word.push(symbol);
            recent = self.take(state, recent, symbol);
            let Some(step) = self.live.get(recent[1]) else { break };
            debug_assert_eq!(step.symbol, symbol);
            state = step.to;
        }
        self.allowance = self.allowance.saturating_sub(word.len().max(1));
        Some(word)
    }
}
