//! Writes up a panic, a hang, a failed program or a flaky answer.

use super::summary::difference;
use crate::lab::{Fault, FaultKind, HANG_RETRY, Lab};
use crate::model::Form;
use crate::verdict::Judgement;
use crate::{Claim, Report, Verdict, text};

pub(super) fn report(name: &str, lab: &Lab, fault: &Fault) -> Report {
    let mut report = Report::new(name, lab.options, judge(lab, fault));
    report.claim = Some(lab.options.claim).filter(|&claim| claim == Claim::Faults);
    report.witness = Some(lab.vocabulary.names(&fault.word));
    report
}

pub(super) fn judge(lab: &Lab, fault: &Fault) -> Judgement {
    let names = lab.vocabulary.names(&fault.word);
    let sequence = text::sequence(&names);
    let (reason, next_step) = match &fault.kind {
        FaultKind::Panic(panic) => {
            let place =
                if panic.place.is_empty() { String::new() } else { format!(" at {}", panic.place) };
            (
                format!("{sequence} panics{place}: {}", panic.message),
                if panic.message.contains("no reactor running") {
                    "give the driver a tokio runtime, with `runtime = ..`"
                } else {
                    "fix it; or, if the panic is documented, declare it with `expect_panic = \"part of its message\"`"
                },
            )
        }
        FaultKind::Breach(breach) => (breach.describe(&names), breach.next_step()),
        &FaultKind::Hang { in_reset } => {
            let step = match names.last() {
                _ if in_reset => " at the reset that follows it".to_owned(),
                Some(action) if lab.form() == Form::Steps => {
                    format!(" at step {}, `{action}`", names.len())
                }
                _ => String::new(),
            };
            let (timeout, retry) =
                (lab.options.timeout, lab.options.timeout.saturating_mul(HANG_RETRY));
            (
                format!(
                    "{sequence} hangs{step}: no answer in {timeout:?}, nor in {retry:?} on a retry"
                ),
                "fix it; or skip the step where it is bound to block; or raise `timeout` if the system is only slow",
            )
        }
        &FaultKind::TwoAnswers { first, second } => (
            format!(
                "the system is not deterministic: {}",
                difference(&lab.vocabulary, &fault.word, first, second).describe(Verdict::Fault)
            ),
            "look for a clock, randomness, state shared between executions (a static, a file), or an id or address in an observed output",
        ),
    };
    Judgement::new(Verdict::Fault, reason, next_step)
}
