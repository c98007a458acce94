//! All the results of a run, and the gate's decision. Every report is made from this.

use super::{Aggregate, TestId, TestResult};
use crate::exit::Exit;
use pac_engine::text::{counted, printable};
use pac_runtime::__protocol::SnapshotStatus;
use pac_runtime::{Report, Verdict};
use std::collections::BTreeSet;

/// The results of a whole run, from which the gate's decision and every report are made.
pub struct Summary {
    /// Failures first, then the weakest.
    pub results: Vec<TestResult>,
    pub ignored: Vec<TestId>,
    /// By name.
    pub packages: Vec<Aggregate>,
    pub total: Aggregate,
    /// What fails the gate and belongs to no one test, such as a missing shard.
    pub problems: Vec<String>,
    /// What is worth knowing and fails nothing.
    pub notes: Vec<String>,
    /// A failed gate still exits with 0.
    pub report_only: bool,
    /// These are one shard's results, so there may be none.
    pub is_shard: bool,
    /// It holds the one result of `assess`, which belongs to no package and gets no table.
    is_standalone: bool,
}

impl Summary {
    pub fn new(mut results: Vec<TestResult>, ignored: Vec<TestId>) -> Self {
        let severity = |result: &TestResult| {
            let order = [
                Verdict::Fault,
                Verdict::Changed,
                Verdict::Inadequate,
                Verdict::Inconclusive,
                Verdict::Unscored,
                Verdict::Adequate,
            ];
            (result.passed(), order.iter().position(|&verdict| verdict == result.report.verdict))
        };
        let bound = |result: &TestResult| result.report.bcr_lower.unwrap_or(-1.0);
        results.sort_by(|a, b| {
            severity(a)
                .cmp(&severity(b))
                .then(bound(a).total_cmp(&bound(b)))
                .then_with(|| a.id().cmp(&b.id()))
        });
        let names: BTreeSet<&String> = (results.iter().map(|result| &result.package))
            .chain(ignored.iter().map(|test| &test.package))
            .collect();
        Self {
            packages: names
                .iter()
                .map(|name| Aggregate::of(Some(name), &results, &ignored))
                .collect(),
            total: Aggregate::of(None, &results, &ignored),
            results,
            ignored,
            problems: Vec::new(),
            notes: Vec::new(),
            report_only: false,
            is_shard: false,
            is_standalone: false,
        }
    }

    pub fn of_standalone(result: TestResult) -> Self {
        Self { is_standalone: true, ..Self::new(vec![result], Vec::new()) }
    }

    /// The result that [`Self::of_standalone`] was given.
    pub fn standalone(&self) -> Option<&TestResult> {
        self.results.first().filter(|_| self.is_standalone)
    }

    /// Under `--existing-tests`, a whole run in which no driver got a score has checked nothing.
    pub fn missing_recorded_score(&self) -> Option<String> {
        let mut suites = self.results.iter().flat_map(|result| &result.report.details.suite);
        let is_scored = suites.any(|suite| suite.calls_used > 0 && suite.unscored.is_none());
        (!is_scored).then(|| "--existing-tests gave no score".to_owned())
    }

    /// Whether the gate is met, whatever `report_only` says.
    pub fn passed(&self) -> bool {
        self.first_failure().is_none()
    }

    /// What fails the gate first, in a few words. The report has said it in full.
    fn first_failure(&self) -> Option<String> {
        let of_test = |result: &TestResult| {
            let details = &result.report.details;
            let faults = result.report.unknown_faults().count();
            let what = match result.report.verdict {
                _ if result.is_error => "could not be run".to_owned(),
                Verdict::Fault => format!("has {}", counted(faults.max(1), "fault")),
                Verdict::Changed => {
                    format!("has {}", counted(details.differences.len().max(1), "change"))
                }
                Verdict::Inadequate | Verdict::Inconclusive => {
                    format!("is {}", result.report.verdict)
                }
                _ => format!("is stopped by the gate: {}", result.failures().first()?),
            };
            (!result.passed()).then(|| format!("`{}` {what}", result.report.name))
        };
        let is_empty = self.results.is_empty() && !self.is_shard;
        (self.problems.first().cloned())
            .or_else(|| self.results.iter().find_map(of_test))
            .or_else(|| is_empty.then(|| "no adequacy test ran".to_owned()))
    }

    /// The decision and its first reason, in one line that starts with a word and a colon.
    pub fn headline(&self) -> String {
        let Aggregate { tests, passed, .. } = self.total;
        let Some(reason) = self.first_failure() else {
            return format!("passed: {}", self.findings());
        };
        let word =
            if self.exit() == Exit::Passed { "would have failed (report only)" } else { "failed" };
        let others = match (self.problems.len() + tests - passed).saturating_sub(1) {
            0 => String::new(),
            others => format!(" (and {others} more)"),
        };
        let count = match tests {
            0 => String::new(),
            _ => format!("; {passed} of {} passed", counted(tests, "test")),
        };
        format!("{word}: {}{others}{count}", printable(&reason))
    }

    /// What a run that passed has shown.
    fn findings(&self) -> String {
        let reports = || self.results.iter().map(|it| &it.report);
        let new = if reports().any(|it| !it.details.faults.is_empty()) { "new " } else { "" };
        let is_compared = |it: &Report| {
            let status = it.details.snapshot.as_ref().map(|it| &it.status);
            it.details.against.is_some() || status == Some(&SnapshotStatus::Matches)
        };
        let has_accepted = reports().any(|it| !it.details.accepted.is_empty());
        let (mut all_unchanged, mut some_unchanged) = ("", String::new());
        match reports().filter(|it| is_compared(it)).count() {
            count if count == 0 || has_accepted => {}
            count if count == self.total.tests => all_unchanged = " and no changes",
            count => {
                some_unchanged =
                    format!("; {count} had a snapshot to compare, and found no changes")
            }
        }
        let tests = counted(self.total.tests, "test");
        let sequences = counted(reports().map(|it| it.executions).sum(), "sequence");
        let unscored = match self.total.unscored {
            0 => String::new(),
            count => {
                format!("; `claim = faults` leaves {} without a score", counted(count, "test"))
            }
        };
        format!(
            "{tests} found no {new}faults{all_unchanged} in {sequences}{some_unchanged}{unscored}"
        )
    }

    pub fn exit(&self) -> Exit {
        self.exit_if(self.report_only || self.passed())
    }

    /// For `explain` and `suggest`, which apply no threshold.
    pub fn exit_by_verdicts(&self) -> Exit {
        self.exit_if(self.results.iter().all(|result| result.report.passed()))
    }

    fn exit_if(&self, has_passed: bool) -> Exit {
        match self.results.iter().any(|result| result.is_error) {
            true => Exit::BadInput,
            false => Exit::gate(has_passed),
        }
    }
}
