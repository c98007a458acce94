//! Chooses what to execute. However an explorer does that, the hold-out's bounds stay valid.
//!
//! | module | job |
//! |---|---|
//! | `effort`, `findings`, `explorer` | how hard each phase looks, what it finds, and the trait that the pipeline calls |
//! | `walk`, `corpus` | random walks, and the sequences that showed something new |
//! | `search` | looks for faults and for new behaviour |
//! | `learn` | learns automata, and tests them against the system |
//! | `approximate` | joins the two: it learns a control model, searches from its states, and has guards learned |
//!
//! `search` and `learn` do not import each other. The `README.md` beside this file has the method.

mod approximate;
mod corpus;
mod effort;
mod explorer;
mod findings;
mod learn;
mod search;
pub mod shrink;
mod walk;

pub use approximate::{Container, GuardLearner};
pub use effort::Effort;
pub use explorer::{Explorer, Proposal};
pub use findings::{Closure, Depth, Findings, Growth, Sampled, Size, Stage, Survey};
pub use learn::{LONG_WALK, MealyLearner, PassiveLearner, Walks};
pub use search::{
    ArgumentSearch, CoverageSearch, RandomSearch, ReachabilitySearch, follow_view,
    search_past_faults, vary_deep_calls,
};
pub use walk::WalkGenerator;
