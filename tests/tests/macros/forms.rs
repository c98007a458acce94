use crate::door::{Door, Op};
use pac_runtime::{Run, driver, pac_adequate};

#[pac_adequate(min_states = 3, max_states = 3)]
fn step(door: &mut Door, op: Op) -> Result<(), Door> {
    door.apply(op)
}

#[pac_adequate(min_states = 3, max_states = 3)]
fn sequence(ops: &[Op]) -> Result<(), Door> {
    let mut door = Door::new();
    ops.iter().try_for_each(|op| door.apply(*op))
}

#[pac_adequate(min_states = 3, max_states = 3)]
fn script(run: &mut Run<Op>) {
    let mut door = Door::new();
    while let Some(op) = run.next() {
        run.report(door.apply(op));
    }
}

#[pac_adequate(min_states = 3, max_states = 3)]
async fn async_step(door: &mut Door, op: Op) -> Result<(), Door> {
    door.send(op).await
}

#[pac_adequate(min_states = 3, max_states = 3)]
async fn async_sequence(ops: &[Op]) -> Result<(), Door> {
    let mut door = Door::connect().await;
    for op in ops {
        door.send(*op).await?;
    }
    Ok(())
}

#[pac_adequate(min_states = 3, max_states = 3)]
async fn async_script(run: &mut Run<Op>) {
    let mut door = Door::connect().await;
    while let Some(op) = run.next() {
        run.report(door.send(op).await);
    }
}

/// Only the skips tell an open door from a locked one.
#[pac_adequate(min_states = 3, max_states = 3, allow = "never-succeeded")]
fn skipped_steps_are_learned(door: &mut Door, op: Op) -> Option<Result<(), Door>> {
    match (*door, op) {
        (Door::Open, _) => None,
        (Door::Locked, _) => Some(Err(*door)),
        _ => Some(door.apply(op)),
    }
}

#[pac_adequate(min_states = 3)]
fn a_result_may_borrow_from_the_system(door: &mut Door, op: Op) -> Result<&Door, Door> {
    door.apply(op).map(|()| &*door)
}

#[pac_adequate(min_states = 3, observe = debug)]
async fn an_async_result_may_borrow_too(door: &mut Door, op: Op) -> Result<&Door, Door> {
    door.send(op).await.map(|()| &*door)
}

#[derive(Default)]
struct Labelled<'a> {
    door: Door,
    label: &'a str,
}

#[pac_adequate(min_states = 3)]
fn a_system_may_have_a_lifetime<'a>(system: &mut Labelled<'a>, op: Op) -> Result<(), &'a str> {
    system.door.apply(op).map_err(|_| system.label)
}

#[pac_adequate(min_states = 3, init = Labelled { door: Door::new(), label: "front" })]
fn a_lifetime_may_be_elided(Labelled { door, .. }: &mut Labelled<'_>, op: Op) -> bool {
    door.apply(op).is_ok()
}

#[test]
fn a_driver_stays_callable() {
    assert!(step(&mut Door::Locked, Op::Unlock).is_ok());
    assert!(sequence(&[Op::Lock, Op::Open]).is_err());
}

#[test]
fn the_driver_macro_gives_the_test_with_its_options() {
    let report = driver!(crate::forms::step).run().unwrap();
    assert_eq!((report.name.as_str(), report.states, report.passed()), ("step", 3, true));
    assert!(!driver!(step).min_states(1).max_states(2).run().unwrap().passed());
}
