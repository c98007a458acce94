//! Which thresholds apply to which package: a flag, else the package's, else the workspace's.

use super::thresholds::Scope;
use super::{LeastClaim, Summary, TestId, TestResult, Thresholds, UnusedFile};
use crate::coverage::unreached_changes;
use anyhow::{Context, Result};
use cargo_metadata::Metadata;
use pac_engine::text::{percent, printable};
use pac_runtime::__protocol::{Tightening, Warning};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The thresholds of the workspace and of each of its packages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    workspace: Thresholds,
    /// Each already filled in from the workspace's.
    packages: BTreeMap<String, Thresholds>,
}

impl Policy {
    pub fn read(metadata: &Metadata) -> Result<Self> {
        let root = metadata.workspace_root.join("Cargo.toml");
        let workspace = Thresholds::read(&metadata.workspace_metadata, Scope::Workspace)
            .with_context(|| format!("{root}: [workspace.metadata.pac]"))?;
        let mut policy = Self { workspace, packages: BTreeMap::new() };
        // A lone package is its own workspace, and seldom has a `[workspace]` table.
        let members = metadata.workspace_packages();
        let scope = if members.len() == 1 { Scope::Workspace } else { Scope::Package };
        for package in members {
            let thresholds = Thresholds::read(&package.metadata, scope)
                .with_context(|| format!("{}: [package.metadata.pac]", package.manifest_path))?
                .or(&policy.workspace);
            if scope == Scope::Workspace {
                policy.workspace = thresholds.clone();
            }
            policy.packages.insert(package.name.to_string(), thresholds);
        }
        Ok(policy)
    }

    /// These thresholds, with each one that `flags` sets in its place. What they allow is added.
    pub fn under(mut self, flags: &Thresholds) -> Self {
        for thresholds in self.packages.values_mut().chain([&mut self.workspace]) {
            let allow = [&flags.allow, &thresholds.allow].into_iter().flatten().flatten().copied();
            let allow = Some(Vec::from_iter(allow)).filter(|it| !it.is_empty());
            *thresholds = Thresholds { allow, ..flags.or(thresholds) };
        }
        self
    }

    fn of(&self, package: &str) -> &Thresholds {
        self.packages.get(package).unwrap_or(&self.workspace)
    }

    pub fn has_threshold_on_suites(&self) -> bool {
        self.packages.values().any(|it| it.has_suite_minimum() || it.is_ratcheted())
    }

    /// What tests must know before they draw a hold-out. `selected` holds those of all shards.
    pub fn tightening(&self, selected: &[TestId]) -> Tightening {
        let min_bcr = |test: &TestId| Some((test.package.clone(), self.of(&test.package).min_bcr?));
        let packages_where = |is: fn(&Thresholds) -> bool| {
            self.packages.iter().filter(|(_, own)| is(own)).map(|(name, _)| name.clone()).collect()
        };
        Tightening {
            min_bcr: selected.iter().filter_map(min_bcr).collect(),
            ratcheted: packages_where(Thresholds::is_ratcheted),
            closed: packages_where(|own| own.claim == Some(LeastClaim::Closed)),
            allowing_failure: packages_where(|own| own.allows(Warning::NeverSucceeded)),
            searched_in_full: packages_where(|own| {
                own.min_code_coverage.or(own.min_api_coverage).is_some()
            }),
            delta: self.workspace.suite_delta.map(|delta| delta / selected.len() as f64),
        }
    }

