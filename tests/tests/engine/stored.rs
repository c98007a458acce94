//! A snapshot of version 2 or 3 holds in every later release. The fixtures are never regenerated.

use pac_runtime::__tooling::{Snapshot, store::Stored};
use pac_runtime::{Action, Adequacy, Claim, Learner, Verdict, reply};
use pac_tests::with_snapshot;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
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

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

#[test]
fn pins_still_match_and_still_catch_a_change() {
    for (name, test) in [("drawn", drawn as fn(usize) -> Adequacy), ("listed", listed)] {
        for path in ["v2", "v3"].map(|version| fixture(&format!("{version}/{name}.snapshot"))) {
            let run = |off| with_snapshot(test(off).learner(Learner::Active), &path).run().unwrap();
            let report = run(0);
            assert!(report.to_string().contains("snapshot matches"), "{report}");
            assert!(!report.to_string().contains("left out of the comparison"), "{report}");
            assert_eq!(run(1).verdict, Verdict::Changed);
        }
    }
}

/// It has a `rounded` mask for its sum, and `exact` examples for its choice, which may be a tie.
fn tied(rate: f64, rank: fn(u8) -> u8) -> Adequacy {
    let step = move |map: &mut HashMap<usize, u8>, op| match op {
        Op::Insert(urgency, _) => reply!(map.insert(map.len(), urgency % 6).is_none()),
        Op::Remove(_) => reply!(map.keys().map(|&it| rate * it as f64).sum::<f64>()),
        Op::List(_) => reply!(map.iter().max_by_key(|it| rank(*it.1)).map(|it| it.0)),
    };
    Adequacy::steps(Op::all, HashMap::new, step).claim(Claim::Faults).learner(Learner::Active)
}

#[test]
fn masks_for_floats_and_for_ties_still_match_and_still_catch_a_change() {
    let verdict = |test| with_snapshot(test, &fixture("v3/tied.snapshot")).run().unwrap().verdict;
    let tests = [tied(1.1, |it| it), tied(1.11, |it| it), tied(1.1, |it| 9 - it)];
    assert_eq!(tests.map(verdict), [Verdict::Unscored, Verdict::Changed, Verdict::Changed]);
}

#[test]
fn a_change_says_that_another_compiler_wrote_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, old) = (folder.path().join("old.snapshot"), fixture("v3/listed.snapshot"));
    let mut snapshot = Snapshot::read(&old).unwrap().unwrap();
    snapshot.rustc = Some("1.0.0".to_owned());
    std::fs::write(&path, snapshot.to_string()).unwrap();
    let run =
        |off| with_snapshot(listed(off).learner(Learner::Active), &path).run().unwrap().to_string();
    assert!(!run(0).contains("was written with Rust"));
    assert!(run(1).contains("the snapshot was written with Rust 1.0.0, and this is Rust 1."));
}

#[test]
fn a_corpus_of_version_1_is_run() {
    let step =
        |_: &mut (), op| assert!(!matches!(op, Op::Insert(201, text) if text == "from the corpus"));
    let mut test =
        Adequacy::steps(Op::all, || (), step).claim(Claim::Faults).learner(Learner::Active);
    test.plan.corpus = Some(Stored::new(fixture("v1/map.corpus")));
    assert_eq!(test.run().unwrap().verdict, Verdict::Fault);
}
