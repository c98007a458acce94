//! One file for each command: its flags, and the steps that it takes.

pub mod bounds;
pub mod test;
