//! Shows the sequences of a failed test as the calls that its driver makes.

use super::{Examples, FaultWriter};
use crate::api::{Driver, Index};
use crate::gate::TestResult;
use crate::reports::{is_listed, sequences_in_full};
use crate::rustfmt;
use crate::workspace::{Session, Test};
use anyhow::{Context, Result};
use cargo_metadata::Package;
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};
use syn::visit::{self, Visit};

/// Reads the source of the driver of `test`, and does `work` with it.
pub fn with_driver<T>(
    session: &Session,
    test: &Test,
    work: impl FnOnce(&Index, &Driver, &Package) -> Result<T>,
) -> Result<T> {
    let package = session
        .package_of(&test.binary.artifact)
        .context("the test's package is not of this workspace")?;
    let crates = session.crates();
    let mut index = crates.index();
    let krate = index.add(crates.test_target(&test.binary.artifact, package));
    let driver = index.driver(krate, &test.id.name).context("the driver's source was not found")?;
    work(&index, &driver, package)
}

/// Fills [`TestResult::calls`], [`TestResult::arms`] and [`TestResult::has_plain_test`], as far as the driver can be followed. A report
/// shows any other sequence by the names of its actions.
pub fn add_calls(session: &Session, test: &Test, result: &mut TestResult) {
    let faults = Vec::from_iter(result.report.unknown_faults().cloned());
    let sequences = BTreeSet::from_iter(sequences_in_full(&result.report));
    if sequences.is_empty() {
        return;
    }
    let found = with_driver(session, test, |index, driver, package| {
        let writer = FaultWriter::new(index, driver, Examples::new());
        let lines = |actions: &&Vec<String>| {
            let calls = writer.calls(actions)?;
            let text = rustfmt::formatted(package, &quote!(fn calls() { #calls }).to_string())?;
            let lines = Vec::from_iter(text.trim_end().lines());
            let body = lines.get(1..lines.len().checked_sub(1)?)?.join("\n");
            let body = textwrap::dedent(&body);
            Some((actions.to_vec(), Vec::from_iter(body.lines().map(str::to_owned))))
        };
        let calls = sequences.iter().filter(|it| it.is_empty() || is_listed(it)).filter_map(lines);
        let has_plain_test = !faults.is_empty() && writer.file(&faults).is_ok();
        Ok((calls.filter(|it| !it.1.is_empty()).collect(), arms(driver), has_plain_test))
    });
    (result.calls, result.arms, result.has_plain_test) = found.unwrap_or_default();
}

/// The line of the first arm that matches each variant.
fn arms(driver: &Driver) -> BTreeMap<String, usize> {
    struct Arms(BTreeMap<String, usize>);
    impl Visit<'_> for Arms {
        fn visit_arm(&mut self, arm: &syn::Arm) {
            let path = match &arm.pat {
                syn::Pat::Path(it) => Some(&it.path),
                syn::Pat::TupleStruct(it) => Some(&it.path),
                syn::Pat::Struct(it) => Some(&it.path),
                _ => None,
            };
            if let Some(variant) = path.and_then(|it| it.segments.last()).map(|it| &it.ident) {
                self.0.entry(variant.to_string()).or_insert(variant.span().start().line);
            }
            visit::visit_arm(self, arm);
        }
    }
    let mut arms = Arms(BTreeMap::new());
    arms.visit_block(&driver.function.block);
    arms.0
}
