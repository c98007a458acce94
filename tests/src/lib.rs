//! Machines whose truth is known, for the tests and the benchmarks.

pub mod generate;
pub mod mutants;
pub mod planted;
pub mod ssh;

use pac_runtime::__private::model::{Form, Machine, Model, StateId};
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

/// The DFA that accepts a sequence when `steps` answers each of its steps with ok.
pub fn all_steps_ok(steps: &Model) -> Model {
    use pac_runtime::__private::model::{Label, Transition};
    let old = &steps.machine;
    let sink = StateId::new(old.state_count());
    let mut machine = Machine::new(Form::Sequences, old.state_count() + 1, old.action_count());
    for state in machine.states() {
        machine.set_verdict(state, if state == sink { Label::REFUSED } else { Label::OK });
        for symbol in machine.symbols() {
            let step =
                (state != sink).then(|| old.step(state, symbol)).filter(|step| step.label.is_ok());
            machine.set(
                state,
                symbol,
                step.unwrap_or(Transition { target: sink, label: Label::REFUSED }),
            );
        }
    }
    Model::new(&machine, &steps.vocabulary)
}
