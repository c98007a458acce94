//! Scores sequences that people wrote, against the closed model that the driver's own test learned.
//!
//! The sequences are scenarios, the lines of a trace file, or recorded calls that `cargo pac` has
//! matched to actions. `cargo pac` scores other calls by guards, and reports in these same types.

mod coverage;
mod executions;
mod gaps;
mod input;
mod names;
mod ratchet;
mod report;
mod score;
mod suggest;
#[cfg(feature = "__tooling")]
mod tour;

pub use gaps::{Omission, describe_gaps};
pub use input::{DEFAULT_SUGGESTIONS, Suite, SuiteTest};
pub use names::{name_apart, snake_case};
pub use report::{Exclusion, SuiteModel, SuiteReport};
pub use score::assess;
#[cfg(feature = "__tooling")]
pub use tour::tour;
