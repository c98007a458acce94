//! `view` and `claim`.

use pac_runtime::{Action, Adequacy, Claim, Verdict, driver, pac_adequate};

#[derive(Action, Clone, Copy, Debug)]
enum Op {
    Push,
    Pop,
}

fn apply(stack: &mut Vec<u8>, op: Op) -> bool {
    match op {
        Op::Push => stack.push(0),
        Op::Pop => return stack.pop().is_some(),
    }
    true
}

#[pac_adequate(view = debug, learner = active)]
#[ignore = "run below"]
fn whole(stack: &mut Vec<u8>, op: Op) -> bool {
    apply(stack, op)
}

/// It has no `Debug`.
#[derive(Default)]
struct Opaque(Vec<u8>, u8);

#[pac_adequate(view = |Opaque(stack, extra)| (stack.first(), stack.len(), extra), learner = active)]
#[ignore = "run below"]
fn borrowed(Opaque(stack, _): &mut Opaque, op: Op) -> bool {
    apply(stack, op)
}

fn depth(system: &Opaque) -> usize {
    system.0.len()
}

#[pac_adequate(view = depth, learner = active)]
#[ignore = "run below"]
async fn awaited(Opaque(stack, _): &mut Opaque, op: Op) -> bool {
    apply(stack, op)
}

#[test]
fn each_form_of_view_reaches_the_guards() {
    let tests: [Adequacy; 3] = [driver!(whole), driver!(borrowed), driver!(awaited)];
    for test in tests {
        let report = test.run().unwrap();
        assert_eq!((report.verdict, report.claim), (Verdict::Adequate, Some(Claim::Approximate)));
        assert!(report.to_string().contains("and the view"), "{report}");
    }
}

#[pac_adequate(view = |stack| stack[0], claim = faults)]
#[should_panic = "the empty sequence panics"]
fn a_panic_in_the_view_is_a_fault(stack: &mut Vec<u8>, op: Op) -> bool {
    apply(stack, op)
}

#[pac_adequate(claim = faults)]
fn hunting_passes(stack: &mut Vec<u8>, op: Op) -> bool {
    apply(stack, op)
}

#[pac_adequate(claim = closed)]
#[should_panic = "too many to list"]
fn closing_can_be_demanded(stack: &mut Vec<u8>, op: Op) -> bool {
    apply(stack, op)
}

#[pac_adequate(view = |sum| assert!(*sum < 2), claim = faults)]
#[should_panic = "`2, 0` panics"]
fn a_view_that_would_panic_first_does_not_stop_shrinking(sum: &mut u64, more: u8) {
    assert!(*sum < 2);
    *sum += u64::from(more);
}
