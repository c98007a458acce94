//! Keeps the secrets of the environment out of files and reports.
//!
//! Text from the system under test goes through [`conceal`] as soon as it is taken, so nothing
//! further on ever holds a secret. The recorder is built with this module and `std` alone, so these
//! files import nothing else, and name each other by `super`.

mod conceal;
mod parts;
mod stand_in;
mod variables;

pub use conceal::{Placeholder, conceal, longest, placeholders, replace_word, unquoted};
pub use stand_in::stand_ins;
pub use variables::unset_in;
