//! Looks for a sequence that a model gets wrong. This stands in for the equivalence query of active
//! learning, which no real system can answer.

mod after_loops;
mod check;
mod cycles;
mod deep;
mod distant_pairs;
mod moving_walks;
mod oracle;
mod questions;
mod similar_states;
mod tours;
mod trap;
mod triples;

pub use oracle::{EquivalenceOracle, Hypothesis};
