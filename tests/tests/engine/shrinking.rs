//! Witnesses with drawn arguments that deleting steps alone can't make shortest.

use pac_runtime::{Action, Adequacy, Reply, reply};
use std::collections::BTreeMap;

#[derive(Action, Clone, Debug)]
enum Op {
    Put(u8, u8),
    Raise(u8, u8),
    Remove(u8),
    KeepOdd,
    Check,
}

type Map = BTreeMap<u8, u8>;

fn step(map: &mut Map, op: Op) -> Reply {
    match op {
        Op::Put(key, value) => reply!(map.insert(key, value)),
        Op::Raise(key, to) => reply!(map.get_mut(&key).map(|value| *value = to.max(*value))),
        Op::Remove(key) => reply!(map.remove(&key)),
        Op::KeepOdd => reply!(map.retain(|key, _| key % 2 == 1)),
        Op::Check => reply!(map.len()),
    }
}

fn checking(check: fn(&Map)) -> Adequacy {
    Adequacy::steps(Op::all, Map::new, move |map, op| {
        matches!(op, Op::Check).then(|| check(map));
        step(map, op)
    })
}

#[track_caller]
fn assert_shrinks_to(test: Adequacy, expected: &[&str]) {
    for seed in 0..10 {
        let mut witness = test.clone().seed(seed).max_faults(1).run().unwrap().witness.unwrap();
        witness.sort();
        assert_eq!(witness, expected, "seed {seed}");
    }
}

#[test]
fn a_step_that_only_overwrites_is_folded_into_the_earlier() {
    let test = checking(|map| assert!(map.get(&5).is_none_or(|&value| value < 6)));
    assert_shrinks_to(test, &["Check", "Put(5, 6)"]);
}

#[test]
fn one_action_takes_the_place_of_several() {
    #[derive(Action, Clone, Debug)]
    enum Fill {
        Drop,
        Buckets(u8),
        Check,
    }
    let test = Adequacy::steps(
        Fill::all,
        || 0,
        |level: &mut u32, op| match op {
            Fill::Drop => *level += 1,
            Fill::Buckets(count) => *level += if count == 2 { 3 } else { 0 },
            Fill::Check => assert!(*level < 3),
        },
    );
    assert_shrinks_to(test, &["Buckets(2)", "Check"]);
}

#[test]
fn another_panic_does_not_hide_a_shorter_way_to_the_first() {
    let test = checking(|map| {
        assert!(map.len() != 1 || !map.contains_key(&0), "another");
        assert!(map.len() < 2, "the first");
    });
    for seed in 0..10 {
        let report = test.clone().seed(seed).run().unwrap();
        let shortest = if report.reason.contains("another") { 2 } else { 3 };
        assert_eq!(report.witness.unwrap().len(), shortest, "{}", report.reason);
    }
}

#[test]
fn a_difference_from_a_reference_is_shrunk_as_a_panic_is() {
    let reference = Adequacy::steps(Op::all, Map::new, |map, op| match op {
        Op::Check => reply!(map.values().filter(|&&value| value < 6).count()),
        other => step(map, other),
    });
    assert_shrinks_to(checking(|_| {}).reference(reference), &["Check", "Put(0, 6)"]);
}

#[test]
fn a_long_witness_loses_all_that_it_does_not_need() {
    let test = Adequacy::steps(
        Op::all,
        || 0,
        |puts: &mut usize, op| {
            *puts += usize::from(matches!(op, Op::Put(..)));
            assert!(*puts < 300);
        },
    );
    assert_shrinks_to(test, &["Put(0, 0)"; 300]);
}

#[test]
fn a_plain_call_takes_the_place_of_a_chain_of_calls() {
    #[derive(Action, Clone, Debug)]
    enum Then {
        OrDefault,
        OrInsert(u8),
    }

    #[derive(Action, Clone, Debug)]
    enum Op {
        Entry(u8, Then),
        Put(u8),
    }

    let step = |map: &mut Map, op| {
        match op {
            Op::Entry(key, Then::OrDefault) => _ = map.entry(key).or_default(),
            Op::Entry(key, Then::OrInsert(value)) => _ = map.entry(key).or_insert(value),
            Op::Put(key) => _ = map.insert(key, 0),
        }
        assert!(map.is_empty());
    };
    assert_shrinks_to(Adequacy::steps(Op::all, Map::new, step), &["Put(0)"]);
}
