//! Discovers a type's methods, what they do, and which type a driver tests.
//!
//! An [`Index`] parses crates and resolves their names. For `init`, the crates under test are read
//! after the compiler has expanded their macros, so the index has what the compiler has. That text is
//! plain Rust and has the bodies, which rustdoc's JSON lacks. Other commands read the files as they
//! are, which takes no compiler and gives places in those files.

mod bodies;
mod calls;
mod checks;
mod copies;
mod crates;
mod effects;
mod family;
mod fields;
mod index;
mod literals;
mod load;
mod lower;
mod methods;
mod paths;
mod signatures;
mod sizes;
mod traits;
mod ty;

pub use calls::{ATTRIBUTE, Driver};
pub use checks::Check;
pub use copies::Growth;
pub use crates::{CrateKind, CrateSource, Expander, Expansion, Externs};
pub use effects::{CallGraph, Effect, Effects, Reach, sleeps};
pub use family::{Family, Role, Site};
pub use fields::{Field, Style, Variant};
pub use index::{CrateId, DefId, Found, Index, ModuleId, Space, Visibility};
pub use load::ModuleFile;
pub use methods::{Block, Method, Receiver};
pub use paths::Paths;
pub use sizes::NumberUse;
pub use ty::{Bound, Generics, Name, Param, Substitution, Ty};
