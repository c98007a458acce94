//! The temporary folder, the process id, and the threads that the system starts.

use super::time::simulated;
use super::{ThreadStart, real};
use crate::Shared;
use crate::thread::{self, Thread};
use libc::{c_char, c_int, c_void};
use std::cell::Cell;
use std::ffi::CStr;
use std::sync::Arc;

/// Linux gives no process an id this high, so a signal that is sent to an imitated id reaches nobody.
const PID_LIMIT: libc::pid_t = 1 << 22;

/// Makes `std::env::temp_dir()` the scratch folder.
pub unsafe extern "C" fn getenv(name: *const c_char) -> *mut c_char {
    let scratch = thread::current(|thread| {
        let scratch = thread.world.scratch.as_ref()?;
        // SAFETY: the caller gives a name that ends in a zero.
        (unsafe { CStr::from_ptr(name) } == c"TMPDIR").then(|| scratch.reveal().as_ptr().cast_mut())
    });
    // SAFETY: this is the caller's argument.
    scratch.unwrap_or_else(|| unsafe { (real().getenv)(name) })
}

pub unsafe extern "C" fn getpid() -> libc::pid_t {
    let offset = thread::current(|it| it.world.settings.imitates_process.then_some(PID_LIMIT));
    // SAFETY: this call has no conditions.
    offset.unwrap_or(0) + unsafe { (real().getpid)() }
}

/// What a new thread is to run, and its part in the world of the thread that starts it.
struct Launch {
    start: ThreadStart,
    argument: *mut c_void,
    thread: Thread,
}

/// Takes a thread off its world's list as it ends, even if that is by `pthread_exit`.
struct Membership(Arc<Shared>);

impl Drop for Membership {
    fn drop(&mut self) {
        // SAFETY: this call has no conditions.
        self.0.workers.remove(unsafe { libc::pthread_self() } as usize);
    }
}

thread_local! {
    static MEMBERSHIP: Cell<Option<Membership>> = const { Cell::new(None) };
}

/// It holds nothing that has a destructor while `start` runs, since `pthread_exit` would skip that.
extern "C-unwind" fn start_in_world(launch: *mut c_void) -> *mut c_void {
    let launch = launch.cast::<Launch>();
    // SAFETY: `pthread_create` made this pointer from a box, and gave it to this thread alone. The
    // box is freed only after the thread has left the world.
    unsafe {
        MEMBERSHIP.set(Some(Membership(Arc::clone(&(*launch).thread.world))));
        thread::set_current(&raw const (*launch).thread);
        let result = ((*launch).start)((*launch).argument);
        thread::set_current(std::ptr::null());
        drop(Box::from_raw(launch));
        result
    }
}

pub unsafe extern "C" fn pthread_create(
    id: *mut libc::pthread_t,
    attributes: *const libc::pthread_attr_t,
    start: ThreadStart,
    argument: *mut c_void,
) -> c_int {
    let Some(thread) = thread::current(|thread| Some(thread.child())) else {
        // SAFETY: these are the caller's arguments.
        return unsafe { (real().pthread_create)(id, attributes, start, argument) };
    };
    let (world, mut status) = (Arc::clone(&thread.world), 0);
    let launch = Box::into_raw(Box::new(Launch { start, argument, thread }));
    // SAFETY: `start_in_world` takes the box. If no thread was started, the box is still ours. If one was, `id` is filled.
    world.workers.add(|| unsafe {
        status = (real().pthread_create)(id, attributes, start_in_world, launch.cast());
        if status != 0 {
            drop(Box::from_raw(launch));
        }
        (status == 0).then(|| *id as usize)
    });
    status
}

/// The clock must move while one thread waits for another that sleeps.
pub unsafe extern "C" fn pthread_join(id: libc::pthread_t, result: *mut *mut c_void) -> c_int {
    simulated(|thread| {
        // SAFETY: this call has no conditions. A thread that joins itself gets the real error.
        let is_other = id != unsafe { libc::pthread_self() };
        while let Some(word) = thread.world.workers.until_end_of(id as usize).filter(|_| is_other) {
            thread.wait_on(word, libc::FUTEX_PRIVATE_FLAG, None);
        }
        Some(())
    });
    // SAFETY: these are the caller's arguments.
    unsafe { (real().pthread_join)(id, result) }
}
