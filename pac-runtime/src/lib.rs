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

#[warn(missing_docs)]
mod adequacy;
mod assess;
mod bounds;
#[warn(missing_docs)]
pub mod drive;
mod message;
#[cfg(feature = "programs")]
mod program;
mod remote;
mod report;
mod snapshot;
mod store;
mod suite;
mod testing;
mod verdict;

use pac_engine::{
    action, collections, data, exec, explore, holdout, json, model, options, panics, placeholders,
    random, recorder, rules, system, text, values,
};

pub use action::{Action, Actions, Handles, Moment, Pick, PickOr, TimeStep};
pub use adequacy::Adequacy;
pub use model::{Outcome, Reply};
pub use options::{Claim, Clock, Learner, Randomness, Refusal, Sampler};
pub use pac_engine::{Error, reply};
pub use pac_macros::{Action, driver, pac_adequate, record};
#[cfg(feature = "programs")]
pub use program::Program;
pub use report::Report;
pub use report::Verdict;
pub use system::{IntoReply, Run, may_panic, may_panic_up_to};
#[cfg(feature = "harness")]
pub use testing::harness;

/// The test's clock, under `clock = simulated` or `clock = manual`. It stands still until the driver
/// advances it.
///
/// ```
/// use pac_runtime::{Action, TimeStep, clock, pac_adequate};
/// use std::time::Duration;
///
/// #[derive(Action, Clone, Debug)]
/// enum Op { Send, Wait(TimeStep) }
///
/// #[pac_adequate(clock = manual)]
/// fn once_a_second(next: &mut Duration, op: Op) -> bool {
///     match op {
///         Op::Send if clock::elapsed() < *next => return false,
///         Op::Send => *next = clock::elapsed() + Duration::from_secs(1),
///         Op::Wait(step) => clock::advance(step),
///     }
///     true
/// }
/// # fn main() { assert_eq!(pac_runtime::driver!(once_a_second).replay(&["Send", "Send", "Wait(1s)", "Send"]), ["ok", "refused", "ok", "ok"]); }
/// ```
pub mod clock {
    pub use pac_world::clock::{advance, advance_on_each_read, elapsed, instant, now};
}

/// What generated code calls. Nothing in it is promised.
#[doc(hidden)]
pub mod __private {
    pub use crate::testing::{generated, laws};
    pub use pac_engine::action::fields;
    pub use pac_engine::recorder as record;

    pub mod data {
        pub use pac_engine::data::{Datum, Shape, Variant};
    }
    pub use pac_engine::values;
}

/// All that `cargo-pac` knows of a test in another process: its messages, its result and its files.
/// Nothing in it is promised.
#[doc(hidden)]
pub mod __protocol {
    pub use crate::assess::{AuthorChanges, Extent, Fuzzing, PinChanges, Replay, Restart};
    pub use crate::remote::{RemoteCommand, RemoteDriver};
    pub use crate::report::{
        CurvePoint, Difference, Fact, FaultNote, FaultSort, Judgement, Offer, RESULT_VERSION,
        SampleRun, SampleRuns, SnapshotStatus, StoredConfusion, Topic, Trials, Warning,
        WitnessStep, describe_laws,
    };
    pub use crate::store::{Trace, is_ci, model as stored_model};
    pub use crate::suite::{DEFAULT_SUGGESTIONS, Exclusion, SuiteModel, SuiteReport, SuiteTest};
    #[cfg(feature = "suites")]
    pub use crate::suite::{Omission, describe_gaps, name_apart, snake_case};
    pub use crate::testing::files::{
        BASELINE, CORPUS, EXTENSIONS, FAULTS, FOLDER, Files, LONGEST_SLUG, SNAPSHOT,
    };
    pub use crate::testing::paste::DriverName;
    pub use crate::testing::protocol::*;
    pub use crate::verdict::{Finding, weigh};
}

/// For the commands that do the runtime's work in their own process (`assess`, `diff` and `bounds`),
/// and for this project's benchmarks. Nothing in it is promised.
#[cfg(feature = "__tooling")]
#[doc(hidden)]
pub mod __tooling {
    pub use crate::assess::{Measured, Pipeline, Plan};
    pub use crate::bounds::{Goal, counting};
    pub use crate::program::{OutcomesOnly, Simulation};
    pub use crate::report::CacheNote;
    pub use crate::snapshot::Snapshot;
    pub use crate::suite::tour;
    pub use crate::testing::EFFORT_VARIABLE;

    pub mod store {
        pub use crate::store::{Header, Stored};
    }
}
