//! A run goes on past its faults, tells them apart, and sets those aside that are known.

use pac_runtime::__tooling::store::Stored;
use pac_runtime::{
    Action, Adequacy, Claim, Reply, Report, Run, Verdict, may_panic, may_panic_up_to, reply,
};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

#[derive(Action, Clone, Copy, Debug, PartialEq)]
enum Op {
    Push,
    Pop,
    Peek,
}

/// A stack of depth 4. `peek` hears its depth.
fn stack(peek: impl Fn(u8) + Send + Sync + 'static) -> Adequacy {
    Adequacy::steps(
        Op::all,
        || 0_u8,
        move |depth, op| match op {
            Op::Peek => {
                peek(*depth);
                *depth > 0
            }
            Op::Push => (*depth < 4).then(|| *depth += 1).is_some(),
            Op::Pop => (*depth > 0).then(|| *depth -= 1).is_some(),
        },
    )
}

/// The witnesses of the faults that are not known.
fn witnesses(report: &Report) -> Vec<String> {
    let unknown = report.unknown_faults();
    unknown.map(|it| it.witness.join(" ")).collect()
}

fn run(mut test: Adequacy, file: &Path, accept: bool) -> Report {
    test.plan.saved_faults = Some(Stored { accept, ..Stored::new(file.to_owned()) });
    test.run().unwrap()
}

/// As `cargo pac accept --faults` does, this runs the test until no fault is new.
fn accept(test: Adequacy, file: &Path) {
    assert!((0..4).any(|_| witnesses(&run(test.clone(), file, true)).is_empty()));
}

#[test]
fn each_place_is_one_fault_whatever_its_message_says() {
    let test = stack(|depth| {
        assert!(depth != 1, "bad depth {depth}");
        assert!(depth < 3, "bad depth {depth}");
    });
    let report = test.run().unwrap();
    assert_eq!(witnesses(&report), ["Push Peek", "Push Push Push Peek"]);
    assert!(report.reason.ends_with("bad depth 1 (and 1 more fault)"), "{report}");
    assert!(report.to_string().contains("bad depth 3"), "{report}");
    assert_eq!(report, test.clone().threads(3).run().unwrap());
    assert_eq!(witnesses(&test.max_faults(1).run().unwrap()).len(), 1);
}

#[test]
fn a_panic_a_rule_and_a_difference_are_reported_together() {
    let shallow = Adequacy::steps(
        Op::all,
        || 0_u8,
        |depth, op| match op {
            Op::Peek => *depth > 0,
            Op::Push => (*depth < 3).then(|| *depth += 1).is_some(),
            Op::Pop => (*depth > 0).then(|| *depth -= 1).is_some(),
        },
    );
    let test = stack(|depth| assert!(depth != 2)).rule("never(Pop)").reference(shallow);
    assert_eq!(
        witnesses(&test.run().unwrap()),
        ["Push Pop", "Push Push Peek", "Push Push Push Push"]
    );
}

#[test]
fn a_common_fault_does_not_hide_one_that_takes_many_steps() {
    let test = Adequacy::steps(
        Op::all,
        || 0_u32,
        |count, op| {
            assert!(op != Op::Peek, "common");
            *count += 1;
            assert!(*count < 400, "deep");
            op == Op::Push
        },
    );
    let report = test.claim(Claim::Faults).max_len(2_000).run().unwrap();
    let lengths = Vec::from_iter(report.details.faults.iter().map(|it| it.witness.len()));
    assert_eq!(lengths, [1, 400]);
}

#[test]
fn a_panic_of_the_view_is_a_fault_and_the_sequence_goes_on() {
    struct Shown(u8);

    impl std::fmt::Debug for Shown {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            assert!(self.0 != 1, "can't be shown");
            self.0.fmt(f)
        }
    }

    let script = |run: &mut Run<Op>| {
        let mut pushes = 0;
        while let Some(op) = run.next() {
            pushes += u8::from(op == Op::Push);
            assert!(pushes < 3, "too many");
            run.report(true);
            run.view(Shown(pushes));
        }
    };
    let report = Adequacy::script(Op::all, script).run().unwrap();
    assert_eq!(witnesses(&report), ["Push", "Push Push Push"]);
    assert!(report.reason.starts_with("the view after `Push` panics"), "{report}");
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_panic_on_a_thread_of_the_system_is_one_fault_whether_or_not_it_is_passed_on() {
    for is_passed_on in [false, true] {
        let test = stack(move |depth| {
            if depth == 2 {
                let joined = std::thread::spawn(|| panic!("the worker dies")).join();
                assert!(joined.is_ok() || !is_passed_on);
            }
        });
        let report = test.budget(300).run().unwrap();
        assert_eq!(witnesses(&report), ["Push Push Peek"], "{report}");
        assert!(report.reason.contains("makes a thread or a task of the system panic"), "{report}");
    }
}

