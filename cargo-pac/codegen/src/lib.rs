//! Reads Rust source, and writes the drivers of `cargo pac init`.
//!
//! A driver is made in three steps. [`api`] discovers a type's methods, [`plan`] decides how to call
//! each of them, and [`print`](mod@print) writes that plan as Rust. This crate starts no process and
//! writes no file, and it does not know the engine.

pub mod api;
pub mod plan;
pub mod print;
pub mod source;
#[cfg(test)]
mod testing;
