//! The files that users keep.

mod files;

pub use files::{read_text, write_atomically};
