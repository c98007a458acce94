//! Scores sequences that people wrote, against the closed model that the driver's own test learned.
//!
//! The sequences are scenarios, the lines of a trace file, or recorded calls that `cargo pac` has
//! matched to actions. `cargo pac` scores other calls by guards, and reports in these same types.

mod input;
mod report;
#[cfg(feature = "suites")]
mod scoring;

pub use input::{DEFAULT_SUGGESTIONS, Suite, SuiteTest};
pub use report::{Exclusion, SuiteModel, SuiteReport};
#[cfg(feature = "__tooling")]
pub use scoring::tour;
#[cfg(feature = "suites")]
pub use scoring::{Omission, assess, describe_gaps, name_apart, snake_case};
