//! What the explorers find, as plain data for the verdict and the report.

use crate::model::{Kind, Machine, Word};
use std::rc::Rc;

/// The result of one explorer.
pub enum Findings {
    /// Random walks found no fault. `is_finished` is false if the budget cut them short.
    Hunted {
        is_finished: bool,
    },
    Sampled(Sampled),
    Closure(Box<Closure>),
    Survey(Survey),
}

/// A model that was inferred from sequences which were drawn with no regard to it.
pub struct Sampled {
    pub machine: Machine,
    /// The states that observations tell apart, a rejecting sink included.
    pub proven_states: usize,
    pub has_too_many_outputs: bool,
}

/// The automaton that active learning ended with, and how far it was tested.
pub struct Closure {
    pub machine: Machine,
    pub stage: Stage,
    pub size: Size,
    pub depth: Depth,
    /// How often each action that changes nothing was repeated.
    pub repeats: usize,
    /// Each model so far, and the executions that it had behind it.
    pub history: Vec<(usize, Machine)>,
}

/// How far closing got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The budget ran out while closing.
    Unclosed,
    /// Closing finished, and then the budget ran out while drawing.
    Closed,
    /// A whole round of draws brought no surprise.
    Settled,
    TooManyStates,
    /// The model is far past the limit on states, though that many were not told apart.
    Sprawling,
    TooManyOutputs,
    TooManyPairs,
}

impl Stage {
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Closed | Self::Settled)
    }

    pub fn is_too_large(self) -> bool {
        !self.is_closed() && self != Self::Unclosed
    }
}

/// How far the checks beyond closing went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Depth {
    /// The share of the triples of actions that were tried.
    pub triples: Option<f64>,
    /// How often each cycle of up to four steps was repeated, if they all were.
    pub cycle_repeats: Option<usize>,
    pub longest_walk: usize,
    /// Pairs were not tried whose first step enters the trap.
    pub spares_trap: bool,
    /// The budget ended these checks.
    pub is_cut: bool,
}

/// How large a system is known to be, and what makes it so.
#[derive(Clone, Debug, Default)]
pub struct Size {
    /// The states that observations tell apart, a rejecting sink included.
    pub proven: usize,
    /// How many different states random walks were seen to end in.
    pub met_at_random: usize,
    pub growth: Option<Growth>,
    /// The farthest state takes very many steps to reach, and they mostly repeat.
    pub is_deep: bool,
    /// The real actions that seem to build up data, in groups, the likeliest first. A protocol has none.
    pub builders: Vec<Word>,
}

impl Closure {
    /// Whether closing gave up on a counter, a stack or the like, which has more states at each repeat of a few steps.
    pub fn grows(&self) -> bool {
        self.stage.is_too_large() && self.size.is_counter()
    }
}

impl Size {
    /// Whether the states come from repeating a few steps.
    pub(super) fn is_counter(&self) -> bool {
        self.growth.is_some() || self.is_deep
    }
}

/// Evidence of a counter or a stack: after `after`, repeats of `unit` reached this many different states.
#[derive(Clone, Debug)]
pub struct Growth {
    pub after: Word,
    pub unit: Word,
    pub states: usize,
}

/// What was explored under the approximate claim.
#[derive(Clone, Default)]
pub struct Survey {
    pub size: Size,
    /// The states of the model over the sample arguments, if that closes though the system does not.
    pub closed_samples: Option<usize>,
    /// The search ended by itself, and not for want of budget.
    pub is_finished: bool,
    /// The system is a protocol too large to close, of which random walks would see little.
    pub is_out_of_reach: bool,
    pub control_model: Option<Rc<Machine>>,
    /// The states of the control model.
    pub outline_states: usize,
    /// The groups of actions that the control model leaves out.
    pub set_aside: Vec<Word>,
    /// The kinds that gave more than one reply, and so can earn a score.
    pub scored: Vec<Kind>,
    /// The sequences in the corpus.
    pub places: usize,
    pub longest_walk: usize,
}
