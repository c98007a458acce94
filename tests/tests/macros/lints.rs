//! Generated code must raise no lint, and allow none: `forbid` makes an `allow` an error.

#![forbid(
    dead_code,
    non_snake_case,
    unused_qualifications,
    unused_parens,
    unused_results,
    unused_braces
)]
#![forbid(clippy::redundant_closure, clippy::redundant_closure_call)]
#![deny(warnings, clippy::pedantic)]

use crate::door::{Door, Op};
use pac_runtime::{Action, Run, pac_adequate};

#[derive(Action, Clone, Copy, Debug)]
enum Wrapped {
    Door(Op),
    Wait {
        #[action(values = 0..2)]
        ticks: u8,
    },
}

#[pac_adequate(init = Door::new(), scenarios = [[Wrapped::Door(Op::Open)]], timeout = "30s")]
fn step(door: &mut Door, op: Wrapped) -> bool {
    match op {
        Wrapped::Door(op) => door.apply(op).is_ok(),
        Wrapped::Wait { ticks } => ticks > 0,
    }
}

#[pac_adequate(init = || Door::Open, expect_panic = "refused")]
fn unit(door: &mut Door, op: Op) {
    door.apply(op).expect("refused");
}

#[pac_adequate(init = Door::new, observe = variant)]
async fn asynchronous(door: &mut Door, op: Op) -> Result<(), Door> {
    door.send(op).await
}

#[pac_adequate(observe = debug, actions = [Op::Open, Op::Close])]
fn script(run: &mut Run<Op>) {
    let mut door = Door::new();
    while let Some(op) = run.next() {
        run.report(door.apply(op));
    }
}

#[deprecated]
const OLD: Door = Door::Closed;

#[pac_adequate(init = OLD)]
#[allow(deprecated)]
fn an_allow_covers_the_options(door: &mut Door, op: Op) -> Result<(), Door> {
    door.apply(op)
}
