//! Reading the clock, sleeping, and waiting with a timeout.

use super::real;
use crate::Clock;
use crate::clock::{DATE_SHIFT, START_DATE, START_UPTIME, UPTIME_SHIFT};
use crate::signal::{Futex, Signal, is_readable_within};
use crate::thread::{self, Thread};
use libc::{c_int, c_long, clockid_t, timespec};
use std::sync::atomic::AtomicU32;
use std::time::Duration;

/// `None` unless this thread is on the simulated clock.
pub(super) fn simulated<T>(answer: impl FnOnce(&Thread) -> Option<T>) -> Option<T> {
    thread::current(|thread| {
        (thread.world.settings.clock == Clock::Simulated).then(|| answer(thread))?
    })
}

/// What this clock shows when a sequence begins. `None` for one that stays real, such as CPU time.
fn start_of(clock: clockid_t) -> Option<Duration> {
    match clock {
        libc::CLOCK_REALTIME | libc::CLOCK_REALTIME_COARSE => Some(START_DATE),
        libc::CLOCK_MONOTONIC
        | libc::CLOCK_MONOTONIC_COARSE
        | libc::CLOCK_MONOTONIC_RAW
        | libc::CLOCK_BOOTTIME => Some(START_UPTIME),
        _ => None,
    }
}

/// `None` if it is no valid time, which the real function then says.
fn duration(time: &timespec) -> Option<Duration> {
    let nanoseconds = u32::try_from(time.tv_nsec).ok().filter(|&it| it < 1_000_000_000)?;
    Some(Duration::new(time.tv_sec.try_into().ok()?, nanoseconds))
}

fn timespec_of(time: Duration) -> timespec {
    timespec { tv_sec: time.as_secs() as i64, tv_nsec: time.subsec_nanos().into() }
}

/// Which way a time is converted: from the real clock to an experiment's, or back.
enum Towards {
    Experiment,
    Kernel,
}

/// Converts a time between the real clock and an experiment's. `None` where the two are the same.
fn shifted(clock: clockid_t, time: &timespec, towards: Towards) -> Option<timespec> {
    let shifts =
        thread::current(|thread| Some(thread.world.settings.clock_shifts).filter(|&it| it > 0))?;
    let time = duration(time)?;
    Some(timespec_of(match (start_of(clock)? == START_DATE, towards) {
        (true, Towards::Experiment) => time.checked_sub(DATE_SHIFT * shifts)?,
        (true, Towards::Kernel) => time.checked_add(DATE_SHIFT * shifts)?,
        (false, Towards::Experiment) => time.checked_add(UPTIME_SHIFT * shifts)?,
        (false, Towards::Kernel) => time.checked_sub(UPTIME_SHIFT * shifts)?,
    }))
}

impl Thread {
    fn time_until(&self, deadline: Duration, clock: clockid_t) -> Option<Duration> {
        Some(deadline.saturating_sub(start_of(clock)? + self.world.time.elapsed()))
    }

    fn sleep(&self, duration: Duration) -> c_int {
        match self.is_driver {
            true => self.pass_time(duration),
            // Only the clock ends a wait on a word that no other thread knows.
            false => {
                _ = self.wait_on(
                    Futex(&AtomicU32::new(0), 0),
                    libc::FUTEX_PRIVATE_FLAG,
                    Some(duration),
                )
            }
        }
        0
    }

    /// Gives the call's status and `errno`, or `None` if it timed out. `flags` say whether the word is private.
    pub(super) fn wait_on(
        &self,
        futex: Futex,
        flags: c_int,
        timeout: Option<Duration>,
    ) -> Option<(c_long, c_int)> {
        let (word, operation) = (futex.0.as_ptr() as usize, (libc::FUTEX_WAIT | flags) as usize);
        self.wait(Signal::Futex(futex), timeout, &|length| {
            // The kernel would round no time up to some tens of microseconds.
            if length == Some(Duration::ZERO) && futex.is_unchanged() {
                return None;
            }
            let length = length.map(timespec_of);
            let length = length.as_ref().map_or(0, |it| std::ptr::from_ref(it) as usize);
            // SAFETY: the word is borrowed, and the length is a `timespec` or null.
            let status = unsafe {
                (real().syscall)(libc::SYS_futex, word, operation, futex.1 as usize, length, 0, 0)
            };
            Some((status, errno())).filter(|&it| it != (-1, libc::ETIMEDOUT))
        })
    }
}

pub unsafe extern "C" fn clock_gettime(clock: clockid_t, time: *mut timespec) -> c_int {
    if let Some(now) = simulated(|thread| Some(start_of(clock)? + thread.read_clock())) {
        // SAFETY: the caller gives room for a `timespec`.
        unsafe { time.write(timespec_of(now)) };
        return 0;
    }
    // SAFETY: these are the caller's arguments, and a call that succeeds has filled `time`.
    unsafe {
        let status = (real().clock_gettime)(clock, time);
        if let Some(now) =
            (status == 0).then(|| shifted(clock, &*time, Towards::Experiment)).flatten()
        {
            time.write(now);
        }
        status
    }
}

pub unsafe extern "C" fn nanosleep(length: *const timespec, rest: *mut timespec) -> c_int {
    // SAFETY: the caller gives a `timespec` or null, and its arguments are passed on as they are.
    unsafe {
        simulated(|thread| Some(thread.sleep(duration(length.as_ref()?)?)))
            .unwrap_or_else(|| (real().nanosleep)(length, rest))
    }
}

