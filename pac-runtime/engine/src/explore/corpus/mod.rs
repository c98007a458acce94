//! The sequences that showed something new, kept as starting points for more.
//!
//! `replies` and `views` each turn an execution into features, and `store` keeps them. Code coverage
//! needs only a [`Group`] of its own, since an execution gives its features as they are.

mod replies;
mod store;
mod views;

pub use replies::{ReplyFeatures, common_replies};
pub use store::{Corpus, Group, Interest, Sighting};
pub use views::add_views;
