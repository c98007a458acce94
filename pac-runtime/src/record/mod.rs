//! Turns what ordinary tests do into a suite.
//!
//! `cargo pac` runs each ordinary test in a process of its own, where recorded objects append to a
//! log. An adequacy test then reads those logs, and matches the calls to its driver's actions.

mod call;
mod log;
mod matching;
pub mod probes;
mod recorder;

pub use call::Call;
pub use log::{End, Event, Invocation, LOG_VARIABLE, Meaning, ObjectId, Pause, note_replay};
pub use matching::{Keys, Match, Matcher};
pub use probes::Probe;
pub use recorder::{Recorded, Recorder};
/// For generated code in a `no_std` crate.
pub use std::vec;

/// A test binary holds this text if one of its drivers has `recorded = ..`.
pub const RECORDED_MARK: &str = "__pac_wants_recording";
/// The feature that `cargo pac` turns on to record a package's tests.
pub const FEATURE: &str = "pac";

/// A type's path without its parameters, so that tests of `Queue<u8>` count for `Queue<char>`.
pub fn subject<T: ?Sized>() -> &'static str {
    let name = std::any::type_name::<T>();
    name.split('<').next().unwrap_or(name)
}
