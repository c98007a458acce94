//! Machines whose truth is known, for the tests and the benchmarks.

pub mod beside;
pub mod counters;
pub mod generate;
pub mod laws;
pub mod mutants;
pub mod planted;
pub mod ssh;
pub mod suites;

use pac_engine::model::{Model, StateId, Symbol};
use pac_runtime::__tooling::Simulation;
use pac_runtime::__tooling::store::Stored;
use pac_runtime::{Adequacy, Report, Run};

#[cfg(doctest)]
#[doc = include_str!("../../pac-macros/src/record/record.md")]
struct RecordExample;

/// A test of `truth`, which the engine sees only as a black box.
pub fn black_box(truth: &Model) -> Adequacy {
    Adequacy::of(Simulation::new(truth.clone()))
}

/// A test of `truth` with a view of its state, and of the steps taken if it `counts`.
pub fn glass_box(truth: &Model, counts: bool) -> Adequacy {
    let (machine, actions) = (truth.machine.clone(), truth.machine.action_count() as u32);
    let script = move |run: &mut Run<u32>| {
        let (mut state, mut steps) = (StateId::START, 0);
        run.view((state, steps));
        while let Some(action) = run.next() {
            let step = machine.step(state, Symbol(action));
            (state, steps) = (step.target, steps + usize::from(counts));
            run.report(step.label.is_ok());
            run.view((state, steps));
        }
    };
    Adequacy::script(move || (0..actions).collect(), script)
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
