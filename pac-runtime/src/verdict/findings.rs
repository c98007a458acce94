//! What checks find beside the score, and how each finding bears on the verdict.

use super::{Judgement, Verdict};
use crate::Report;
use crate::report::{Difference, FaultNote};
use crate::text::counted;

/// The result of a check that did not simply pass.
pub enum Finding {
    /// Every fault of the run, and what to do about the first that is not known.
    Faults { faults: Vec<FaultNote>, next_step: String },
    /// Behaviour differs from a snapshot or from another revision. `remark` follows the first difference.
    Changes { differences: Vec<Difference>, remark: String, next_step: String },
    /// Something that the test promises to check could not be checked.
    Unchecked { reason: String, next_step: String },
    /// The test was repeated. `tally` says how many trials passed, and the report is of one that agrees with them.
    Trials { tally: String },
}

impl Finding {
    pub fn unchecked(reason: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::Unchecked { reason: reason.into(), next_step: next_step.into() }
    }
}

/// Brings a finding to bear on a report. Nothing else changes the verdict that the score gave.
///
/// A fault outweighs a change, and a change outweighs the score. What went unchecked only spoils a pass.
pub fn weigh(report: &mut Report, finding: Finding) {
    let judgement = match finding {
        Finding::Faults { faults, next_step } => {
            report.details.faults = faults;
            let mut unknown = report.details.faults.iter().filter(|it| !it.known);
            let Some(first) = unknown.next() else { return };
            report.witness = Some(first.witness.clone());
            let reason = match unknown.count() {
                0 => first.reason.clone(),
                others => format!("{} (and {})", first.reason, counted(others, "more fault")),
            };
            Judgement::new(Verdict::Fault, reason, next_step)
        }
        Finding::Changes { differences, remark, next_step } => {
            let Some(first) = differences.first().filter(|_| report.verdict != Verdict::Fault)
            else {
                return;
            };
            let more = match differences.len() - 1 {
                0 => String::new(),
                others => format!(" (and {})", counted(others, "more change")),
            };
            let reason = format!("{}{more}{remark}", first.describe(Verdict::Changed));
            report.witness = first.among.is_none().then(|| first.actions.clone());
            report.details.differences = differences;
            Judgement::new(Verdict::Changed, reason, next_step)
        }
        Finding::Unchecked { .. } if !report.passed() => return,
        Finding::Unchecked { reason, next_step } => {
            Judgement::new(Verdict::Inconclusive, reason, next_step)
        }
        Finding::Trials { tally } if report.passed() => {
            Judgement { verdict: report.verdict, reason: tally, next_step: None }
        }
        Finding::Trials { tally } => Judgement {
            verdict: report.verdict,
            reason: format!("{tally}; with seed {}, {}", report.seed, report.reason),
            next_step: report.details.next_step.take(),
        },
    };
    (report.verdict, report.reason) = (judgement.verdict, judgement.reason);
    report.details.next_step = judgement.next_step;
}
