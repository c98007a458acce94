//! The world around a system under test: where it may write, what time it is, and what its random
//! numbers are.
//!
//! This is a part of [`pac-runtime`](https://docs.rs/pac-runtime). Depend on that crate. Nothing
//! here is promised, except through its re-exports.
//!
//! A [`World`] applies to the thread that [runs](World::run) in it, and to the threads which that
//! one starts. Other tests in the same process keep the real world.

// Where the C library can't be hooked, much of what only the hooks call is unused.
#![cfg_attr(
    not(all(
        target_os = "linux",
        target_env = "gnu",
        target_pointer_width = "64",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )),
    allow(dead_code)
)]

pub mod clock;
mod exit;
mod heap;
mod random;
mod scratch;
mod signal;
mod thread;
mod waiting;
mod workers;

/// Takes the real `$module` where `$condition` holds, and else one whose `$function`s say why not.
macro_rules! only_where {
    ($condition:meta, mod $module:ident, $(fn $function:ident($($input:ty),*) -> $output:ty),+, $reason:literal) => {
        #[cfg($condition)]
        mod $module;

        #[cfg(not($condition))]
        mod $module {
            $(pub fn $function($(_: $input),*) -> Result<$output, String> {
                Err($reason.to_owned())
            })+
        }
    };
}

only_where!(
    all(
        target_os = "linux",
        target_env = "gnu",
        target_pointer_width = "64",
        any(target_arch = "x86_64", target_arch = "aarch64")
    ),
    mod hooks,
    fn install() -> (),
    fn counters(usize, usize) -> &'static [std::sync::atomic::AtomicU64],
    "it works only on Linux with glibc, on x86-64 and AArch64"
);
only_where!(
    all(
        target_os = "linux",
        target_pointer_width = "64",
        any(target_arch = "x86_64", target_arch = "aarch64")
    ),
    mod sandbox,
    fn check() -> (),
    fn enforce(&[&std::path::Path]) -> (),
    "it works only on Linux, on x86-64 and AArch64"
);

pub use clock::Clock;
pub use exit::at_exit;
pub use hooks::counters;
pub use scratch::Scratch;
pub use thread::{current_world, end_step, scratch_folder, unobserved, with_sandbox_folder};

use clock::Time;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use thread::Thread;
use workers::Workers;

/// How a [`World`] differs from the real one. By default it does not.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// The system may write only in a scratch folder, and may open no socket.
    pub sandbox: bool,
    pub clock: Clock,
    /// The seed of what the system takes for the operating system's randomness.
    pub random_seed: Option<u64>,
    /// The seed of the keys of `std`'s hash tables. Their order still varies from one execution to the next, but it does
    /// so in the same way on every run.
    pub hash_seed: Option<u64>,
    /// How many times over the real clock is shifted, in an experiment that looks for values which follow it.
    pub clock_shifts: u32,
    /// Show the system another process id and temporary folder, in an experiment that can't start
    /// another process.
    pub imitates_process: bool,
    /// Where scratch folders are made, if not in the temporary folder.
    pub scratch_parent: Option<PathBuf>,
}

impl Settings {
    /// `Err` says which setting can't work here, and why. A sandbox that can't be enforced is no
    /// error; see [`check_sandbox`].
    pub fn check(&self) -> Result<(), String> {
        if self.clock == Clock::Simulated {
            hooks::install().map_err(|why| format!("`clock = simulated` can't be used: {why}"))?;
        }
        if self.random_seed.is_some() {
            hooks::install().map_err(|why| format!("`random = seeded` can't be used: {why}"))?;
            if !cfg!(feature = "seeded-random") {
                return Err("`random = seeded` needs a feature of pac-runtime; run `cargo add --dev pac-runtime --features seeded-random`".to_owned());
            }
        }
        Ok(())
    }
}

/// `Err` says why the operating system can't enforce a sandbox here.
pub fn check_sandbox() -> Result<(), String> {
    sandbox::check()
}

