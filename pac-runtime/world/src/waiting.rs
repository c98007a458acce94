//! Waits on the simulated clock.
//!
//! A wait times out when the clock reaches its deadline. The clock jumps while the driver waits and the system's
//! threads are all idle: to the earliest of their deadlines, or else to the driver's own. So all threads read one
//! clock, and their timers fire in the order of their deadlines.

use crate::signal::Signal;
use crate::thread::{self, Thread};
use crate::workers::{Activity, Patience, Timer};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

/// A timer that fires each millisecond would make a long sleep take for ever. So after this many timers the clock goes
/// to the end of the sleep, and those that are due by then fire together.
const MOST_TIMERS_IN_A_SLEEP: u32 = 32;
/// The same for a wait that one of those threads may end, as long as its execution has not had too many.
const MOST_TIMERS_IN_A_WAIT: u32 = 1_024;
const MOST_TIMERS_IN_AN_EXECUTION: u32 = 8_192;
/// Waits from earlier executions may go on for ever, so they are waited for only this long.
const PATIENCE_WITH_OLD_TIMERS: Duration = Duration::from_millis(100);
/// A wait with no timeout may be for a lock that a thread outside the world holds. It gets this long to let go of it.
const GRACE: Duration = Duration::from_millis(1);

/// Really waits for this long, or for ever, and gives `None` if it timed out.
pub(crate) type RealWait<'w, T> = &'w dyn Fn(Option<Duration>) -> Option<T>;

/// How long a thread really waits before it looks at the others, or at the clock, again. It has waited since `start`.
fn slice(start: Instant) -> Duration {
    (start.elapsed() / 32).clamp(Duration::from_micros(100), Duration::from_millis(50))
}

impl Thread {
    /// `None` if `timeout` has passed on the test's clock.
    pub(crate) fn wait<T>(
        &self,
        signal: Signal,
        timeout: Option<Duration>,
        wait: RealWait<T>,
    ) -> Option<T> {
        let (time, workers) = (&self.world.time, &self.world.workers);
        thread::outside(|| match timeout {
            _ if self.is_driver => self.wait_as_driver(timeout, true, wait),
            None => workers.while_blocked(signal, None, || wait(None)),
            Some(length) => {
                let timer = Timer::new(time, length);
                workers.while_blocked(signal, Some(timer), || {
                    self.wait_for_clock(signal, timer, length, wait)
                })
            }
        })
    }

    /// The driver's own sleep. Even one of no length lets the system's threads finish their work.
    pub(crate) fn pass_time(&self, length: Duration) {
        let sleep = |length: Option<Duration>| {
            length.into_iter().for_each(std::thread::sleep);
            None::<()>
        };
        thread::outside(|| self.wait_as_driver(Some(length), false, &sleep));
    }

    fn wait_as_driver<T>(
        &self,
        timeout: Option<Duration>,
        can_be_woken: bool,
        wait: RealWait<T>,
    ) -> Option<T> {
        let (time, workers) = (&self.world.time, &self.world.workers);
        let end = timeout.map(|it| time.after(it).elapsed);
        if workers.is_empty() {
            let ended = wait(end.map(|_| Duration::ZERO));
            end.filter(|_| ended.is_none()).into_iter().for_each(|end| time.move_to(end));
            return ended;
        }
        workers.driver_waits.store(true, SeqCst);
        let ended = self.wait_beside_workers(end, can_be_woken, wait);
        workers.driver_waits.store(false, SeqCst);
        ended
    }

    /// The driver really waits only while a thread of the system has something to do.
    fn wait_beside_workers<T>(
        &self,
        end: Option<Duration>,
        can_be_woken: bool,
        wait: RealWait<T>,
    ) -> Option<T> {
        /// Most work takes less time than the kernel's shortest sleep does.
        const YIELDING: Duration = Duration::from_micros(200);
        let (time, workers, start) = (&self.world.time, &self.world.workers, Instant::now());
        let limit = start
            + end
                .map_or(GRACE, |it| it.saturating_sub(time.elapsed()))
                .min(PATIENCE_WITH_OLD_TIMERS);
        let most_timers =
            match can_be_woken && time.timers.load(Relaxed) < MOST_TIMERS_IN_AN_EXECUTION {
                true => MOST_TIMERS_IN_A_WAIT,
                false => MOST_TIMERS_IN_A_SLEEP,
            };
        let (mut timers, mut moved, mut always_busy) = (0, start, workers.always_busy.load(SeqCst));
        loop {
            let (Activity { busy, next }, waited) =
                (workers.activity(time, limit), moved.elapsed());
            if busy > always_busy && waited >= Patience::LENGTH {
                always_busy = busy;
                if workers.for_idleness.has_run_out(time, waited) && workers.for_idleness.is_gone()
                {
                    workers.always_busy.store(busy, SeqCst);
                }
            }
            // A thread that is merely slow must not make a wait for it time out.
            let may_time_out = busy == 0 || !can_be_woken || start.elapsed() >= Patience::LENGTH;
            let next = match end {
                _ if busy > always_busy => None,
                Some(end) => next
                    .filter(|&it| it < end && timers < most_timers)
                    .or(may_time_out.then_some(end)),
                None => next.filter(|_| start.elapsed() >= GRACE),
            };
            // A thread may have woken the driver just before it became idle.
            let is_brief = next.is_some() || waited < YIELDING;
            if let Some(ended) = wait(Some(if is_brief { Duration::ZERO } else { slice(moved) })) {
                return Some(ended);
            }
            match next {
                None => std::thread::yield_now(),
                Some(_) if end.is_some_and(|end| time.elapsed() >= end) => return None,
                Some(next) => {
                    time.move_to(next);
                    time.timers.fetch_add(1, Relaxed);
                    (timers, moved) = (timers + 1, Instant::now());
                }
            }
        }
    }

    /// A wait of one of the system's threads. The driver wakes it when its deadline has come.
    fn wait_for_clock<T>(
        &self,
        signal: Signal,
        Timer { deadline, .. }: Timer,
        length: Duration,
        wait: RealWait<T>,
    ) -> Option<T> {
        let (time, workers, start) = (&self.world.time, &self.world.workers, Instant::now());
        let (mut steps, mut step_start) = (time.steps.load(Relaxed), start);
        while time.is_current(deadline) {
            if time.elapsed() >= deadline.elapsed {
                return wait(Some(Duration::ZERO));
            }
            // Nothing wakes a thread in epoll, so that must look often.
            let shortest = if matches!(signal, Signal::Futex(_)) { GRACE } else { Duration::ZERO };
            if let Some(ended) =
                wait(Some(slice(start).max(shortest))).filter(|_| signal.has_come())
            {
                return Some(ended);
            }
            if steps != time.steps.load(Relaxed) || workers.driver_waits.load(SeqCst) {
                (steps, step_start) = (time.steps.load(Relaxed), Instant::now());
            }
            // The step seems to wait for this thread in a way that no hook sees, as on a pipe or in a busy loop.
            let (overdue, patience) =
                (step_start.elapsed().checked_sub(length), &workers.for_driver);
            if overdue.is_some_and(|it| patience.is_gone() || patience.has_run_out(time, it))
                && time.is_current(deadline)
            {
                time.move_to(deadline.elapsed);
            }
        }
        // No driver will move the clock for it.
        wait(Some(length.saturating_sub(start.elapsed())))
    }
}
