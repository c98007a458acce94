//! A dial of four positions, whose outcomes alone show no state.

use pac_runtime::{Run, pac_adequate};

type Reading = Result<Option<u8>, ()>;

/// `true` turns the dial and `false` is refused. Even positions read as `None`.
fn turn(dial: &mut u8, forward: bool) -> Reading {
    if !forward {
        return Err(());
    }
    *dial = (*dial + 1) % 4;
    Ok((*dial % 2 == 1).then_some(*dial))
}

fn is_blank(reading: &Reading) -> bool {
    *reading == Ok(None)
}

#[pac_adequate(min_states = 1, max_states = 1)]
fn outputs_are_ignored_by_default(dial: &mut u8, forward: bool) -> Reading {
    turn(dial, forward)
}

#[pac_adequate(observe = variant, min_states = 2, max_states = 2)]
fn variant_sees_names_only(dial: &mut u8, forward: bool) -> Reading {
    turn(dial, forward)
}

#[pac_adequate(observe = debug, min_states = 4, max_states = 4)]
fn debug_sees_payloads(dial: &mut u8, forward: bool) -> Reading {
    turn(dial, forward)
}

#[pac_adequate(observe = is_blank, min_states = 2, max_states = 2)]
fn a_function_chooses_what_is_seen(dial: &mut u8, forward: bool) -> Reading {
    turn(dial, forward)
}

#[pac_adequate(observe = |reading| *reading == Ok(Some(3)), min_states = 4, max_states = 4)]
fn a_closure_needs_no_types(dial: &mut u8, forward: bool) -> Reading {
    turn(dial, forward)
}

#[pac_adequate(observe = debug, min_states = 4, max_states = 4)]
fn a_script_is_observed(run: &mut Run<bool>) {
    let mut dial = 0;
    while let Some(forward) = run.next() {
        run.report(turn(&mut dial, forward));
    }
}

#[pac_adequate(observe = is_blank, min_states = 2, max_states = 2)]
async fn every_report_of_a_script_is_observed(steps: &mut Run<bool>) {
    let mut dial = 0;
    while let Some(forward) = steps.next() {
        if forward {
            steps.report(async { turn(&mut dial, true) }.await)
        } else {
            steps.report(Err(()))
        }
    }
}
