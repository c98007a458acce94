//! The end of a workflow is reached with large arguments too, and not only with the smallest that get there.

use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Verdict, reply};
use std::collections::BTreeMap;

#[derive(Action, Clone, Debug)]
enum Op {
    Draft(u16, u32),
    Submit(u16),
    Review(u16),
    Approve(u16),
    Pay(u16),
    Close(u16),
}

/// Each claim goes through every action in turn. `payout` gives what closing it returns.
fn claims(payout: fn(u32) -> u32) -> Adequacy {
    let step = move |claims: &mut BTreeMap<u16, (u8, u32)>, op| {
        let (claim, from) = match op {
            Op::Draft(claim, cents) => return reply!(claims.insert(claim, (0, cents)).is_none()),
            Op::Submit(claim) => (claim, 0),
            Op::Review(claim) => (claim, 1),
            Op::Approve(claim) => (claim, 2),
            Op::Pay(claim) => (claim, 3),
            Op::Close(claim) => (claim, 4),
        };
        // An action out of turn drops the claim.
        reply!(claims.remove(&claim).filter(|it| it.0 == from).map(|(_, cents)| {
            claims.insert(claim, (from + 1, cents));
            (from == 4).then(|| payout(cents))
        }))
    };
    Adequacy::steps(Op::all, BTreeMap::new, step).claim(Claim::Faults)
}

#[test]
fn a_fault_or_a_change_that_needs_a_large_first_argument_is_found_at_the_last_step() {
    let stored = Stored::of(claims(|cents| cents - cents / 10));
    let overflowing = stored.run(claims(|cents| cents - cents.checked_mul(10).unwrap() / 100));
    assert_eq!(overflowing.verdict, Verdict::Fault, "{overflowing}");
    let capped = stored.run(claims(|cents| cents - (cents / 10).min(500)));
    assert_eq!(capped.verdict, Verdict::Changed, "{capped}");
}
