//! The engine of [`pac-runtime`](https://docs.rs/pac-runtime): all that runs for each step of a system.
//!
//! Depend on that crate. Nothing here is promised, except through its re-exports.

pub mod action;
pub mod collections;
pub mod coverage;
pub mod data;
pub mod debug_text;
pub mod encoded_secrets;
#[warn(missing_docs)]
mod error;
pub mod exec;
pub mod explore;
pub mod files;
pub mod guards;
pub mod holdout;
pub mod infer;
pub mod json;
pub mod laws;
pub mod literals;
pub mod model;
pub mod options;
pub mod panics;
pub mod parallel;
pub mod placeholders;
pub mod random;
pub mod recorder;
pub mod rules;
pub mod secrets;
pub mod sync;
pub mod system;
pub mod text;
pub mod values;
mod variants;
mod warning;

pub use error::Error;
pub use warning::Warning;
