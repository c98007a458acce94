//! One test's result, and whether it meets its thresholds.

use super::LeastClaim;
use crate::coverage::{ApiCoverage, CodeCoverage};
use crate::explain::{Explanation, explain};
use pac_engine::text::{printable, rate};
use pac_runtime::__protocol::{SnapshotStatus, SuiteModel};
use pac_runtime::{Report, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// The tolerance that lets 9 of 10 meet a minimum of 0.9 in floating point.
const SLACK: f64 = 1e-12;

/// Names one adequacy test within a workspace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestId {
    pub package: String,
    pub target: String,
    pub name: String,
}

impl TestId {
    pub fn new(package: &str, target: &str, name: &str) -> Self {
        Self { package: package.to_owned(), target: target.to_owned(), name: name.to_owned() }
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} {})", self.name, self.package, self.target)
    }
}

/// One test's report, with the thresholds that the gate holds it to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    pub package: String,
    pub target: String,
    /// The driver's file, relative to the repository's root, with `/` between folders.
    pub file: Option<String>,
    pub line: Option<u32>,
    #[serde(flatten)]
    pub report: Report,
    /// Both are `None` if there is no telling which type the driver tests, or if nothing was measured.
    #[serde(default)]
    pub api: Option<ApiCoverage>,
    #[serde(default)]
    pub code: Option<CodeCoverage>,
    /// Why nothing was measured, though the type is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unmeasured: Option<String>,
    #[serde(default)]
    pub min_api_coverage: Option<f64>,
    #[serde(default)]
    pub min_code_coverage: Option<f64>,
    /// Made only for `explain` and the page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    /// For the sequences of its first faults or changes, the lines of Rust that they come to.
    #[serde(skip)]
    pub calls: BTreeMap<Vec<String>, Vec<String>>,
    /// By the variant of an action, the line of its arm in the driver.
    #[serde(skip)]
    pub arms: BTreeMap<String, usize>,
    /// Whether `cargo pac replay --rust` can write a test for one of its new faults.
    #[serde(skip)]
    pub has_plain_test: bool,
    /// The flags that select its build, for a shell. `None` where a command finds it without any.
    #[serde(skip)]
    pub build_flags: Option<String>,
    /// The gate's own threshold, where there is one.
    pub min_bcr: Option<f64>,
    pub min_suite_bcr: Option<f64>,
    pub min_transition_coverage: Option<f64>,
    #[serde(default)]
    pub least_claim: Option<LeastClaim>,
    #[serde(skip)]
    pub is_ratcheted: bool,
    pub denies_warnings: bool,
    pub is_error: bool,
    pub seconds: f64,
}

impl TestResult {
    pub fn new(package: &str, target: &str, report: Report) -> Self {
        Self {
            package: package.to_owned(),
            target: target.to_owned(),
            file: None,
            line: None,
            report,
            api: None,
            code: None,
            unmeasured: None,
            min_api_coverage: None,
            min_code_coverage: None,
            explanation: None,
            calls: BTreeMap::new(),
            arms: BTreeMap::new(),
            has_plain_test: false,
            build_flags: None,
            min_bcr: None,
            min_suite_bcr: None,
            min_transition_coverage: None,
            least_claim: None,
            is_ratcheted: false,
            denies_warnings: false,
            is_error: false,
            seconds: 0.0,
        }
    }

    pub fn explain(&mut self) {
        self.explanation = Some(explain(&mut self.report));
    }

    pub fn id(&self) -> TestId {
        TestId::new(&self.package, &self.target, &self.report.name)
    }

    /// The BCR that must be shown: the test's own, or the gate's if that is higher.
    pub fn threshold(&self) -> f64 {
        (1.0 - self.report.details.eps).max(self.min_bcr.unwrap_or(0.0))
    }

    /// Whether the test wrote its snapshot or its baseline.
    pub fn wrote_a_file(&self) -> bool {
        let details = &self.report.details;
        details.snapshot.iter().any(|note| note.status == SnapshotStatus::Written)
            || details.suite.iter().flat_map(|suite| &suite.ratchet).any(|ratchet| ratchet.written)
    }

    pub fn passed(&self) -> bool {
        self.failures().is_empty()
    }

