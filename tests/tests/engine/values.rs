//! Values, as snapshots pin them and references compare them.

use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Learner, Reply, Verdict, reply};
use std::collections::{BTreeMap, HashMap};
use std::time::{Instant, SystemTime};

#[derive(Action, Clone, Debug)]
enum Op {
    Insert(u8, String),
    Remove(u8),
    List,
}

type Map = BTreeMap<u8, String>;

fn step(map: &mut Map, op: Op) -> Reply {
    match op {
        Op::Insert(key, text) => reply!(map.insert(key, text)),
        Op::Remove(key) => reply!(map.remove(&key)),
        Op::List => reply!(map),
    }
}

/// `list` stands in for what `List` returns.
fn map(list: impl Fn(&Map) -> Reply + Send + Sync + 'static) -> Adequacy {
    let step = move |map: &mut Map, op| if let Op::List = op { list(map) } else { step(map, op) };
    Adequacy::steps(Op::all, Map::new, step).claim(Claim::Faults)
}

fn sound() -> Adequacy {
    map(|map| reply!(map))
}

/// It lists only so many entries.
fn cut(most: usize) -> Adequacy {
    map(move |map| reply!(map.iter().take(most).collect::<BTreeMap<_, _>>()))
}

/// Its size, which is `off` by so much, among things that differ from run to run.
fn noisy(off: usize) -> Adequacy {
    map(move |map| {
        let hashed: HashMap<_, _> = map.iter().collect();
        let times = (Instant::now(), SystemTime::now());
        reply!((map.len() + off, &hashed, &raw const *Box::new(0), times))
    })
}

fn cell(offset: u32) -> Adequacy {
    let step = move |cell: &mut Option<u32>, puts: Option<bool>| match puts {
        Some(is_high) => reply!(cell.insert(u32::from(is_high))),
        None => reply!(cell.take().map(|value| value + offset)),
    };
    Adequacy::steps(Option::<bool>::all, || None, step)
}

#[test]
fn a_value_adds_no_states_and_a_wrong_one_is_a_change() {
    let stored = Stored::of(cell(0).max_states(2));
    assert!(stored.text().contains("state 1 via"), "{}", stored.text());
    let report = stored.run(cell(1));
    assert_eq!(report.verdict, Verdict::Changed);
    assert!(report.reason.starts_with("`Some(false), None`: was Some(0), now Some(1)"), "{report}");
}

#[test]
fn a_snapshot_needs_no_closed_model() {
    let whole = |test: Adequacy| test.claim(Claim::Approximate).learner(Learner::Active);
    let stored = Stored::of(whole(sound()));
    assert_eq!(stored.run(whole(sound()).seed(1)).claim, Some(Claim::Approximate));
    let report = stored.run(whole(cut(1)));
    assert_eq!(report.verdict, Verdict::Changed);
    assert!(report.to_string().contains("change    `Insert("), "{report}");
}

#[test]
fn a_change_that_no_example_shows_is_caught_by_a_digest() {
    let stored = Stored::of(sound());
    assert!(stored.text().lines().count() < 500);
    let report = stored.run(cut(8));
    assert_eq!(report.verdict, Verdict::Changed);
    assert!(report.reason.contains("only a digest"), "{report}");
    let witness: Vec<&str> = report.witness.iter().flatten().map(String::as_str).collect();
    let differing = sound().reference(cut(8));
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| differing.replay(&witness)))
            .is_err()
    );
}

#[test]
fn accepting_under_another_seed_keeps_every_byte() {
    let stored = Stored::of(sound());
    assert_eq!(stored.text(), stored.accept(sound().seed(7).threads(2)));
}

#[test]
fn an_added_action_leaves_the_pins_in_force() {
    #[derive(Action, Clone, Debug)]
    enum Wider {
        Clear,
        Insert(u8, String),
        Remove(u8),
        List,
    }
    let wider = |most: usize| {
        let step = move |map: &mut Map, op| match op {
            Wider::Clear => reply!(map.clear()),
            Wider::Insert(key, text) => step(map, Op::Insert(key, text)),
            Wider::Remove(key) => step(map, Op::Remove(key)),
            Wider::List => reply!(map.iter().take(most).collect::<BTreeMap<_, _>>()),
        };
        Adequacy::steps(Wider::all, Map::new, step).claim(Claim::Faults)
    };
    let stored = Stored::of(sound());
    let report = stored.run(wider(usize::MAX));
    assert!(report.passed() && report.to_string().contains("does not cover `Clear`"), "{report}");
    assert_eq!(stored.run(wider(8)).verdict, Verdict::Changed);
}

#[test]
fn what_varies_is_left_out_and_named_and_the_rest_is_still_pinned() {
    let stored = Stored::of(noisy(0));
    let report = stored.run(noisy(0).seed(1).threads(2));
    assert!(report.passed() && report.warnings.is_empty(), "{report}");
    assert!(report.to_string().contains("the order in `List.1`, `List.2`"), "{report}");
    assert_eq!(stored.run(noisy(1)).verdict, Verdict::Changed);
}

#[test]
fn values_that_are_turned_off_are_not_pinned_and_turning_them_off_is_no_match() {
    let stored = Stored::of(cell(0).values(false));
    assert!(stored.run(cell(1).values(false)).passed());
    let report = stored.run(cell(1));
    assert!(report.passed() && report.to_string().contains("the snapshot pins none"), "{report}");
    stored.accept(cell(0));
    assert!(!stored.run(cell(1).values(false)).passed());
}

#[test]
fn a_reference_gives_the_shortest_sequence_and_both_answers() {
    assert_eq!(
        cut(1).reference(sound()).run().unwrap().reason,
        r#"`Insert(0, ""), Insert(1, ""), List` gives {0: ""}, but the reference gives {0: "", 1: ""}"#
    );
    assert!(cut(1).reference(sound()).values(false).run().unwrap().passed());
    let report = cell(0).reference(cell(3)).run().unwrap();
    assert_eq!(report.witness.unwrap()[1..], ["None"]);
}

#[test]
fn a_reference_is_not_held_to_what_varies() {
    let report = noisy(0).reference(noisy(0)).run().unwrap();
    assert!(report.passed() && report.to_string().contains("left out of the values"), "{report}");
    assert_eq!(noisy(0).reference(noisy(1)).run().unwrap().witness.unwrap(), ["List"]);
}

#[test]
fn a_reference_that_panics_or_has_other_actions_is_no_agreement() {
    let report = sound().reference(map(|_| panic!("unwritten"))).run().unwrap();
    assert!(report.verdict == Verdict::Fault && report.reason.contains("unwritten"), "{report}");
    let error = sound().reference(cell(0)).run().unwrap_err().to_string();
    assert!(error.contains("the reference has no action"), "{error}");
}

#[test]
fn no_damage_to_pins_panics_or_goes_unnoticed() {
    crate::snapshots::assert_damage_is_noticed(
        &Stored::of(sound().learner(Learner::Active)).text(),
    );
}
