//! What a blocked thread waits for, apart from its timer.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

/// What another thread can wake a blocked one by.
#[derive(Clone, Copy)]
pub(crate) enum Signal<'w> {
    Futex(Futex<'w>),
    /// An epoll descriptor, which is readable once it has an event.
    Events(i32),
}

impl Signal<'_> {
    pub fn has_come(self) -> bool {
        match self {
            Self::Futex(futex) => !futex.is_unchanged(),
            Self::Events(descriptor) => is_readable_within(descriptor, Some(Duration::ZERO)),
        }
    }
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
    pub fn waiters(self) -> usize {
        const REQUEUE: i32 = 3;
        self.call(REQUEUE, 0, i32::MAX as usize)
    }

    /// A wait on a futex may always end for no reason, so this is harmless to any thread that shares the word.
    pub fn wake_all(self) {
        const WAKE: i32 = 1;
        self.call(WAKE, i32::MAX as usize, 0);
    }

    /// For the two operations above, which take counts and change no memory.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    fn call(self, operation: i32, woken: usize, moved: usize) -> usize {
        #[cfg(target_os = "linux")]
        {
            let (word, operation) = (self.0.as_ptr(), operation | libc::FUTEX_PRIVATE_FLAG);
            // SAFETY: the word is borrowed, and the other arguments are no pointers.
            let count =
                unsafe { libc::syscall(libc::SYS_futex, word, operation, woken, moved, word) };
            count.try_into().unwrap_or(0)
        }
        #[cfg(not(target_os = "linux"))]
        0
    }
}

/// It takes no event out, so a thread that has one to take never seems idle. With no `length` it waits for ever.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub(crate) fn is_readable_within(descriptor: i32, length: Option<Duration>) -> bool {
    #[cfg(target_os = "linux")]
    {
        let mut asked = libc::pollfd { fd: descriptor, events: libc::POLLIN, revents: 0 };
        let length = length.map(|it| libc::timespec {
            tv_sec: it.as_secs() as _,
            tv_nsec: it.subsec_nanos() as _,
        });
        let length = length.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: there is one `pollfd`, and the length is a `timespec` or null.
        unsafe { libc::ppoll(&mut asked, 1, length, std::ptr::null()) != 0 }
    }
    #[cfg(not(target_os = "linux"))]
    false
}
