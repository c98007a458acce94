//! A clock that stands still until the driver moves it.

use crate::thread::{self, Thread};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64};
use std::time::{Duration, Instant, SystemTime};

const SECOND: u64 = 1_000_000_000;
/// Midnight on 1 January 2030, in UTC. Snapshots hold times that follow from it, so it never changes.
pub(crate) const START_DATE: Duration = Duration::from_secs(1_893_456_000);
/// What the monotonic clock starts at. It leaves room for `Instant::now() - age`.
pub(crate) const START_UPTIME: Duration = Duration::from_secs(1_000_000_000);
/// An experiment sets the date back by 410 days, 13 hours, 17 minutes and 23 seconds. That changes every
/// field of a date, and the weekday. A later date could make the system purge real data as too old, or
/// stay behind in a static, as the last timestamp of a uuid generator does.
pub(crate) const DATE_SHIFT: Duration = Duration::from_secs(((410 * 24 + 13) * 60 + 17) * 60 + 23);
/// It sets the monotonic clock forward by this, which changes both fields of an `Instant`.
pub(crate) const UPTIME_SHIFT: Duration = Duration::new(1, 234_567_891);
/// A driver moves the clock at most this far in all. Beyond it lie dates that no program will meet,
/// where seconds overflow a `u32`.
const FURTHEST: u64 = 70 * 365 * 86_400 * SECOND;
/// A step that reads the clock more often than this is waiting for it to move. Each further read
/// then moves it by `SPIN_TICK`.
const MOST_STILL_READS: u32 = 100_000;
const SPIN_TICK: u64 = SECOND / 1_000;

/// Which clock the system under test reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clock {
    /// The machine's own.
    #[default]
    Real,
    /// `Instant::now`, `SystemTime::now` and all that builds on them read the test's clock. It stands
    /// still until the driver advances it, and a sleep advances it and returns at once.
    Simulated,
    /// The test has such a clock, but only the functions of `pac_runtime::clock` read it. This is for
    /// a system that is given its clock, and it works on every platform.
    Manual,
}

/// A moment on the test's clock, in one execution.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Deadline {
    pub execution: u64,
    pub elapsed: Duration,
}

/// The test's clock, which all the threads of a world read. All times are in nanoseconds.
#[derive(Default)]
pub(crate) struct Time {
    elapsed: AtomicU64,
    /// It rises as each execution begins and ends, and is odd during one.
    executions: AtomicU64,
    /// How many steps have ended.
    pub steps: AtomicU64,
    /// How often the clock has jumped in this execution.
    pub timers: AtomicU32,
    /// How far each read moves the clock, while `ticking_steps` is above zero.
    tick: AtomicU64,
    ticking_steps: AtomicU8,
    reads_in_step: AtomicU32,
    has_moved_in_step: AtomicBool,
}

fn nanoseconds(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

impl Time {
    pub fn end_execution(&self) {
        self.executions.fetch_add(1, SeqCst);
    }

    pub fn begin_execution(&self) {
        self.elapsed.store(0, SeqCst);
        self.executions.store((self.executions.load(SeqCst) + 1) | 1, SeqCst);
        self.timers.store(0, Relaxed);
        self.ticking_steps.store(0, Relaxed);
        self.reads_in_step.store(0, Relaxed);
        self.has_moved_in_step.store(false, Relaxed);
    }

    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.elapsed.load(SeqCst))
    }

    pub fn after(&self, length: Duration) -> Deadline {
        let execution = self.executions.load(SeqCst);
        let elapsed = Duration::from_nanos(nanoseconds(self.elapsed().saturating_add(length)));
        Deadline { execution, elapsed }
    }

    /// Whether the execution that `deadline` was set in is still going on.
    pub fn is_current(&self, deadline: Deadline) -> bool {
        deadline.execution % 2 == 1 && deadline.execution == self.executions.load(SeqCst)
    }

    /// Never moves it back.
    pub fn move_to(&self, elapsed: Duration) {
        self.elapsed.fetch_max(nanoseconds(elapsed), SeqCst);
        self.has_moved_in_step.store(true, Relaxed);
    }
}

