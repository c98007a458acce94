//! The threads that the system has started, and whether any of them still has something to do.
//!
//! The simulated clock may jump only while they are all idle. Otherwise a wait for one of them would
//! time out before that thread had run.

use crate::clock::{Deadline, Time};
use crate::thread;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A wait from an earlier execution is waited for if it is this short. A thread with a longer one is idle.
const SOON: Duration = Duration::from_millis(50);

/// How long a thread really waits before it looks at the others, or at the clock, again. It has waited since `start`.
pub(crate) fn slice(start: Instant) -> Duration {
    (start.elapsed() / 32).clamp(Duration::from_micros(100), SOON)
}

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

/// When a thread's wait ends by itself.
#[derive(Clone, Copy)]
pub(crate) struct Timer {
    pub deadline: Deadline,
    /// A wait that outlasts its execution ends then on the real clock. `None` if that is not soon.
    due: Option<Instant>,
}

impl Timer {
    /// Call it [outside](thread::outside) the world.
    pub fn new(time: &Time, length: Duration) -> Self {
        Self {
            deadline: time.after(length),
            due: (length <= SOON).then(|| Instant::now() + length),
        }
    }
}

/// One thread that is blocked.
struct Blocked {
    id: usize,
    futex: Option<Futex<'static>>,
    timer: Option<Timer>,
}

/// What the system's threads are doing.
pub(crate) enum Activity {
    Busy,
    /// None does anything until the driver wakes it, or the clock reaches this time.
    IdleUntil(Duration),
}

/// Knows the threads that a system has started, and which of them are blocked.
#[derive(Default)]
pub(crate) struct Workers {
    live: AtomicUsize,
    /// The `pthread_t` of each that is live.
    ids: Mutex<Vec<usize>>,
    /// How many have ended.
    ends: AtomicU32,
    has_ended: Condvar,
    next_id: AtomicUsize,
    blocked: Mutex<Vec<Blocked>>,
    /// How many executions in a row have left a thread running.
    lingerers: AtomicUsize,
    /// For the threads to be idle.
    for_idleness: Patience,
    /// For the driver to move the clock to a thread's deadline.
    pub for_driver: Patience,
}

/// How long to wait for something that, in some systems, never happens.
#[derive(Default)]
pub(crate) struct Patience {
    times_lost: AtomicUsize,
}

impl Patience {
    /// A busy machine may hold up a thread for long, but seldom for this long, and hardly ever several times.
    pub fn has_run_out(&self, waited: Duration) -> bool {
        let is_hopeless = self.times_lost.load(SeqCst) >= 3;
        let has_run_out = is_hopeless || waited >= Duration::from_secs(1);
        self.times_lost.fetch_add((has_run_out && !is_hopeless).into(), SeqCst);
        has_run_out
    }
}

