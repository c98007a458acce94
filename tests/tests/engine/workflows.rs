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

const IN_ORDER: [u8; 5] = [0, 1, 2, 3, 4];

/// After its draft, a claim goes through each action at the stage that `stages` gives. `payout` gives what closing it returns.
fn claims(stages: [u8; 5], payout: fn(u32) -> u32) -> Adequacy {
    let step = move |claims: &mut BTreeMap<u16, (u8, u32)>, op| {
        let (claim, from) = match op {
            Op::Draft(claim, cents) => return reply!(claims.insert(claim, (0, cents)).is_none()),
            Op::Submit(claim) => (claim, stages[0]),
            Op::Review(claim) => (claim, stages[1]),
            Op::Approve(claim) => (claim, stages[2]),
            Op::Pay(claim) => (claim, stages[3]),
            Op::Close(claim) => (claim, stages[4]),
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
    let stored = Stored::of(claims(IN_ORDER, |cents| cents - cents / 10));
    let overflowing =
        stored.run(claims(IN_ORDER, |cents| cents - cents.checked_mul(10).unwrap() / 100));
    assert_eq!(overflowing.verdict, Verdict::Fault, "{overflowing}");
    let capped = stored.run(claims(IN_ORDER, |cents| cents - (cents / 10).min(500)));
    assert_eq!(capped.verdict, Verdict::Changed, "{capped}");
}

#[test]
fn after_a_workflow_is_reordered_and_accepted_a_change_at_its_end_is_still_found() {
    let (old, new) = (IN_ORDER, [0, 2, 1, 3, 4]);
    let stored = Stored::of(claims(old, |cents| cents - cents / 10));
    stored.accept(claims(new, |cents| cents - cents / 10));
    let capped = stored.run(claims(new, |cents| cents - (cents / 10).min(500)));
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
enum Support {
    Open,
    Assign,
    Resolve,
    Reopen,
    Close,
    Tick(u16),
}

/// A ticket can be reopened for `window` hours, and closed after `wait` hours.
fn desk(window: u64, wait: u64) -> Adequacy {
    let step = move |(stage, hours): &mut (u8, u64), op| {
        let (from, to, is_in_time) = match op {
            Support::Tick(more) => return reply!(*hours += u64::from(more)),
            Support::Open => (0, 1, true),
            Support::Assign => (1, 2, true),
            Support::Resolve => (2, 3, true),
            Support::Reopen => (3, 1, *hours <= window),
            Support::Close => (3, 0, *hours >= wait),
        };
        reply!((*stage == from && is_in_time).then(|| (*stage, *hours) = (to, 0)))
    };
    Adequacy::steps(Support::all, Default::default, step).claim(Claim::Faults)
}

#[test]
fn a_limit_on_the_amount_of_an_earlier_call_is_pinned_exactly() {
    let stored = Stored::of(desk(2_160, 4_320));
    for (window, wait) in [(2_159, 4_320), (2_161, 4_320), (2_160, 4_319), (2_160, 4_321)] {
        assert_eq!(stored.run(desk(window, wait)).verdict, Verdict::Changed, "{window} {wait}");
    }
}

#[test]
fn what_is_left_of_a_limit_is_pinned_though_the_shortest_way_has_only_zeros() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Restock(u8),
        Place(u8),
        Pay,
        Ship,
        Refund(u32),
    }

    let shop = |counts_refunds: bool| {
        let step = move |[stock, stage, left]: &mut [u32; 3], op| {
            let next = match (op, *stage) {
                (Op::Restock(more), _) => Some([*stock + u32::from(more), *stage, *left]),
                (Op::Place(count), 0) => {
                    stock.checked_sub(count.into()).map(|it| [it, 1, 811_000 * u32::from(count)])
                }
                (Op::Pay, 1) | (Op::Ship, 2) => Some([*stock, *stage + 1, *left]),
                (Op::Refund(cents), 3) => (left.checked_sub(cents))
                    .map(|it| [*stock, 3, if counts_refunds { it } else { *left }]),
                _ => None,
            };
            reply!(next.map(|it| [*stock, *stage, *left] = it))
        };
        Adequacy::steps(Op::all, Default::default, step).claim(Claim::Faults)
    };
    let stored = Stored::of(shop(true));
    assert!(stored.text().contains("\"Refund(100)\" \"Refund(81099901)\" = refused"));
    assert_eq!(stored.run(shop(false)).verdict, Verdict::Changed);
}

#[derive(Action, Clone, Debug)]
enum Dispensing {
    Prescribe(u32),
    Verify(Pick),
    Fill(Pick),
    PickUp(Pick),
    Wait(u16),
}

/// A patient pays for up to `cap` tablets a year. A prescription is of 20 to 90, and is dropped by a call out of turn.
fn pharmacy(cap: u32, resets_each_year: bool) -> Adequacy {
    let step = move |(all, paid, day): &mut (Vec<(u8, u32)>, u32, u32), op| {
        let (Pick(nth), from) = match op {
            Dispensing::Prescribe(tablets) => {
                return Some(reply!((20..=90).contains(&tablets).then(|| all.push((0, tablets)))));
            }
            Dispensing::Wait(days) => {
                let year = std::mem::replace(day, *day + u32::from(days)) / 365;
                return Some(reply!(*paid *= u32::from(!resets_each_year || year == *day / 365)));
            }
            Dispensing::Verify(id) => (id, 0),
            Dispensing::Fill(id) => (id, 1),
            Dispensing::PickUp(id) => (id, 2),
        };
        let nth = nth.checked_rem(all.len())?;
        let (stage, tablets) = all[nth];
        all[nth].0 = if stage == from { from + 1 } else { u8::MAX };
        let due = if from == 2 { tablets.min(cap - *paid) } else { 0 };
        Some(reply!((stage == from).then(|| *paid += due).map(|()| due)))
    };
    Adequacy::steps(Dispensing::all, Default::default, step).claim(Claim::Faults)
}

#[test]
fn a_cap_that_only_several_rounds_of_a_workflow_reach_is_pinned() {
    let stored = Stored::of(pharmacy(300, true));
    for changed in [pharmacy(u32::MAX, true), pharmacy(300, false)] {
        assert_eq!(stored.run(changed).verdict, Verdict::Changed);
    }
}

#[test]
fn a_cap_on_a_sum_is_pinned_exactly_and_so_is_the_call_that_lifts_it() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        New,
        Draft(u32),
        Submit,
        Approve,
        Pay,
        CloseMonth,
    }

    let expenses = |cap: u32, closes: bool| {
        let step = move |it: &mut (u8, u32, u32), op| {
            let (stage, cents, paid) = *it;
            let next = match (op, stage) {
                (Op::New, _) => Some((0, 0, 0)),
                (Op::CloseMonth, _) => Some((stage, cents, if closes { 0 } else { paid })),
                (Op::Draft(cents), _) => (cents <= 1_000).then_some((1, cents, paid)),
                (Op::Submit, 1) | (Op::Approve, 2) => Some((stage + 1, cents, paid)),
                (Op::Pay, 3) => (paid + cents <= cap).then_some((0, 0, paid + cents)),
                _ => None,
            };
            *it = next.unwrap_or((0, 0, paid));
            reply!(next.is_some())
        };
        Adequacy::steps(Op::all, Default::default, step).claim(Claim::Faults)
    };
    let stored = Stored::of(expenses(3_700, true));
    for changed in [expenses(3_700, false), expenses(3_699, true), expenses(3_701, true)] {
        assert_eq!(stored.run(changed).verdict, Verdict::Changed);
    }
}

