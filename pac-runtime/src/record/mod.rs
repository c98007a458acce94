//! Turns what ordinary tests do into a suite.
//!
//! `cargo pac` runs each ordinary test in a process of its own, where recorded objects append to a
//! log. An adequacy test then reads those logs, and matches the calls to its driver's actions.

mod call;
mod log;
mod matching;
pub mod probes;
mod recorder;
mod traces;

pub use call::Call;
pub use log::{LOG_VARIABLE, Meaning, Pause, note_replay};
pub use probes::Probe;
pub use recorder::{Recorded, Recorder};
pub use traces::{RecordedTest, Recording, load};

/// A test binary holds this text if one of its drivers has `recorded = ..`.
pub const RECORDED_MARK: &str = "__pac_wants_recording";
/// The feature that `cargo pac` turns on to record a package's tests.
pub const FEATURE: &str = "pac";

/// What `recorded = T` expands to.
pub fn wanted<T: ?Sized>(mut adequacy: crate::Adequacy) -> crate::Adequacy {
    std::hint::black_box(RECORDED_MARK);
    adequacy.plan.recorded = Some(subject::<T>());
    adequacy
}

/// A type's path without its parameters, so that tests of `Queue<u8>` count for `Queue<char>`.
fn subject<T: ?Sized>() -> &'static str {
    let name = std::any::type_name::<T>();
    name.split('<').next().unwrap_or(name)
}
