//! The panics of users' code: catching them quietly, and telling one from another.

mod catching;
mod panic;

pub(crate) use catching::{add_thread_panic, note, take_displaced, take_thread_panics};
pub use catching::{catch_panic, own_the_process, owns_the_process};
pub use panic::{Origin, Panic, wording};
