//! Chooses what to execute. However it does that, the hold-out's bound stays valid.

mod basis;
mod blind;
mod closing;
mod counterexample;
mod effort;
pub mod growth;
mod separate;
pub mod shrink;
mod steered;
mod tours;
mod walks;

pub use blind::two_sets;
pub use closing::repeats;
pub use steered::{Explorer, Stage};
pub use walks::{LONG_WALK, Walks};
