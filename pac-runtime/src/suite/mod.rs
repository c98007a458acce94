//! Scores tests that people wrote, against the model that the driver's own test learned.

mod gaps;
mod observe;
mod ratchet;
mod report;
mod score;
mod strength;
mod suggest;

pub use gaps::{name_apart, snake_case};
pub use observe::Observed;
pub use ratchet::{Baseline, Ratchet};
pub use report::{SuiteModel, SuiteReport, Untested};
pub use score::assess;
pub use suggest::tour;

use crate::store::{Trace, read_text};
use crate::{Error, Outcome};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const DEFAULT_SUGGESTIONS: usize = 10;

#[derive(Clone, Debug)]
pub struct Suite {
    pub tests: Vec<SuiteTest>,
    pub recorded: Option<Recorded>,
    pub most_suggestions: usize,
}

impl Default for Suite {
    fn default() -> Self {
        Self { tests: Vec::new(), recorded: None, most_suggestions: DEFAULT_SUGGESTIONS }
    }
}

/// The package's ordinary tests, as far as their calls are listed actions.
#[derive(Clone, Debug, Default)]
pub struct Recorded {
    pub tests: Vec<SuiteTest>,
    /// Tests that went on past their part in `tests`.
    pub cut_short: Vec<SetAside>,
    pub failed: Vec<String>,
    pub calls: usize,
    /// Those of constructors, and those of getters that are no action.
    pub builds: usize,
    pub passed_over: usize,
    /// Whether the user has said which action each method is, as under `recorded`.
    pub is_mapped: bool,
}

/// What a test did to one object. A test with several objects is several of these, of one name.
#[derive(Clone, Debug, PartialEq)]
pub struct SuiteTest {
    pub name: String,
    pub actions: Vec<String>,
    /// What the test saw, if that is known: one for each action, or one for them all.
    pub outcomes: Option<Vec<Outcome>>,
    /// If it was recorded, its first own call. A clone has its original's steps before that.
    pub called_from: Option<usize>,
}

impl SuiteTest {
    /// The tests in a trace file. One without a `name` is named for its line.
    pub fn read(path: &Path) -> Result<Vec<Self>, Error> {
        Self::parse(&read_text(path)?, path)
    }

    /// As [`Self::read`], from the file's text. `path` only names the file in errors.
    pub fn parse(text: &str, path: &Path) -> Result<Vec<Self>, Error> {
        let test = |(line, number): (&str, usize)| {
            let mut trace = Trace::parse(line).map_err(|cause| Error::line(path, number, cause))?;
            trace.actions.truncate(trace.outcomes.as_ref().map_or(usize::MAX, Vec::len));
            Ok(Self {
                outcomes: trace.said(),
                name: trace.name.unwrap_or_else(|| format!("line {number}")),
                actions: trace.actions,
                called_from: None,
            })
        };
        let tests: Vec<Self> = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
            .map(test)
            .collect::<Result<_, _>>()?;
        if tests.is_empty() { Err(Error::file(path, "the file holds no trace")) } else { Ok(tests) }
    }
}

/// A trace, or the end of one, that earns no score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetAside {
    pub name: String,
    pub why: String,
}
