//! Decides whether a run that ended at a hang, a crash or an answer that varies is started again.

use pac_runtime::__protocol::{FaultNote, FaultSort};
use std::time::{Duration, Instant};

/// A test is not started again once its runs add up to this much.
const MOST_COST: usize = 12;
/// A run costs 1, but one that ends at a hang has waited through several timeouts.
const COST_OF_HANG: usize = 3;

/// What is left for the runs of one test.
pub struct Restarts {
    left: usize,
}

impl Restarts {
    /// Accepting faults may take twice as many runs.
    pub fn new(accepts_faults: bool) -> Self {
        Self { left: if accepts_faults { 2 * MOST_COST } else { MOST_COST } }
    }

    /// Counts a run, and the fault at which it ended if there is one.
    pub fn count(&mut self, fatal: Option<&FaultNote>) {
        let is_hang = fatal.is_some_and(|it| it.kind == FaultSort::Hang);
        self.left = self.left.saturating_sub(if is_hang { COST_OF_HANG } else { 1 });
    }

    pub fn are_spent(&self) -> bool {
        self.left == 0
    }

    /// A fault that comes before any step, or in spite of being among the `avoided`, would only come again.
    pub fn may_go_past(&self, fault: &FaultNote, avoided: &[FaultNote]) -> bool {
        let is_again = avoided.iter().any(|earlier| earlier.witness == fault.witness);
        !(self.are_spent() || fault.witness.is_empty() || is_again)
    }
}

/// The time for the next run of a test that may take `limit` in all. Each run gets at least a third.
pub fn time_left(limit: Duration, started: Instant) -> Duration {
    limit.saturating_sub(started.elapsed()).max(limit / 3)
}
