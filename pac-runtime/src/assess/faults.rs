//! Tells, saves and writes up a panic, a hang, a failed program or a flaky answer.

use super::summary::difference;
use super::{Pipeline, Plan, rules};
use crate::data::Shape;
use crate::exec::{Executor, Fault, FaultKind};
use crate::explore::shrink::shrink;
use crate::report::{RuleStatus, Warning};
use crate::system::take_stray_panic;
use crate::verdict::Judgement;
use crate::{Claim, Report, Verdict, store, text};

impl Plan {
    /// Shrinking can take minutes, and be interrupted, so the fault is told and saved before it.
    pub(super) fn pursue(
        &self,
        executor: &mut Executor,
        pipeline: &Pipeline,
        fault: Fault,
    ) -> Report {
        let first = executor.vocabulary.names(&fault.word);
        // A failure to save is reported for the shrunk sequence.
        let saved = (self.saved_faults.as_ref())
            .filter(|path| store::FAULTS.remember(path, &first).unwrap_or(false));
        executor.tell_fault(&judge(executor, &fault).reason, saved.is_some());

        let kind = fault.kind.clone();
        let fault = shrink(executor, fault, &|executor, word| match &kind {
            FaultKind::Panic(panic) => pipeline.chase(executor, word, &panic.place),
            FaultKind::Broken(_) => {
                let machine = pipeline.sketch(executor, vec![word.clone()])?.machine;
                executor.ways_to_break(&machine).pop().map(|(_, way)| way)
            }
            _ => None,
        });
        let shrunk = executor.vocabulary.names(&fault.word);
        if let Some(path) = saved {
            let _ = store::FAULTS.replace(path, &first, &shrunk);
        }
        let mut report = Report::new(&self.name, executor.options, judge(executor, &fault));
        report.claim = Some(executor.options.claim).filter(|&claim| claim == Claim::Faults);
        report.witness = Some(shrunk);
        if let FaultKind::Broken(nth) = fault.kind {
            let note =
                rules::note(&executor.monitor.rules[nth], RuleStatus::Broken, "is broken".into());
            report.details.rules.push(note);
        }
        report
    }
}

/// Those that ended no execution.
pub(super) fn mention_panics(executor: &Executor, report: &mut Report) {
    if let Some((word, panic)) = &executor.statistics.swallowed {
        let (message, place) = (panic.said(), &panic.place);
        report.warn(Warning::CaughtPanic, &format!(
            "the system panicked and caught it, as an executor does for a task, in {}: {message} at {place}",
            text::sequence(word)
        ));
    }
    for ((_, place), (names, message)) in
        executor.statistics.allowed.iter().filter(|_| report.passed()).collect::<Vec<_>>()
    {
        report.note(format!(
            "{} panics at {}, which the driver allows: {message}",
            text::sequence(names),
            in_crate(place)
        ));
    }
    if let Some(names) = &executor.statistics.overflowed {
        report.note(format!(
            "a \"capacity overflow\" after an argument of a billion or more was taken for a refusal, as at {}; with a `range`, it is a fault",
            text::list(names.last().map(String::as_str).as_slice(), 1)
        ));
    }
    let early = executor.statistics.stray.as_ref();
    let early = early
        .map(|(word, panic)| (format!(", by the end of {}", text::sequence(word)), panic.clone()));
    let late =
        take_stray_panic().filter(|panic| !panic.is_among(&executor.options.expected_panics));
    if let Some((when, panic)) = early.or(late.map(|panic| (String::new(), panic))) {
        report.warn(
            Warning::ThreadPanic,
            &format!("a thread of the system panicked{when}: {} at {}", panic.said(), panic.place),
        );
    }
}

pub(super) fn judge(executor: &Executor, fault: &Fault) -> Judgement {
    let names = executor.vocabulary.names(&fault.word);
    let sequence = text::sequence(&names);
    let (reason, next_step) = match &fault.kind {
        FaultKind::Panic(panic) => {
            let place =
                if panic.place.is_empty() { String::new() } else { format!(" at {}", panic.place) };
            (
                format!("{sequence} panics{place}: {}", panic.said()),
                if panic.message.contains("no reactor running") {
                    "give the driver a tokio runtime, with `runtime = ..`"
                } else if executor.has_argument(&fault.word, Shape::has_extreme) {
                    "fix it; or, if no caller may pass so large an argument, bound it with `#[action(range = ..)]`; or declare the panic with `expect_panic`"
                } else {
                    "fix it; or, if the panic is meant, declare it with `expect_panic = \"part of its message\"`, or put that one `reply!(..)` in `may_panic(|| ..)`"
                },
            )
        }
        FaultKind::Differs { ours, theirs } => (
            format!("{sequence} gives {ours}, but the reference gives {theirs}"),
            "fix the one that is wrong; or, if both answers are right, have the drivers return only what must agree",
        ),
        &FaultKind::Broken(nth) => (
            format!("{sequence} breaks `{}`", executor.monitor.rules[nth].rule),
            "fix it; or, if that sequence is meant to succeed, change the rule",
        ),
        FaultKind::Breach(breach) => (breach.describe(&names), breach.next_step()),
        &FaultKind::Hang { in_reset } => {
            let step = match names.last() {
                _ if in_reset => " at the reset that follows it".to_owned(),
                Some(action) if executor.form().answers_prefixes() => {
                    format!(" at step {}, `{action}`", names.len())
                }
                _ => String::new(),
            };
            let (timeout, retry) = (executor.options.timeout, executor.options.retry_timeout());
            (
                format!(
                    "{sequence} hangs{step}: no answer in {timeout:?}, nor in {retry:?} on a retry"
                ),
                match executor.has_argument(&fault.word, Shape::has_extreme) {
                    true => {
                        "fix it; or, if it only counts up to a large argument, bound that with `#[action(range = ..)]`"
                    }
                    false => {
                        "fix it; or skip the step where it is bound to block; or raise `timeout` if the system is only slow"
                    }
                },
            )
        }
        &FaultKind::TwoAnswers { first, second } => (
            format!(
                "the system is not deterministic: {}",
                difference(&executor.vocabulary, &fault.word, first, second)
                    .describe(Verdict::Fault)
            ),
            "look for a clock, randomness, state shared between executions (a static, a file), or an id or address in an observed output",
        ),
    };
    Judgement::new(Verdict::Fault, reason, next_step)
}

/// A place from its crate's folder on. What lies before that differs from machine to machine.
fn in_crate(place: &str) -> &str {
    let separators = ['/', '\\'];
    let source = place.rfind("/src/").or(place.rfind("\\src\\")).unwrap_or(0);
    &place[place[..source].rfind(separators).map_or(0, |at| at + 1)..]
}
