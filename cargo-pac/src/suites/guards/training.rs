//! Which of the tests' calls can be learned from, and why the others can't.

use super::gaps::CallCounts;
use super::methods::{Effect, Methods, Step};
use crate::recording::{Log, MOST_CALLS, Trace};
use pac_engine::model::Interner;
use pac_engine::text::{counted, grouped, list, whole_percent};
use std::collections::BTreeSet;

/// A score takes this share of each test's calls, on average. With an average over tests, one
/// stress test can neither earn a score nor forfeit it.
const LEAST_SHARE: f64 = 0.5;
const MOST_NAMED: usize = 3;

/// The traces that guards are learned from, with an account of every recorded call.
#[derive(Default)]
pub struct TrainingData {
    /// Each trace comes with the name of its test.
    pub traces: Vec<(String, Trace<Step>)>,
    /// All the tests' calls, even those that are not learned from. Any call closes a gap.
    pub counts: CallCounts,
    pub calls: usize,
    pub calls_used: usize,
    /// For each test that made a call, the share of its calls that are used.
    shares: Vec<f64>,
    of_unknown_methods: LeftOut,
    of_unrepeatable_tests: LeftOut,
    on_lost_clones: LeftOut,
    /// The tests that passed the limit on calls.
    too_long: Vec<String>,
}

/// The calls that were left out for one reason, and the methods or tests that they belong to.
#[derive(Default)]
struct LeftOut {
    calls: usize,
    names: BTreeSet<String>,
}

impl LeftOut {
    fn add(&mut self, calls: usize, name: &str) {
        self.calls += calls;
        if calls > 0 && !self.names.contains(name) {
            self.names.insert(name.to_owned());
        }
    }

    fn describe(&self, why: &str) -> Option<String> {
        let names = list(&Vec::from_iter(&self.names), MOST_NAMED);
        (self.calls > 0).then(|| format!("left out {} {why} ({names})", grouped(self.calls)))
    }
}

impl TrainingData {
    /// Adds a recorded test. `driver` counts the calls that the driver makes.
    pub fn add_test(
        &mut self,
        methods: &mut Methods,
        driver: &CallCounts,
        name: &str,
        log: &Log,
        is_repeatable: bool,
    ) {
        let traces = methods.steps(&log.traces);
        let steps = || traces.iter().flat_map(Trace::own);
        let (calls, mut used) = (steps().count() + log.lost, 0);
        for &Step { method, .. } in steps() {
            if !driver.has(method) && methods.effect(method) != Effect::Builds {
                self.of_unknown_methods.add(1, methods.name(method));
            } else if is_repeatable {
                used += 1;
            } else {
                // Even whether the call is made may vary, and the score must not.
                self.of_unrepeatable_tests.add(1, name);
            }
        }
        self.on_lost_clones.add(log.lost, name);
        (self.calls, self.calls_used) = (self.calls + calls, self.calls_used + used);
        self.shares.extend((calls > 0).then(|| used as f64 / calls as f64));

        self.too_long.extend(log.late.iter().map(|_| name.to_owned()));
        for call in log.late.iter().flatten() {
            let late = methods.step(call, &mut Interner::default());
            self.counts.add_late(&late);
            // A method that is first called past the limit must not count as never called.
            if is_repeatable && steps().all(|step| step.method != late.method) {
                self.traces.push((name.to_owned(), Trace { calls: vec![late], inherited: 0 }));
            }
        }
        match used {
            0 => traces.iter().for_each(|trace| self.counts.add(methods, trace)),
            _ => self.add_sequence(methods, name, traces),
        }
    }

    /// Adds traces without counting their calls as recorded ones. If scenarios and replays were
    /// counted, they could hide a recording that holds nothing.
    pub fn add_sequence(&mut self, methods: &Methods, name: &str, traces: Vec<Trace<Step>>) {
        for trace in traces {
            self.counts.add(methods, &trace);
            self.traces.push((name.to_owned(), trace));
        }
    }

    /// A phrase for each reason that some calls were not used.
    pub fn unused(&self) -> Vec<String> {
        let too_long = (!self.too_long.is_empty()).then(|| {
            let (most, count) = (grouped(MOST_CALLS), counted(self.too_long.len(), "test"));
            let names = list(&self.too_long, MOST_NAMED);
            format!("only the first {most} calls were recorded of {count} ({names})")
        });
        let reasons = [
            self.of_unknown_methods.describe("of methods that the driver never calls"),
            self.of_unrepeatable_tests.describe("in tests that race or draw at random"),
            self.on_lost_clones.describe("on clones too many to follow"),
            too_long,
        ];
        reasons.into_iter().flatten().collect()
    }

    /// `Err` explains why a score would say more of the recording than of the tests.
    pub fn check_enough(&self, subject: &str) -> Result<(), String> {
        if self.calls == 0 {
            return Err(format!("no test calls a method of `{subject}`"));
        }
        let share = self.shares.iter().sum::<f64>() / self.shares.len() as f64;
        if share < LEAST_SHARE {
            let [share, least] = [share, LEAST_SHARE].map(whole_percent);
            return Err(format!(
                "on average {share} of a test's calls can be learned from, and a score takes {least}"
            ));
        }
        Ok(())
    }
}
