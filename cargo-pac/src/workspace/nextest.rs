//! Lets nextest start the tests. What counts is still the result that each listed test leaves.

use super::process;
use super::{Session, Test};
use crate::exit::NothingRan;
use crate::gate::{TestId, TestResult};
use crate::interrupt::{self, Interruptible};
use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use pac_runtime::__private::protocol::{Delivery, MARK, REQUEST_VARIABLE};
use std::process::Stdio;

/// These overrule nextest's configuration, so that each test runs exactly once.
const EACH_ONCE: [&str; 5] = [
    "--retries=0",
    "--no-fail-fast",
    "--ignore-default-filter",
    "--run-ignored=all",
    "--failure-output=never",
];
/// Nextest's exit status when it ran the tests and some failed.
const TESTS_FAILED: i32 = 100;

impl Session<'_> {
    /// The results, and what nextest saw go wrong that they don't show.
    pub fn run_by_nextest(&self, tests: &[Test]) -> Result<(Vec<TestResult>, Vec<String>)> {
        if tests.is_empty() {
            return Ok(Default::default());
        }
        let mut nextest = self.selection.cargo.command(&["nextest", "run"], "--cargo-profile");
        nextest.args(EACH_ONCE).env(REQUEST_VARIABLE, serde_json::to_string(&self.request)?);
        // Naming the binary keeps nextest from starting any other, even to list its tests.
        for Test { id, .. } in tests {
            nextest.arg(format!(
                "-Ebinary_id(={}) & test(={}{MARK})",
                binary_id(id),
                literal(&id.name)
            ));
        }
        let status =
            (interrupt::mark(&mut nextest).stdin(Stdio::null()).stdout(std::io::stderr()).run())
                .context("could not run cargo")?;
        if !status.success() && status.code() != Some(TESTS_FAILED) {
            bail!(NothingRan(format!(
                "nextest could not run the tests ({status}); is a current cargo-nextest installed?"
            )));
        }

        let (mut results, mut problems, bar) = (Vec::new(), Vec::new(), ProgressBar::hidden());
        for test in tests {
            if let Some(delivery) = process::answer::<Delivery>(test, &self.request)? {
                results.push(self.result_of(test, delivery));
                continue;
            }
            // Run alone, a crash gets its witness. A pass at the second try must not count.
            let result = self.run_one(test, &bar)?;
            if result.report.passed() {
                problems.push(format!(
                    "{} left no result under nextest, though it passes alone; look for a timeout or a crash above",
                    test.id
                ));
            }
            results.push(result);
        }
        let is_explained = !problems.is_empty() || results.iter().any(|r| !r.report.passed());
        if !status.success() && !is_explained {
            problems.push("nextest failed a test after it had left its result".to_owned());
        }
        Ok((results, problems))
    }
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
