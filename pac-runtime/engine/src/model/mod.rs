//! What every stage speaks: actions, replies, views, the observation tree and machines.

mod case;
mod compare;
mod components;
mod form;
mod ids;
mod kinds;
mod machine;
mod named;
mod paths;
mod picked;
mod reply;
mod reply_class;
mod separators;
mod tree;
mod view;
mod vocabulary;

pub use case::Case;
pub use components::Components;
pub use form::Form;
pub use ids::{Kind, MOST_ACTIONS, NodeId, StateId, Symbol, Word};
pub use kinds::{ARGUMENTS, Argument, Kinds, variant_of};
pub use machine::{Machine, Transition};
pub use named::Model;
pub use paths::Paths;
pub use picked::{Picked, PickedBy};
pub use reply::{Label, Outcome, Reply};
pub use reply_class::ReplyClasses;
pub use separators::Separators;
pub use tree::{Conflict, Tree};
pub use view::{Field, View};
pub use vocabulary::{Interner, Vocabulary};
