//! Have I tested this stateful code enough?
//!
//! Put [`#[pac_adequate]`](pac_adequate) on a function that drives a state machine, and it becomes
//! a test. The test explores the system, infers an automaton, and fails unless that model predicts
//! fresh sequences well enough. A system that is too large for an automaton gets a weaker
//! [`Claim`], about single steps.
//!
//! ```
//! use pac_runtime::{Action, pac_adequate};
//!
//! #[derive(Action, Clone, Copy, Debug)]
//! enum Op { Push, Pop }
//!
//! #[pac_adequate(max_states = 4)]
//! fn bounded_stack(stack: &mut Vec<u8>, op: Op) -> bool {
//!     match op {
//!         Op::Push if stack.len() == 3 => false,
//!         Op::Push => { stack.push(0); true }
//!         Op::Pop => stack.pop().is_some(),
//!     }
//! }
//! # fn main() { assert!(pac_runtime::driver!(bounded_stack).run().unwrap().passed()); }
//! ```
//!
//! A pass says that the behaviour is well explored. It does not say that it is correct: a
//! consistently wrong system is learned just as well.
//!
//! [`Adequacy`] is the same engine without the macro. `cargo pac`, from the `cargo-pac` crate, runs
//! all such tests and gates merges on them.

// `__private` makes every module reachable, so this lint is set on each promised item instead.
#[warn(missing_docs)]
mod action;
#[warn(missing_docs)]
mod adequacy;
mod assess;
mod bounds;
mod data;
#[warn(missing_docs)]
mod error;
mod explore;
mod guards;
mod holdout;
mod infer;
mod lab;
mod model;
mod options;
mod random;
mod record;
mod report;
mod rules;
mod snapshot;
mod store;
mod suite;
mod system;
mod testing;
mod text;
mod values;
mod verdict;

pub use action::{Action, Handles, Pick};
pub use adequacy::Adequacy;
pub use error::Error;
pub use model::{Outcome, Reply};
pub use options::{Claim, Learner, Refusal, Sampler};
pub use pac_macros::{Action, driver, pac_adequate, record};
pub use report::Report;
pub use system::{IntoReply, Program, Run, may_panic};
#[cfg(feature = "harness")]
pub use testing::harness;
pub use verdict::Verdict;

/// For generated code, `cargo-pac` and this project's benchmarks, which pin the exact version.
/// Nothing in it is promised.
#[doc(hidden)]
pub mod __private {
    macro_rules! expose {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(
        assess, bounds, data, explore, guards, holdout, infer, lab, model, options, random, record,
        report, rules, snapshot, store, suite, system, text, values, verdict
    );
    pub use crate::action::fields;
    pub use crate::testing::{EFFORT_VARIABLE, files, generated, paste, protocol, site};
}
