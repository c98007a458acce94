//! Keeps a test to `--time`.
//!
//! A few walks are timed first, and the time is turned into a `budget`. The run then depends on that
//! budget and not on the clock, so it can be repeated. Deadlines only catch an estimate that was too low.

use super::Plan;
use crate::Error;
use crate::collections::CollectVec;
use crate::exec::{Instruments, Stop};
use crate::explore::WalkGenerator;
use crate::options::Options;
use crate::random::Random;
use crate::report::TimeNote;
use crate::system::Wants;
use std::time::{Duration, Instant};

// Parts of the time limit.
/// The timed walks take about this much.
const PILOT: f64 = 0.03;
/// The budget is meant to take this much.
const PLANNED: f64 = 0.85;
/// The search ends here, so that its hold-out can follow.
const SEARCH: f64 = 0.8;
const CHECKS: f64 = 1.25;
const SHRINKING: f64 = 1.5;

const MOST_PILOT_WALKS: usize = 256;
/// A timed walk is cut to this many steps, so that a slow system can finish a few.
const PILOT_STEPS: usize = 24;
/// The steps that a run makes for each execution of its budget. Drawn arguments are searched beside the budget.
const STEPS_PER_EXECUTION: f64 = 16.0;
const STEPS_PER_DRAWN_EXECUTION: f64 = 64.0;
/// That search takes at most about this many steps, however large the budget is.
const MOST_DRAWN_STEPS: f64 = 400_000.0;
/// What learning adds to a step, in seconds.
const LEARNING: f64 = 2e-6;
/// About how many steps it takes to compare a snapshot.
const SNAPSHOT_STEPS: f64 = 60_000.0;
const LEAST_BUDGET: usize = 10;

/// The deadlines of one test.
pub(super) struct TimeLimit {
    start: Instant,
    length: Duration,
}

impl TimeLimit {
    /// Starts the clock, and lowers the budget of `options` to what fits. `None` if they set no time.
    pub fn fit(plan: &Plan, options: &mut Options) -> Result<Option<Self>, Error> {
        let Some(length) = options.time else { return Ok(None) };
        let limit = Self { start: Instant::now(), length };
        let step = limit.time_a_step(plan, options)? + LEARNING;
        let mut steps = PLANNED * length.as_secs_f64() / step / options.trials as f64;
        // A snapshot that can't be compared in half the time gets what the search leaves.
        if plan.snapshot.is_some() && steps > 2.0 * SNAPSHOT_STEPS {
            steps -= SNAPSHOT_STEPS;
        }
        let mut budget = steps / STEPS_PER_EXECUTION;
        if plan.source.shape().is_some() {
            budget = (steps / STEPS_PER_DRAWN_EXECUTION)
                .max(budget - MOST_DRAWN_STEPS / STEPS_PER_EXECUTION);
        }
        let budget = (budget as usize).max(LEAST_BUDGET);
        if budget < options.execution_limit() {
            // Two digits are all that the estimate is good for.
            options.budget = Some(budget - budget % 10_usize.pow(budget.ilog10() - 1));
        }
        Ok(Some(limit))
    }

    /// In seconds. It has an executor of its own, so that it changes no later choice.
    fn time_a_step(&self, plan: &Plan, options: &Options) -> Result<f64, Error> {
        let plan = Plan {
            instruments: Instruments { tap: None, ..plan.instruments.clone() },
            ..plan.clone()
        };
        // A hang must not use up the time before the run has begun, which would then never report it.
        let options = &Options {
            timeout: options.timeout.min(self.length.mul_f64(PILOT)),
            ..options.clone()
        };
        let mut executor = plan.executor(options)?;
        let (generator, mut random) = (WalkGenerator::listed(&executor), Random::new(options.seed));
        let mut walks =
            (0..MOST_PILOT_WALKS).map(|_| generator.walk(&[], &mut random)).collect_vec();
        walks.iter_mut().for_each(|walk| walk.truncate(PILOT_STEPS));
        // The first execution starts the system's thread or process, which the others don't pay for.
        let _ = executor.probe(&[Vec::new()], Wants::REPLIES, plan.options.timeout, None)?;
        let start = Instant::now();
        executor.budget.deadline = Some(start + self.length.mul_f64(PILOT));
        match executor.beside_budget(|it| it.run(&walks, Wants::ALL)) {
            Err(Stop::Error(error)) => Err(error),
            // The run itself meets that fault again.
            _ => {
                let waited =
                    (options.timeout + options.retry_timeout()) * executor.statistics.hangs as u32;
                Ok(start.elapsed().saturating_sub(waited).as_secs_f64()
                    / executor.statistics.steps.max(1) as f64)
            }
        }
    }

    pub fn for_search(&self) -> Instant {
        self.start + self.length.mul_f64(SEARCH)
    }

    /// The search for new code gets what the hold-out leaves.
    pub fn for_guidance(&self) -> Instant {
        self.start + self.length.mul_f64(PLANNED)
    }

    pub fn for_checks(&self) -> Instant {
        self.start + self.length.mul_f64(CHECKS)
    }

    pub fn for_shrinking(&self) -> Instant {
        self.start + self.length.mul_f64(SHRINKING)
    }

    pub fn note(&self, options: &Options, is_cut: bool) -> TimeNote {
        TimeNote { seconds: self.length.as_secs_f64(), budget: options.budget, is_cut }
    }
}
