//! Which of the tests' calls can be learned from, and why the others can't.

use super::gaps::Census;
use super::traces::{Call, Effect, Log, Subject, Trace};
use pac_engine::text::{counted, grouped, list, whole_percent};
use std::collections::BTreeSet;

/// Of each test's calls, on average. One stress test can then neither earn a score nor forfeit it.
const LEAST_SHARE: f64 = 0.5;
const MOST_NAMED: usize = 3;
/// Of one test, on one type. It keeps the age of a call within a guard's 16 bits.
pub const MOST_CALLS: usize = 30_000;

pub struct Tested {
    pub name: String,
    pub log: Log,
    /// Its calls may differ from run to run.
    pub is_unsteady: bool,
}

#[derive(Default)]
pub struct Usage {
    /// Each with the name of its test.
    pub training_sets: Vec<(String, Trace)>,
    pub calls: usize,
    pub used: usize,
    /// By test that made a call.
    shares: Vec<f64>,
    unknown: Unused,
    unsteady: Unused,
    lost: Unused,
    cut: Vec<String>,
}

#[derive(Default)]
struct Unused {
    calls: usize,
    names: BTreeSet<String>,
}

impl Unused {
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

impl Usage {
    /// `driver` counts the calls that the driver makes.
    pub fn of(subject: &Subject, driver: &Census, tests: &[Tested]) -> Self {
        let mut usage = Self::default();
        tests.iter().for_each(|test| usage.add(subject, driver, test));
        usage
    }

    fn add(
        &mut self,
        subject: &Subject,
        driver: &Census,
        Tested { name, log, is_unsteady }: &Tested,
    ) {
        let (mut calls, mut used) = (log.lost, 0);
        for call in log.traces.iter().flat_map(Trace::own) {
            calls += 1;
            if !driver.calls(call.method) && subject.effect(call.method) != Effect::Builds {
                self.unknown.add(1, subject.name_of(call.method));
            } else if *is_unsteady {
                // Even whether it is made may vary, and the score must not.
                self.unsteady.add(1, name);
            } else {
                used += 1;
            }
        }
        // A method that is first called past the limit must not count as one that is never called.
        let is_early =
            |late: &Call| log.traces.iter().flat_map(Trace::own).any(|it| it.method == late.method);
        let late = BTreeSet::from_iter(log.late.iter().filter(|it| !is_unsteady && !is_early(it)));
        let alone = late.into_iter().map(|&call| Trace { calls: vec![call], inherited: 0 });
        let whole = log.traces.iter().filter(|_| used > 0).cloned();
        self.training_sets.extend(whole.chain(alone).map(|trace| (name.clone(), trace)));
        self.lost.add(log.lost, name);
        self.cut.extend(log.is_cut.then(|| name.clone()));
        (self.calls, self.used) = (self.calls + calls, self.used + used);
        self.shares.extend((calls > 0).then(|| used as f64 / calls as f64));
    }

    pub fn unused(&self) -> Vec<String> {
        let cut = (!self.cut.is_empty()).then(|| {
            let (count, names) = (counted(self.cut.len(), "test"), list(&self.cut, MOST_NAMED));
            format!(
                "only the first {} calls were recorded of {count} ({names})",
                grouped(MOST_CALLS)
            )
        });
        let reasons = [
            self.unknown.describe("of methods that the driver never calls"),
            self.unsteady.describe("in tests that race or draw at random"),
            self.lost.describe("on clones too many to follow"),
            cut,
        ];
        reasons.into_iter().flatten().collect()
    }

    /// Why a score would say more of the recording than of the tests.
    pub fn shortfall(&self, subject: &Subject) -> Option<String> {
        if self.calls == 0 {
            return Some(format!("no test calls a method of `{}`", subject.name));
        }
        let share = self.shares.iter().sum::<f64>() / self.shares.len() as f64;
        (share < LEAST_SHARE).then(|| {
            let [share, least] = [share, LEAST_SHARE].map(whole_percent);
            format!("on average {share} of a test's calls can be learned from, and a score takes {least}")
        })
    }
}
