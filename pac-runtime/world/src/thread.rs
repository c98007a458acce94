//! Which world the current thread is in, if any.
//!
//! The hooks ask this on every call, from any thread, and even from inside an allocator. So it
//! allocates nothing, and its thread-local has no destructor.

use crate::random::Stream;
use crate::{Shared, WorldId};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

thread_local! {
    static CURRENT: Cell<*const Thread> = const { Cell::new(std::ptr::null()) };
}

/// One thread's part in a world.
pub(crate) struct Thread {
    pub world: Arc<Shared>,
    /// It runs the driver. Any other thread was started by the system.
    pub is_driver: bool,
    pub random: Stream,
    /// It is inside [`unobserved`].
    pub is_unobserved: Cell<bool>,
}

impl Thread {
    pub fn driving(world: Arc<Shared>) -> Self {
        let random = Stream::new(world.settings.random_seed.unwrap_or_default());
        Self { world, is_driver: true, random, is_unobserved: false.into() }
    }

    /// For a thread that this one starts.
    pub fn child(&self) -> Self {
        Self {
            world: Arc::clone(&self.world),
            is_driver: false,
            random: self.random.split(),
            is_unobserved: false.into(),
        }
    }

    pub fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        with_current(self, work)
    }
}

/// Puts this thread in the world of `thread`, or in the real one if that is null.
///
/// # Safety
/// `thread` must stay valid until this is called again.
pub(crate) unsafe fn set_current(thread: *const Thread) {
    CURRENT.set(thread);
}

/// Does `work` in the real world.
pub(crate) fn outside<T>(work: impl FnOnce() -> T) -> T {
    with_current(std::ptr::null(), work)
}

fn with_current<T>(thread: *const Thread, work: impl FnOnce() -> T) -> T {
    struct Restore(*const Thread);

    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }

    let _restore = Restore(CURRENT.replace(thread));
    work()
}

/// `None` outside a world.
pub(crate) fn current<T>(read: impl FnOnce(&Thread) -> Option<T>) -> Option<T> {
    // SAFETY: `CURRENT` is not null only while `Thread::enter`, or a caller of `set_current`, keeps
    // the thread that it points to. That call is further up this stack, so it outlasts `read`.
    read(unsafe { CURRENT.get().as_ref() }?)
}

/// Does `work` that only some executions do, such as taking a view. If `work` reads the clock or
/// draws a random number, the rest of the execution goes on as if it had not.
pub fn unobserved<T>(work: impl FnOnce() -> T) -> T {
    let set = |to| current(|thread| Some(thread.is_unobserved.replace(to)));
    let outer = set(true);
    let result = work();
    outer.map(set);
    result
}

/// The world that this thread is in, unless that is closed.
pub fn current_world() -> Option<WorldId> {
    current(|Thread { world, .. }| (!world.is_closed.load(Relaxed)).then(|| WorldId::of(world)))
}

/// Says that the driver has reported a step.
pub fn end_step() {
    current(|thread| {
        thread.end_step();
        Some(())
    });
}

/// Calls `read` with the sandbox's folder, if this thread is in one and the system knows its path.
pub fn with_sandbox_folder<T>(read: impl FnOnce(&Path) -> T) -> Option<T> {
    current(|Thread { world, .. }| {
        let scratch =
            world.scratch.as_ref().filter(|it| world.settings.sandbox && it.is_known())?;
        Some(read(scratch.path()))
    })
}

/// The sandbox's folder, if this thread is in one. From now on it is emptied before each execution.
pub fn scratch_folder() -> Option<PathBuf> {
    current(|Thread { world, .. }| Some(world.scratch.as_ref()?.reveal()))?;
    with_sandbox_folder(Path::to_owned)
}
