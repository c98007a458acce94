//! The suite's figures: how well a model of it alone predicts, what it reaches, and what to add.

use super::strength::Strength;
use super::suggest::Suggester;
use super::{Baseline, Observed, Ratchet, SetAside, Suite};
use crate::explore::{Effort, Walks};
use crate::holdout::{Distribution, Metric, Score};
use crate::infer::{self, Known};
use crate::lab::{Halt, Lab};
use crate::model::{Machine, Paths, StateId, Tree, Word};
use crate::random::Random;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A suite's score is seldom near 1, where few cases would do.
const FEWEST_CASES: usize = 2_000;
/// Sets this stage's draws apart from exploration's, whose number depends on the scenarios.
const STREAM: u64 = 0x0073_7569_7465;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SuiteReport {
    pub tests: usize,
    pub steps: usize,
    pub bcr: Option<f64>,
    pub bcr_lower: f64,
    pub bcr_upper: f64,
    pub state_coverage: f64,
    pub transition_coverage: f64,
    pub suggestions: Vec<Vec<String>>,
    /// For each suggestion, the replies that it got.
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

/// `learned` is the driver's full model.
pub fn assess(
    lab: &mut Lab,
    learned: &Machine,
    metric: Metric,
    suite: &Suite,
    baseline: Option<Baseline>,
) -> Result<SuiteReport, Halt> {
    // Numbered by behaviour, so that the draws don't depend on the order in which states were found.
    let machine = &learned.renumbered(Paths::new(learned, StateId::START).order());
    let mut random = Random::new(lab.options.seed ^ STREAM);
    let mut scorer = Scorer {
        walks: Walks::new(machine, lab.max_len()),
        transitions: machine.state_count() * machine.action_count(),
        metric,
        random: random.fork(),
    };
    let mut observed = Observed::new(lab, &suite.tests)?;
    let score = scorer.score(lab, &observed.tree)?;

    let mut strength = Strength::new(machine);
    let (useful, mut redundant) = weigh(&observed, &mut strength);
    let cut_short = [suite.cut_short.clone(), observed.cut_short.clone()].concat();
    // What was not scored may be just what such a test is for.
    let unseen: BTreeSet<_> =
        cut_short.iter().chain(&observed.set_aside).map(|it| &it.name).collect();
    redundant.retain(|name| !unseen.contains(name));
    let coverage = |strength: &Strength| {
        1.0 - strength.untaken().len() as f64 / strength.transitions().max(1) as f64
    };
    let is_mispredicted = |word: &Word| {
        word.len() <= lab.max_len() && lab.tree.answer(word) != Some(machine.predict(word))
    };
    let mut report = SuiteReport {
        tests: observed.tests.iter().map(|(name, _)| name).collect::<BTreeSet<_>>().len(),
        steps: observed.tests.iter().flat_map(|(_, words)| words).map(Vec::len).sum(),
        bcr: score.estimate,
        bcr_lower: score.lower,
        bcr_upper: score.upper,
        state_coverage: 1.0 - strength.unvisited().len() as f64 / machine.reported_states() as f64,
        transition_coverage: coverage(&strength),
        redundant,
        set_aside: observed.set_aside.clone(),
        cut_short,
        beyond_model: observed
            .tests
            .iter()
            .find(|(_, words)| words.iter().any(is_mispredicted))
            .map(|(name, _)| name.clone()),
        untested: Untested {
            states: strength.unvisited().iter().map(|state| state.0).collect(),
            transitions: strength
                .untaken()
                .iter()
                .map(|&(state, symbol)| (state.0, lab.vocabulary.name(symbol).to_owned()))
                .collect(),
        },
        ratchet: baseline
            .map(|baseline| baseline.settle(machine, &lab.vocabulary, &useful, &strength))
            .transpose()
            .map_err(Halt::Error)?,
        ..SuiteReport::default()
    };

    let mut suggester = Suggester::new(machine, lab.max_len(), random.fork());
    while report.suggestions.len() < suite.most_suggestions {
        let Some(mut word) = suggester
            .next(&strength)
            .or_else(|| suggester.correction(&observed.tree, &scorer.walks))
        else {
            break;
        };
        strength.add(&word);
        let labels = lab.execute(std::slice::from_ref(&word))?.concat();
        word.truncate(if lab.form() == crate::model::Form::Steps {
            labels.len()
        } else {
            word.len()
        });
        report.suggestions.push(lab.vocabulary.names(&word));
        report.replies.push(
            labels
                .iter()
                .filter_map(|&label| lab.vocabulary.reply(label))
                .map(|reply| reply.to_string())
                .collect(),
        );
        observed.add("suggested", vec![(word, labels)]);
    }
    report.transition_coverage_with_suggestions = coverage(&strength);
    report.bcr_with_suggestions = if report.suggestions.is_empty() {
        report.bcr
    } else {
        scorer.score(lab, &observed.tree)?.estimate
    };
    Ok(report)
}

/// Adds the tests, longest first. Returns the sequences that added something, and the tests that did not.
fn weigh(observed: &Observed, strength: &mut Strength) -> (Vec<Word>, Vec<String>) {
    let mut tests: Vec<&(String, Vec<Word>)> = observed.tests.iter().collect();
    tests.sort_by_key(|(_, words)| std::cmp::Reverse(words.iter().map(Vec::len).sum::<usize>()));
    let (mut useful, mut needed) = (Vec::new(), BTreeSet::new());
    for (name, words) in tests {
        for word in words.iter().filter(|word| strength.add(word)) {
            useful.push(word.clone());
            needed.insert(name);
        }
    }
    let redundant = observed.tests.iter().map(|(name, _)| name).filter(|&name| needed.insert(name));
    (useful, redundant.cloned().collect())
}

struct Scorer {
    walks: Walks,
    transitions: usize,
    metric: Metric,
    random: Random,
}

impl Scorer {
    /// Infers a model from `tree` alone, and scores it on a hold-out drawn for this one use.
    fn score(&mut self, lab: &mut Lab, tree: &Tree) -> Result<Score, Halt> {
        let model = infer::edsm(tree, lab.action_count(), &Known::default());
        let cases =
            Effort::of(lab.options).cases(self.transitions, lab.options.eps, lab.options.delta);
        let hold_out = self.walks.hold_out(lab, cases.max(FEWEST_CASES), &mut self.random)?;
        Ok(hold_out.confusion(&model.machine).score(self.metric, lab.options.delta))
    }
}
