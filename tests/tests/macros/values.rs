//! `reply!`, the values that drivers give without it, and `reference`.

use pac_runtime::{Action, Adequacy, Outcome, Reply, Run, Verdict, driver, pac_adequate, reply};
use std::collections::VecDeque;

/// It has no `Debug`.
struct Opaque;

#[test]
fn reply_takes_any_type() {
    use Outcome::{Ok as Fine, Refused};
    let owned = String::from("kept");
    let cases = [
        (reply!(()), Fine, None),
        (reply!(false), Refused, None),
        (reply!(owned), Fine, Some(r#""kept""#)),
        (reply!(owned[1..]), Fine, Some(r#""ept""#)),
        (reply!(Opaque), Fine, None),
        (reply!(Some(Opaque)), Fine, None),
        (reply!(None::<Opaque>), Refused, None),
        (reply!(Some(false)), Fine, Some("Some(false)")),
        (reply!(Ok::<_, Opaque>(3)), Fine, Some("Ok(3)")),
        (reply!(Err::<Opaque, _>("no")), Refused, Some(r#"Err("no")"#)),
        (reply!(Some(Ok::<_, Opaque>(3))), Fine, Some("Ok(3)")),
        (reply!(reply!(Err::<u8, u8>(1))), Refused, Some("Err(1)")),
    ];
    for (nth, (reply, outcome, value)) in cases.iter().enumerate() {
        assert_eq!((reply.outcome(), reply.value()), (*outcome, *value), "case {nth}");
    }
}

#[derive(Action, Clone, Debug)]
enum Op {
    Push(u8),
    Pop,
}

fn apply(stack: &mut Vec<u8>, op: Op) -> Option<u8> {
    match op {
        Op::Push(item) => stack.push(item),
        Op::Pop => return stack.pop(),
    }
    Some(0)
}

fn queue(queue: &mut VecDeque<u8>, op: Op) -> Option<u8> {
    match op {
        Op::Push(item) => queue.push_back(item),
        Op::Pop => return queue.pop_front(),
    }
    Some(0)
}

#[pac_adequate(reference = queue)]
#[should_panic = "gives Some(1), but the reference gives Some(0)"]
fn an_option_gives_its_value(stack: &mut Vec<u8>, op: Op) -> Option<u8> {
    apply(stack, op)
}

#[pac_adequate(reference = queue, values = off, claim = faults)]
fn values_can_be_turned_off(stack: &mut Vec<u8>, op: Op) -> Option<u8> {
    apply(stack, op)
}

#[pac_adequate(claim = faults)]
#[ignore = "run below"]
fn opaque(stack: &mut Vec<u8>, op: Op) -> Option<Opaque> {
    apply(stack, op).map(|_| Opaque)
}

#[test]
fn none_is_a_refusal_whatever_the_option_holds() {
    assert_eq!(driver!(opaque).replay(&["Pop", "Push(3)", "Pop"]), ["refused", "ok", "ok"]);
}

/// Through `driver!`, a reference may be of another form.
#[pac_adequate(init = Vec::with_capacity(1), claim = faults)]
async fn annotated(stack: &mut Vec<u8>, op: Op) -> Result<u8, ()> {
    apply(stack, op).ok_or(())
}

#[pac_adequate(reference = driver!(annotated), claim = faults)]
#[ignore = "run below"]
fn script(run: &mut Run<Op>) {
    let mut stack = Vec::new();
    while let Some(op) = run.next() {
        run.report(apply(&mut stack, op).map(|item| item.min(9)).ok_or(()));
    }
}

#[pac_adequate(reference = driver!(annotated), claim = faults)]
#[ignore = "run below"]
fn replied(stack: &mut Vec<u8>, op: Op) -> Reply {
    reply!(apply(stack, op).map(|item| item.min(9)).ok_or(()))
}

#[test]
fn each_form_of_driver_is_compared() {
    let tests: [Adequacy; 2] = [driver!(script), driver!(replied)];
    for test in tests {
        let report = test.run().unwrap();
        assert_eq!(report.verdict, Verdict::Fault);
        assert_eq!(report.reason, "`Push(10), Pop` gives Ok(9), but the reference gives Ok(10)");
    }
}

#[pac_adequate(reference = queue)]
#[ignore = "run below"]
fn stack(stack: &mut Vec<u8>, op: Op) -> Option<u8> {
    apply(stack, op)
}

#[test]
#[should_panic = "the reference gives Some(7)"]
fn the_pasted_test_fails_while_they_differ() {
    driver!(stack).replay(&["Push(7)", "Push(8)", "Pop"]);
}

#[pac_adequate(init = vec![5], claim = faults)]
fn filled(stack: &mut Vec<u8>, op: Op) -> Option<u8> {
    apply(stack, op)
}

#[pac_adequate(reference = filled)]
#[should_panic = "`Pop` gives refused with None, but the reference gives"]
fn a_reference_keeps_its_own_init(stack: &mut Vec<u8>, op: Op) -> Option<u8> {
    apply(stack, op)
}

async fn awaited(stack: &mut Vec<u8>, op: Op) -> Option<Result<u8, Opaque>> {
    Some(apply(stack, op).map(|item| item.min(9)).ok_or(Opaque))
}

#[pac_adequate(reference = awaited)]
#[should_panic = "gives Ok(10), but the reference gives Ok(9)"]
async fn a_reference_may_be_async(stack: &mut Vec<u8>, op: Op) -> Option<Result<u8, Opaque>> {
    Some(apply(stack, op).ok_or(Opaque))
}

#[pac_adequate(claim = faults)]
fn a_script_may_report_what_has_no_type_yet(run: &mut Run<bool>) {
    while let Some(flag) = run.next() {
        let mut say = |result| run.report(result);
        say(flag);
    }
}
