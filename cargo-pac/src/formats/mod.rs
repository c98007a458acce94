//! Files that other tools write and read.

pub mod dot;
mod mermaid;
pub mod model;
pub mod text;
pub mod traces;
pub mod versioned;
