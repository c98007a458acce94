//! The crates of a build: where each one's source is, and how it was configured.

use crate::source::Conditions;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The root file of each crate that another can name, by that name.
pub type Externs = BTreeMap<String, PathBuf>;

/// One crate, as cargo compiled it.
#[derive(Clone)]
pub struct CrateSource {
    /// As code names it, unless it is renamed.
    pub name: String,
    pub root: PathBuf,
    pub kind: CrateKind,
    pub is_2015: bool,
    pub conditions: Conditions,
    /// Known only for the workspace's own test targets. A library's dependencies are found by name.
    pub externs: Option<Externs>,
    /// It is read as the compiler sees it, with its macros expanded, and not from its files.
    pub is_expanded: bool,
}

/// What a crate is compiled as.
#[derive(Clone, Copy, PartialEq)]
pub enum CrateKind {
    Library,
    /// A library with its unit tests.
    LibraryTests,
    /// A program with its unit tests.
    BinaryTests,
    /// An integration test or an example, so none of it is the code under test.
    Test,
}

/// A crate's whole source, after the compiler has applied its `cfg`s, macros and `include!`s.
pub struct Expansion {
    pub text: String,
    pub externs: Externs,
}

/// Asks the compiler for a crate's [`Expansion`]. `Err` says why there is none.
pub type Expander = std::rc::Rc<dyn Fn(&CrateSource) -> Result<Expansion, String>>;
