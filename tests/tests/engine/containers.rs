//! A container or a counter is searched with less effort, which must not hide a protocol beside it.

use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Verdict};
use std::collections::BTreeSet;

#[derive(Action, Clone, Debug)]
enum Op {
    Connect(u8),
    A,
    B,
    C,
    D,
    Insert(u8),
    Remove(u8),
    Toggle(u8),
    InsertDouble(u8),
    InsertHalf(u8),
    KeepBelow(u8),
    KeepAbove(u8),
    CountBelow(u8),
    Lacks(u8),
    Clear,
    First,
    Len,
}

/// A set, and a handshake that any wrong message sends back to the start. `at_the_end` is called once that is over.
fn service(at_the_end: fn()) -> Adequacy {
    const HANDSHAKE: &[u8] = b"ABCADBDCBACD";
    let step = move |(set, stage): &mut (BTreeSet<u8>, Option<usize>), op| {
        let mut receive = |message| {
            *stage = stage.filter(|&it| HANDSHAKE.get(it) == Some(&message)).map(|it| it + 1);
            (*stage == Some(HANDSHAKE.len())).then(at_the_end);
            stage.is_some()
        };
        match op {
            Op::A => return receive(b'A'),
            Op::B => return receive(b'B'),
            Op::C => return receive(b'C'),
            Op::D => return receive(b'D'),
            Op::Insert(key) => return set.insert(key),
            Op::Remove(key) => return set.remove(&key),
            Op::Lacks(key) => return !set.contains(&key),
            Op::First => return set.first().is_some(),
            Op::Connect(_port) => *stage = Some(0),
            Op::Toggle(key) => _ = set.remove(&key) || set.insert(key),
            Op::InsertDouble(key) => _ = set.insert(key.wrapping_mul(2)),
            Op::InsertHalf(key) => _ = set.insert(key / 2),
            Op::KeepBelow(key) => set.retain(|&it| it < key),
            Op::KeepAbove(key) => set.retain(|&it| it > key),
            Op::CountBelow(key) => _ = set.range(..key).count(),
            Op::Clear => set.clear(),
            Op::Len => _ = set.len(),
        }
        true
    };
    Adequacy::steps(Op::all, Default::default, step).eps(0.25)
}

#[test]
fn a_fault_at_the_end_of_a_handshake_is_found_by_a_first_run_and_by_a_recheck() {
    let broken = || service(|| panic!("the handshake is over"));
    for report in [broken().run().unwrap(), Stored::of(service(|| {})).run(broken())] {
        assert_eq!(report.verdict, Verdict::Fault, "{report}");
        assert_eq!(report.witness.map(|it| it.len()), Some(13));
    }
}

#[derive(Action, Clone, Debug)]
enum Meter {
    Tick(u8),
    Open,
    Close,
    Read,
}

/// `Read` succeeds while the meter is open, and for as long as `can_read` says of its count.
fn meter(can_read: fn(usize) -> bool) -> Adequacy {
    Adequacy::script(Meter::all, move |run| {
        let (mut count, mut is_open) = (0, false);
        run.view(count);
        while let Some(op) = run.next() {
            run.report(match op {
                Meter::Tick(_weight) => (count += 1, true).1,
                Meter::Open => !std::mem::replace(&mut is_open, true),
                Meter::Close => std::mem::take(&mut is_open),
                Meter::Read => is_open && can_read(count),
            });
            run.view(count);
        }
    })
}

#[test]
fn a_limit_that_takes_thousands_of_steps_to_reach_is_not_closed_state_by_state() {
    let report = meter(|count| count < 2_050).run().unwrap();
    assert_eq!((report.verdict, report.claim), (Verdict::Adequate, Some(Claim::Approximate)));
    assert!(report.details.steps < 2_000_000, "{} steps", report.details.steps);
}

#[test]
fn a_count_that_only_the_view_shows_leaves_the_model_closed() {
    let report = meter(|_| true).run().unwrap();
    assert_eq!((report.claim, report.states), (Some(Claim::Closed), 2));
}
