//! Learns automata of a system, and tests them against it.
//!
//! `mealy` is the loop of active learning: `lsharp` makes a model, `equivalence` looks for a sequence
//! that it gets wrong, and `size` decides when there are too many states to go on.

mod control_model;
mod equivalence;
mod lsharp;
mod mealy;
mod model_walks;
mod parts;
mod passive;
mod size;
mod wide;

pub use control_model::ControlModel;
pub use mealy::MealyLearner;
pub use model_walks::{LONG_WALK, Walks};
pub use passive::PassiveLearner;
