//! Every pair of actions from each state. Where each step is answered, one execution can try many
//! pairs, so a new one is needed only when a step leads into a trap.

use crate::collections::CollectVec;
use crate::explore::learn::model_walks::Walks;
use crate::model::{Machine, NodeId, Paths, StateId, Symbol, Tree, Word};
use crate::random::Random;

const LONGEST_TOUR: usize = 60;
/// Steps that try no new pair, before a tour gives up looking for one.
const PATIENCE: usize = 3;

/// Plans the tours. It keeps, for each transition, the actions that have not yet followed it. States keep their numbers from
/// one model to the next, so this carries over.
#[derive(Default)]
pub struct Tours {
    untried: Vec<Option<Word>>,
    /// The pairs of the tours that are under way.
    planned: Vec<(usize, Symbol)>,
    /// Some pairs were struck out under an earlier model.
    is_carried_over: bool,
}

/// The pairs that tours are to try.
#[derive(Clone, Copy, PartialEq)]
pub enum Pairs {
    All,
    /// A fatal second step costs a whole execution, so it is tried only after a step that moved.
    Frugal,
    /// Neither step ends in a trap.
    Live,
}

/// What tours need to know of the current model.
pub struct Guide<'m> {
    machine: &'m Machine,
    walks: &'m Walks,
    paths: Paths,
    traps: Vec<bool>,
    max_len: usize,
    pairs: Pairs,
    /// How many transitions have no pair left: of those that enter no trap, and of all. Pairs are
    /// untried again only after a surprise, which ends a guide's use.
    passed: [usize; 2],
}

impl<'m> Guide<'m> {
    pub fn new(machine: &'m Machine, walks: &'m Walks, max_len: usize, pairs: Pairs) -> Self {
        let traps: Vec<bool> = machine.states().map(|state| machine.is_trap(state)).collect_vec();
        Self {
            machine,
            walks,
            paths: Paths::new(machine, StateId::START),
            traps,
            max_len,
            pairs,
            passed: [0; 2],
        }
    }

    fn cell(&self, state: StateId, symbol: Symbol) -> usize {
        state.index() * self.machine.action_count() + symbol.index()
    }

    fn is_fatal(&self, state: StateId, symbol: Symbol) -> bool {
        let target = self.machine.step(state, symbol).target;
        target != state && self.traps.get(target.index()).is_none_or(|&is_trap| is_trap)
    }

    fn is_live(&self, state: StateId, symbol: Symbol) -> bool {
        self.traps.get(self.machine.step(state, symbol).target.index()) == Some(&false)
    }

    fn is_wanted(&self, state: StateId, first: Symbol, second: Symbol) -> bool {
        let target = self.machine.step(state, first).target;
        target != StateId::DEAD
            && match self.pairs {
                Pairs::All => true,
                Pairs::Frugal => !self.is_fatal(target, second) || target != state,
                Pairs::Live => self.is_live(target, second),
            }
    }
}

impl Tours {
    /// Lists the pairs of the transitions that are new to it. It comes before a guide's first tour.
    pub fn stock(&mut self, guide: &Guide, random: &mut Random) {
        let machine = guide.machine;
        let cells = machine.state_count() * machine.action_count();
        self.is_carried_over = !self.untried.is_empty();
        self.untried.resize(cells.max(self.untried.len()), None);
        for state in machine.states() {
            for first in machine.symbols() {
                if guide.pairs != Pairs::Live || guide.is_live(state, first) {
                    self.untried[guide.cell(state, first)].get_or_insert_with(|| {
                        let mut all: Word = machine.symbols().collect_vec();
                        random.shuffle(&mut all);
                        all
                    });
                }
            }
        }
    }

    /// The next tour, or `None` when every wanted pair has been in one. New states come first.
    pub fn next(&mut self, guide: &mut Guide, random: &mut Random) -> Option<Word> {
        let machine = guide.machine;
        // Transitions into traps mostly get their turn at the end of another's tour.
        let (mut state, mut symbol) =
            self.first_open(guide, false).or_else(|| self.first_open(guide, true))?;
        let mut word = guide.paths.to(state).unwrap_or_default();
        let (longest, mut idle) = (guide.max_len.min(word.len() + LONGEST_TOUR), 0);
        word.push(symbol);
        // Even a pair that `max_len` cuts off is struck out, so that the tours come to an end.
        while let Some((next, is_new)) = self.follow(guide, state, symbol, random) {
            (state, symbol) = (machine.step(state, symbol).target, next);
            word.push(next);
            idle = if is_new { 0 } else { idle + 1 };
            if word.len() >= longest || idle > PATIENCE {
                break;
            }
        }
        guide.walks.identify(machine.step(state, symbol).target, &mut word, random);
        word.truncate(guide.max_len);
        Some(word)
    }