    /// The minimums on coverage that are not met. One that can't be checked is not met.
    fn coverage_failures(&self) -> impl Iterator<Item = String> {
        let api = self.api.as_ref().map(|it| {
            (it.share(), it.describe(), "`cargo pac init --update` adds actions".to_owned())
        });
        let code = self.code.as_ref().map(|it| {
            let unreached = it.describe_unreached().unwrap_or_default();
            (it.share(), it.describe(), format!("it never ran {unreached}"))
        });
        let minimums = [
            ("min-api-coverage", self.min_api_coverage, api),
            ("min-code-coverage", self.min_code_coverage, code),
        ];
        minimums.into_iter().filter_map(|(key, least, measured)| {
            let least = least.filter(|&it| it > 0.0)?;
            match (measured, &self.unmeasured) {
                (Some((share, what, more)), _) => (share < least - SLACK).then(|| format!("it {what}, but {key} is {least}; {more}")),
                (None, Some(why)) => Some(format!("{key} is set, but coverage was not measured: {why}")),
                (None, None) => Some(format!(
                    "{key} is set, but no public method of its type was found in the source; `api = Type` names the type, which must have methods that no macro makes"
                )),
            }
        })
    }

    /// Why it fails the gate, a line for each reason, free of control characters.
    pub fn failures(&self) -> Vec<String> {
        let report = &self.report;
        let mut failures = Vec::new();
        // The paper's sampler gives no bound, and is judged on its estimate.
        let shown = report.bcr_lower.or(report.bcr).unwrap_or(0.0);
        let has_suite_minimum = self.min_suite_bcr.or(self.min_transition_coverage).is_some();
        if !report.passed() {
            failures.push(format!("{}: {}", report.verdict, report.reason));
        } else if self.least_claim.is_some_and(|least| !least.is_met_by(report.claim)) {
            let made = report.claim.map_or("its sampler makes no claim".to_owned(), |claim| {
                format!("its claim is `{claim}`")
            });
            failures.push(format!("{made}, and the gate's `claim` asks for more"));
        } else if report.verdict == Verdict::Unscored
            && (self.min_bcr.is_some() || has_suite_minimum)
        {
            failures
                .push("`claim = faults` gives no score, and the gate sets a minimum".to_owned());
        } else if report.details.suite_is_unscored && (has_suite_minimum || self.is_ratcheted) {
            failures.push("its suite can't be scored, since the system has too many states to list, and the gate has a threshold on suites".to_owned());
        } else if let Some(least) = self.min_bcr.filter(|&least| shown < least) {
            failures.push(format!("a BCR of {} is shown, but min-bcr is {least}", rate(shown)));
        }
        failures.extend(self.coverage_failures().filter(|_| report.passed()));
        let suite = report.details.suite.as_ref();
        if let Some(why) = suite.and_then(|suite| suite.unscored.as_ref()) {
            failures.extend((has_suite_minimum || self.is_ratcheted).then(|| {
                format!("the gate has a threshold on suites, and this one has no score: {why}")
            }));
        } else if let Some(suite) = suite {
            let (bcr, coverage) = (suite.bcr_lower, suite.transition_coverage);
            if let Some(least) = self.min_suite_bcr.filter(|&least| bcr < least) {
                failures.push(format!(
                    "the suite shows a BCR of {}, but min-suite-bcr is {least}",
                    rate(bcr)
                ));
            }
            if suite.model == SuiteModel::Guards {
                let needs_states = self.min_transition_coverage.is_some() || self.is_ratcheted;
                failures.extend(needs_states.then(|| "its suite is scored on single calls, with no automaton, so there are no transitions for min-transition-coverage or a ratchet to count; use min-suite-bcr".to_owned()));
            } else if let Some(least) =
                self.min_transition_coverage.filter(|&least| coverage < least - SLACK)
            {
                failures.push(format!("the suite exercises {} of the transitions, but min-transition-coverage is {least}", rate(coverage)));
            }
            if self.is_ratcheted && suite.ratchet.is_none() && suite.model != SuiteModel::Guards {
                failures.push(
                    "its suite was not compared with a baseline; run the tests with --ratchet"
                        .to_owned(),
                );
            }
            let tripped = suite.ratchet.iter().filter(|ratchet| !ratchet.holds);
            failures.extend(tripped.map(|ratchet| ratchet.reason.clone()));
        }
        let denied = report.warnings.iter().filter(|_| self.denies_warnings);
        failures.extend(denied.map(|warning| format!("denied warning: {warning}")));
        failures.iter().map(|failure| printable(failure).into_owned()).collect()
    }
}
