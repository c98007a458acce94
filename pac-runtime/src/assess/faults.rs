//! Writes up a panic, a hang or a flaky answer.

use super::summary::difference;
use crate::lab::{Fault, FaultKind, HANG_RETRY, Lab};
use crate::verdict::Judgement;
use crate::{Report, Verdict, text};

pub(super) fn report(name: &str, lab: &mut Lab, fault: Fault) -> Report {
    let witness = lab.vocabulary.names(&fault.word);
    let sequence = text::sequence(&witness);
    let mut differences = Vec::new();
    let (reason, next_step) = match fault.kind {
        FaultKind::Panic(panic) => (
            format!("{sequence} panics at {}: {}", panic.place, panic.message),
            "fix it; or, if the panic is documented, declare it with `expect_panic = \"part of its message\"`",
        ),
        FaultKind::Hang => {
            let step = match witness.last() {
                Some(action) if lab.form() == crate::model::Form::Steps => {
                    format!(" at step {}, `{action}`", witness.len())
                }
                _ => String::new(),
            };
            let timeout = lab.options.timeout;
            (
                format!(
                    "{sequence} hangs{step}: no answer in {timeout:?}, nor in {:?} on a retry",
                    timeout.saturating_mul(HANG_RETRY)
                ),
                "fix it; or skip the step where it is bound to block; or raise `timeout` if the system is only slow",
            )
        }
        FaultKind::TwoAnswers { first, second } => {
            differences.push(difference(&lab.vocabulary, &fault.word, first, second));
            (
                format!(
                    "the system is not deterministic: {}",
                    differences[0].describe(Verdict::Fault)
                ),
                "look for a clock, randomness, state shared between executions (a static, a file), or an id or address in an observed output",
            )
        }
    };
    let mut report =
        Report::new(name, lab.options, Judgement::new(Verdict::Fault, reason, next_step));
    report.witness = Some(witness);
    report.details.differences = differences;
    report
}
