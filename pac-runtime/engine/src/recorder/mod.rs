//! What a recorded type calls. It uses nothing but `std` and `secrets`, since `cargo pac --existing-tests` builds
//! it as a crate of its own, for libraries that don't depend on this one.

mod call;
mod event;
mod identity;
mod log;
pub mod probes;

pub use call::Call;
pub use event::{Called, End, Event, Invocation, KEY_MARK, Meaning, ObjectId};
pub use identity::{Recorded, Recorder};
pub use log::{DRIVER_THREAD, DRIVER_VARIABLE, LIMIT_VARIABLE, LOG_VARIABLE, Pause, note_replay};
pub use probes::Probe;
/// For generated code in a `no_std` crate.
pub use std::vec;

/// A type's path without its parameters, so that tests of `Queue<u8>` count for `Queue<char>`.
pub fn subject<T: ?Sized>() -> &'static str {
    let name = std::any::type_name::<T>();
    name.split('<').next().unwrap_or(name)
}
