//! The files that users keep.

pub mod faults;
mod files;
mod header;
mod trace;

pub use files::{read_text, write_atomically};
pub use header::Header;
pub use trace::{Trace, TraceWriter};
