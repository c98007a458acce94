//! Small tools for drivers: for iterators, futures, closures, paths and dependencies.
//!
//! The drivers that `cargo pac init` writes use them, and so may one that you write.

mod arguments;
mod futures;
mod results;
mod scratch;

pub(crate) use arguments::examples_taken;
pub use arguments::{StableHasher, choose, first_valid, may_skip, require};
pub(crate) use futures::yield_now;
pub use futures::{awaited, may_panic_async, polled, ready};
pub use pac_engine::laws::Counted;
pub use pac_engine::system::{Stub, constant, panics_as_documented, times_before};
pub use results::{
    Bump, Hint, Shown, bump, from_ends, from_front, hash, joined, shown, through_json, to_json,
};
pub use scratch::{new_scratch_file, new_scratch_folder, scratch_file, scratch_folder};