#[test]
fn a_known_fault_may_move_but_another_with_its_message_fails_and_a_fix_is_told() {
    let folder = tempfile::tempdir().unwrap();
    let (file, snapshot) = (folder.path().join("faults"), folder.path().join("snapshot"));
    let pinned = |test: Adequacy| {
        let mut test = test;
        test.plan.snapshot = Some(Stored { may_create: true, ..Stored::new(snapshot.clone()) });
        test
    };
    let first = || pinned(stack(|depth| assert!(depth != 1, "bad depth {depth}")));
    assert_eq!(run(first(), &file, true).verdict, Verdict::Fault);
    assert!(!snapshot.exists());
    let known = run(first(), &file, false);
    assert!(known.passed() && known.states == 5 && snapshot.exists(), "{known}");
    assert!(known.to_string().contains("1 known fault: panic in `Peek` at tests/"), "{known}");

    let moved = pinned(stack(|depth| assert!(depth != 1, "bad depth {}", depth + 7)));
    assert!(run(moved.seed(5), &file, false).passed());
    let second = pinned(stack(|depth| {
        assert!(depth != 1, "bad depth {depth}");
        assert!(depth != 3, "bad depth {depth}");
    }));
    assert_eq!(witnesses(&run(second, &file, false)), ["Push Push Push Peek"]);

    let fixed = run(stack(|_| ()), &file, true);
    assert!(fixed.passed() && fixed.to_string().contains("no longer happens"), "{fixed}");
    assert_eq!(witnesses(&run(first(), &file, false)), ["Push Peek"]);
}

#[test]
fn a_known_break_of_a_rule_does_not_cover_another_way_to_break_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("faults");
    let door = |keys: &'static [Op]| {
        let step = move |is_open: &mut bool, op| {
            *is_open |= keys.contains(&op);
            op != Op::Peek || *is_open
        };
        Adequacy::steps(Op::all, || false, step).rule("never(Peek)")
    };
    run(door(&[Op::Push]), &file, true);
    assert!(run(door(&[Op::Push]), &file, false).passed());
    assert_eq!(witnesses(&run(door(&[Op::Push, Op::Pop]), &file, false)), ["Pop Peek"]);
}

#[test]
fn a_known_break_of_a_rule_does_not_cover_a_simpler_one() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("faults");
    let door = |needed: u8| {
        let step = move |pushes: &mut u8, op| {
            *pushes = (*pushes + u8::from(op == Op::Push)).min(3);
            op != Op::Peek || *pushes >= needed
        };
        Adequacy::steps(Op::all, || 0, step).rule("never(Peek)")
    };
    accept(door(3), &file);
    assert!(run(door(3), &file, false).passed());
    assert_eq!(witnesses(&run(door(1), &file, true)), ["Push Peek"]);
    assert!(run(door(1), &file, false).passed());
}

#[test]
fn a_known_difference_covers_its_longer_sequences_but_not_a_second_bug_in_them() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("faults");
    let wrong_at = |depths: &'static [u8]| {
        let step = move |depth: &mut u8, op| match op {
            Op::Peek => reply!(if depths.contains(depth) { 0 } else { *depth }),
            Op::Push => reply!((*depth < 9).then(|| *depth += 1)),
            Op::Pop => reply!((*depth > 0).then(|| *depth -= 1)),
        };
        Adequacy::steps(Op::all, || 0, step)
    };
    let test = |depths| wrong_at(depths).reference(wrong_at(&[]));
    accept(test(&[1, 2]), &file);
    assert!((0..3).all(|seed| run(test(&[1, 2]).seed(seed), &file, false).passed()));
    assert_eq!(witnesses(&run(test(&[1, 2, 4]), &file, false)), ["Push Push Push Push Peek"]);
    accept(test(&[1, 2, 4]), &file);
    assert!(run(test(&[1, 2, 4]), &file, false).passed());
    assert_eq!(run(test(&[1, 2, 4, 9]), &file, false).verdict, Verdict::Fault);
    accept(test(&[]), &file);
    assert!(!std::fs::read_to_string(&file).unwrap().contains("passing"));
}

#[test]
fn a_new_caller_of_a_known_panic_fails_but_a_drop_has_no_caller() {
    struct Dirty(bool);

    impl Drop for Dirty {
        fn drop(&mut self) {
            assert!(!self.0 || std::thread::panicking(), "dropped dirty");
        }
    }

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("faults");
    let reached_by = |callers: &'static [Op]| {
        let step = move |dirty: &mut Dirty, op| {
            assert!(!callers.contains(&op), "shared helper");
            dirty.0 |= op == Op::Push;
            true
        };
        Adequacy::steps(Op::all, || Dirty(false), step).claim(Claim::Faults)
    };
    run(reached_by(&[Op::Peek]), &file, true);
    assert!(run(reached_by(&[Op::Peek]), &file, false).passed());
    assert_eq!(witnesses(&run(reached_by(&[Op::Peek, Op::Pop]), &file, true)), ["Pop"]);
    assert!(run(reached_by(&[Op::Peek, Op::Pop]), &file, false).passed());
}

#[test]
fn a_known_panic_may_have_other_words_on_each_run() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("faults");
    let named = || {
        stack(|depth| {
            let bits = RandomState::new().hash_one(0).to_le_bytes();
            let name = String::from_iter(bits.map(|it| char::from(b'a' + it % 26)));
            assert!(depth != 1, "no such file: {name}");
        })
    };
    run(named(), &file, true);
    assert!(run(named(), &file, false).passed());
}

