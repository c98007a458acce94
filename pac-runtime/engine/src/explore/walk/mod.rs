//! Generates random walks, over listed actions and over actions with drawn arguments.

mod drawn;
mod generator;
mod listed;

pub use drawn::Drawn;
pub use generator::{Spread, WalkGenerator, Walker, walk_length};
pub use listed::Listed;
