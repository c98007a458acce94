//! The L# algorithm (Vaandrager, Garhewal, Rot and Wißmann, 2022), which makes a model that agrees with
//! the whole observation tree.

mod basis;
mod counterexample;
mod fingerprint;
mod separate;

pub use basis::{Basis, Branch, Frontier};
pub use separate::{Limits, separate};