    /// Gives each result its package's thresholds, and sums them up. No verdict changes.
    pub fn judge(&self, mut results: Vec<TestResult>, ignored: Vec<TestId>) -> Summary {
        for result in &mut results {
            let thresholds = self.of(&result.package);
            result.min_bcr = thresholds.min_bcr;
            result.min_suite_bcr = thresholds.min_suite_bcr;
            result.min_transition_coverage = thresholds.min_transition_coverage;
            result.min_api_coverage = thresholds.min_api_coverage;
            result.min_code_coverage = thresholds.min_code_coverage;
            result.least_claim = thresholds.claim;
            result.is_ratcheted = thresholds.is_ratcheted();
            result.denies_warnings = thresholds.denies_warnings();
            thresholds.allow.iter().flatten().for_each(|&warning| result.report.allow(warning));
            if (thresholds.has_suite_minimum() || result.is_ratcheted) && lacks_suite(result) {
                let text =
                    "it has no suite, so the gate's threshold on suites checks nothing of it";
                result.report.warn(Warning::NoSuite, text);
            }
        }
        let mut summary = Summary::new(results, ignored);
        summary.report_only = self.workspace.report_only == Some(true);
        summary
            .notes
            .extend(unreached_changes(summary.results.iter().filter_map(|it| it.code.as_ref())));
        summary.problems.extend(self.joint_shortfall(&summary));
        summary
    }

    /// Whether there is a minimum on suites, and the result meets the whole gate.
    pub fn is_met_by_suite(&self, result: &TestResult) -> bool {
        let thresholds = self.of(&result.package);
        let judged = || self.judge(vec![result.clone()], Vec::new()).results;
        thresholds.has_suite_minimum() && judged().iter().all(TestResult::passed)
    }

    /// Adds the unused files to the summary. Outside CI they are only notes, since a test is often
    /// renamed before its files are.
    pub fn report_unused<'a>(
        &self,
        summary: &mut Summary,
        files: impl IntoIterator<Item = &'a UnusedFile>,
        is_ci: bool,
    ) {
        for file in files {
            let thresholds = self.of(&file.package);
            let fails =
                file.is_owed(thresholds.is_ratcheted()) && (is_ci || thresholds.denies_warnings());
            let lines = if fails { &mut summary.problems } else { &mut summary.notes };
            if !thresholds.allows(Warning::UnusedFile) {
                lines.push(printable(&file.describe(fails)).into_owned());
            }
        }
    }

    /// A threshold on suites that no suite is there to meet would pass and mean nothing. This is
    /// judged on a whole run, since one shard may rightly hold no suite. So may the tests that a
    /// filter selects, of which a ratchet then asks nothing that they have not committed.
    pub fn missing_suites(&self, summary: &Summary, is_filtered: bool) -> Option<String> {
        let has_threshold = |result: &&TestResult| {
            let thresholds = self.of(&result.package);
            (thresholds.has_suite_minimum() || thresholds.is_ratcheted() && !is_filtered)
                && !(is_filtered && result.report.allows(Warning::NoSuite))
        };
        let mut concerned = summary.results.iter().filter(has_threshold).peekable();
        let is_unmet = concerned.peek().is_some()
            && concerned
                .all(|result| result.report.passed() && result.report.details.suite.is_none());
        is_unmet.then(|| "there is a threshold on suites, but no test has one; pass --existing-tests or --suite, or give a driver `recorded` or `scenarios`".to_owned())
    }

    fn joint_shortfall(&self, summary: &Summary) -> Option<String> {
        let delta = self.workspace.suite_delta?;
        let is_unbounded =
            |result: &&TestResult| result.report.passed() && result.report.bcr_lower.is_none();
        if let Some(result) = summary.results.iter().find(is_unbounded) {
            let test = result.id();
            let cause = if result.report.claim.is_some() { "claim" } else { "sampler" };
            return Some(format!(
                "suite-delta needs a bound, and the {cause} of {test} gives none"
            ));
        }
        let confidence = summary.total.joint_confidence?;
        (confidence < 1.0 - delta - 1e-12).then(|| {
            format!(
                "the bounds hold together with {} confidence; run the tests with --suite-delta {delta}",
                percent(confidence)
            )
        })
    }
}

fn lacks_suite(result: &TestResult) -> bool {
    let details = &result.report.details;
    result.report.passed() && details.suite.is_none() && !details.suite_is_unscored
}