impl Thread {
    /// The time since the execution began, for a read by the system, which may move the clock. Only the driver's
    /// thread moves it, since the order of other threads' reads differs from run to run.
    pub(crate) fn read_clock(&self) -> Duration {
        let time = &self.world.time;
        let now = time.elapsed();
        if self.is_driver && !self.is_unobserved.get() {
            if time.reads_in_step.fetch_add(1, Relaxed) >= MOST_STILL_READS {
                self.advance(SPIN_TICK, u64::MAX);
            } else if time.ticking_steps.load(Relaxed) > 0 {
                self.advance(time.tick.load(Relaxed), FURTHEST);
            }
        }
        now
    }

    /// Only under the simulated clock is it known what the system's threads do, so only there are they waited for.
    fn advance(&self, by: u64, limit: u64) {
        let now = self.world.time.elapsed();
        let end = Duration::from_nanos(nanoseconds(now).saturating_add(by).min(limit));
        match self.is_driver && self.world.settings.clock == Clock::Simulated {
            true if !self.world.workers.is_empty() => self.pass_time(end.saturating_sub(now)),
            _ => self.world.time.move_to(end),
        }
    }

    /// A thread that a timer woke may have had to wait for a lock that the step held.
    pub(crate) fn end_step(&self) {
        let time = &self.world.time;
        if time.has_moved_in_step.load(Relaxed) {
            self.advance(0, u64::MAX);
            time.has_moved_in_step.store(false, Relaxed);
        }
        time.steps.fetch_add(1, Relaxed);
        time.ticking_steps.store(time.ticking_steps.load(Relaxed).saturating_sub(1), Relaxed);
        time.reads_in_step.store(0, Relaxed);
    }
}

#[track_caller]
fn with_clock<T>(work: impl FnOnce(&Thread) -> T) -> T {
    thread::current(|thread| (thread.world.settings.clock != Clock::Real).then(|| work(thread)))
        .expect("`pac_runtime::clock` works only in a test with `clock = simulated` or `clock = manual`")
}

/// Moves the test's clock forward. In one sequence it moves at most 70 years in this way.
///
/// # Panics
/// Like each function here, outside a test with `clock = simulated` or `clock = manual`.
#[track_caller]
pub fn advance(by: impl Into<Duration>) {
    let by = nanoseconds(by.into());
    with_clock(|thread| thread.advance(by, FURTHEST));
}

/// Until the next step has ended, moves the clock forward after each time that it is read. This
/// finds code that reads the clock twice in one call, and assumes that it has not moved.
#[track_caller]
pub fn advance_on_each_read(by: impl Into<Duration>) {
    let by = nanoseconds(by.into());
    with_clock(|Thread { world, .. }| {
        world.time.tick.store(by, Relaxed);
        // The step that calls this, and the next.
        world.time.ticking_steps.store(2, Relaxed);
    });
}

/// The time on the test's clock since the sequence began.
#[track_caller]
pub fn elapsed() -> Duration {
    with_clock(Thread::read_clock)
}

/// The date on the test's clock. Each sequence begins at midnight on 1 January 2030, in UTC.
#[track_caller]
pub fn now() -> SystemTime {
    SystemTime::UNIX_EPOCH + START_DATE + elapsed()
}

/// The test's clock as an `Instant`.
#[track_caller]
pub fn instant() -> Instant {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(|| thread::outside(Instant::now));
    match with_clock(|Thread { world, .. }| (world.settings.clock, world.settings.clock_shifts)) {
        (Clock::Simulated, _) => Instant::now(),
        (_, shifts) => *ORIGIN + UPTIME_SHIFT * shifts + elapsed(),
    }
}
