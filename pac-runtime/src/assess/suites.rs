//! Adds the score of the user's own tests to a report.

use super::{Measured, Plan};
use crate::collections::CollectVec;
use crate::exec::{Executor, Stop};
use crate::report::Warning;
use crate::suite::SuiteTest;
#[cfg(feature = "suites")]
use crate::suite::assess as score;
use crate::text::{self, counted};
use crate::{Report, Sampler};

impl Plan {
    pub fn scenarios_as_tests(&self) -> Vec<SuiteTest> {
        let test = |(actions, number): (&Vec<String>, usize)| SuiteTest {
            name: format!("scenario {number}"),
            actions: actions.clone(),
            outcomes: None,
            called_from: None,
        };
        self.options.scenarios.iter().zip(1..).map(test).collect_vec()
    }

    /// Only a model that is adequate, and was steered to every state, is fit to measure tests by.
    pub(super) fn score_suite(
        &self,
        executor: &mut Executor,
        measured: &Measured,
        report: &mut Report,
    ) -> Result<(), Stop> {
        let mut suite = self.suite.clone();
        let is_asked_for = !suite.tests.is_empty();
        suite.tests.extend(self.scenarios_as_tests());
        if executor.options.sampler != Sampler::Steered {
            if is_asked_for {
                report.warn(
                    Warning::UnscoredSuite,
                    "the suite was not scored, since that takes the default sampler",
                );
            }
            return Ok(());
        }
        let has_tests = !suite.tests.is_empty() || suite.recorded.is_some();
        if !report.passed() || !(has_tests || suite.suggests_when_empty || suite.has_baseline()) {
            return Ok(());
        }
        let Some(machine) = measured.closed() else {
            report.details.suite_is_unscored = true;
            return Ok(());
        };
        let metric = report.details.metric;
        let scored = executor.beside_budget(|executor| score(executor, machine, metric, &suite))?;
        if !scored.set_aside.is_empty() {
            let mut names: Vec<&str> =
                scored.set_aside.iter().map(|test| &*test.name).collect_vec();
            names.dedup();
            let (count, first) =
                (counted(scored.set_aside.len(), "trace"), &scored.set_aside[0].why);
            let warning =
                format!("{count} set aside, from {}; in the first, {first}", text::list(&names, 5));
            report.warn(Warning::SetAside, &warning);
        }
        if let Some(name) = &scored.beyond_model {
            report.warn(Warning::BeyondModel, &format!("the test `{name}` reaches behaviour that exploration missed; add its sequence to `scenarios`"));
        }
        report.details.suite = Some(scored);
        Ok(())
    }
}

/// `cargo pac` turns the feature on when a flag or a threshold asks for a score. It can't know of `scenarios` beforehand.
#[cfg(not(feature = "suites"))]
fn score(
    _: &mut Executor,
    _: &crate::model::Machine,
    _: crate::holdout::Metric,
    _: &crate::suite::Suite,
) -> Result<crate::suite::SuiteReport, Stop> {
    let why = "scoring needs pac-runtime's feature `suites`; run `cargo add --dev pac-runtime --features suites`";
    Ok(crate::suite::SuiteReport::unscored(why.to_owned()))
}
