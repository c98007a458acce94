//! Decides whether a run that ended at a hang, a crash or an answer that varies is started again.

use pac_runtime::__protocol::{FaultNote, FaultSort};
use std::time::{Duration, Instant};

/// A test is not started again once its runs add up to this much.
const MOST_COST: usize = 12;
/// A run costs 1, but one that ends at a hang has waited through several timeouts.
const COST_OF_HANG: usize = 3;

/// The allowance of runs, and of time, that is left for one test.
pub struct Restarts {
    left: usize,
    time_limit: Option<Duration>,
    started: Instant,
}

impl Restarts {
    /// Accepting faults may take twice as many runs.
    pub fn new(accepts_faults: bool, time_limit: Option<Duration>) -> Self {
        let left = if accepts_faults { 2 * MOST_COST } else { MOST_COST };
        Self { left, time_limit, started: Instant::now() }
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

    /// The time for the next run, if the test has a limit. Each run gets at least a third of that.
    pub fn time_left(&self) -> Option<Duration> {
        self.time_limit.map(|limit| limit.saturating_sub(self.started.elapsed()).max(limit / 3))
    }
}
