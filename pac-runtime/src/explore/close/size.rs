//! How large a system is, and what makes it so.
//!
//! Either it holds data, which random walks explore well; or it is a long protocol, of which they
//! see little. To take the second for the first would let a run pass that never left the start.

use super::basis::{Basis, Edge, Frontier};
use super::growth::Growth;
use crate::lab::Lab;
use crate::model::{Kind, StateId, Symbol};
use std::cmp::Reverse;

/// A state that lies deeper is taken for a counter's.
const PROTOCOL_DEPTH: usize = 64;
/// Random walks meet no more states of a protocol than this.
const PROTOCOL_VARIETY: usize = 50;
/// Per hundred. Where this many transitions are dead ends, it takes more to show that there is data.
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
    /// The farthest state takes very many steps to reach.
    pub is_deep: bool,
    /// The kinds of action that seem to build up data, the likeliest first. A protocol has none.
    pub builders: Vec<Kind>,
}

/// What one kind does in the older half of the states. The newer have yet to be explored.
#[derive(Clone, Default)]
struct Habit {
    transitions: usize,
    refusals: usize,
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
    pub(super) fn is_counter(&self) -> bool {
        self.growth.is_some() || self.is_deep
    }

    pub(super) fn diagnose(&mut self, lab: &Lab, basis: &Basis) {
        self.is_deep = basis.nodes().iter().any(|&node| lab.tree.depth(node) > PROTOCOL_DEPTH);
        let (habits, dead_ends) = habits(lab, basis);
        let habit = |kind: &Kind| &habits[kind.index()];
        let grows = |kind: &Kind| {
            let mut unit = self.growth.iter().flat_map(|growth| &growth.unit);
            unit.any(|&symbol| lab.kinds.of(lab.real(symbol)) == *kind)
        };
        // An insertion leads somewhere new from most states, and is refused only for its argument.
        let least = if dead_ends < NARROW { DATA_SPREAD } else { DATA_SPREAD_IF_NARROW };
        let builds = |kind: &Kind| {
            let is_free = 10 * habit(kind).refusals <= habit(kind).transitions;
            habit(kind).spread() >= least && (is_free || lab.kinds.actions(*kind).len() > 1)
        };
        let blame = |kind: &Kind| habit(kind).uses * habit(kind).spread();
        let mut kinds: Vec<Kind> =
            Kind::all(habits.len()).filter(|it| habit(it).uses > 0).collect();
        kinds
            .sort_by_key(|kind| Reverse((grows(kind), !self.is_deep && builds(kind), blame(kind))));
        let is_evident = self.is_counter() || self.met_at_random > PROTOCOL_VARIETY;
        let is_builder = |&(nth, kind): &(usize, &Kind)| {
            (nth == 0 && is_evident) || (builds(kind) && 4 * blame(kind) >= blame(&kinds[0]))
        };
        self.builders =
            kinds.iter().enumerate().filter(is_builder).map(|(_, &kind)| kind).collect();
    }
}

/// By kind; and of a hundred transitions, how many fail or go to the commonest target.
fn habits(lab: &Lab, basis: &Basis) -> (Vec<Habit>, usize) {
    let (tree, kind_of) = (&lab.tree, |symbol: Symbol| lab.kinds.of(lab.real(symbol)).index());
    let mut habits = vec![Habit::default(); lab.kinds.count()];
    for symbol in basis.nodes().iter().flat_map(|&node| tree.word(node)) {
        habits[kind_of(symbol)].uses += 1;
    }
    let older = basis.size().div_ceil(2) * lab.action_count();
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
            (None, Edge::Frontier(Frontier { candidates, .. })) if !candidates.contains(&state) => {
                habit.targets += 1;
            }
            _ => {}
        }
    }
    moves.sort_unstable();
    moves.dedup();
    moves.iter().for_each(|&(symbol, _)| habits[kind_of(symbol)].targets += 1);
    (habits, 100 * (failures + arrivals.into_iter().max().unwrap_or(0)) / older)
}
