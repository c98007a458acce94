//! Users' actions: listed, drawn, or picked from what earlier calls returned.

#[warn(missing_docs)]
mod actions;
mod definition;
#[doc(hidden)]
pub mod fields;
#[warn(missing_docs)]
mod handles;
#[warn(missing_docs)]
mod moment;
mod naming;
mod standard;
#[warn(missing_docs)]
mod time_step;

pub use actions::{Actions, DrawnType, Resolved};
pub use definition::{Action, name_of};
pub(crate) use handles::picks;
pub use handles::{Handles, Pick, PickOr};
pub use moment::Moment;
pub use time_step::TimeStep;
