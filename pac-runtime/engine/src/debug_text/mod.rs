//! Reads `Debug` text, which is all that the engine knows of users' actions, values and views.
//!
//! [`Tokens`] divides any text, [`Node::parse`] builds a tree of those tokens, and [`atoms`] reads
//! the numbers, words and strings in a leaf. A snapshot stores paths into the tree, so how a text is
//! divided is part of the file format.

mod leaf;
mod tokens;
mod tree;

pub use leaf::{Atom, atoms, nanoseconds, quoted_length};
pub use tokens::{NodeKind, Token, Tokens};
pub use tree::Node;
