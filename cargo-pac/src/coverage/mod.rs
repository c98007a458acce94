//! Measures how much of its type's code each test runs.
//!
//! 1. `subject` reads from the source which type a driver tests, and which functions its methods can reach.
//! 2. `instrument` has the packages of that type and of the driver built with `-Cinstrument-coverage`.
//! 3. `mapping` reads each function's regions from the test binary. They also guide the test's search.
//! 4. Each test process leaves its counts, from which `code` and `api` make the figures.

mod api;
mod code;
mod instrument;
mod mapping;
mod names;
mod subject;

pub use api::ApiCoverage;
pub use code::{CodeCoverage, FileCoverage, merged, ranges, unreached_changes};
pub use instrument::Instrumentation;
pub use subject::Subject;

use crate::gate::{TestId, TestResult};
use anyhow::{Context, Result};
use mapping::{Counts, Mapping};
use pac_engine::Warning;
use pac_engine::files::write_atomically;
use pac_engine::sync::lock;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The measuring of one run's tests.
pub struct Measurement {
    /// Where each process leaves its counts. `Err` says why nothing is measured.
    profiles: Result<PathBuf, String>,
    subjects: BTreeMap<TestId, Subject>,
    /// By test binary.
    mappings: BTreeMap<PathBuf, Result<Mapping, String>>,
    /// Each test binary with each library that has been added to its mapping.
    libraries: BTreeSet<(PathBuf, PathBuf)>,
    /// By test, the counts of its processes so far.
    counts: Mutex<BTreeMap<TestId, Result<Counts, String>>>,
}

impl Measurement {
    pub fn new(profiles: Result<PathBuf, String>, subjects: BTreeMap<TestId, Subject>) -> Self {
        Self {
            profiles,
            subjects,
            mappings: BTreeMap::new(),
            libraries: BTreeSet::new(),
            counts: Mutex::default(),
        }
    }

    pub fn why_not(&self) -> Option<&str> {
        self.profiles.as_ref().err().map(String::as_str)
    }

    /// Reads the test's binary, and writes the regions that guide the test to `table`.
    pub fn prepare(&mut self, test: &TestId, binary: &Path, table: &Path) -> Result<()> {
        let Some(subject) = self.subjects.get(test).filter(|_| self.profiles.is_ok()) else {
            return Ok(());
        };
        let read = || Mapping::read(binary).map_err(|error| format!("{error:#}"));
        let entry = self.mappings.entry(binary.to_owned()).or_insert_with(read);
        if let (Ok(mapping), Some(rlib)) = (&mut *entry, &subject.rlib)
            && self.libraries.insert((binary.to_owned(), rlib.clone()))
            && let Err(error) = mapping.add_library(rlib)
        {
            *entry = Err(format!("{} could not be read: {error:#}", rlib.display()));
        }
        if let Ok(mapping) = entry
            && let Some(regions) = mapping.region_table(|function| subject.is_guided_by(function))
        {
            write_atomically(table, &regions.to_string())
                .context("could not pass the regions to the test")?;
        }
        Ok(())
    }

    /// Takes in what a process of the test has left.
    pub fn collect(&self, test: &TestId, process: u32) {
        let Ok(folder) = &self.profiles else { return };
        let file = instrument::profile_of(folder, &process.to_string());
        let read = Counts::read(&file).map_err(|error| format!("{error:#}"));
        let _ = std::fs::remove_file(file);
        let mut all = lock(&self.counts);
        match (all.get_mut(test), read) {
            (Some(Ok(earlier)), Ok(counts)) => earlier.add(counts),
            (_, read) => _ = all.insert(test.clone(), read),
        }
    }

    /// Drops the counts that the test has so far.
    pub fn forget(&self, test: &TestId) {
        lock(&self.counts).remove(test);
    }

    /// Adds the figures to `result`, from the counts since they were last taken. `shows_source` is for a page.
    pub fn complete(&self, result: &mut TestResult, binary: &Path, shows_source: bool) {
        let (Some(subject), false) = (self.subjects.get(&result.id()), result.is_error) else {
            return;
        };
        let counts = lock(&self.counts).remove(&result.id());
        let measure = || {
            self.profiles.as_ref().map_err(String::clone)?;
            let mapping = self
                .mappings
                .get(binary)
                .ok_or("the test was not prepared")?
                .as_ref()
                .map_err(String::clone)?;
            let counts = counts.ok_or("no process of the test came to its end")??;
            let code = CodeCoverage::of(subject, mapping, &counts, shows_source);
            let code = code.ok_or_else(|| {
                format!("the test binary has no counters for the code of `{}`", subject.name)
            })?;
            Ok::<_, String>((code, ApiCoverage::of(subject, mapping, &counts)))
        };
        match measure() {
            Ok((code, api)) => (result.code, result.api) = (Some(code), api),
            Err(why) => result.unmeasured = Some(why),
        }
        if let Some(news) = result.api.as_ref().and_then(|it| it.describe_new(subject)) {
            result.report.warn(Warning::NewMethod, &news);
        }
    }
}
