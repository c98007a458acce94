//! What the user should do about a fault.

use crate::exec::{Executor, FaultKind, Found};
use crate::panics::Origin;
use crate::report::FaultSort;
use crate::text;

/// For a `possible` rule that is broken.
pub const STUCK_ADVICE: &str = "give the system a way back; or show the one that it has, in `scenarios`; or, if it is meant to end there, drop the rule";

/// For a fault that an earlier run ended at.
pub fn fatal_advice(sort: FaultSort, message: &str) -> &'static str {
    match sort {
        FaultSort::Crash if message.contains("memory allocation of") => {
            "fix it; or, if the sequence only asks for that much data, bound its argument with `#[action(range = ..)]`, or skip the step once the data is large, as in `require(text.len() <= 4096)?`"
        }
        FaultSort::Hang => {
            "fix it; or skip the step where it is bound to block; or raise `timeout` if the system is only slow"
        }
        FaultSort::Nondeterminism => {
            "look for the order of a `HashMap`, a clock, randomness, state shared between sequences (a static, a file), or an id or address in an observed output"
        }
        _ => {
            "look in its last step for an abort, a stack overflow, a panic while panicking, or `process::exit`"
        }
    }
}

pub fn advice(executor: &Executor, found: &Found) -> String {
    let rival = executor.faults.excused_instead_of(found);
    // The test can't read the docs, so it may have excused the wrong one of the two.
    match rival.and_then(|it| Some((&it.witness, it.kind.panic()?))) {
        Some((witness, panic)) => format!(
            "fix this panic or the one that `may_panic` excuses, whichever is not documented. The other is at {}, after {}: {}. If both are documented, allow one more with `may_panic_up_to(2, || ..)`, or run `cargo pac accept --faults`",
            panic.place_in_crate(),
            text::sequence(witness),
            text::shortened(&panic.said(), 80)
        ),
        None => advice_by_kind(executor, found).to_owned(),
    }
}

fn advice_by_kind(executor: &Executor, found: &Found) -> &'static str {
    let has_extreme = executor.drawn.as_ref().is_some_and(|drawn| {
        let mut actions = found.witness.iter().filter_map(|name| drawn.shape.parse(name));
        actions.any(|action| drawn.shape.has_extreme(&action))
    });
    match &found.kind {
        FaultKind::Panic(panic) if panic.message.contains("no reactor running") => {
            "give the driver a tokio runtime, with `runtime = ..`"
        }
        FaultKind::Panic(panic) if found.kind.is_in_may_panic() && panic.is_unwrap() => {
            "fix it: `may_panic` does not take this `unwrap` for the documented panic. If it is, write `expect(\"..\")` in its place, or run `cargo pac accept --faults`"
        }
        FaultKind::Panic(_) if has_extreme => {
            "fix it; or, if no caller may pass so large an argument, bound it with `#[action(range = ..)]`; or, to test the rest meanwhile, run `cargo pac accept --faults`"
        }
        FaultKind::Panic(panic) if panic.origin == Origin::Thread => {
            "fix it; or, if that thread or task is meant to panic, put its message in the attribute's `expect_panic`; or, to test the rest meanwhile, run `cargo pac accept --faults`"
        }
        FaultKind::Panic(_) => {
            "fix it; or, if the panic is meant, wrap the `reply!(..)` of that one call in `may_panic(|| ..)`; or, to test the rest meanwhile, run `cargo pac accept --faults`"
        }
        FaultKind::Differs { .. } | FaultKind::Changed { .. } => {
            "fix the one that is wrong; or, if both answers are right, have the drivers return only what must agree"
        }
        FaultKind::Broken(..) => {
            "fix it; or, if that sequence is meant to succeed, change the rule"
        }
        FaultKind::Law { .. } => {
            "fix it; or, if the type does not promise this, take that line out of the attribute; or, to test the rest meanwhile, run `cargo pac accept --faults`"
        }
        FaultKind::Breach(breach) => breach.next_step(),
        FaultKind::Hang { .. } if has_extreme => {
            "fix it; or, if it only counts up to a large argument, bound that with `#[action(range = ..)]`"
        }
        FaultKind::Hang { .. } => fatal_advice(FaultSort::Hang, ""),
        FaultKind::TwoAnswers { .. } => fatal_advice(FaultSort::Nondeterminism, ""),
    }
}
