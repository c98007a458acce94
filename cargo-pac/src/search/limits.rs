//! Effort, the clock and the threads. Only effort shapes the result, unless the clock runs out.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// A callback that is told each stage's name, and the number of states that the stage ended with.
pub type Progress<'a> = &'a dyn Fn(&str, usize);

/// The effort, time and threads that a search may use. Its threads share one.
pub struct Limits {
    start: Instant,
    time: Duration,
    cut: AtomicBool,
    allowed: AtomicU64,
    spent: AtomicU64,
    pub threads: usize,
}

impl Limits {
    /// `time` is only a safeguard: a search normally ends sooner, after a fixed amount of work.
    pub fn new(time: Duration, threads: usize) -> Self {
        let (cut, allowed, spent) = Default::default();
        Self { start: Instant::now(), time, cut, allowed, spent, threads: threads.max(1) }
    }

    pub fn allow(&self, effort: u64) {
        self.allowed.store(effort, Ordering::Relaxed);
    }

    pub fn spend(&self, effort: u64) {
        self.spent.fetch_add(effort, Ordering::Relaxed);
    }

    /// The same for any number of threads, as long as no job is running.
    pub fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn left(&self) -> u64 {
        self.allowed.load(Ordering::Relaxed).saturating_sub(self.spent())
    }

    pub fn exhausted(&self) -> bool {
        self.left() == 0 || self.out_of_time()
    }

    /// The caller must give up its work if this is true.
    pub fn out_of_time(&self) -> bool {
        if self.start.elapsed() >= self.time {
            self.cut.store(true, Ordering::Relaxed);
        }
        self.was_cut()
    }

    pub fn was_cut(&self) -> bool {
        self.cut.load(Ordering::Relaxed)
    }
}
