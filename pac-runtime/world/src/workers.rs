//! The threads that the system has started, and whether any of them still has something to do.
//!
//! The simulated clock may jump only while they are all idle. Otherwise a wait for one of them would
//! time out before that thread had run.

use crate::clock::{Deadline, Time};
use crate::signal::{Futex, Signal};
use crate::thread;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A wait from an earlier execution is waited for if it is this short. A thread with a longer one is idle.
const SOON: Duration = Duration::from_millis(50);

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
    signal: Signal<'static>,
    timer: Option<Timer>,
}

/// What the system's threads are doing.
pub(crate) struct Activity {
    /// How many are not idle. An idle one does nothing until it is woken, or the clock reaches its deadline.
    pub busy: usize,
    /// The earliest of their deadlines that is still to come.
    pub next: Option<Duration>,
}

/// Knows the threads that a system has started, and which of them are blocked.
#[derive(Default)]
pub(crate) struct Workers {
    live: AtomicUsize,
    /// The `pthread_t` of each that is live.
    ids: Mutex<Vec<usize>>,
    /// How many have ended.
    ends: AtomicU32,
    next_id: AtomicUsize,
    blocked: Mutex<Vec<Blocked>>,
    /// How many executions in a row have left a thread running.
    lingerers: AtomicUsize,
    /// The driver is in a wait that the hooks see.
    pub driver_waits: AtomicBool,
    /// For the threads to be idle.
    pub for_idleness: Patience,
    /// How many threads never become idle, such as one that reads a pipe. It is zero until `for_idleness` runs out.
    pub always_busy: AtomicUsize,
    /// For the driver to move the clock to a thread's deadline.
    pub for_driver: Patience,
}

/// How long to wait for something that, in some systems, never happens.
#[derive(Default)]
pub(crate) struct Patience {
    times_lost: AtomicUsize,
    /// One more than the step in which it was last lost.
    lost_in: AtomicU64,
}

impl Patience {
    /// A busy machine may hold up a thread for long, but seldom for this long, and hardly ever in several steps.
    pub const LENGTH: Duration = Duration::from_secs(1);
    const MOST_LOSSES: usize = 3;

    /// It has run out in several steps.
    pub fn is_gone(&self) -> bool {
        self.times_lost.load(SeqCst) >= Self::MOST_LOSSES
    }

    /// Whether it has run out in this step, now that a thread has `waited` so long.
    pub fn has_run_out(&self, time: &Time, waited: Duration) -> bool {
        let step = time.steps.load(SeqCst) + 1;
        if waited >= Self::LENGTH && self.lost_in.swap(step, SeqCst) != step {
            self.times_lost.fetch_add(1, SeqCst);
        }
        self.lost_in.load(SeqCst) == step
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
            // This thread counts as busy until any that joins it does.
            Futex(&self.ends, 0).wake_all();
            self.live.store(ids.len(), SeqCst);
        });
    }

    /// A word that changes when any thread ends. `None` if this one has, or is not of this world.
    pub fn until_end_of(&self, id: usize) -> Option<Futex<'_>> {
        thread::outside(|| {
            lock(&self.ids).contains(&id).then(|| Futex(&self.ends, self.ends.load(SeqCst)))
        })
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
                if self.live.load(SeqCst) <= before || self.activity(time, start).busy == 0 {
                    self.lingerers.store(0, SeqCst);
                    break;
                }
                std::thread::yield_now();
            }
        }
        result
    }

    /// Notes that this thread is blocked for as long as `wait` takes. Call it outside the world. `wait` must not unwind.
    pub fn while_blocked<T>(
        &self,
        signal: Signal,
        timer: Option<Timer>,
        wait: impl FnOnce() -> T,
    ) -> T {
        let id = self.next_id.fetch_add(1, SeqCst);
        // SAFETY: the entry is removed below, before the borrow ends, and is read only under the lock.
        let signal = unsafe { std::mem::transmute::<Signal, Signal<'static>>(signal) };
        lock(&self.blocked).push(Blocked { id, signal, timer });
        let result = wait();
        lock(&self.blocked).retain(|it| it.id != id);
        result
    }

    /// Wakes the threads whose deadlines have come, and says what all are doing. A wait from an earlier execution counts
    /// as work if it ends before the real time `limit`. Call it outside the world.
    pub fn activity(&self, time: &Time, limit: Instant) -> Activity {
        // A thread that runs now may wake another and end, so they are counted first.
        let (blocked, live, now) = (lock(&self.blocked), self.live.load(SeqCst), time.elapsed());
        let deadline = |it: &Blocked| {
            it.timer.map(|it| it.deadline).filter(|&it| time.is_current(it)).map(|it| it.elapsed)
        };
        // `notify_one` changes the word for every thread that waits on it, and wakes only one.
        let is_passed_over = |futex: Futex| {
            let shares_word = |it: &&Blocked| matches!(it.signal, Signal::Futex(own) if std::ptr::eq(own.0, futex.0));
            futex.waiters() >= blocked.iter().filter(shares_word).count()
        };
        let is_idle = |it: &&Blocked| match (deadline(it), it.signal) {
            // It waits in slices, so any change of the word would end its wait sooner or later.
            (Some(deadline), Signal::Futex(futex)) if deadline <= now || !futex.is_unchanged() => {
                futex.wake_all();
                false
            }
            (Some(deadline), signal) => deadline > now && !signal.has_come(),
            (None, _) if it.timer.and_then(|it| it.due).is_some_and(|due| due <= limit) => false,
            (None, Signal::Futex(futex)) => futex.is_unchanged() || is_passed_over(futex),
            (None, signal) => !signal.has_come(),
        };
        Activity {
            busy: live.saturating_sub(blocked.iter().filter(is_idle).count()),
            next: blocked.iter().filter_map(deadline).filter(|&it| it > now).min(),
        }
    }
}
