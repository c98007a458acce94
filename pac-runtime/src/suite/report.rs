//! A suite's figures, as data and as text.

use crate::collections::{CollectVec, Order, SortedMap};
use crate::holdout::Metric;
use crate::text::{counted, grouped, rate, whole_percent};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

const MOST_GAPS_SHOWN: usize = 5;

/// The kind of model that was learned from a suite, and scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SuiteModel {
    #[default]
    Automaton,
    /// Guards have no states, so nothing is known of coverage.
    Guards,
}

/// A suite's score, gaps and suggestions, from either scorer. It is the `suite` of a JSON result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SuiteReport {
    pub tests: usize,
    pub steps: usize,
    pub model: SuiteModel,
    /// The calls that were recorded, and those of them that reached the score.
    pub calls: usize,
    pub calls_used: usize,
    /// The recorded calls in traces that are set aside.
    pub calls_set_aside: usize,
    /// Why other calls did not reach the score.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unused: Vec<String>,
    /// So few of the calls are listed actions that the automaton says little of the tests.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_thin: bool,
    /// Why there is no score.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unscored: Option<String>,
    /// What no test does, a sentence each.
    pub gaps: Vec<String>,
    pub bcr: Option<f64>,
    pub bcr_lower: f64,
    pub bcr_upper: f64,
    pub state_coverage: f64,
    pub transition_coverage: f64,
    pub suggestions: Vec<Vec<String>>,
    /// For each suggestion, what it checks, in snake case; and the replies that it got.
    pub names: Vec<String>,
    pub replies: Vec<Vec<String>>,
    /// Each suggestion as a Rust test, if there is a driver to paste it beside.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rust: Vec<String>,
    pub bcr_with_suggestions: Option<f64>,
    pub transition_coverage_with_suggestions: f64,
    /// Tests that, all together, add nothing to the others.
    pub redundant: Vec<String>,
    /// Traces that disagree with the driver.
    pub set_aside: Vec<Exclusion>,
    /// Traces that count only up to a call, which `why` gives.
    pub cut_short: Vec<Exclusion>,
    /// A test that the driver's own model gets wrong, so that exploration missed something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beyond_model: Option<String>,
    pub untested: Untested,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ratchet: Option<Ratchet>,
}

/// A trace, or the end of one, that earns no score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exclusion {
    /// The name of the trace's test.
    pub name: String,
    pub why: String,
}

/// The parts of the report's model that no test reaches, by the model's state numbers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Untested {
    pub states: Vec<u32>,
    pub transitions: Vec<(u32, String)>,
}

/// How a suite compares with its baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ratchet {
    pub path: String,
    pub holds: bool,
    pub written: bool,
    pub reason: String,
}

impl SuiteReport {
    /// The report of a suite that has no score.
    pub fn unscored(why: String) -> Self {
        Self { unscored: Some(why), bcr_upper: 1.0, ..Self::default() }
    }

    /// The name, the actions and the replies of each suggestion.
    pub fn named_suggestions(&self) -> impl Iterator<Item = (&str, &[String], &[String])> {
        let all = self.names.iter().zip(&self.suggestions).zip(&self.replies);
        all.map(|((name, actions), replies)| (&name[..], &actions[..], &replies[..]))
    }

    /// Lines that give the score, what it rests on, and what the tests leave out.
    pub fn describe(&self, metric: Metric) -> Vec<String> {
        let gaps = self.gaps.iter().take(MOST_GAPS_SHOWN).cloned();
        let more = self.gaps.len().saturating_sub(MOST_GAPS_SHOWN);
        let more =
            (more > 0).then(|| format!("`--format json` lists {}", counted(more, "more gap")));
        let basis =
            [Some(self.describe_score(metric)), self.describe_calls(), self.describe_cuts()];
        basis.into_iter().flatten().chain(gaps).chain(more).collect_vec()
    }

    fn describe_score(&self, metric: Metric) -> String {
        if let Some(why) = &self.unscored {
            return format!("not scored: {why}");
        }
        let (metric, reach) = match self.model {
            SuiteModel::Guards => (Metric::Bcr, ", in predicting single calls".to_owned()),
            SuiteModel::Automaton => {
                let [states, transitions] =
                    [self.state_coverage, self.transition_coverage].map(whole_percent);
                let reach = format!("{states} of the states and {transitions} of the transitions");
                (metric, format!(", covering {reach}"))
            }
        };
        format!(
            "{} {} ({} to {}) from {} alone{reach}",
            metric.name(),
            self.bcr.map_or("unknown".to_owned(), rate),
            rate(self.bcr_lower),
            rate(self.bcr_upper),
            counted(self.tests, "test"),
        )
    }

    fn describe_calls(&self) -> Option<String> {
        let share = whole_percent(self.calls_used as f64 / self.calls.max(1) as f64);
        let (used, all) = (grouped(self.calls_used), counted(self.calls, "recorded call"));
        let parts = [format!("used {used} of {all} ({share})")].into_iter();
        (self.calls > 0).then(|| parts.chain(self.unused.clone()).collect_vec().join("; "))
    }

    /// How many traces count only in part, and the commonest reasons.
    fn describe_cuts(&self) -> Option<String> {
        const MOST_REASONS: usize = 3;
        let mut counts = SortedMap::<&str, usize>::new();
        self.cut_short.iter().for_each(|cut| *counts.get_or_default(&cut.why) += 1);
        let mut counts = counts.collect_vec();
        counts.order_by_key(|&(_, count)| Reverse(count));
        let reasons =
            counts.iter().take(MOST_REASONS).map(|(why, count)| format!("{count} at {why}"));
        (!counts.is_empty()).then(|| {
            format!(
                "{} cut short: {}; `--format json` names them all",
                counted(self.cut_short.len(), "trace"),
                reasons.collect_vec().join("; ")
            )
        })
    }
}
