//! Files that other tools write and read.

pub mod dot;
mod mermaid;
pub(crate) mod model;
pub(crate) mod text;
pub(crate) mod traces;
pub(crate) mod versioned;
