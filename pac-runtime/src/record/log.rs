//! One test's log. Each event is written at once, so a leak, a panic or an abort loses none.

use crate::Outcome;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// Names the log. Without it, nothing is recorded.
pub const LOG_VARIABLE: &str = "PAC_RECORD";

/// Starts the text of an argument that is known only by its hash.
pub const KEY_MARK: char = '\0';

static LOG: LazyLock<Option<File>> = LazyLock::new(|| {
    let path = std::env::var_os(LOG_VARIABLE)?;
    let file = File::options().append(true).create(true).open(&path);
    Some(file.unwrap_or_else(|error| panic!("could not record to {}: {error}", path.display())))
});
static PAUSES: AtomicUsize = AtomicUsize::new(0);

/// Unique among a test's process and those that it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObjectId(pub u64);

/// What a method's signature, or its mapping, says of its calls.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Meaning {
    Reads,
    Mutates,
    /// With `{N}` for the text of argument N.
    Action(Cow<'static, str>),
    Ignored,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Invocation {
    pub method: Cow<'static, str>,
    pub meaning: Meaning,
    /// `None` for one with neither `Debug` nor `Hash`, or too long to be part of an action's name.
    pub arguments: Vec<Option<String>>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum End {
    Returned(Outcome),
    Panicked,
    /// Its future was dropped.
    Cancelled,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    Called { subject: Cow<'static, str>, object: ObjectId, call: Invocation, end: End },
    Cloned { original: ObjectId, clone: ObjectId },
    Replayed { subject: String, driver: String, actions: Vec<String> },
}

pub fn is_on() -> bool {
    LOG.is_some() && PAUSES.load(SeqCst) == 0
}

pub fn write(event: &Event) {
    let Some(mut file) = LOG.as_ref() else { return };
    // One write to a file in append mode, so that threads and processes don't mix their lines.
    let written = (serde_json::to_string(event).map_err(std::io::Error::from))
        .and_then(|line| file.write_all((line + "\n").as_bytes()));
    if let Err(error) = written
        && !std::thread::panicking()
    {
        panic!("could not record a call: {error}");
    }
}

/// A replay is known by its actions, which need no matching.
pub fn note_replay(subject: Option<&str>, driver: &str, actions: &[&str]) {
    if let Some(subject) = subject.filter(|_| is_on()) {
        let actions = actions.iter().map(ToString::to_string).collect();
        write(&Event::Replayed { subject: subject.into(), driver: driver.into(), actions });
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
