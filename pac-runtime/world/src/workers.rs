//! The threads that the system has started, and whether any of them still has something to do.
//!
//! The simulated clock may jump only while they are all idle. Otherwise a wait for one of them would
//! time out before that thread had run.

use crate::thread;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A thread whose own timer is due within this long is waited for. One with a later timer is idle.
const SOON: Duration = Duration::from_millis(50);

/// The word that a thread waits on, and the value that keeps it waiting.
#[derive(Clone, Copy)]
pub(crate) struct Futex<'w>(pub &'w AtomicU32, pub u32);

impl Futex<'_> {
    /// Whoever wakes a thread changes the word first, so this never takes a woken thread for a waiting one.
    pub fn is_unchanged(self) -> bool {
        self.0.load(SeqCst) == self.1
    }

    /// How many threads the kernel has waiting on the word. It counts them as it moves them to the same word.
    fn waiters(self) -> usize {
        #[cfg(target_os = "linux")]
        {
            let (word, operation) =
                (self.0.as_ptr(), libc::FUTEX_REQUEUE | libc::FUTEX_PRIVATE_FLAG);
            // SAFETY: the word is borrowed, and this wakes no thread and changes no memory.
            let moved = unsafe {
                libc::syscall(libc::SYS_futex, word, operation, 0_usize, i32::MAX as usize, word)
            };
            moved.try_into().unwrap_or(0)
        }
        #[cfg(not(target_os = "linux"))]
        0
    }
}

/// One thread that is blocked.
struct Blocked {
    id: usize,
    futex: Option<Futex<'static>>,
    /// When its timer is due on the real clock, if that is soon.
    due: Option<Instant>,
}

/// Counts the threads that a system has started, and knows which of them are blocked.
#[derive(Default)]
pub(crate) struct Workers {
    pub live: AtomicUsize,
    next_id: AtomicUsize,
    blocked: Mutex<Vec<Blocked>>,
    /// How many executions in a row have left a thread running.
    lingerers: AtomicUsize,
}

impl Workers {
    /// Does `work`, and then waits a moment for the threads that it started to end or to be idle.
    pub fn outlasting<T>(&self, work: impl FnOnce() -> T) -> T {
        const PATIENCE: Duration = Duration::from_millis(20);
        /// A system whose threads keep running is waited for in only the first few of so many executions.
        const RETRIES: (usize, usize) = (4, 1_024);
        let (before, result) = (self.live.load(SeqCst), work());
        if self.live.load(SeqCst) > before
            && self.lingerers.fetch_add(1, SeqCst) % RETRIES.1 < RETRIES.0
        {
            let start = Instant::now();
            while start.elapsed() < PATIENCE {
                if self.live.load(SeqCst) <= before || self.are_idle_until(start) {
                    self.lingerers.store(0, SeqCst);
                    break;
                }
                std::thread::yield_now();
            }
        }
        result
    }

    /// Call it [outside](thread::outside) the world, since the lock itself waits on a futex.
    fn blocked(&self) -> MutexGuard<'_, Vec<Blocked>> {
        self.blocked.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that this thread is blocked for as long as `wait` takes. `wait` must not unwind.
    pub fn while_blocked<T>(
        &self,
        futex: Option<Futex>,
        timeout: Option<Duration>,
        wait: impl FnOnce() -> T,
    ) -> T {
        thread::outside(|| {
            let id = self.next_id.fetch_add(1, SeqCst);
            let due = timeout.filter(|&it| it <= SOON).map(|it| Instant::now() + it);
            // SAFETY: the entry is removed below, before the borrow ends, and is read only under the lock.
            let futex =
                unsafe { std::mem::transmute::<Option<Futex>, Option<Futex<'static>>>(futex) };
            self.blocked().push(Blocked { id, futex, due });
            let result = wait();
            self.blocked().retain(|it| it.id != id);
            result
        })
    }

    /// Whether no thread will do anything before the real time `limit`, unless the driver wakes it.
    pub fn are_idle_until(&self, limit: Instant) -> bool {
        thread::outside(|| {
            let blocked = self.blocked();
            // `notify_one` changes the word for every thread that waits on it, and wakes only one.
            let is_waiting = |futex: Futex| {
                let shares_word =
                    |it: &&Blocked| it.futex.is_some_and(|it| std::ptr::eq(it.0, futex.0));
                futex.is_unchanged()
                    || futex.waiters() >= blocked.iter().filter(shares_word).count()
            };
            let is_idle = |it: &&Blocked| {
                it.futex.is_none_or(is_waiting) && it.due.is_none_or(|due| due > limit)
            };
            blocked.iter().filter(is_idle).count() >= self.live.load(SeqCst)
        })
    }
}
