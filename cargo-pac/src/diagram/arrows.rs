//! Which transitions earn an arrow. Drawing all of them turns a real protocol into a tangle, so
//! arrows go to the shortest way into each state, to witnesses, and to steps between near states.

use super::bundle::{Bundle, Destination};
use pac_engine::model::{Machine, StateId};

/// The breadth-first tree. States are known by their place in `order`.
pub struct Tree {
    pub order: Vec<StateId>,
    places: Vec<usize>,
    parents: Vec<usize>,
}

impl Tree {
    pub fn new(machine: &Machine, hidden: Option<StateId>) -> Self {
        let mut places = vec![usize::MAX; machine.state_count()];
        places[0] = 0;
        let (mut order, mut parents) = (vec![StateId::START], vec![0]);
        let mut next = 0;
        while let Some(&state) = order.get(next) {
            for symbol in machine.symbols() {
                let target = machine.step(state, symbol).target;
                if places.get(target.index()) == Some(&usize::MAX) && Some(target) != hidden {
                    places[target.index()] = order.len();
                    order.push(target);
                    parents.push(next);
                }
            }
            next += 1;
        }
        Self { order, places, parents }
    }

    pub fn place(&self, state: StateId) -> usize {
        self.places[state.index()]
    }

    /// Steps between two places along the tree. A parent always comes before its child.
    fn distance(&self, mut a: usize, mut b: usize) -> usize {
        let mut steps = 0;
        while a != b {
            (a, b) = (a.min(b), self.parents[a.max(b)]);
            steps += 1;
        }
        steps
    }
}

/// With no more bundles than this between states, every one is an arrow.
const FEW: usize = 24;
/// A state with this many ways in besides the tree's, such as "closed", gets no arrows for them.
const HUB: usize = 5;
const MOST_EXTRA_ARROWS: usize = 40;
const FARTHEST_WITNESS_STEP: usize = 12;

/// For each bundle, the place that its arrow points at, if it gets one. Only the first `shown`
/// places are drawn.
pub fn choose(bundles: &[Bundle], tree: &Tree, shown: usize) -> Vec<Option<usize>> {
    let mut chosen = vec![None; bundles.len()];
    let mut ways_in = vec![0; shown];
    let mut extras = Vec::new();
    for (number, bundle) in bundles.iter().enumerate() {
        let Destination::Other(target) = bundle.to else { continue };
        let (from, to) = (tree.place(bundle.from), tree.place(target));
        if to >= shown {
            continue;
        }
        let distance = tree.distance(from, to);
        let is_witness =
            !bundle.highlight.witnesses.is_empty() && distance <= FARTHEST_WITNESS_STEP;
        if tree.parents[to] == from || is_witness {
            chosen[number] = Some(to);
        } else {
            ways_in[to] += 1;
            extras.push((distance, number, to));
        }
    }
    if extras.len() + chosen.iter().flatten().count() > FEW {
        let farthest = if shown <= 30 { 5 } else { 3 };
        extras.retain(|&(distance, _, to)| distance <= farthest && ways_in[to] < HUB);
        extras.sort_unstable();
        extras.truncate(MOST_EXTRA_ARROWS.min(shown));
    }
    for (_, number, to) in extras {
        chosen[number] = Some(to);
    }
    chosen
}
