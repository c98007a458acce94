//! How large a system is, and what makes it so.
//!
//! Either it holds data, which random walks explore well; or it is a long protocol, of which they
//! see little. To take the second for the first would let a run pass that never left the start.

mod growth;
mod sampling;

use super::lsharp::{Basis, Branch, Frontier};
use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, Stop};
use crate::explore::findings::Size;
use crate::model::{Kind, StateId, Symbol, Word};
use crate::random::Random;
use std::cmp::Reverse;

/// A state that lies deeper is taken for a counter's.
const PROTOCOL_DEPTH: usize = 64;
const LONGEST_PERIOD: usize = 8;
/// Random walks meet no more states of a protocol than this.
const PROTOCOL_VARIETY: usize = 50;
/// Where this many transitions in a hundred are dead ends, it takes more to show that a lone action
/// builds up data.
const NARROW: usize = 80;
const DATA_SPREAD: usize = 25;
const DATA_SPREAD_IF_NARROW: usize = 80;

/// What one kind does in the older half of the states. The newer have yet to be explored.
#[derive(Clone, Default)]
struct KindSummary {
    transitions: usize,
    refusals: usize,
    /// Successes that surely go elsewhere than most steps do.
    live: usize,
    /// For each action, the different states that it moves to.
    targets: usize,
    /// Its steps on the ways to all the states.
    uses: usize,
}

impl KindSummary {
    /// How many different targets the kind has, per hundred transitions.
    fn spread(&self) -> usize {
        100 * self.targets / self.transitions.max(1)
    }
}

/// Runs experiments that tell more states apart than `basis` does, up to `enough`, and notes them in `size`.
pub fn measure(
    size: &mut Size,
    executor: &mut Executor,
    basis: &Basis,
    enough: usize,
    random: &mut Random,
) -> Result<(), Stop> {
    growth::recheck(executor, basis.nodes())?;
    size.growth = growth::find(executor, basis.nodes(), enough)?;
    let known = basis.size().max(size.growth.as_ref().map_or(0, |growth| growth.states));
    size.proven = size.proven.max(known);
    if size.proven < enough {
        size.met_at_random = sampling::count_states(executor, basis, enough, random)?;
        size.proven = size.proven.max(size.met_at_random);
    }
    Ok(())
}

/// Notes in `size` which actions seem to build up data, judging by what they do in `basis`.
pub fn diagnose(size: &mut Size, executor: &Executor, basis: &Basis) {
    let ways: Vec<Word> = basis.nodes().iter().map(|&node| executor.tree.word(node)).collect_vec();
    let farthest = ways.iter().max_by_key(|way| way.len()).map_or(&[][..], Vec::as_slice);
    let repeats =
        |period: usize| farthest.windows(period + 1).filter(|it| it[0] == it[period]).count();
    size.is_deep = farthest.len() > PROTOCOL_DEPTH
        && (1..=LONGEST_PERIOD).any(|period| 2 * repeats(period) > farthest.len());
    let (summaries, dead_ends) = summaries(executor, basis);
    let summary = |kind: &Kind| &summaries[kind.index()];
    let grows = |kind: &Kind| {
        let mut unit = size.growth.iter().flat_map(|growth| &growth.unit);
        unit.any(|&symbol| executor.kinds.of(executor.real(symbol)) == *kind)
    };
    // One value of a variant may grow while its others are a protocol's messages.
    let is_mixed =
        |kind: &Kind| grows(kind) && 2 * summary(kind).refusals > summary(kind).transitions;
    // An insertion leads somewhere new from most states, and is refused only for its argument.
    let least = if dead_ends < NARROW { DATA_SPREAD } else { DATA_SPREAD_IF_NARROW };
    let builds = |kind: &Kind| {
        let is_free = 10 * summary(kind).refusals <= summary(kind).transitions;
        match executor.kinds.actions(*kind).len() {
            1 => is_free && summary(kind).spread() >= least,
            // Where new keys are told apart only slowly, the ways to the states still show them.
            _ => {
                let is_busy = 2 * summary(kind).live >= summary(kind).transitions
                    && 2 * summary(kind).uses >= basis.size();
                is_busy || (summary(kind).spread() >= DATA_SPREAD && !is_mixed(kind))
            }
        }
    };
    let blame = |kind: &Kind| summary(kind).uses * summary(kind).spread();
    let mut kinds: Vec<Kind> =
        Kind::all(summaries.len()).filter(|it| summary(it).uses > 0).collect_vec();
    kinds.order_by_key(|kind| Reverse((grows(kind), !size.is_deep && builds(kind), blame(kind))));
    let is_evident = size.is_counter() || size.met_at_random > PROTOCOL_VARIETY;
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
            all.iter().max_by_key(uses).into_iter().copied().collect_vec()
        }
    };
    size.builders = kinds.iter().enumerate().filter(is_builder).map(actions).collect_vec();
}

/// The summary of each kind, and how many transitions in a hundred fail or go to the commonest target.
fn summaries(executor: &Executor, basis: &Basis) -> (Vec<KindSummary>, usize) {
    let (tree, kind_of) =
        (&executor.tree, |symbol: Symbol| executor.kinds.of(executor.real(symbol)).index());
    let mut summaries = vec![KindSummary::default(); executor.kinds.count()];
    for symbol in basis.nodes().iter().flat_map(|&node| tree.word(node)) {
        summaries[kind_of(symbol)].uses += 1;
    }
    let older = basis.size().div_ceil(2) * executor.action_count();
    let (mut failures, mut arrivals) = (0, vec![0; basis.size()]);
    let mut moves: Vec<(Symbol, StateId)> = Vec::new();
    for (id, edge) in basis.edges().take(older) {
        let (state, symbol) = basis.origin(id);
        let Some(label) = tree.child(basis.node(state), symbol).map(|node| tree.label(node)) else {
            continue;
        };
        let summary = &mut summaries[kind_of(symbol)];
        summary.transitions += 1;
        summary.refusals += usize::from(label.is_refused());
        failures += usize::from(!label.is_ok());
        match (edge.target(), edge) {
            (Some(target), _) => {
                arrivals[target.index()] += usize::from(label.is_ok());
                moves.extend((target != state).then_some((symbol, target)));
            }
            // It moves, though it is not yet known where.
            (None, Branch::Frontier(Frontier { candidates, .. }))
                if !candidates.contains(&state) =>
            {
                summary.targets += 1;
            }
            _ => {}
        }
    }
    moves.order();
    moves.dedup();
    moves.iter().for_each(|&(symbol, _)| summaries[kind_of(symbol)].targets += 1);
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
        summaries[kind_of(symbol)].live += usize::from(is_ok && is_elsewhere);
    }
    (summaries, 100 * (failures + arrivals[commonest.index()]) / older)
}
