use pac_runtime::__tooling::store::Stored;
use pac_runtime::{Action, Adequacy, Refusal, Report, Run, Verdict};
use pac_tests::planted::Planted;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

#[derive(Action, Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Push,
    Pop,
    Peek,
}

/// A stack of depth 3, on which `surprise` may answer in place of a `Peek` at depth 2.
fn stack(surprise: fn() -> bool) -> impl Fn(&mut u8, Op) -> bool + Copy {
    move |depth, op| match op {
        Op::Peek if *depth == 2 => surprise(),
        Op::Peek => *depth > 0,
        Op::Push => (*depth < 3).then(|| *depth += 1).is_some(),
        Op::Pop => (*depth > 0).then(|| *depth -= 1).is_some(),
    }
}

fn both_forms(surprise: fn() -> bool) -> [Adequacy; 2] {
    let whole = move |ops: &[Op]| {
        ops.iter().scan(0, |depth, &op| Some(stack(surprise)(depth, op))).all(|is_ok| is_ok)
    };
    [Adequacy::steps(Op::all, || 0, stack(surprise)), Adequacy::sequences(Op::all, whole)]
}

#[track_caller]
fn fault(test: &Adequacy, words: &str) -> Report {
    let report = test.run().unwrap();
    assert!(report.verdict == Verdict::Fault && report.reason.contains(words), "{report}");
    report
}

#[test]
fn a_panic_is_reported_with_its_message_its_place_and_the_shortest_sequence() {
    for test in both_forms(|| panic!("off by one")) {
        let report = fault(&test, "panics at tests/tests/engine/faults.rs:");
        assert!(report.reason.ends_with(": off by one"), "{report}");
        assert_eq!(report.witness.as_ref().unwrap(), &["Push", "Push", "Peek"]);
        assert_eq!(report, fault(&test.clone().threads(3), ""));
        let declared = test.expect_panic("by one").run().unwrap();
        let text = declared.to_string();
        assert!(declared.passed() && text.contains("`Push, Push, Peek` panics at "), "{text}");
        assert!(text.contains("which the driver allows: off by one"), "{text}");
    }
}

#[test]
fn planted_panics_shrink_to_the_shortest_length() {
    for (seed, steps) in [(0, 6), (1, 9), (2, 12)] {
        let planted = Planted::new(steps, seed == 1, Refusal::Ends, seed);
        assert_eq!(fault(&planted.test(), "planted").witness.unwrap().len(), steps);
    }
}

#[test]
fn a_hang_is_reported_with_its_step() {
    let forever = || loop {
        std::thread::park();
    };
    let test = Adequacy::steps(Op::all, || 0, stack(forever)).timeout(Duration::from_millis(300));
    assert_eq!(fault(&test, "hangs at step 3, `Peek`").witness.unwrap(), ["Push", "Push", "Peek"]);
}

#[test]
fn one_slow_answer_is_no_hang() {
    static SLEPT: AtomicBool = AtomicBool::new(false);
    let stalls_once = || {
        while !SLEPT.swap(true, Relaxed) {
            std::thread::sleep(Duration::from_secs(2));
        }
        true
    };
    let stalled =
        Adequacy::steps(Op::all, || 0, stack(stalls_once)).timeout(Duration::from_millis(500));
    assert_eq!(
        stalled.run().unwrap(),
        Adequacy::steps(Op::all, || 0, stack(|| true)).run().unwrap()
    );
}

#[test]
fn two_answers_to_one_sequence_are_both_shown() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    for test in both_forms(|| CALLS.fetch_add(1, Relaxed).count_ones().is_multiple_of(2)) {
        let report = fault(&test, "not deterministic");
        assert!(
            report.reason.contains("first ok, then refused")
                || report.reason.contains("first refused, then ok"),
            "{report}"
        );
        assert!(report.to_string().contains("clock"), "{report}");
    }
    let noise = Adequacy::sequences(Op::all, |_| {
        CALLS.fetch_add(1, Relaxed).count_ones().is_multiple_of(2)
    });
    fault(&noise, "not deterministic");
}

#[test]
fn a_panic_that_the_system_swallows_is_a_warning() {
    let [test, _] = both_forms(|| std::panic::catch_unwind(|| panic!("lost task")).is_err());
    assert!(test.run().unwrap().warnings[0].contains("lost task"));
}

#[test]
fn a_missing_or_doubled_report_is_an_error() {
    let error =
        |script: fn(&mut Run<Op>)| Adequacy::script(Op::all, script).run().unwrap_err().to_string();
    assert!(error(|run| run.for_each(drop)).contains("got no `run.report(..)`"));
    assert!(error(|_| ()).contains("without calling `run.next()`"));
    let twice = |run: &mut Run<Op>| {
        while run.next().is_some() {
            run.report(true);
            run.report(true);
        }
    };
    assert!(error(twice).contains("called twice"));
}

#[test]
fn a_fault_is_saved_before_it_is_shrunk_and_shrinking_ends_when_nothing_can_be_shorter() {
    static HAS_PANICKED: AtomicBool = AtomicBool::new(false);
    static STEPS_UNSAVED: AtomicUsize = AtomicUsize::new(0);
    let folder = tempfile::tempdir().unwrap();
    let (path, watched) = (folder.path().join("faults"), folder.path().join("faults"));
    let step = move |depth: &mut u8, op| {
        STEPS_UNSAVED
            .fetch_add(usize::from(HAS_PANICKED.load(Relaxed) && !watched.exists()), Relaxed);
        let surprise = || {
            HAS_PANICKED.store(true, Relaxed);
            panic!("too deep")
        };
        stack(surprise)(depth, op)
    };
    let mut test = Adequacy::steps(Op::all, || 0, step).max_faults(1);
    test.plan.saved_faults = Some(Stored::new(path.clone()));
    let report = test.run().unwrap();
    assert_eq!(STEPS_UNSAVED.load(Relaxed), 0);
    assert!(report.executions < 100, "{report}");
    let saved = std::fs::read_to_string(path).unwrap();
    assert!(saved.ends_with("pac faults 1\n[\"Push\", \"Push\", \"Peek\"]\n"), "{saved}");
}

#[test]
fn an_allowed_panic_is_a_refusal_that_is_shown_and_the_sequence_goes_on() {
    let stack = |pop: fn(&mut Vec<u8>) -> u8| {
        let step = move |stack: &mut Vec<u8>, pushes| match pushes {
            true => pac_runtime::reply!(stack.push(0)),
            false => pac_runtime::may_panic(|| pac_runtime::reply!(pop(stack))),
        };
        Adequacy::steps(bool::all, Vec::new, step).claim(pac_runtime::Claim::Faults)
    };
    let documented = stack(|stack| stack.pop().expect("it is empty"));
    assert_eq!(documented.replay(&["false", "true", "false"]), ["refused", "ok", "ok"]);
    let report = documented.run().unwrap();
    assert!(
        report.warnings.is_empty() && report.to_string().contains("allows: it is empty"),
        "{report}"
    );
    let report = stack(|stack| stack.pop().unwrap_or_else(|| unreachable!())).run().unwrap();
    assert!(report.reason.starts_with("`false` panics at tests/"), "{report}");
}
