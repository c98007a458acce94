//! Chooses what to execute. However an explorer does that, the hold-out's bounds stay valid.
//!
//! The `README.md` beside this file has the method.

mod approximate;
mod corpus;
mod effort;
mod learn;
mod search;
pub mod shrink;
mod walk;

pub use approximate::{NoveltySearch, Survey};
pub use effort::Effort;
pub use learn::{Blind, Closure, Depth, Growth, LONG_WALK, MealyLearner, Size, Stage, Walks};
pub use search::{
    ArgumentSearch, RandomSearch, ReachabilitySearch, follow_view, search_past_faults,
};
pub use walk::{Walker, varied_walks};

use crate::exec::{Executor, Stop};
use crate::holdout::{HoldOutPlan, HoldOutResult};
use crate::model::Machine;

/// Each explorer decides how much to execute, and leaves in the budget what its hold-out will take.
pub trait Explorer {
    /// `delta` is what the hold-out may spend. Only a fault or an error stops: a limit is a finding.
    fn explore(&mut self, executor: &mut Executor, delta: f64) -> Result<Proposal, Stop>;

    /// Hears how its hold-out went, and says whether exploring further could do better.
    fn can_improve(&mut self, _: &Executor, _: &HoldOutResult) -> bool {
        false
    }
}

pub struct Proposal {
    pub findings: Findings,
    /// `None` if there is nothing worth scoring.
    pub hold_out_plan: Option<HoldOutPlan>,
}

pub enum Findings {
    Hunted { is_finished: bool },
    Sampled(Sampled),
    Closure(Box<Closure>),
    Survey(Survey),
}

/// A model that was inferred from blind samples.
pub struct Sampled {
    pub machine: Machine,
    /// A rejecting sink included.
    pub proven_states: usize,
    pub has_too_many_outputs: bool,
}

/// Whether `result` is of work that got to its end. Running out of budget is no stop here.
fn finished(result: Result<(), Stop>) -> Result<bool, Stop> {
    match result {
        Ok(()) => Ok(true),
        Err(Stop::Budget) => Ok(false),
        Err(stop) => Err(stop),
    }
}
