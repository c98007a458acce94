//! The files that users keep.

mod files;
mod trace;

pub use files::{read_text, write_atomically};
pub use trace::{Trace, TraceWriter};