/// Whether the C library can be hooked here. If not, [`Settings::clock_shifts`] has no effect, and the threads that a
/// system starts are in no world.
pub fn has_hooks() -> bool {
    hooks::install().is_ok()
}

/// What the threads of one world have in common.
#[derive(Default)]
struct Shared {
    settings: Settings,
    time: Time,
    scratch: Option<Scratch>,
    workers: Workers,
    /// How many threads have drawn hash keys.
    hash_keys: AtomicU64,
    is_closed: AtomicBool,
}

/// Tells one [`World`] from the others that are open.
#[derive(Clone, Copy, PartialEq)]
pub struct WorldId(usize);

impl WorldId {
    fn of(world: &Arc<Shared>) -> Self {
        Self(Arc::as_ptr(world).addr())
    }
}

/// The surroundings of one worker's executions. Each execution finds them as the first did.
pub struct World(Arc<Shared>);

impl World {
    pub fn new(settings: &Settings) -> std::io::Result<Self> {
        let Settings { sandbox, imitates_process, .. } = *settings;
        settings.check().map_err(std::io::Error::other)?;
        // Without hooks the sandbox still holds. An experiment only varies less, and the threads
        // that the system starts are not known to be its own.
        let _ = hooks::install();
        heap::keep_freed_memory();
        let make = if imitates_process { Scratch::new } else { Scratch::inherited };
        let scratch = (sandbox || imitates_process)
            .then(|| make(settings.scratch_parent.as_deref()))
            .transpose()?;
        Ok(Self(Arc::new(Shared { settings: settings.clone(), scratch, ..Shared::default() })))
    }

    pub fn id(&self) -> WorldId {
        WorldId::of(&self.0)
    }

    /// Puts this thread in the sandbox for good, with all the threads and processes that it goes on
    /// to start. It may write to the scratch folder, and to `also_writable`. Does nothing if no
    /// sandbox is wanted, or if [`check_sandbox`] fails.
    pub fn confine(&self, also_writable: Option<&Path>) -> Result<(), String> {
        match &self.0.scratch {
            Some(scratch) if self.0.settings.sandbox && check_sandbox().is_ok() => {
                sandbox::enforce(&Vec::from_iter(also_writable.into_iter().chain([scratch.path()])))
            }
            _ => Ok(()),
        }
    }

    /// Has `std` draw this thread's hash keys from this world. It draws them only once, for the thread's first table.
    pub fn draw_hash_keys(&self) {
        Thread::driving(Arc::clone(&self.0)).enter(std::hash::RandomState::new);
    }

    /// Runs one execution. The clock and the random numbers start anew, in an empty scratch folder.
    /// It waits a moment for the threads that the execution started, so that what they do is not
    /// laid to the next one.
    pub fn run<T>(&self, execution: impl FnOnce() -> T) -> T {
        let Shared { time, scratch, workers, .. } = &*self.0;
        time.begin_execution();
        scratch.iter().for_each(Scratch::empty);
        let result =
            workers.outlasting(time, || Thread::driving(Arc::clone(&self.0)).enter(execution));
        time.end_execution();
        result
    }

    /// Whether an execution repeats only [on a new thread](Self::run_on_new_thread). A generator
    /// such as `rand::rng()` is seeded once for each thread.
    pub fn needs_new_threads(&self) -> bool {
        self.0.settings.random_seed.is_some()
    }

    /// As [`Self::run`], on a thread that `builder` starts.
    pub fn run_on_new_thread(
        &self,
        builder: std::thread::Builder,
        execution: &mut (dyn FnMut() + Send),
    ) -> std::io::Result<()> {
        std::thread::scope(|scope| {
            let ended = builder.spawn_scoped(scope, || self.run(execution))?.join();
            ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            Ok(())
        })
    }

    /// Removes the scratch folder now, since a thread that hangs or lingers would keep it for ever.
    pub fn close(&self) {
        if !self.0.is_closed.swap(true, Relaxed) {
            let end =
                if self.0.settings.imitates_process { Scratch::remove } else { Scratch::hand_on };
            self.0.scratch.iter().for_each(end);
        }
    }
}
