//! Files that other tools write and read.

pub mod dot;
mod mermaid;
pub mod model;
pub mod traces;
pub mod versioned;
