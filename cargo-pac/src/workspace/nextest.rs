//! Lets nextest start the tests. What counts is still the result that each listed test leaves.

use super::process;
use super::{Session, Test};
use crate::cargo::{self, Config, TestRunner};
use crate::exit::NothingRan;
use crate::gate::{TestId, TestResult};
use crate::interrupt::{self, Interruptible};
use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use pac_runtime::__protocol::{MARK, REQUEST_VARIABLE, Response};
use std::process::Stdio;

/// These overrule nextest's configuration, so that each test runs exactly once.
const EACH_ONCE: [&str; 5] = [
    "--retries=0",
    "--no-fail-fast",
    "--ignore-default-filter",
    "--run-ignored=all",
    "--failure-output=never",
];
/// A command line on Windows holds 32,767 characters.
const MOST_FILTER_BYTES: usize = if cfg!(windows) { 28_000 } else { 200_000 };
/// Nextest's exit status when it ran the tests and some failed.
const TESTS_FAILED: i32 = 100;

impl Session<'_> {
    /// The results, and what nextest saw go wrong that they don't show.
    pub fn run_by_nextest(&self, tests: &[Test]) -> Result<(Vec<TestResult>, Vec<String>)> {
        let mut has_failed = false;
        for filters in batches(tests.iter().map(|test| filter(&test.id))) {
            has_failed |= !self.start_nextest(&filters)?;
        }
        let (mut results, mut problems, bar) = (Vec::new(), Vec::new(), ProgressBar::hidden());
        for test in tests {
            let response = process::answer::<Response>(test, &self.request)?;
            // Run alone, a crash gets its witness. A pass at the second try must not count.
            let (is_lost, result) = (response.is_none(), self.run_one(test, response, 0, &bar)?);
            if is_lost && result.report.passed() && !self.request.accepts_faults {
                problems.push(format!(
                    "{} left no result under nextest, though it passes alone; look for a timeout or a crash above",
                    test.id
                ));
            }
            results.push(result);
        }
        let is_explained = !problems.is_empty() || results.iter().any(|r| !r.report.passed());
        if has_failed && !is_explained {
            problems.push("nextest failed a test after it had left its result".to_owned());
        }
        Ok((results, problems))
    }

    /// Runs the tests that `filters` select, and says whether they all passed.
    fn start_nextest(&self, filters: &[String]) -> Result<bool> {
        let mut nextest = cargo::test_command(&self.flags, TestRunner::Nextest);
        Config::load()?.pass_on(&mut nextest, self.selection.cargo.target.as_deref())?;
        nextest.args(EACH_ONCE).args(filters);
        nextest.env(REQUEST_VARIABLE, serde_json::to_string(&self.request)?);
        let status =
            (interrupt::mark(&mut nextest).stdin(Stdio::null()).stdout(std::io::stderr()).run())
                .context("could not run cargo")?;
        if !status.success() && status.code() != Some(TESTS_FAILED) {
            bail!(NothingRan(format!(
                "nextest could not run the tests ({status}); is a current cargo-nextest installed?"
            )));
        }
        Ok(status.success())
    }
}

/// Naming the binary keeps nextest from starting any other, even to list its tests.
fn filter(id: &TestId) -> String {
    format!("-Ebinary_id(={}) & test(={}{MARK})", binary_id(id), literal(&id.name))
}

/// Divides the filters into batches that fit on a command line. Each filter takes two quotes and a
/// space too.
fn batches(filters: impl Iterator<Item = String>) -> Vec<Vec<String>> {
    let (mut batches, mut room) = (Vec::<Vec<String>>::new(), 0);
    for filter in filters {
        let size = filter.len() + 3;
        match batches.last_mut().filter(|_| size <= room) {
            Some(batch) => batch.push(filter),
            None => {
                batches.push(vec![filter]);
                room = MOST_FILTER_BYTES;
            }
        }
        room = room.saturating_sub(size);
    }
    batches
}

/// A harness's names may hold what a filter expression reserves.
fn literal(name: &str) -> String {
    name.replace('\\', r"\\").replace(')', r"\)").replace(',', r"\,")
}

fn binary_id(TestId { package, target, .. }: &TestId) -> String {
    match target.as_str() {
        "lib" => package.clone(),
        _ => format!("{package}::{}", target.strip_prefix("test/").unwrap_or(target)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_filter_is_in_one_batch_that_fits() {
        let filters = Vec::from_iter((0..5_000).map(|nth| format!("{nth:80}")));
        let batches = batches(filters.iter().cloned());
        assert_eq!(batches.concat(), filters);
        assert_eq!(batches.len(), filters.len().div_ceil(MOST_FILTER_BYTES / 83));
    }
}
