use super::{calling, once};
use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Learner, Randomness, Verdict, reply};
use rand_core_06::{OsRng, RngCore};
use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};
use uuid::Uuid;

#[test]
fn one_seed_gives_one_run() {
    let draws: [fn() -> u128; 4] = [
        || Uuid::new_v4().as_u128(),
        rand::random,
        || OsRng.next_u64().into(),
        || std::thread::spawn(rand::random).join().unwrap(),
    ];
    for draw in draws {
        // As another test of the process may, before ours begins.
        assert_ne!(draw(), draw());
        let test = calling(move || (draw(), draw())).random(Randomness::Seeded);
        let [first, again, other] = [1, 1, 2].map(|seed| once(test.clone().seed(seed)));
        assert!(first == again && first != other, "{first} {again} {other}");
        let report = test.claim(Claim::Faults).learner(Learner::Active).max_len(2).run().unwrap();
        assert!(report.passed(), "{report}");
    }
}

#[test]
fn each_replay_has_another_hash_order() {
    let test = calling(|| HashSet::<u8>::from_iter(0..8)).random(Randomness::Seeded);
    assert!(BTreeSet::from_iter((0..8).map(|_| once(test.clone()))).len() > 1);
}

#[test]
fn one_seed_gives_a_search_the_same_varied_hash_orders() {
    let orders: [fn() -> Vec<u8>; 2] = [
        || Vec::from_iter(HashSet::<u8>::from_iter(0..8)),
        || std::thread::spawn(|| Vec::from_iter(HashSet::<u8>::from_iter(0..8))).join().unwrap(),
    ];
    for order in orders {
        let seen_with = |seed| {
            let seen = Arc::new(Mutex::new(Vec::new()));
            let log = Arc::clone(&seen);
            let test = calling(move || log.lock().unwrap().push(order())).seed(seed);
            test.claim(Claim::Faults).learner(Learner::Active).max_len(2).run().unwrap();
            std::mem::take(&mut *seen.lock().unwrap())
        };
        let [first, again, other] = [1, 1, 2].map(seen_with);
        assert!(first == again && first != other);
        assert!(2 * BTreeSet::from_iter(&first).len() > first.len());
    }
}

#[derive(Action, Clone, Debug)]
enum Op {
    Issue,
    Latest,
    Roll,
    Toss,
}

#[derive(Clone, Copy, PartialEq)]
enum Edit {
    None,
    DrawsOneMore,
    ForgetsTheToken,
}

fn tokens(edit: Edit) -> Adequacy {
    let step = move |latest: &mut Option<u32>, op| match op {
        Op::Issue => {
            let draws = 1 + usize::from(edit == Edit::DrawsOneMore);
            reply!(latest.insert((0..draws).fold(0, |_, _| rand::random())))
        }
        Op::Latest if edit == Edit::ForgetsTheToken => {
            reply!(latest.map(|_| rand::random::<u32>()))
        }
        Op::Latest => reply!(*latest),
        Op::Roll => reply!(rand::random_range(1..=6)),
        Op::Toss => reply!(rand::random::<bool>()),
    };
    let test = Adequacy::steps(Op::all, || None, step).random(Randomness::Seeded);
    test.claim(Claim::Faults).learner(Learner::Active)
}

#[test]
fn a_snapshot_pins_which_random_values_are_equal_and_nothing_else_of_them() {
    let stored = Stored::of(tokens(Edit::None));
    let text = stored.text();
    assert!(text.contains("varies \"Issue\" \"\" as-id") && text.contains("\nunsteady "), "{text}");
    for test in [tokens(Edit::None).seed(5), tokens(Edit::DrawsOneMore)] {
        let report = stored.run(test);
        assert!(
            report.passed() && report.to_string().contains("the snapshot leaves out"),
            "{report}"
        );
    }
    assert_eq!(stored.run(tokens(Edit::ForgetsTheToken)).verdict, Verdict::Changed);
}

#[test]
fn a_reference_may_draw_otherwise() {
    let against = |edit| tokens(edit).reference(tokens(Edit::None)).run().unwrap();
    let report = against(Edit::DrawsOneMore);
    assert!(report.passed(), "{report}");
    assert_eq!(against(Edit::ForgetsTheToken).verdict, Verdict::Fault);
}
