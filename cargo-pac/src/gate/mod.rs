//! Aggregates results, from one run or from its shards, and decides whether they pass.
//!
//! The `README.md` beside this file has the method.

mod aggregate;
mod expected;
mod merge;
mod origin;
mod partition;
mod policy;
mod result;
mod shard;
mod summary;
#[cfg(test)]
mod tests;
mod thresholds;
mod unused;

pub use aggregate::Aggregate;
pub use expected::{ExpectedRun, Workspace};
pub use merge::merge;
pub use origin::{Hashes, Origin, fingerprint};
pub use partition::Partition;
pub use policy::Policy;
pub use result::{TestId, TestResult};
pub use shard::{Run, Shard};
pub use summary::Summary;
pub use thresholds::{Denial, LeastClaim, Thresholds, coverage, share};
pub use unused::{UnusedFile, UnusedReason};
