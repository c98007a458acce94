//! What every reader of users' Rust source needs: parsing, modules' files, imports, `cfg`, and edits.

mod conditions;
mod edits;
mod imports;
mod modules;
mod syntax;

pub use conditions::{Conditions, Presence};
pub use edits::Edits;
pub use imports::{Import, imports};
pub use modules::ModuleFolders;
pub use syntax::{
    arguments, attributes, bound_names, has_attribute, is_mark, is_self, parameter_name,
    parameters, parse, segments, text_of,
};
