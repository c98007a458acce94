//! The sandbox, the simulated clock and seeded randomness.

mod clock;
mod random;
mod sandbox;

use pac_runtime::{Action, Adequacy, Outcome, Reply};

/// A test whose one action calls `call`, and has its `Debug` text for an output.
fn calling<T: std::fmt::Debug>(call: impl Fn() -> T + Send + Sync + 'static) -> Adequacy {
    let step = move |(): &mut (), ()| Reply::new(Outcome::Ok).with_output(format!("{:?}", call()));
    Adequacy::steps(<()>::all, || (), step)
}

/// The output of one step.
fn once(test: Adequacy) -> String {
    test.replay(&["()"]).concat().trim_start_matches("ok: ").to_owned()
}