pub unsafe extern "C" fn clock_nanosleep(
    clock: clockid_t,
    flags: c_int,
    time: *const timespec,
    rest: *mut timespec,
) -> c_int {
    // SAFETY: the caller gives a `timespec` or null.
    let (given, is_deadline) = (unsafe { time.as_ref() }, flags & libc::TIMER_ABSTIME != 0);
    let sleep = |thread: &Thread| {
        let time = duration(given?)?;
        Some(thread.sleep(if is_deadline { thread.time_until(time, clock)? } else { time }))
    };
    simulated(sleep).unwrap_or_else(|| {
        let deadline =
            given.filter(|_| is_deadline).and_then(|it| shifted(clock, it, Towards::Kernel));
        let time = deadline.as_ref().map_or(time, std::ptr::from_ref);
        // SAFETY: these are the caller's arguments, with a deadline on the real clock.
        unsafe { (real().clock_nanosleep)(clock, flags, time, rest) }
    })
}

fn errno() -> c_int {
    std::io::Error::last_os_error().raw_os_error().unwrap_or(0)
}

/// Gives a call's status, with `errno` as that call left it.
fn with_errno<T>((status, errno): (T, c_int)) -> T {
    // SAFETY: this is the address of this thread's `errno`.
    unsafe { libc::__errno_location().write(errno) };
    status
}

/// tokio's timers wait in this, if its runtime has I/O turned on.
pub unsafe extern "C" fn epoll_wait(
    epoll: c_int,
    events: *mut libc::epoll_event,
    most: c_int,
    milliseconds: c_int,
) -> c_int {
    // SAFETY: these are the caller's arguments, and any timeout is valid.
    let wait = |milliseconds| unsafe { (real().epoll_wait)(epoll, events, most, milliseconds) };
    let simulate = |thread: &Thread| {
        let timeout = milliseconds.try_into().ok().map(Duration::from_millis);
        let ready = |length| is_readable_within(epoll, length).then_some(());
        Some(thread.wait(Signal::Events(epoll), timeout, &ready).map_or(0, |()| wait(0)))
    };
    simulated(simulate).unwrap_or_else(|| wait(milliseconds))
}

/// A wait, as in `recv_timeout` and `Condvar::wait`. The kernel would take
/// its deadline for one on the real clock. `None` for any other use of a futex.
///
/// # Safety
/// The arguments must be the first four of a `futex` system call.
pub unsafe fn futex(
    word: usize,
    operation: c_int,
    expected: usize,
    timeout: *const timespec,
) -> Option<c_long> {
    let command = operation & libc::FUTEX_CMD_MASK;
    let clock = match operation & libc::FUTEX_CLOCK_REALTIME {
        0 => libc::CLOCK_MONOTONIC,
        _ => libc::CLOCK_REALTIME,
    };
    let in_experiment = || {
        if command != libc::FUTEX_WAIT_BITSET {
            return None;
        }
        // SAFETY: for this command, the argument is a `timespec` or null.
        let deadline = unsafe { timeout.as_ref() }?;
        let deadline = shifted(clock, deadline, Towards::Kernel)?;
        let (deadline, any_bit) = (&raw const deadline as usize, u32::MAX as usize);
        // SAFETY: this is the caller's wait, with its deadline on the real clock.
        Some(unsafe {
            (real().syscall)(
                libc::SYS_futex,
                word,
                operation as usize,
                expected,
                deadline,
                0,
                any_bit,
            )
        })
    };
    simulated(|thread| {
        if ![libc::FUTEX_WAIT, libc::FUTEX_WAIT_BITSET].contains(&command) {
            return None;
        }
        // SAFETY: for these commands, the word is an aligned integer that threads share as an
        // atomic, and the timeout is a `timespec` or null.
        let (futex, time) = unsafe {
            (Futex(AtomicU32::from_ptr(word as *mut u32), expected as u32), timeout.as_ref())
        };
        let timeout = match time {
            Some(length) if command == libc::FUTEX_WAIT => Some(duration(length)?),
            Some(deadline) => Some(thread.time_until(duration(deadline)?, clock)?),
            None => None,
        };
        let ended = thread.wait_on(futex, operation & libc::FUTEX_PRIVATE_FLAG, timeout);
        Some(with_errno(ended.unwrap_or((-1, libc::ETIMEDOUT))))
    })
    .or_else(in_experiment)
}

#[test]
fn a_sleep_until_a_deadline_on_a_shifted_clock_lasts_until_then() {
    let world =
        crate::World::new(&crate::Settings { clock_shifts: 1, ..Default::default() }).unwrap();
    let (clock, mut now) = (libc::CLOCK_REALTIME, timespec_of(Duration::ZERO));
    // SAFETY: each pointer is to a `timespec`, or is the null that asks for no remainder.
    let deadline = world.run(|| unsafe {
        clock_gettime(clock, &mut now);
        let deadline = duration(&now).unwrap() + Duration::from_millis(20);
        clock_nanosleep(clock, libc::TIMER_ABSTIME, &timespec_of(deadline), std::ptr::null_mut());
        clock_gettime(clock, &mut now);
        deadline
    });
    assert!(duration(&now).unwrap() >= deadline);
}
