//! What every stage speaks: actions, replies, the observation tree and machines.

mod compare;
mod ids;
mod machine;
mod named;
mod paths;
mod reply;
mod separators;
mod tree;
mod vocabulary;

pub use compare::Disagreement;
pub use ids::{NodeId, StateId, Symbol, Word};
pub use machine::{Form, Machine, Transition};
pub use named::Model;
pub use paths::Paths;
pub use reply::{Label, Outcome, Reply};
pub use separators::Separators;
pub use tree::{Conflict, Tree};
pub use vocabulary::{Interner, Vocabulary};
