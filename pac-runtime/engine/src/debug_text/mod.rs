//! Reads `Debug` text, which is all that the engine knows of users' actions, values and views.
//!
//! [`Node::parse`] gives the structure of any text, and [`atoms`] reads the numbers, words and strings
//! in a leaf of that tree.

mod leaf;
mod tree;

pub use leaf::{Atom, atoms, nanoseconds, quoted_length};
pub use tree::{Node, NodeKind};
