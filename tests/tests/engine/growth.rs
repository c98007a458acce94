use crate::faults::Op;
use pac_runtime::{Action, Adequacy, Outcome, Reply, Verdict};

pub fn unbounded(depth: &mut u32, op: Op) -> bool {
    match op {
        Op::Push => *depth += 1,
        _ if *depth == 0 => return false,
        Op::Pop => *depth -= 1,
        Op::Peek => {}
    }
    true
}

pub fn both_forms() -> [Adequacy; 2] {
    let whole =
        |ops: &[Op]| ops.iter().scan(0, |depth, &op| Some(unbounded(depth, op))).all(|is_ok| is_ok);
    [Adequacy::steps(Op::all, || 0, unbounded), Adequacy::sequences(Op::all, whole)]
}

#[test]
fn a_stack_is_explained_by_the_action_that_grows_it() {
    for test in both_forms() {
        let report = test.max_states(15).run().unwrap();
        assert_eq!(report.verdict, Verdict::Inadequate);
        assert!(
            report.reason.starts_with("the model is still growing: repeating `Push` keeps"),
            "{report}"
        );
    }
}

#[test]
fn a_stack_passes_only_as_an_approximation_of_stated_depth() {
    for test in both_forms() {
        let report = test.max_len(8).run().unwrap();
        assert!(
            report.passed() && report.to_string().contains("no sequence of more than 8 steps"),
            "{report}"
        );
    }
}

#[test]
fn a_counter_in_the_output_is_blamed_on_the_output() {
    let count = |calls: &mut u32, op: Op| {
        *calls += u32::from(op == Op::Push);
        Reply::new(Outcome::Ok).with_output(calls.to_string())
    };
    let report = Adequacy::steps(Op::all, || 0, count).max_states(15).run().unwrap();
    assert!(!report.passed() && report.to_string().contains("`observe = variant`"), "{report}");
}
