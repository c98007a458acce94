//! The end of a workflow is reached with large arguments and with optional steps too, and not only by the shortest way.

use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Pick, Verdict, reply};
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

#[derive(Action, Clone, Debug)]
enum Banking {
    Open,
    Deposit(Pick, u32),
    Transfer(Pick, Pick, u32),
    Fees,
}

/// `fee` is what a transfer of some amount costs.
fn bank(fee: fn(u64) -> u64) -> Adequacy {
    let step = move |(balances, fees): &mut (Vec<u64>, u64), op| {
        let account = |Pick(nth), count| usize::checked_rem(nth, count);
        Some(match op {
            Banking::Open => reply!(balances.push(0)),
            Banking::Deposit(to, cents) => {
                let to = account(to, balances.len())?;
                reply!(balances[to] += u64::from(cents))
            }
            Banking::Transfer(from, to, cents) => {
                let (from, to) = (account(from, balances.len())?, account(to, balances.len())?);
                let left = balances[from].checked_sub(u64::from(cents)).filter(|_| from != to);
                reply!(left.map(|left| {
                    balances[from] = left;
                    *fees += fee(cents.into());
                }))
            }
            Banking::Fees => reply!(*fees),
        })
    };
    Adequacy::steps(Banking::all, Default::default, step).claim(Claim::Faults)
}

#[test]
fn a_large_amount_is_pinned_though_only_another_call_makes_it_possible() {
    let stored = Stored::of(bank(|cents| if cents > 1_000 { 5 } else { 0 }));
    let dearer = stored.run(bank(|cents| if cents > 1_000 { 6 } else { 0 }));
    assert_eq!(dearer.verdict, Verdict::Changed, "{dearer}");
}

#[derive(Action, Clone, Debug)]
enum Editing {
    Register(String),
    LogIn(String),
    Name(String),
    Reject,
    Submit,
    Review,
    Approve,
    Publish,
    Read,
}

#[derive(Default)]
struct Article {
    password: Option<String>,
    name: String,
    /// 0 until the author logs in. A call out of turn sets it back to that.
    stage: u8,
    rejections: u8,
    reads: u8,
}

/// `address` gives what publishing returns, and `most_reads` is how often the article can then be read.
fn editor(address: fn(&Article) -> String, most_reads: u8) -> Adequacy {
    let step = move |it: &mut Article, op| {
        let (from, to) = match op {
            Editing::Register(word) => {
                return reply!((word.len() >= 8).then(|| it.password = Some(word)));
            }
            Editing::LogIn(word) if it.password.as_ref() != Some(&word) => {
                return reply!(Err::<(), _>("wrong password"));
            }
            Editing::Name(name) => return reply!(it.name = name),
            Editing::Read if it.reads == most_reads => {
                return reply!(Err::<(), _>("read too often"));
            }
            Editing::LogIn(_) => (0, 1),
            Editing::Submit => (1, 2),
            Editing::Reject => (2, 0),
            Editing::Review => (2, 3),
            Editing::Approve => (3, 4),
            Editing::Publish => (4, 5),
            Editing::Read => (5, 5),
        };
        let is_in_turn = std::mem::take(&mut it.stage) == from;
        reply!(is_in_turn.then(|| {
            it.stage = to;
            it.rejections = it.rejections.saturating_add(u8::from(to == 0));
            it.reads += u8::from(from == 5);
            (from == 4).then(|| address(it))
        }))
    };
    Adequacy::steps(Editing::all, Article::default, step).claim(Claim::Faults)
}

#[test]
fn the_end_of_a_workflow_is_tried_after_optional_steps_a_rejection_and_its_own_repeats() {
    let stored = Stored::of(editor(|it| it.name.to_lowercase(), 30));
    assert!(stored.text().contains("wrong password"), "each error has an example");
    let verdicts = [
        editor(|it| it.name.clone(), 30),
        editor(|it| it.name.to_lowercase(), 31),
        editor(|it| it.name.to_lowercase().repeat((1 - it.rejections.min(1) * 2).into()), 30),
    ]
    .map(|edited| stored.run(edited).verdict);
    assert_eq!(verdicts, [Verdict::Changed, Verdict::Changed, Verdict::Fault]);
}
