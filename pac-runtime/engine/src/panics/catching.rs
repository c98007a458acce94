//! Catching the system's panics quietly, while other tests' panics print as ever.

use super::{Origin, Panic};
use crate::collections::{CollectVec, SortedSet};
use crate::sync::lock;
use pac_world::WorldId;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, Once};

/// A debug build's checks of unsafe code. They end the process, so nobody can report them later.
const ABORTING: [&str; 3] = [
    "unsafe precondition(s) violated",
    "misaligned pointer dereference",
    "null pointer dereference",
];

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static LATEST: RefCell<Option<Panic>> = const { RefCell::new(None) };
    /// The first few that were caught, and then lost their place in `LATEST` to another.
    static DISPLACED: RefCell<Vec<Panic>> = const { RefCell::new(Vec::new()) };
}

static OWNS_PROCESS: AtomicBool = AtomicBool::new(false);
/// The panics of threads that systems started, each with its thread's world if that is known.
static OF_THREADS: Mutex<Vec<(Option<WorldId>, Panic)>> = Mutex::new(Vec::new());
/// The places of those that were printed.
static PRINTED: Mutex<SortedSet<String>> = Mutex::new(SortedSet::new());

/// Says that no other test runs in this process, so that a panic on any thread is the system's.
pub fn own_the_process() {
    OWNS_PROCESS.store(true, Relaxed);
}

/// Whether [`own_the_process`] was called.
pub fn owns_the_process() -> bool {
    OWNS_PROCESS.load(Relaxed)
}

/// Keeps `panic` for [`take_thread_panics`]. With no `world`, the next execution to end takes it.
pub(crate) fn add_thread_panic(world: Option<WorldId>, panic: Panic) {
    lock(&OF_THREADS).push((world, Panic { origin: Origin::Thread, ..panic }));
}

/// The panics on the threads that the system in `world` started, since the last call.
pub(crate) fn take_thread_panics(world: WorldId) -> Vec<Panic> {
    let mut all = lock(&OF_THREADS);
    all.extract_if(.., |(own, _)| own.is_none_or(|it| it == world)).map(|it| it.1).collect_vec()
}

/// The hook is global, so it is installed once and passes on whatever is not ours.
fn install_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        pac_world::at_exit(fail_if_the_system_exits);
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let place = info.location().map(ToString::to_string).unwrap_or_default();
            let panic = Panic::new(message(info.payload()), place, Origin::Step);
            if CATCHING.get() {
                if ABORTING.iter().any(|start| panic.message.starts_with(start)) {
                    // Not by `eprintln!`: what libtest has captured dies with the process.
                    let said = panic.message.lines().next().unwrap_or_default();
                    let _ = writeln!(io::stderr(), "{said}, at {}", panic.place);
                }
                return note(panic);
            }
            let world = pac_world::current_world();
            if world.is_some() || owns_the_process() {
                // The other hook would print any secret in the message.
                if lock(&PRINTED).insert(panic.place.clone()) {
                    eprintln!("a thread panicked at {}:\n{}", panic.place, panic.said());
                }
                return add_thread_panic(world, panic);
            }
            previous(info);
        }));
    });
}

/// libtest would take `process::exit(0)` in a step for a pass of all its tests. `cargo pac` sees that a result is
/// missing, and reports the status itself.
extern "C" fn fail_if_the_system_exits() {
    if (CATCHING.get() || pac_world::current_world().is_some()) && !owns_the_process() {
        let advice = "run `cargo pac` to find the sequence";
        let _ = writeln!(io::stderr(), "the system under test called `process::exit`; {advice}");
        std::process::abort();
    }
}

fn message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<&str>().copied();
    let text = text.or(payload.downcast_ref::<String>().map(String::as_str));
    crate::placeholders::conceal(text.unwrap_or("a value that is not text").to_owned())
}

/// `Err` is a panic that escaped `body`; `Ok(Some(_))` is one that `body` caught itself.
pub fn catch_panic(body: &mut dyn FnMut()) -> Result<Option<Panic>, Panic> {
    install_hook();
    let (outer, earlier) = (CATCHING.replace(true), LATEST.take());
    // A system that panicked is dropped and never seen again, so unwind safety is not at stake.
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    CATCHING.set(outer);
    let latest = LATEST.replace(earlier.filter(|_| outer));
    match result {
        Ok(()) => Ok(latest),
        // No hook runs for `resume_unwind`, and the system may have replaced ours.
        Err(payload) => {
            Err(latest.unwrap_or(Panic::new(message(&*payload), String::new(), Origin::Step)))
        }
    }
}

/// Hands a panic on to the [`catch_panic`] around the one that caught it.
pub(crate) fn note(panic: Panic) {
    const MOST_DISPLACED: usize = 16;
    let earlier = LATEST.replace(Some(panic));
    DISPLACED.with_borrow_mut(|all| all.extend(earlier.filter(|_| all.len() < MOST_DISPLACED)));
}

/// The panics on this thread that were caught, and that no [`catch_panic`] gives because a later one came.
pub(crate) fn take_displaced() -> Vec<Panic> {
    DISPLACED.take()
}
