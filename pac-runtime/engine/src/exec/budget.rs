//! How much a run may still execute.

use super::Executor;
use std::time::Instant;

/// The limits at which work stops with [`Stop::Budget`](super::Stop::Budget).
pub struct Budget {
    /// On the count of executions so far.
    limit: usize,
    /// Only under `--time`. No other limit depends on the clock.
    pub deadline: Option<Instant>,
    /// Some work was stopped by the deadline.
    pub has_run_late: bool,
}

impl Budget {
    pub(super) fn new(executions: usize) -> Self {
        Self { limit: executions, deadline: None, has_run_late: false }
    }

    pub fn is_past_deadline(&mut self) -> bool {
        let is_late = self.deadline.is_some_and(|it| Instant::now() >= it);
        self.has_run_late |= is_late;
        is_late
    }
}

impl Executor<'_> {
    /// How many more executions the current work may have.
    pub fn remaining(&self) -> usize {
        self.budget.limit.saturating_sub(self.statistics.executions)
    }

    /// Does `work` with a limit of its own. What it executes is taken from what remains.
    pub fn spending<T>(&mut self, executions: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let own = self.statistics.executions.saturating_add(executions);
        let outer = std::mem::replace(&mut self.budget.limit, own);
        let result = work(self);
        self.budget.limit = outer;
        result
    }

    /// Does `work` with a deadline of its own, or with none.
    pub fn until<T>(&mut self, deadline: Option<Instant>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.budget.deadline, deadline);
        let result = work(self);
        self.budget.deadline = outer;
        result
    }

    /// Does `work` that the budget does not limit, and that takes nothing from what remains.
    pub fn beside_budget<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let remaining = self.remaining();
        let result = self.spending(usize::MAX, work);
        self.budget.limit = self.statistics.executions.saturating_add(remaining);
        result
    }
}
