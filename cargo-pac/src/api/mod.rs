//! The public methods of a type, what they do, and which of them a driver calls, read from source.
//!
//! Stable Rust has no way to ask the compiler. So names are resolved here, and what macros write
//! is not seen.

mod calls;
mod crates;
mod effects;
mod family;
mod fields;
mod index;
mod load;
mod lower;
mod methods;
mod paths;
mod signatures;
mod ty;

pub use calls::{ATTRIBUTE, Driver};
pub use crates::CrateSource;
pub use effects::{CallGraph, Effect, Effects, sleeps};
pub use family::{Family, Role, Site};
pub use index::{CrateId, DefId, Found, Index, ModuleId, Space};
pub use methods::{Block, Method, Receiver};
pub use ty::{Bound, Generics, Name, Param, Substitution, Ty};

use pac_engine::text::{counted, list};
use serde::{Deserialize, Serialize};

const MOST_NAMED: usize = 12;

/// A type's safe public methods, by whether a driver calls them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    #[serde(rename = "type")]
    pub type_name: String,
    pub called: Vec<String>,
    pub uncalled: Vec<String>,
}

impl Coverage {
    pub fn share(&self) -> f64 {
        self.called.len() as f64 / (self.called.len() + self.uncalled.len()).max(1) as f64
    }

    pub fn describe(&self) -> String {
        let all = counted(self.called.len() + self.uncalled.len(), "public method");
        let rest = match &self.uncalled[..] {
            [] => String::new(),
            names => format!(", and not {}", list(names, MOST_NAMED)),
        };
        format!("calls {} of the {all} of `{}`{rest}", self.called.len(), self.type_name)
    }
}
