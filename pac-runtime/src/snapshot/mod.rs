//! Behaviour kept in a committed file, and compared with what the system does now.
//!
//! It has two parts, and either may be missing. An automaton holds outcomes and outputs, where the
//! model closed. Pins hold the answers to fixed walks, values included, and need no model.
//!
//! The `README.md` beside this file has the method.

mod automaton;
mod file;
mod pins;

pub use automaton::Automaton;
pub(crate) use pins::PinnedWalks;
pub use pins::{Pins, Pool};

use crate::model::{Form, Model};
use crate::report::Difference;

/// The contents of a snapshot file.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub version: Version,
    pub form: Form,
    /// The `max_len` under which it was taken.
    pub depth: Option<usize>,
    pub actions: Pool,
    pub automaton: Option<Automaton>,
    pub pins: Option<Pins>,
    /// Its text has a secret of this environment, as only one before version 3 can.
    pub holds_secret: bool,
}

/// The version of a snapshot's format. Older files are compared as they were when they were
/// written.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Version {
    /// It has only an automaton.
    First,
    /// The order of what is in braces never counts.
    Second,
    Third,
}

impl Version {
    pub const LATEST: Self = Self::Third;
}

/// How the system now differs from its snapshot.
#[derive(Default)]
pub struct Comparison {
    /// Shortest first.
    pub changes: Vec<Difference>,
    /// What is not known of the first change.
    pub doubt: Option<Doubt>,
    pub added: Vec<String>,
    /// Old and new names of actions that behave alike.
    pub renamed: Vec<(String, String)>,
    /// Sequences that differed only in what varies from run to run.
    pub unsteady: usize,
    /// The file has a value where the system now gives a secret, as only one before version 3 can.
    pub holds_secret: bool,
}

/// Why a change can't be shown with the answer that the system gave before.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    /// The old answer was only inferred, so the snapshot may have been wrong all along.
    Inferred,
    /// The old answers are known only by their digest.
    Digested,
}

const NO_SUCH_ACTION: &str = "no such action";

impl Snapshot {
    pub fn model(&self) -> Option<&Model> {
        self.automaton.as_ref().map(|automaton| &automaton.model)
    }
}
