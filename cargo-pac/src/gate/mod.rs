//! Aggregates results, and decides whether they pass.

mod aggregate;
mod result;
mod summary;

pub use aggregate::Aggregate;
pub use result::{TestId, TestResult};
pub use summary::Summary;
