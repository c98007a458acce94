//! Learns automata of a system, and tests them against it.

mod control_model;
mod equivalence;
mod lsharp;
mod mealy;
mod model_walks;
mod passive;
mod size;

pub use control_model::ControlModel;
pub use mealy::{Closure, Depth, MealyLearner, Stage};
pub use model_walks::{LONG_WALK, Walks};
pub use passive::Blind;
pub use size::{Size, growth::Growth};
