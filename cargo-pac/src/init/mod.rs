//! `cargo pac init`: the work around `pac-codegen`, which plans and prints a driver.
//!
//! `sources` checks the package and has its macros expanded, `subject` finds the type, and `place` makes
//! the driver's file. `compile` then compiles the driver until it holds. Nothing that is written is run.

mod compile;
mod create;
mod expand;
mod origin;
mod place;
mod project;
mod sources;
mod subject;
mod update;

pub use expand::expand_crate;
pub use project::{Project, Targets};
pub use sources::Sources;

use crate::api::{DefId, Index};
use crate::coverage::ApiCoverage;
use pac_codegen::plan::Plan;
use std::path::PathBuf;

/// What `init` did for one driver.
#[derive(Default)]
pub struct Written {
    pub path: PathBuf,
    /// The user's file that got a `mod` line for it.
    pub declared_in: Option<PathBuf>,
    /// The driver's name.
    pub test: String,
    pub coverage: Option<ApiCoverage>,
    /// How many laws the driver enforces, if it is new.
    pub laws: usize,
    /// The arguments of which it has only one value.
    pub constants: Vec<String>,
    /// The variants of its arguments that it never passes.
    pub undrawn: Vec<String>,
    /// The methods and the variants that an update added.
    pub added: Vec<String>,
    /// The options that an update added to its attribute.
    pub options: Vec<&'static str>,
    /// What was added to the manifest, each in words.
    pub dependencies: Vec<String>,
}

/// The methods of `def` that the arms of `plan` call, with those that were `called` before.
fn coverage(index: &Index, def: DefId, plan: &Plan, called: &[String]) -> Option<ApiCoverage> {
    let planned = plan.called(def);
    let owed = Some(index.owed_methods(def)).filter(|it| !it.is_empty())?;
    let (called, uncalled) =
        owed.into_iter().partition(|it| planned.contains(it) || called.contains(it));
    Some(ApiCoverage { type_name: index.name(def).to_owned(), called, uncalled })
}

/// `text`, with Windows line ends if the user's file `model` has those.
fn with_line_ends_of(model: &str, text: String) -> String {
    if model.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}
