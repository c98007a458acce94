//! Small state machines. Their adequacy tests are in `tests/`.

pub mod door;
pub mod number;
pub mod pin_pad;
pub mod ssh;
