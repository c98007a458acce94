//! Files that other tools write and read.

pub mod dot;
