//! How large a system is, and what makes it so.
//!
//! Either it holds data, which random walks explore well; or it is a long protocol, of which they
//! see little. To take the second for the first would let a run pass that never left the start.

pub mod growth;
pub mod sampling;

use super::lsharp::basis::{Basis, Branch, Frontier};
use crate::exec::Executor;
use crate::model::{Kind, StateId, Symbol, Word};
use crate::order::Order;
use growth::Growth;
use std::cmp::Reverse;

/// A state that lies deeper is taken for a counter's.
const PROTOCOL_DEPTH: usize = 64;
const LONGEST_PERIOD: usize = 8;
/// Random walks meet no more states of a protocol than this.
const PROTOCOL_VARIETY: usize = 50;
/// Per hundred. Where this many transitions are dead ends, it takes more to show that a
/// lone action builds up data.
const NARROW: usize = 80;
const DATA_SPREAD: usize = 25;
const DATA_SPREAD_IF_NARROW: usize = 80;

#[derive(Clone, Debug, Default)]
pub struct Size {
    /// States that observations tell apart, a rejecting sink included.
    pub proven: usize,
    /// How many different states random walks were seen to end in.
    pub met_at_random: usize,
    pub growth: Option<Growth>,
    /// The farthest state takes very many steps to reach, and they mostly repeat.
    pub is_deep: bool,
    /// The real actions that seem to build up data, in groups, the likeliest first. A protocol has none.
    pub builders: Vec<Word>,
}

/// What one kind does in the older half of the states. The newer have yet to be explored.
#[derive(Clone, Default)]
struct Habit {
    transitions: usize,
    refusals: usize,
    /// Successes that surely go elsewhere than most steps do.
    live: usize,
    /// For each action, the different states that it moves to.
    targets: usize,
    /// Its steps on the ways to all the states.
    uses: usize,
}

impl Habit {
    /// Per hundred transitions.
    fn spread(&self) -> usize {
        100 * self.targets / self.transitions.max(1)
    }
}

impl Size {
    pub fn is_counter(&self) -> bool {
        self.growth.is_some() || self.is_deep
    }

    pub fn diagnose(&mut self, executor: &Executor, basis: &Basis) {
        let ways: Vec<Word> = basis.nodes().iter().map(|&node| executor.tree.word(node)).collect();
        let farthest = ways.iter().max_by_key(|way| way.len()).map_or(&[][..], Vec::as_slice);
        let repeats =
            |period: usize| farthest.windows(period + 1).filter(|it| it[0] == it[period]).count();
        self.is_deep = farthest.len() > PROTOCOL_DEPTH
            && (1..=LONGEST_PERIOD).any(|period| 2 * repeats(period) > farthest.len());
        let (habits, dead_ends) = habits(executor, basis);
        let habit = |kind: &Kind| &habits[kind.index()];
        let grows = |kind: &Kind| {
            let mut unit = self.growth.iter().flat_map(|growth| &growth.unit);
            unit.any(|&symbol| executor.kinds.of(executor.real(symbol)) == *kind)
        };
        // One value of a variant may grow while its others are a protocol's messages.
        let is_mixed =
            |kind: &Kind| grows(kind) && 2 * habit(kind).refusals > habit(kind).transitions;
        // An insertion leads somewhere new from most states, and is refused only for its argument.
        let least = if dead_ends < NARROW { DATA_SPREAD } else { DATA_SPREAD_IF_NARROW };
        let builds = |kind: &Kind| {
            let is_free = 10 * habit(kind).refusals <= habit(kind).transitions;
            match executor.kinds.actions(*kind).len() {
                1 => is_free && habit(kind).spread() >= least,
                // Where new keys are told apart only slowly, the ways to the states still show them.
                _ => {
                    let is_busy = 2 * habit(kind).live >= habit(kind).transitions
                        && 2 * habit(kind).uses >= basis.size();
                    is_busy || (habit(kind).spread() >= DATA_SPREAD && !is_mixed(kind))
                }
            }
        };
        let blame = |kind: &Kind| habit(kind).uses * habit(kind).spread();
        let mut kinds: Vec<Kind> =
            Kind::all(habits.len()).filter(|it| habit(it).uses > 0).collect();
        kinds.order_by_key(|kind| {
            Reverse((grows(kind), !self.is_deep && builds(kind), blame(kind)))
        });
        let is_evident = self.is_counter() || self.met_at_random > PROTOCOL_VARIETY;
        let is_builder = |&(nth, kind): &(usize, &Kind)| {
            (nth == 0 && is_evident) || (builds(kind) && 4 * blame(kind) >= blame(&kinds[0]))
        };
        let actions = |(_, kind): (usize, &Kind)| {
            let all = executor.kinds.actions(*kind);
            let uses = |action: &&Symbol| {
                ways.iter().flatten().filter(|&&it| executor.real(it) == **action).count()
            };
            if builds(kind) {
                all.to_vec()
            } else {
                all.iter().max_by_key(uses).into_iter().copied().collect()
            }
        };
        self.builders = kinds.iter().enumerate().filter(is_builder).map(actions).collect();
    }
}

/// By kind; and of a hundred transitions, how many fail or go to the commonest target.
fn habits(executor: &Executor, basis: &Basis) -> (Vec<Habit>, usize) {
    let (tree, kind_of) =
        (&executor.tree, |symbol: Symbol| executor.kinds.of(executor.real(symbol)).index());
    let mut habits = vec![Habit::default(); executor.kinds.count()];
    for symbol in basis.nodes().iter().flat_map(|&node| tree.word(node)) {
        habits[kind_of(symbol)].uses += 1;
    }
    let older = basis.size().div_ceil(2) * executor.action_count();
    let (mut failures, mut arrivals) = (0, vec![0; basis.size()]);
    let mut moves: Vec<(Symbol, StateId)> = Vec::new();
    for (id, edge) in basis.edges().take(older) {
        let (state, symbol) = basis.origin(id);
        let Some(label) = tree.child(basis.node(state), symbol).map(|node| tree.label(node)) else {
            continue;
        };
        let habit = &mut habits[kind_of(symbol)];
        habit.transitions += 1;
        habit.refusals += usize::from(label.is_refused());
        failures += usize::from(!label.is_ok());
        match (Basis::target(edge), edge) {
            (Some(target), _) => {
                arrivals[target.index()] += usize::from(label.is_ok());
                moves.extend((target != state).then_some((symbol, target)));
            }
            // It moves, though it is not yet known where.
            (None, Branch::Frontier(Frontier { candidates, .. }))
                if !candidates.contains(&state) =>
            {
                habit.targets += 1;
            }
            _ => {}
        }
    }
    moves.order();
    moves.dedup();
    moves.iter().for_each(|&(symbol, _)| habits[kind_of(symbol)].targets += 1);
    let commonest = StateId::all(basis.size()).max_by_key(|state| arrivals[state.index()]);
    let commonest = commonest.unwrap_or(StateId::START);
    for (id, edge) in basis.edges().take(older) {
        let (state, symbol) = basis.origin(id);
        let is_ok =
            tree.child(basis.node(state), symbol).is_some_and(|node| tree.label(node).is_ok());
        let is_elsewhere = match edge {
            Branch::Basis(target) => *target != commonest,
            Branch::Frontier(Frontier { candidates, .. }) => !candidates.contains(&commonest),
            Branch::Unseen | Branch::Ends => false,
        };
        habits[kind_of(symbol)].live += usize::from(is_ok && is_elsewhere);
    }
    (habits, 100 * (failures + arrivals[commonest.index()]) / older)
}
