//! Records what ordinary tests do to a type.
//!
//! `cargo pac` runs each ordinary test in a process of its own, where recorded objects append to a
//! log. An adequacy test then reads those logs as a suite.

mod logs;
mod matching;

pub use logs::{RecordedTest, Recording, read_log};
pub use matching::{Keys, Match, Matcher};
pub use pac_engine::recorder::*;

/// A test binary holds this text if one of its drivers has `recorded = ..`.
pub const RECORDED_MARK: &str = "__pac_wants_recording";
/// The feature that `cargo pac` turns on to record a package's tests.
pub const FEATURE: &str = "pac";
/// The root of the recorder's source, from the root of `pac-engine`'s.
pub const RECORDER_SOURCE: &str = "recorder/mod.rs";
