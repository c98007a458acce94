//! The sequences that showed something new, kept as starting points for more.

mod replies;
mod views;

pub use replies::{Atlas, common_replies, picky_kinds};
pub use views::Places;
