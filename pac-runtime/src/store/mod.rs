//! The files that users keep.

mod header;
pub mod model;
mod sequences;
mod stored;
mod trace;

pub use header::Header;
pub use pac_engine::files::{read_text, write_atomically};
pub use sequences::{Sequence, parse_sequence, parse_sequences};
pub use stored::{Stored, is_ci};
pub use trace::Trace;
