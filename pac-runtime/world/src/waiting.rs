//! Waits on the simulated clock.
//!
//! A wait times out when the clock reaches its deadline. The clock jumps while the driver waits and the system's
//! threads are all idle: to the earliest of their deadlines, or else to the driver's own. So all threads read one
//! clock, and their timers fire in the same order on every run.

use crate::thread::{self, Thread};
use crate::workers::{Activity, Futex, Timer, slice};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Really waits for this long, or for ever, and gives `None` if it timed out.
pub(crate) type RealWait<'w, T> = &'w dyn Fn(Option<Duration>) -> Option<T>;

impl Thread {
    /// `None` if `timeout` has passed on the test's clock.
    pub(crate) fn wait<T>(
        &self,
        futex: Option<Futex>,
        timeout: Option<Duration>,
        wait: RealWait<T>,
    ) -> Option<T> {
        thread::outside(|| match timeout {
            _ if self.is_driver => self.wait_as_driver(timeout, wait),
            None => self.world.workers.while_blocked(futex, None, || wait(None)),
            Some(length) => {
                let timer = Timer::new(&self.world.time, length);
                self.world
                    .workers
                    .while_blocked(futex, Some(timer), || self.wait_for_clock(timer, length, wait))
            }
        })
    }

    /// The driver really waits only while a thread of the system has something to do.
    fn wait_as_driver<T>(&self, timeout: Option<Duration>, wait: RealWait<T>) -> Option<T> {
        /// A thread that is always busy holds up each wait for this long.
        const PATIENCE: Duration = Duration::from_secs(1);
        /// Waits from earlier executions may go on for ever, so they are waited for only this long.
        const PATIENCE_WITH_TIMERS: Duration = Duration::from_millis(100);
        /// A timer that fires each millisecond would make a long sleep take for ever.
        const MOST_TIMERS: usize = 256;
        let (time, workers, start) = (&self.world.time, &self.world.workers, Instant::now());
        let end = timeout.map(|it| time.after(it).elapsed);
        let (limit, mut timers) =
            (start + timeout.unwrap_or_default().min(PATIENCE_WITH_TIMERS), 0);
        loop {
            let is_timed_out = |next| end.is_some_and(|end| next >= end || timers >= MOST_TIMERS);
            let next = match workers.activity(time, limit) {
                _ if end.is_none() && workers.is_empty() => return wait(None),
                Activity::IdleUntil(next) if is_timed_out(next) => break,
                Activity::IdleUntil(next) if next < Duration::MAX => Some(next),
                _ if end.is_some() && start.elapsed() >= PATIENCE => break,
                _ => None,
            };
            // A thread may have woken the driver just before it became idle.
            if let Some(ended) =
                wait(Some(if next.is_some() { Duration::ZERO } else { slice(start) }))
            {
                return Some(ended);
            }
            if let Some(next) = next {
                time.move_to(next);
                timers += 1;
            }
        }
        wait(Some(Duration::ZERO)).or_else(|| {
            end.into_iter().for_each(|end| time.move_to(end));
            workers.finish(time);
            None
        })
    }

    /// A wait of one of the system's threads.
    fn wait_for_clock<T>(
        &self,
        Timer { deadline, .. }: Timer,
        length: Duration,
        wait: RealWait<T>,
    ) -> Option<T> {
        let (time, start) = (&self.world.time, Instant::now());
        let (mut steps, mut step_start) = (time.steps.load(Relaxed), start);
        while time.is_current(deadline) {
            if time.elapsed() >= deadline.elapsed {
                return wait(Some(Duration::ZERO));
            }
            if let Some(ended) = wait(Some(slice(start))) {
                return Some(ended);
            }
            if steps != time.steps.load(Relaxed) {
                (steps, step_start) = (time.steps.load(Relaxed), Instant::now());
            }
            // The step seems to wait for this thread in a way that no hook sees, as on a pipe or in a busy loop.
            let overdue = step_start.elapsed().checked_sub(length);
            if overdue.is_some_and(|it| self.world.workers.for_driver.has_run_out(it))
                && time.is_current(deadline)
            {
                time.move_to(deadline.elapsed);
            }
        }
        // No driver will move the clock for it.
        wait(Some(length.saturating_sub(start.elapsed())))
    }
}
