//! The short run that follows once a driver with drawn arguments has a snapshot.

use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Learner, Verdict, reply};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

#[derive(Action, Clone, Debug)]
enum Op {
    Insert(u8),
    Remove(u8),
    First,
}

/// `check` sees the set after each step.
fn set(check: fn(&mut BTreeSet<u8>)) -> Adequacy {
    let step = move |set: &mut BTreeSet<u8>, op| {
        let reply = match op {
            Op::Insert(key) => reply!(set.insert(key)),
            Op::Remove(key) => reply!(set.take(&key)),
            Op::First => reply!(set.first()),
        };
        check(set);
        reply
    };
    Adequacy::steps(Op::all, BTreeSet::new, step)
}

#[test]
fn a_recheck_follows_the_view() {
    /// Twelve insertions and removals in turn lead to the end, and nothing but the view shows the way.
    fn staged(is_broken: bool) -> Adequacy {
        Adequacy::script(Op::all, move |run: &mut pac_runtime::Run<Op>| {
            let (mut set, mut stage) = (BTreeSet::new(), 0);
            run.view(stage);
            while let Some(op) = run.next() {
                let is_next = matches!((&op, stage % 2), (Op::Insert(1), 0) | (Op::Remove(2), 1));
                stage = if is_next { stage + 1 } else { 0 };
                assert!(!is_broken || stage < 12);
                run.report(match op {
                    Op::Insert(key) => set.insert(key),
                    Op::Remove(key) => set.remove(&key),
                    Op::First => set.is_empty(),
                });
                run.view(stage);
            }
        })
    }
    assert_eq!(Stored::of(staged(false)).run(staged(true)).verdict, Verdict::Fault);
}

#[test]
fn a_recheck_is_short_and_still_bounds_the_score_and_finds_changes_and_faults() {
    let stored = Stored::of(set(|_| {}));
    let (full, short) = (stored.accepting(set(|_| {})), stored.run(set(|_| {})));
    assert!(short.details.is_recheck && !full.details.is_recheck, "{short}");
    assert_eq!((short.verdict, short.claim), (Verdict::Adequate, Some(Claim::Approximate)));
    assert!(short.bcr_lower >= Some(0.9), "{short}");
    assert!(2 * short.details.steps < full.details.steps, "{short}\n{full}");

    let forgetful = stored.run(set(|set| _ = (set.len() > 3).then(|| set.pop_first())));
    assert_eq!(forgetful.verdict, Verdict::Changed, "{forgetful}");
    let fragile = stored.run(set(|set| assert!(set.len() < 6)));
    assert_eq!(fragile.verdict, Verdict::Fault, "{fragile}");

    // The snapshot says nothing of a reference, so that takes the full search.
    assert!(!stored.run(set(|_| {}).reference(set(|_| {}))).details.is_recheck);
    // Nor does it lower what a pass must show.
    assert!(!stored.run(set(|_| {}).min_states(5_000)).passed());
}

#[test]
fn a_system_that_grows_is_rechecked_though_no_argument_decides_an_outcome() {
    let heap = |capacity: usize| {
        let step = move |heap: &mut BinaryHeap<u8>, op| match op {
            Op::Insert(key) => reply!((heap.len() < capacity).then(|| heap.push(key))),
            Op::Remove(_) => reply!(heap.pop()),
            Op::First => reply!(heap.peek()),
        };
        Adequacy::steps(Op::all, BinaryHeap::new, step)
    };
    for (capacity, claim) in [(usize::MAX, Claim::Approximate), (3, Claim::Closed)] {
        let later = Stored::of(heap(capacity)).run(heap(capacity));
        assert_eq!((later.verdict, later.claim), (Verdict::Adequate, Some(claim)), "{later}");
        assert_eq!(later.details.is_recheck, claim == Claim::Approximate, "{later}");
    }
}

#[test]
fn a_recheck_repeats_the_warning_of_a_panic_that_the_system_caught() {
    let catching = || set(|set| _ = std::panic::catch_unwind(|| assert!(set.len() < 12)));
    let stored = Stored::of(catching());
    let later = stored.run(catching());
    assert!(later.details.is_recheck, "{later}");
    let [warning] = &later.warnings[..] else { panic!("{later}") };
    assert!(warning.ends_with("[caught-panic]"), "{warning}");
    assert_eq!(warning.matches("Insert(").count(), 12, "{warning}");
}

#[test]
fn a_recheck_repeats_a_call_that_needs_an_earlier_one() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Open(u8),
        Close(u8),
        Deposit(u8, u16),
    }
    let bank = |limit: u32| {
        let step = move |balances: &mut BTreeMap<u8, u32>, op| match op {
            Op::Open(key) => balances.insert(key, 0).is_none(),
            Op::Close(key) => balances.remove(&key).is_some(),
            Op::Deposit(key, amount) => balances.get_mut(&key).is_some_and(|balance| {
                *balance += u32::from(amount);
                assert!(*balance < limit);
                true
            }),
        };
        Adequacy::steps(Op::all, BTreeMap::new, step)
    };
    assert_eq!(Stored::of(bank(u32::MAX)).run(bank(3_000_000)).verdict, Verdict::Fault);
}

#[test]
fn no_recheck_rests_on_a_smaller_search() {
    let faults = |check: fn(&mut BTreeSet<u8>)| set(check).claim(Claim::Faults);
    let active = |check: fn(&mut BTreeSet<u8>)| faults(check).learner(Learner::Active);
    let stored = Stored::of(active(|_| {}).budget(400));
    let report = stored.run(active(|_| {}));
    assert!(
        !report.details.is_recheck && report.to_string().contains("smaller search"),
        "{report}"
    );
    let text = stored.accept(active(|_| {}));
    assert!(stored.run(active(|_| {})).details.is_recheck);
    assert!(!stored.run(faults(|_| {})).details.is_recheck);

    // A small search leaves the file alone, unless it is the only one that the code has had.
    assert_eq!(stored.accept(active(|_| {}).budget(400)), text);
    let forget = |set: &mut BTreeSet<u8>| _ = (set.len() > 3).then(|| set.pop_first());
    let text = stored.accept(active(forget).budget(400));
    assert!(!stored.run(active(forget)).details.is_recheck);
    let sections = text.split_once("\n\n").unwrap().1;
    assert!(stored.accept(active(forget)).ends_with(sections));
    assert!(stored.run(active(forget)).details.is_recheck);
}
