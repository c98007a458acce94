//! Machines whose truth is known, for the tests and the benchmarks.

pub mod beside;
pub mod counters;
pub mod generate;
pub mod mutants;
pub mod planted;
pub mod ssh;
pub mod suites;

use pac_runtime::__private::model::Model;
use pac_runtime::__private::store::Stored;
use pac_runtime::__private::system::Simulation;
use pac_runtime::{Adequacy, Report};

/// A test of `truth`, which the engine sees only as a black box.
pub fn black_box(truth: &Model) -> Adequacy {
    Adequacy::of(Simulation::new(truth.clone()))
}

/// Whether the report's model behaves exactly as `truth` does.
pub fn learned(report: &Report, truth: &Model) -> bool {
    report.details.model.as_ref().is_some_and(|model| model.differences(truth, 1).is_empty())
}

/// The test with a snapshot that is written if missing, in CI too.
pub fn with_snapshot(mut test: Adequacy, path: &std::path::Path) -> Adequacy {
    test.plan.snapshot = Some(Stored { may_create: true, ..Stored::new(path.to_owned()) });
    test
}