    /// A tour of an earlier model may have been in a state that is only now told from the one it
    /// was meant for. Takes up again the pairs that `tree` lacks, once for each guide.
    pub fn reopen(&mut self, guide: &mut Guide, tree: &Tree) -> bool {
        if !std::mem::take(&mut self.is_carried_over) || guide.pairs == Pairs::Frugal {
            return false;
        }
        let machine = guide.machine;
        let row =
            |it: &Option<Word>| vec![false; it.as_ref().map_or(0, |_| machine.action_count())];
        let mut is_tried: Vec<Vec<bool>> = self.untried.iter().map(row).collect_vec();
        let mut states = Vec::with_capacity(tree.node_count());
        states.push(StateId::START);
        for node in NodeId::all(tree.node_count()).skip(1) {
            let (parent, second) = (tree.parent(node), tree.symbol(node));
            let middle = states[parent.index()];
            if middle == StateId::DEAD {
                states.push(middle);
                continue;
            }
            states.push(machine.step(middle, second).target);
            if parent != NodeId::ROOT {
                let cell = guide.cell(states[tree.parent(parent).index()], tree.symbol(parent));
                if let Some(is_tried) = is_tried[cell].get_mut(second.index()) {
                    *is_tried = true;
                }
            }
        }
        for (untried, is_tried) in self.untried.iter_mut().zip(is_tried) {
            if let Some(untried) = untried {
                *untried = machine.symbols().filter(|it| !is_tried[it.index()]).collect_vec();
            }
        }
        guide.passed = [0; 2];
        true
    }

    /// After a surprise the tours were not where they were meant to be, so their pairs are untried.
    pub fn conclude(&mut self, went_astray: bool) {
        for (cell, second) in self.planned.drain(..).filter(|_| went_astray) {
            self.untried[cell].get_or_insert_default().push(second);
        }
    }

    fn first_open(&self, guide: &mut Guide, may_be_fatal: bool) -> Option<(StateId, Symbol)> {
        let (states, actions) = (guide.machine.state_count(), guide.machine.action_count());
        let transition =
            |nth: usize| (StateId::new(states - 1 - nth / actions), Symbol::new(nth % actions));
        let open = (guide.passed[usize::from(may_be_fatal)]..states * actions).find(|&nth| {
            let (state, symbol) = transition(nth);
            (may_be_fatal || !guide.is_fatal(state, symbol)) && self.is_open(guide, state, symbol)
        });
        guide.passed[usize::from(may_be_fatal)] = open.unwrap_or(states * actions);
        open.map(transition)
    }

    fn is_open(&self, guide: &Guide, state: StateId, first: Symbol) -> bool {
        self.wanted(guide, state, first).next().is_some()
    }

    fn wanted(&self, guide: &Guide, state: StateId, first: Symbol) -> impl Iterator<Item = Symbol> {
        let untried = self.untried[guide.cell(state, first)].as_deref().unwrap_or_default();
        untried.iter().copied().filter(move |&second| guide.is_wanted(state, first, second))
    }

    /// The action to take after this transition, and whether the pair is new.
    fn follow(
        &mut self,
        guide: &Guide,
        state: StateId,
        first: Symbol,
        random: &mut Random,
    ) -> Option<(Symbol, bool)> {
        let (cell, target) = (guide.cell(state, first), guide.machine.step(state, first).target);
        if target == StateId::DEAD {
            return None;
        }
        // Best is to stay, then to go on, and last to fall into a trap.
        let rank = |&symbol: &Symbol| {
            (
                guide.is_fatal(target, symbol),
                !self.is_open(guide, target, symbol),
                guide.machine.step(target, symbol).target != target,
            )
        };
        if let Some(second) = self.wanted(guide, state, first).min_by_key(rank) {
            self.untried[cell].get_or_insert_default().retain(|&other| other != second);
            self.planned.push((cell, second));
            return Some((second, true));
        }
        let safe = || guide.machine.symbols().filter(|&symbol| !guide.is_fatal(target, symbol));
        let open: Word = safe().filter(|&symbol| self.is_open(guide, target, symbol)).collect_vec();
        let choices = if open.is_empty() {
            safe()
                .filter(|&symbol| guide.machine.step(target, symbol).target != target)
                .collect_vec()
        } else {
            open
        };
        random.pick(&choices).map(|&symbol| (symbol, false))
    }
}
