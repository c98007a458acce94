//! One test's log. Each event is written at once, so a leak, a panic or an abort loses none.

use super::{End, Event, Invocation};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, PoisonError};

/// Names the log. Without it, nothing is recorded.
pub const LOG_VARIABLE: &str = "PAC_RECORD";
/// The most calls to record on one subject.
pub const LIMIT_VARIABLE: &str = "PAC_RECORD_LIMIT";
/// If it is set, a driver's calls are recorded too.
pub const DRIVER_VARIABLE: &str = "PAC_RECORD_DRIVER";
/// The name of the threads on which drivers run.
pub const DRIVER_THREAD: &str = "pac-driver";

/// This process's log file, with the settings that `cargo pac` passed in the environment.
struct Log {
    file: File,
    limit: Option<usize>,
    has_driver: bool,
}

static LOG: LazyLock<Option<Log>> = LazyLock::new(|| {
    let path = env::var_os(LOG_VARIABLE)?;
    let file = File::options().append(true).create(true).open(&path);
    Some(Log {
        file: file
            .unwrap_or_else(|error| panic!("could not record to {}: {error}", path.display())),
        limit: env::var(LIMIT_VARIABLE).ok().and_then(|limit| limit.parse().ok()),
        has_driver: env::var_os(DRIVER_VARIABLE).is_some(),
    })
});
static PAUSES: AtomicUsize = AtomicUsize::new(0);
/// By subject, if there is a limit.
static CALLS: Mutex<BTreeMap<&str, usize>> = Mutex::new(BTreeMap::new());
/// Past the limit, how the calls of each subject and method have ended.
static LATE: Mutex<BTreeSet<(&str, Cow<str>, u8)>> = Mutex::new(BTreeSet::new());

pub fn is_on() -> bool {
    // The engine can't pause a copy of this module that is a crate of its own.
    let is_driver =
        || PAUSES.load(SeqCst) > 0 || std::thread::current().name() == Some(DRIVER_THREAD);
    LOG.as_ref().is_some_and(|log| log.has_driver || !is_driver())
}

/// Counts one more call, and says whether it is within the limit.
pub fn has_room(subject: &'static str) -> bool {
    let Some(limit) = LOG.as_ref().and_then(|log| log.limit) else { return true };
    let mut calls = CALLS.lock().unwrap_or_else(PoisonError::into_inner);
    let count = calls.entry(subject).or_default();
    *count += 1;
    if *count == limit + 1 {
        write(&Event::Full { subject: subject.into() });
    }
    *count <= limit
}

/// Whether a call past the limit is the first of its method to end so.
pub fn is_news(subject: &'static str, call: &Invocation, end: End) -> bool {
    let mut late = LATE.lock().unwrap_or_else(PoisonError::into_inner);
    late.insert((subject, call.method.clone(), end as u8))
}

pub fn write(event: &Event) {
    let Some(mut file) = LOG.as_ref().map(|log| &log.file) else { return };
    // One write to a file in append mode, so that threads and processes don't mix their lines.
    if let Err(error) = file.write_all(crate::secrets::conceal(event.line()).as_bytes())
        && !std::thread::panicking()
    {
        panic!("could not record a call: {error}");
    }
}

/// A replay is known by its actions, which need no matching.
pub fn note_replay(subject: Option<&str>, driver: &str, actions: &[&str]) {
    if is_on() {
        let (subject, driver) = (subject.unwrap_or_default().into(), driver.into());
        let actions = actions.iter().map(ToString::to_string).collect();
        write(&Event::Replayed { subject, driver, actions });
    }
}

/// Keeps a driver's executions out of the log. It covers the process, which runs only one test,
/// since a driver may start threads of its own.
pub struct Pause(());

impl Pause {
    pub fn begin() -> Self {
        PAUSES.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        PAUSES.fetch_sub(1, SeqCst);
    }
}
