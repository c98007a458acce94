//! Scores tests that people wrote, against the model that the driver's own test learned.

mod observe;
mod ratchet;
mod score;
mod strength;
mod suggest;

pub use observe::Observed;
pub use ratchet::{Baseline, Ratchet};
pub use score::{SuiteReport, Untested, assess};

use crate::Outcome;
use serde::{Deserialize, Serialize};

const DEFAULT_SUGGESTIONS: usize = 10;

#[derive(Clone, Debug)]
pub struct Suite {
    pub tests: Vec<SuiteTest>,
    /// Tests that are already known to be of no use here.
    pub set_aside: Vec<SetAside>,
    pub most_suggestions: usize,
}

impl Default for Suite {
    fn default() -> Self {
        Self { tests: Vec::new(), set_aside: Vec::new(), most_suggestions: DEFAULT_SUGGESTIONS }
    }
}

/// What a test did to one object. A test with several objects is several of these, of one name.
#[derive(Clone, Debug, PartialEq)]
pub struct SuiteTest {
    pub name: String,
    pub actions: Vec<String>,
    /// What the test saw, if that is known: one for each action, or one for them all.
    pub outcomes: Option<Vec<Outcome>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetAside {
    pub name: String,
    pub why: String,
}