#[test]
fn may_panic_excuses_only_the_documented_panic() {
    let faults = |documented, call: fn(u8)| {
        let step = move |depth: &mut u8, op| -> Reply {
            match op {
                Op::Peek if documented == 1 => may_panic(|| reply!(call(*depth))),
                Op::Peek => may_panic_up_to(documented, || reply!(call(*depth))),
                _ => reply!(*depth = (*depth + u8::from(op == Op::Push)).min(3)),
            }
        };
        witnesses(&Adequacy::steps(Op::all, || 0, step).claim(Claim::Faults).run().unwrap())
    };
    let overflows = |depth: u8| {
        assert!(depth > 0, "it is empty");
        let _ = std::hint::black_box(depth - 2);
    };
    assert_eq!(faults(2, overflows), ["Push Peek"]);
    // It is the commoner of the two, but nobody wrote it for this case.
    let unwraps = |depth: u8| {
        assert!(depth > 0, "it is empty");
        depth.checked_sub(9).unwrap();
    };
    assert_eq!(faults(2, unwraps), ["Push Peek"]);
    let asserts_twice = |depth: u8| {
        assert!(depth < 3, "it is full");
        assert!(depth != 2, "it is corrupt");
    };
    assert_eq!(faults(1, asserts_twice), ["Push Push Peek"]);
    assert!(faults(2, asserts_twice).is_empty());
    assert!(faults(1, |depth| _ = depth.checked_sub(1).unwrap()).is_empty());

    let unwraps_deep = |depth: u8| _ = 2_u8.checked_sub(depth).unwrap();
    assert_eq!(faults(1, unwraps_deep), ["Push Push Push Peek"]);
    assert!(faults(1, |depth| _ = u8::try_from(100 * u32::from(depth)).unwrap()).is_empty());
    let needs_two = |depth: u8| {
        let rest = depth.checked_sub(1).unwrap();
        rest.checked_sub(1).unwrap();
    };
    assert!(faults(1, needs_two).is_empty());
    let indexes = |depth: u8| {
        assert!(depth < 3, "it is frozen");
        let _ = vec![0; depth.into()][0];
    };
    assert!(faults(2, indexes).is_empty());
    assert_eq!(faults(1, indexes), ["Peek"]);
    let indexes_past_its_check = |depth: u8| {
        assert!(depth > 0, "out of bounds");
        let _ = vec![0; depth.into()][1];
    };
    assert_eq!(faults(2, indexes_past_its_check), ["Push Peek"]);
}

#[test]
fn a_second_panic_is_told_with_the_one_that_is_excused() {
    let peek = |depth: u8| {
        assert!(depth < 3, "it is full");
        assert!(depth != 2, "it is corrupt");
    };
    let step = move |depth: &mut u8, op| match op {
        Op::Peek => may_panic(|| reply!(peek(*depth))),
        _ => reply!(*depth = (*depth + u8::from(op == Op::Push)).min(3)),
    };
    let report = Adequacy::steps(Op::all, || 0, step).claim(Claim::Faults).run().unwrap();
    assert!(report.reason.ends_with("it is corrupt"), "{report}");
    assert!(report.to_string().contains("after `Push, Push, Push, Peek`: it is full"), "{report}");
}

#[test]
fn a_documented_unwrap_is_excused_late_in_a_replay() {
    let step = |items: &mut Vec<u8>, op| match op {
        Op::Push => reply!(items.push(0)),
        Op::Pop => reply!(items.pop()),
        Op::Peek => may_panic(|| reply!(items.last().unwrap())),
    };
    let test = Adequacy::steps(Op::all, Vec::new, step);
    assert_eq!(test.replay(&["Push", "Pop", "Push", "Pop", "Peek"])[4], "refused");
}

#[test]
fn each_may_panic_of_one_action_excuses_a_panic_of_its_own() {
    let step = |depth: &mut u8, op| match op {
        Op::Peek if *depth == 0 => may_panic(|| reply!(assert!(*depth > 0, "it is empty"))),
        Op::Peek => may_panic(|| reply!(assert!(*depth > 1, "it has no second item"))),
        _ => reply!(*depth = (*depth + u8::from(op == Op::Push)).min(3)),
    };
    let report = Adequacy::steps(Op::all, || 0, step).claim(Claim::Faults).run().unwrap();
    assert!(report.passed(), "{report}");
}

#[test]
fn the_sequence_of_an_interrupted_run_is_kept_until_a_shorter_one_replaces_it() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mark) = (folder.path().join("faults"), "# The next sequence is not shrunk yet.");
    let (fixed, failing) = (r#"["Push", "Push", "Peek"]"#, r#"["Push", "Pop", "Peek"]"#);
    std::fs::write(&file, format!("pac faults 1\n{mark}\n{fixed}\n{mark}\n{failing}\n")).unwrap();
    run(stack(|depth| assert!(depth > 0)), &file, false);
    let kept = format!("pac faults 1\n{fixed}\n[\"Peek\"]\n");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), kept);
}
