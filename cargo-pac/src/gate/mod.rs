//! Aggregates results, and decides whether they pass.

use crate::exit::Exit;
use pac_runtime::{Report, Verdict};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestId {
    pub package: String,
    pub target: String,
    pub name: String,
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} {})", self.name, self.package, self.target)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResult {
    pub package: String,
    pub target: String,
    #[serde(flatten)]
    pub report: Report,
    pub is_error: bool,
    pub seconds: f64,
}

impl TestResult {
    pub fn id(&self) -> TestId {
        TestId {
            package: self.package.clone(),
            target: self.target.clone(),
            name: self.report.name.clone(),
        }
    }
}

pub struct Summary {
    /// Weakest first.
    pub results: Vec<TestResult>,
    pub ignored: Vec<TestId>,
}

impl Summary {
    pub fn new(mut results: Vec<TestResult>, ignored: Vec<TestId>) -> Self {
        let severity = |result: &TestResult| {
            let order = [
                Verdict::Fault,
                Verdict::Changed,
                Verdict::Inadequate,
                Verdict::Inconclusive,
                Verdict::Adequate,
            ];
            order.iter().position(|&verdict| verdict == result.report.verdict)
        };
        let bound = |result: &TestResult| result.report.bcr_lower.unwrap_or(-1.0);
        results.sort_by(|a, b| {
            severity(a)
                .cmp(&severity(b))
                .then(bound(a).total_cmp(&bound(b)))
                .then_with(|| a.id().cmp(&b.id()))
        });
        Self { results, ignored }
    }

    pub fn passed(&self) -> bool {
        !self.results.is_empty() && self.results.iter().all(|result| result.report.passed())
    }

    pub fn exit(&self) -> Exit {
        if self.results.iter().any(|result| result.is_error) {
            Exit::BadInput
        } else {
            Exit::gate(self.passed())
        }
    }
}
