//! One step of the local search: damage the machine at random, and regrow it by greedy merging.

use super::likelihood_merger::{Blue, LikelihoodMerger};
use super::sparse_dfa::SparseDfa;
use crate::search::nats::{NAT, Nats};
use pac_engine::random::Random;

/// How many levels of doubt are tried.
pub(super) const DOUBTS: u32 = 4;

/// A way to change a machine at random before it is regrown.
#[derive(Clone, Copy)]
enum Damage {
    /// An edge gets a new state as its target.
    Split,
    /// An edge gets another old state as its target.
    Repoint,
    /// A state goes, and must not simply grow back.
    Dissolve,
    Remove,
    RemoveNeighbours,
    RemoveTwo,
}

const DAMAGES: [Damage; 8] = {
    use Damage::*;
    [Split, Split, Repoint, Dissolve, Remove, Remove, RemoveNeighbours, RemoveTwo]
};

/// Makes a repair differ from the machine that was damaged.
#[derive(Clone, Copy)]
enum Constraint {
    None,
    /// The edge from this state by this action leads to a new state.
    Split(u32, u32),
    /// The heaviest loose edge leads to an old state, even at a loss, but not to this one.
    Join(Option<u32>),
}

/// A part of a machine, and the settings with which greedy merging is to complete it.
pub(super) struct Repair {
    dfa: SparseDfa,
    constraint: Constraint,
    /// See [`LikelihoodMerger::gain`]. A node's saving overstates the case for a merge, since the node would
    /// most likely have been merged somewhere else.
    doubt: u32,
    /// Each merge's gain is blurred by up to this much.
    noise: Nats,
}

impl Repair {
    pub fn of(dfa: SparseDfa, doubt: u32) -> Self {
        Self { dfa, constraint: Constraint::None, doubt, noise: 0 }
    }

    pub fn after_damage(whole: &SparseDfa, random: &mut Random) -> Self {
        let mut dfa = whole.clone();
        let Some(&edge) = random.pick(&whole.edges) else { return Self::of(dfa, 0) };
        let [state, other] = [(); 2].map(|()| random.below(whole.states) as u32);
        let damage = DAMAGES[random.below(DAMAGES.len())];
        // Light edges were placed on little evidence, and may stand in the way of a better shape.
        let light = if random.one_in(2) { 0 } else { 1 << random.below(5) };
        dfa.edges.retain(|e| {
            let cut = match damage {
                Damage::Split | Damage::Repoint => (e.from, e.symbol) == (edge.from, edge.symbol),
                Damage::Dissolve | Damage::Remove => e.to == state,
                Damage::RemoveNeighbours => e.to == edge.to || e.to == edge.from,
                Damage::RemoveTwo => e.to == state || e.to == other,
            };
            !cut && e.walks > light
        });
        let numbers = dfa.drop_unreachable();
        let constraint = match (damage, numbers[edge.from as usize]) {
            (Damage::Split, Some(from)) => Constraint::Split(from, edge.symbol),
            (Damage::Repoint, _) => Constraint::Join(numbers[edge.to as usize]),
            (Damage::Dissolve, _) => Constraint::Join(None),
            _ => Constraint::None,
        };
        let (doubt, noise) = (random.below(DOUBTS as usize) as u32, random.below(3) as Nats * NAT);
        Self { dfa, constraint, doubt, noise }
    }

    /// The whole machine and its description length. `None` if `stop` says so first.
    pub fn run(
        mut self,
        merger: &mut LikelihoodMerger,
        random: &mut Random,
        stop: impl Fn(&LikelihoodMerger) -> bool,
    ) -> Option<(SparseDfa, Nats)> {
        if !merger.load(&self.dfa) {
            return None;
        }
        while let Some(blue) = merger.take_heaviest_blue() {
            if stop(merger) {
                return None;
            }
            match self.target(merger, blue, random) {
                Some(state) => merger.merge(blue, state),
                None => merger.promote(blue),
            }
        }
        Some(merger.dfa())
    }

    fn target(
        &mut self,
        merger: &mut LikelihoodMerger,
        blue: Blue,
        random: &mut Random,
    ) -> Option<u32> {
        let (mut least, mut banned) = (0, None);
        match self.constraint {
            Constraint::Split(from, symbol) if (from, symbol) == (blue.from, blue.symbol) => {
                return None;
            }
            Constraint::Join(old) => {
                (least, banned, self.constraint) = (Nats::MIN, old, Constraint::None)
            }
            _ => {}
        }
        let states = (0..merger.states()).filter(|&state| Some(state) != banned);
        let gains = states.filter_map(|state| {
            let gain = merger.gain(blue, state, self.doubt)?;
            Some((gain + (random.below(self.noise as usize) as Nats >> self.doubt), state))
        });
        gains.max().filter(|&(gain, _)| gain >= least).map(|(_, state)| state)
    }
}
