//! The files that users keep.

mod files;
mod header;
pub mod model;
mod sequences;
mod stored;
mod trace;

pub use files::{
    copy_atomically, is_own_stream, read_text, read_text_from, resolve, write_atomically,
};
pub use header::Header;
pub use sequences::SequenceFile;
pub use stored::{Stored, is_ci};
pub use trace::Trace;