/// Call it [outside](thread::outside) the world, since the lock itself waits on a futex.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Workers {
    pub fn is_empty(&self) -> bool {
        self.live.load(SeqCst) == 0
    }

    /// Counts the thread that `start` starts, which gives its id if it does.
    pub fn add(&self, start: impl FnOnce() -> Option<usize>) {
        thread::outside(|| {
            let mut ids = lock(&self.ids);
            self.live.store(ids.len() + 1, SeqCst);
            ids.extend(start());
            self.live.store(ids.len(), SeqCst);
        });
    }

    /// A thread calls this as it ends.
    pub fn remove(&self, id: usize) {
        thread::outside(|| {
            let mut ids = lock(&self.ids);
            ids.retain(|&it| it != id);
            self.ends.fetch_add(1, SeqCst);
            self.live.store(ids.len(), SeqCst);
            self.has_ended.notify_all();
        });
    }

    /// A word that changes when any thread ends. `None` if this one has, or is not of this world.
    pub fn until_end_of(&self, id: usize) -> Option<Futex<'_>> {
        thread::outside(|| {
            lock(&self.ids).contains(&id).then(|| Futex(&self.ends, self.ends.load(SeqCst)))
        })
    }

    /// Really waits for that word to change, and gives `None` if `length` passes first.
    pub fn wait_for_end(&self, word: Futex, length: Option<Duration>) -> Option<()> {
        let (ids, length) = (lock(&self.ids), length.unwrap_or(Duration::MAX));
        drop(self.has_ended.wait_timeout_while(ids, length, |_| word.is_unchanged()));
        (!word.is_unchanged()).then_some(())
    }

    /// Does `work`, and then waits a moment for the threads that it started to end or to be idle.
    pub fn outlasting<T>(&self, time: &Time, work: impl FnOnce() -> T) -> T {
        const PATIENCE: Duration = Duration::from_millis(20);
        /// A system whose threads keep running is waited for in only the first few of so many executions.
        const RETRIES: (usize, usize) = (4, 1_024);
        let (before, result) = (self.live.load(SeqCst), work());
        if self.live.load(SeqCst) > before
            && self.lingerers.fetch_add(1, SeqCst) % RETRIES.1 < RETRIES.0
        {
            let start = Instant::now();
            while start.elapsed() < PATIENCE {
                if self.live.load(SeqCst) <= before || self.are_idle(time, start) {
                    self.lingerers.store(0, SeqCst);
                    break;
                }
                std::thread::yield_now();
            }
        }
        result
    }

    /// Waits until they are all idle.
    pub fn finish(&self, time: &Time) {
        if !self.is_empty() {
            thread::outside(|| {
                let start = Instant::now();
                while !self.are_idle(time, start) && !self.for_idleness.has_run_out(start.elapsed())
                {
                    std::thread::sleep(slice(start) / 2);
                }
            });
        }
    }

    /// Notes that this thread is blocked for as long as `wait` takes. Call it outside the world. `wait` must not unwind.
    pub fn while_blocked<T>(
        &self,
        futex: Option<Futex>,
        timer: Option<Timer>,
        wait: impl FnOnce() -> T,
    ) -> T {
        let id = self.next_id.fetch_add(1, SeqCst);
        // SAFETY: the entry is removed below, before the borrow ends, and is read only under the lock.
        let futex = unsafe { std::mem::transmute::<Option<Futex>, Option<Futex<'static>>>(futex) };
        lock(&self.blocked).push(Blocked { id, futex, timer });
        let result = wait();
        lock(&self.blocked).retain(|it| it.id != id);
        result
    }

    fn are_idle(&self, time: &Time, limit: Instant) -> bool {
        matches!(thread::outside(|| self.activity(time, limit)), Activity::IdleUntil(_))
    }

    /// Call it outside the world. A wait from an earlier execution counts as work if it ends before the real time `limit`.
    pub fn activity(&self, time: &Time, limit: Instant) -> Activity {
        let (blocked, now) = (lock(&self.blocked), time.elapsed());
        let deadline =
            |it: &Blocked| it.timer.map(|it| it.deadline).filter(|&it| time.is_current(it));
        // `notify_one` changes the word for every thread that waits on it, and wakes only one.
        let is_waiting = |futex: Futex| {
            let shares_word =
                |it: &&Blocked| it.futex.is_some_and(|it| std::ptr::eq(it.0, futex.0));
            futex.is_unchanged() || futex.waiters() >= blocked.iter().filter(shares_word).count()
        };
        let is_idle = |it: &&Blocked| match deadline(it) {
            // It waits in slices, so any change of the word wakes it.
            Some(deadline) => deadline.elapsed > now && it.futex.is_none_or(Futex::is_unchanged),
            None => {
                it.futex.is_none_or(is_waiting)
                    && it.timer.and_then(|it| it.due).is_none_or(|due| due > limit)
            }
        };
        if blocked.iter().filter(is_idle).count() < self.live.load(SeqCst) {
            return Activity::Busy;
        }
        Activity::IdleUntil(
            blocked.iter().filter_map(deadline).map(|it| it.elapsed).min().unwrap_or(Duration::MAX),
        )
    }
}
