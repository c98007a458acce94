//! The bound from counting machines, which allows for the size of the alphabet.

use crate::model::{Label, Machine, Model, StateId, Transition};
use std::f64::consts::TAU;

/// A plain error of at most `eps`, with confidence `1 - delta`. Both lie between 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    pub eps: f64,
    pub delta: f64,
}

impl Goal {
    /// Haussler's bound for a finite class, from the logarithm of its size.
    pub fn tests_for(self, ln_hypotheses: f64) -> f64 {
        (ln_hypotheses - self.delta.ln()) / self.eps
    }
}

/// For complete DFAs of at most `states` states. A rejecting sink is one of them.
#[cfg(any(test, feature = "__tooling"))]
pub fn counting(states: u64, alphabet: u64, goal: Goal) -> f64 {
    goal.tests_for(ln_graphs(states, alphabet) + states as f64 * 2f64.ln())
}

/// For machines of `model`'s kind and size: a DFA with its sink, or a Mealy machine with as many
/// distinct replies.
pub fn counting_for(model: &Model, eps: f64, delta: f64) -> f64 {
    let machine = &model.machine;
    let states = machine.state_count() as u64 + u64::from(lacks_its_sink(machine));
    let alphabet = machine.action_count() as u64;
    let ln_labellings = if machine.form().labels_states() {
        // A DFA rejects what it does not know, and accepting is always a choice.
        let known = machine.states().map(|s| machine.verdict(s)).filter(|v| v.is_known());
        let verdicts = distinct(known.filter(|&v| v != Label::REFUSED)).max(1) + 1;
        states as f64 * (verdicts as f64).ln()
    } else {
        let replies = distinct(transitions(machine).map(|step| step.label)).max(1);
        (states * alphabet) as f64 * (replies as f64).ln()
    };
    Goal { eps, delta }.tests_for(ln_graphs(states, alphabet) + ln_labellings)
}

/// Some sequence goes on past the table's edge, and no row can stand for where it goes.
fn lacks_its_sink(machine: &Machine) -> bool {
    let mut leaving = transitions(machine).filter(|step| step.target == StateId::DEAD);
    if machine.form().labels_states() {
        leaving.next().is_some() && machine.rejecting_sink().is_none()
    } else {
        leaving.any(|step| step == Transition::UNKNOWN || !step.label.ends())
    }
}

fn transitions(machine: &Machine) -> impl Iterator<Item = Transition> {
    machine.states().flat_map(move |state| machine.symbols().map(move |s| machine.step(state, s)))
}

fn distinct(labels: impl Iterator<Item = Label>) -> usize {
    let mut seen = Vec::new();
    for label in labels {
        if !seen.contains(&label) {
            seen.push(label);
        }
    }
    seen.len()
}

/// There are n^(kn) tables, and each graph is drawn by (n − 1)! of them.
fn ln_graphs(states: u64, alphabet: u64) -> f64 {
    let n = states.max(1) as f64;
    alphabet as f64 * n * n.ln() - ln_factorial(states.saturating_sub(1))
}

fn ln_factorial(number: u64) -> f64 {
    if number <= 1000 {
        return (2..=number).map(|factor| (factor as f64).ln()).sum();
    }
    // Stirling's series, whose next term is below 3·10^-12 here.
    let n = number as f64;
    n * n.ln() - n + (TAU * n).ln() / 2.0 + 1.0 / (12.0 * n)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Form, Outcome, Reply, Symbol, Vocabulary};

    const GOAL: Goal = Goal { eps: 0.1, delta: 0.1 };

    #[track_caller]
    fn assert_near(found: f64, expected: f64, tolerance: f64) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }

    /// Two states and two actions. Each row of `steps` is (state, action, target, reply).
    fn model(form: Form, steps: &[(usize, usize, StateId, Reply)]) -> Model {
        let mut vocabulary = Vocabulary::with_actions(["a", "b"]);
        let mut machine = Machine::new(form, 2, 2);
        for (state, action, target, reply) in steps {
            let step = Transition { target: *target, label: vocabulary.label(reply) };
            machine.set(StateId::new(*state), Symbol::new(*action), step);
            if form.labels_states() {
                machine.set_verdict(*target, step.label);
            }
        }
        Model { machine, vocabulary }
    }

    #[test]
    fn nineteen_states_and_ten_actions_take_5385_tests() {
        assert_near(counting(19, 10, GOAL), 5_385.2, 0.05);
    }

    #[test]
    fn one_state_leaves_two_languages() {
        assert_near(counting(1, 7, GOAL), 20f64.ln() / 0.1, 1e-9);
    }

    #[test]
    fn stirlings_series_continues_the_sum() {
        assert_near(ln_factorial(1001) - ln_factorial(1000), 1001f64.ln(), 1e-9);
    }

    #[test]
    fn a_dfa_counts_its_sink_once_whether_or_not_it_has_a_row() {
        let step =
            |state, action, target, outcome| (state, action, StateId(target), Reply::new(outcome));
        let partial = [step(0, 0, 1, Outcome::Ok), step(1, 0, 0, Outcome::Ok)];
        let with_sink = [step(0, 0, 0, Outcome::Ok), step(0, 1, 1, Outcome::Refused)];
        for (steps, states) in [(partial, 3), (with_sink, 2)] {
            let found = counting_for(&model(Form::Sequences, &steps), 0.1, 0.1);
            assert_near(found, counting(states, 2, GOAL), 1e-9);
        }
    }

    #[test]
    fn a_dfa_counts_each_way_to_accept() {
        let ok = |output| Reply::new(Outcome::Ok).with_output(output);
        let steps = [(0, 0, StateId(1), ok("x")), (1, 0, StateId(0), ok("y"))];
        // With the sink, 3^6 / 2! graphs, and three verdicts for each state.
        let expected = GOAL.tests_for((364.5 * 27f64).ln());
        assert_near(counting_for(&model(Form::Sequences, &steps), 0.1, 0.1), expected, 1e-9);
    }

    #[test]
    fn a_mealy_machine_needs_a_sink_only_for_steps_that_go_on_unknown() {
        for (ends, states) in [(true, 2), (false, 3)] {
            let last = Reply::new(Outcome::Ok).ending(ends);
            let steps =
                [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(s, a)| (s, a, StateId::DEAD, last.clone()));
            let found = counting_for(&model(Form::Steps, &steps), 0.1, 0.1);
            assert_near(found, GOAL.tests_for(ln_graphs(states, 2)), 1e-9);
        }
    }

    #[test]
    fn a_mealy_machine_counts_its_distinct_replies() {
        let ok = |output| Reply::new(Outcome::Ok).with_output(output);
        let steps = [
            (0, 0, StateId(1), ok("x")),
            (0, 1, StateId(0), ok("y")),
            (1, 0, StateId(0), ok("x")),
            (1, 1, StateId(1), Reply::new(Outcome::Refused)),
        ];
        // 2^4 tables, and 3^4 ways to put replies on each.
        let expected = GOAL.tests_for((16.0 * 81f64).ln());
        assert_near(counting_for(&model(Form::Steps, &steps), 0.1, 0.1), expected, 1e-9);
        // A missing step adds a sink, and "unknown" is a reply: 3^6 / 2! graphs, and 3^6 ways.
        let expected = GOAL.tests_for((364.5 * 729f64).ln());
        assert_near(counting_for(&model(Form::Steps, &steps[..3]), 0.1, 0.1), expected, 1e-9);
    }
}
