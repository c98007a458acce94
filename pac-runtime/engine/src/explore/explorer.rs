//! The interface between an explorer and the pipeline that runs it.

use super::findings::Findings;
use crate::exec::{Executor, Stop};
use crate::holdout::{HoldOutPlan, HoldOutResult};

/// A method of choosing what to execute. It decides how much to execute, and leaves in the budget
/// what its hold-out will take.
pub trait Explorer {
    /// `delta` is the confidence that the hold-out may spend. A limit that is reached is a finding,
    /// and not an `Err`.
    fn explore(&mut self, executor: &mut Executor, delta: f64) -> Result<Proposal, Stop>;

    /// Hears how its hold-out went, and says whether exploring further could do better.
    fn can_improve(&mut self, _: &Executor, _: &HoldOutResult) -> bool {
        false
    }
}

/// What an explorer found, and the hold-out that should score it.
pub struct Proposal {
    pub findings: Findings,
    /// `None` if there is nothing worth scoring.
    pub hold_out_plan: Option<HoldOutPlan>,
}

/// Whether the work that gave `result` got to its end. Running out of budget gives `Ok(false)`.
pub(super) fn finished(result: Result<(), Stop>) -> Result<bool, Stop> {
    match result {
        Ok(()) => Ok(true),
        Err(Stop::Budget) => Ok(false),
        Err(stop) => Err(stop),
    }
}
