//! Scores recorded calls as they are, with whatever arguments and constructors the tests chose.
//!
//! Guards are learned from the tests' calls alone. The hold-out is the calls that the driver makes
//! in the same build, so no call has to be matched to an action.

mod gaps;
mod hold_out;
mod methods;
mod runner;
mod suggest;
#[cfg(test)]
mod tests;
mod training;

pub use runner::Runner;

use super::suggestion::Suggestion;
use crate::recording::Source;
use anyhow::Result;
use gaps::Gap;
use hold_out::HoldOut;
use pac_engine::holdout::Score;
use pac_engine::random::Random;
use pac_runtime::__protocol::{SampleWalks, SuiteModel, SuiteReport};
use pac_runtime::Report;
use std::collections::BTreeSet;
use suggest::Suggester;
use training::TrainingData;

/// Gives the score, the gaps and the suggestions for the calls on one driver's type.
pub struct Scorer<'a> {
    runner: Runner,
    walks: &'a SampleWalks,
    hold_out: HoldOut,
    training: TrainingData,
    gaps: Vec<Gap>,
    seed: u64,
    delta: f64,
}

impl<'a> Scorer<'a> {
    /// Draws the hold-out, and reads the tests' calls. `report` is that of the driver's own test.
    pub fn new(
        mut runner: Runner,
        walks: &'a SampleWalks,
        source: &Source,
        report: &Report,
    ) -> Result<Self> {
        // Methods are numbered as they are met, so what may vary from run to run comes last.
        let hold_out = HoldOut::draw(&mut runner, walks, &mut Random::new(report.seed))?;
        let (mut training, mut given) = (TrainingData::default(), walks.given.clone());
        let tests = source.recording.tests.iter();
        let tests = tests.map(|test| Ok((test, source.recording.is_repeatable(test)?)));
        let mut tests = tests.collect::<Result<Vec<_>>>()?;
        tests.sort_by_key(|(_, is_repeatable)| !is_repeatable);
        for (test, is_repeatable) in tests {
            let (name, log) = (&test.name, source.log(test)?);
            given.extend(log.replays_on(&report.name).map(|it| (name.clone(), it.clone())));
            training.add_test(&mut runner.methods, &hold_out.pilot, name, &log, is_repeatable);
        }
        for (name, actions) in given {
            let traces = runner.run(&actions)?.traces;
            training.add_sequence(&runner.methods, &name, traces);
        }
        let gaps = gaps::find(&hold_out.pilot, &training.counts);
        let (seed, delta) = (report.seed, report.details.delta);
        Ok(Self { runner, walks, hold_out, training, gaps, seed, delta })
    }

    /// The score of those tests whose names pass `counts`.
    pub fn score(&self, counts: impl Fn(&str) -> bool) -> Score {
        let traces = self.training.traces.iter().filter(|(name, _)| counts(name));
        let traces = BTreeSet::from_iter(traces.map(|(_, trace)| trace));
        self.hold_out.score(&self.runner.methods, &traces, self.seed, self.delta)
    }

    pub fn report(&self) -> SuiteReport {
        let (training, methods) = (&self.training, &self.runner.methods);
        let scored = match self.score_of_all() {
            Ok(Score { estimate, lower, upper }) => SuiteReport {
                bcr: estimate,
                bcr_lower: lower,
                bcr_upper: upper,
                ..SuiteReport::default()
            },
            Err(why) => SuiteReport::unscored(why),
        };
        SuiteReport {
            model: SuiteModel::Guards,
            tests: BTreeSet::from_iter(training.traces.iter().map(|(name, _)| name)).len(),
            steps: training.traces.iter().map(|(_, trace)| trace.own().len()).sum(),
            calls: training.calls,
            calls_used: training.calls_used,
            unused: training.unused(),
            gaps: gaps::describe(methods, &self.gaps),
            ..scored
        }
    }

    /// `Err` says why a score would mean nothing.
    fn score_of_all(&self) -> Result<Score, String> {
        let name = &self.runner.methods.subject.name;
        if self.hold_out.pilot.is_empty() {
            return Err(format!("the driver makes no call on `{name}` that can be recorded"));
        }
        self.training.check_enough(name)?;
        Some(self.score(|_| true)).filter(|score| score.estimate.is_some()).ok_or(format!(
            "no method of `{name}` succeeded at one time and was refused at another under the driver, so there is nothing to predict"
        ))
    }

    /// Finds tests that fill the gaps, the most useful first.
    pub fn suggestions(&mut self, most: usize) -> Result<Vec<Suggestion>> {
        let (simple, starts) = (&self.walks.simple, &self.hold_out.starts);
        Suggester::new(&mut self.runner, &self.gaps, simple, starts, self.seed).suggest(most)
    }
}
