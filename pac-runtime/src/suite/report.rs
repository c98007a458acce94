//! A suite's figures, as data and as text.

use super::{Ratchet, SetAside};
use crate::holdout::Metric;
use crate::order::Order;
use crate::text::{self, counted, grouped, rate, whole_percent};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::BTreeMap;

const MOST_GAPS_SHOWN: usize = 5;

/// What was learned from a suite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SuiteModel {
    #[default]
    Automaton,
    /// They have no states, so nothing is known of coverage.
    Guards,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SuiteReport {
    pub tests: usize,
    pub steps: usize,
    pub model: SuiteModel,
    /// The calls that were recorded, and those of them that reached the score.
    pub calls: usize,
    pub calls_used: usize,
    /// Why others did not.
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
    pub set_aside: Vec<SetAside>,
    /// Traces that count only up to a call, which `why` gives.
    pub cut_short: Vec<SetAside>,
    /// A test that the driver's own model gets wrong, so that exploration missed something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beyond_model: Option<String>,
    pub untested: Untested,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ratchet: Option<Ratchet>,
}

/// By the state numbers of the report's model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Untested {
    pub states: Vec<u32>,
    pub transitions: Vec<(u32, String)>,
}

impl SuiteReport {
    /// The score; what it rests on; and what the tests leave out.
    pub fn describe(&self, metric: Metric) -> Vec<String> {
        let gaps = self.gaps.iter().take(MOST_GAPS_SHOWN).cloned();
        let more = self.gaps.len().saturating_sub(MOST_GAPS_SHOWN);
        let more =
            (more > 0).then(|| format!("`--format json` lists {}", counted(more, "more gap")));
        let basis =
            [Some(self.describe_score(metric)), self.describe_calls(), self.describe_cuts()];
        basis.into_iter().flatten().chain(gaps).chain(more).collect()
    }

    fn describe_score(&self, metric: Metric) -> String {
        if let Some(why) = &self.unscored {
            return format!("not scored: {why}");
        }
        let (metric, reach) = match self.model {
            SuiteModel::Guards => (Metric::Bcr, ", by guards on single calls".to_owned()),
            SuiteModel::Automaton => {
                let [states, transitions] =
                    [self.state_coverage, self.transition_coverage].map(whole_percent);
                let reach = format!("{states} of the states and {transitions} of the transitions");
                (metric, format!(", which exercise {reach}"))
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
        (self.calls > 0).then(|| Vec::from_iter(parts.chain(self.unused.clone())).join("; "))
    }

    pub fn failure_warning(failed: &[String]) -> Option<String> {
        let (count, names) = (counted(failed.len(), "recorded test"), text::list(failed, 5));
        (!failed.is_empty())
            .then(|| format!("{count} failed: {names}; a trace counts as far as it got"))
    }

    /// How many traces count only in part, and the commonest reasons.
    fn describe_cuts(&self) -> Option<String> {
        const MOST_REASONS: usize = 3;
        let mut counts = BTreeMap::<&str, usize>::new();
        self.cut_short.iter().for_each(|cut| *counts.entry(&cut.why).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.order_by_key(|&(_, count)| Reverse(count));
        let reasons =
            counts.iter().take(MOST_REASONS).map(|(why, count)| format!("{count} at {why}"));
        (!counts.is_empty()).then(|| {
            format!(
                "{} cut short: {}; `--format json` names them all",
                counted(self.cut_short.len(), "trace"),
                reasons.collect::<Vec<_>>().join("; ")
            )
        })
    }
}
