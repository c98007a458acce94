//! A snapshot of version 2 holds in every later release. The fixtures are never regenerated.

use pac_runtime::{Action, Adequacy, Claim, Learner, Verdict, reply};
use pac_tests::with_snapshot;
use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

#[derive(Action, Clone, Debug)]
enum Op {
    Insert(u8, String),
    Remove(u8),
    List(Order),
}

#[derive(Action, Clone, Debug)]
enum Order {
    Hashed,
    Braced,
}

/// It has only pins.
fn drawn(off: usize) -> Adequacy {
    let step = move |map: &mut HashMap<u8, String>, op| match op {
        Op::Insert(key, text) => reply!(map.insert(key, text)),
        Op::Remove(key) => {
            reply!(map.remove(&key).map(|text| text.len() + off * usize::from(map.len() > 3)))
        }
        Op::List(Order::Hashed) => reply!((Vec::from_iter(map.keys()), Instant::now())),
        Op::List(Order::Braced) => reply!(map),
    };
    Adequacy::steps(Op::all, HashMap::new, step).claim(Claim::Faults)
}

/// It has an automaton too.
fn listed(off: usize) -> Adequacy {
    let step = move |(count, total): &mut (usize, usize), adds: bool| {
        (*count, *total) = (if adds { (*count + 1) % 3 } else { *count }, *total + 1);
        reply!((*count > 0).then_some(*total + off * usize::from(*total > 20)))
    };
    Adequacy::steps(bool::all, || (0, 0), step)
}

#[test]
fn pins_still_match_and_still_catch_a_change() {
    for (name, test) in [("drawn", drawn as fn(usize) -> Adequacy), ("listed", listed)] {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/v2/{name}.snapshot"));
        let run = |off| with_snapshot(test(off).learner(Learner::Active), &path).run().unwrap();
        let report = run(0);
        assert!(report.to_string().contains("snapshot matches"), "{report}");
        assert!(!report.to_string().contains("left out of the comparison"), "{report}");
        assert_eq!(run(1).verdict, Verdict::Changed);
    }
}
