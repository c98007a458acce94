//! The sequences that showed something new, kept as starting points for more.
//!
//! `replies` and `views` each turn an execution into features, and `store` keeps them. Another source
//! of features needs only a [`Group`] of its own.

mod replies;
mod store;
mod views;

pub use replies::{ReplyFeatures, common_replies};
pub use store::{Corpus, Group, Interest, Sighting};
pub use views::add_views;