#[test]
fn the_time_at_which_a_used_up_quota_is_given_again_is_pinned() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Issue,
        Activate,
        Send(u16, u32),
    }

    let line = |day: u32| {
        let step = move |(stage, latest, sent): &mut (u8, u32, u32), op| {
            let next = match (op, *stage) {
                (Op::Issue, 0) | (Op::Activate, 1) => Some((*stage + 1, 0, 0)),
                (Op::Send(cents, now), 2) => {
                    let sent = u32::from(cents) + if now / day > *latest { 0 } else { *sent };
                    (sent <= 2_000).then_some((2, (now / day).max(*latest), sent))
                }
                _ => None,
            };
            reply!(next.map(|it| (*stage, *latest, *sent) = it))
        };
        Adequacy::steps(Op::all, Default::default, step).claim(Claim::Faults)
    };
    assert_eq!(Stored::of(line(86_400)).run(line(86_401)).verdict, Verdict::Changed);
}

#[test]
fn only_an_action_that_drops_everything_unread_is_left_out_of_some_walks() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        New,
        Drain,
        Put(u8),
        Take,
    }

    let step = |items: &mut Vec<u8>, op| match op {
        Op::New => reply!(items.clear()),
        Op::Drain => reply!(std::mem::take(items)),
        Op::Put(item) => reply!(items.push(item)),
        Op::Take => reply!(items.pop()),
    };
    let test = Adequacy::steps(Op::all, Vec::new, step).claim(Claim::Faults);
    let stored = Stored::of(test.clone());
    let text = stored.text();
    assert!(
        text.contains("kind \"New\"\nresets\n") && text.matches("\nresets\n").count() == 1,
        "{text}"
    );
    assert!(stored.run(test).passed());
}

#[test]
fn a_workflow_is_run_again_after_a_reset() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Clear,
        Open,
        Vote(u16),
        Close,
        Appeal,
    }

    let poll = |forgets: bool| {
        let step = move |(stage, has_appealed): &mut (u8, bool), op| {
            let next = match (op, *stage) {
                (Op::Clear, _) => Some((0, forgets && *has_appealed)),
                (Op::Open, 0) | (Op::Vote(1_000..), 1) | (Op::Close, 2) => {
                    Some((*stage + 1, *has_appealed))
                }
                (Op::Appeal, 3) if !*has_appealed => Some((3, true)),
                _ => None,
            };
            reply!(next.map(|it| (*stage, *has_appealed) = it))
        };
        Adequacy::steps(Op::all, Default::default, step).claim(Claim::Faults)
    };
    let stored = Stored::of(poll(false));
    assert_eq!(stored.run(poll(true)).verdict, Verdict::Changed);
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

#[test]
fn an_error_halfway_through_a_sequence_of_the_corpus_becomes_a_start() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Enter(u64),
        Reset,
    }

    let step = |is_locked: &mut bool, op| match op {
        Op::Enter(_) if *is_locked => reply!(Err::<(), _>("locked")),
        Op::Enter(code) => {
            *is_locked = code == 7_340_918_265;
            reply!(Err::<(), _>("wrong"))
        }
        Op::Reset => reply!(*is_locked = false),
    };
    let mut test = Adequacy::steps(Op::all, || false, step).claim(Claim::Faults);
    let corpus = tempfile::NamedTempFile::new().unwrap();
    let text = "pac corpus 1\n[\"Enter(7340918265)\", \"Enter(0)\", \"Reset\"]\n";
    std::fs::write(&corpus, text).unwrap();
    test.plan.corpus = Some(pac_runtime::__tooling::store::Stored::new(corpus.path().to_owned()));
    let text = Stored::of(test.allow("never-succeeded")).text();
    assert!(text.contains(r#"run "Enter(7340918265)" "Enter(0)" = refused"#), "{text}");
}
