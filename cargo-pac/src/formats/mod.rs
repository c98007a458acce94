//! Files that other tools write and read.

pub mod dot;
pub mod export;
mod mermaid;
pub mod traces;
