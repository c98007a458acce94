//! The tests that make up a suite, and reading them from a trace file.

use crate::store::{Stored, Trace, read_text};
use crate::{Error, Outcome};
use serde::{Deserialize, Serialize};
use std::path::Path;

pub const DEFAULT_SUGGESTIONS: usize = 10;

/// The tests to score beside a driver.
#[derive(Clone)]
pub struct Suite {
    /// The tests of trace files. They demand a closed model.
    pub tests: Vec<SuiteTest>,
    /// The package's ordinary tests, if they were recorded. They can do without a closed model.
    pub recorded: Option<Vec<SuiteTest>>,
    pub most_suggestions: usize,
    /// Tests are suggested even if there are none yet.
    pub suggests_when_empty: bool,
    /// The file of sequences that the suite must stay as strong as.
    pub baseline: Option<Stored>,
}

impl Default for Suite {
    fn default() -> Self {
        Self {
            tests: Vec::new(),
            recorded: None,
            most_suggestions: DEFAULT_SUGGESTIONS,
            suggests_when_empty: false,
            baseline: None,
        }
    }
}

impl Suite {
    /// A suite that has lost its last test must still face its baseline.
    pub(crate) fn has_baseline(&self) -> bool {
        self.baseline.as_ref().is_some_and(|baseline| baseline.path.exists())
    }
}

/// What a test did to one object. A test with several objects is several of these, of one name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SuiteTest {
    pub name: String,
    pub actions: Vec<String>,
    /// What the test saw, if that is known: one for each action, or one for them all.
    pub outcomes: Option<Vec<Outcome>>,
    /// If it was recorded, the index of its first own call. A clone's earlier steps are its original's.
    pub called_from: Option<usize>,
}

impl SuiteTest {
    /// Reads the tests in a trace file. A test without a `name` is named for its line.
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
