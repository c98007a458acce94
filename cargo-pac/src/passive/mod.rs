//! Scores a model that was learned from files, with no system to ask.
//!
//! The `README.md` beside this file has the method.

mod cross_validation;
mod follows;
mod independence;
mod training;
mod unseen;

pub use cross_validation::cross_validate;
pub use follows::directly_follows;
pub use training::Training;

use crate::formats::traces::{Remarks, Sample};
use anyhow::Result;
use cross_validation::CrossValidation;
use pac_engine::holdout::{Confusion, Metric, baseline};
use pac_engine::model::{Case, Form, Machine, NodeId};
use pac_engine::text::{counted, grouped, percent, rate};
use pac_runtime::__protocol::RESULT_VERSION;
use serde::Serialize;
use std::collections::HashSet;
use std::fmt;
use training::is_right;

/// What `cargo pac infer` reports: the model's size, and its scores.
#[derive(Serialize)]
pub struct Inference {
    version: u32,
    form: Form,
    states: usize,
    traces: usize,
    #[serde(flatten)]
    scores: Option<Scores>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cross_validation: Option<CrossValidation>,
    /// Only with a threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    #[serde(skip)]
    lacks_outcomes: bool,
}

/// How well the model predicts the test file.
#[derive(Serialize)]
struct Scores {
    #[serde(with = "pac_runtime::__protocol::StoredConfusion")]
    hold_out: Confusion,
    accuracy: Option<f64>,
    metric: Metric,
    bcr: Option<f64>,
    bcr_lower: f64,
    bcr_upper: f64,
    harmonic_bcr: Option<f64>,
    harmonic_bcr_lower: f64,
    harmonic_bcr_upper: f64,
    delta: f64,
    eps: Option<f64>,
    /// Test traces that the training file answers.
    overlap: usize,
}

fn has_refusals(Sample { tree, .. }: &Sample) -> bool {
    NodeId::all(tree.node_count()).any(|node| tree.label(node).is_refused())
}

impl Inference {
    pub fn new(sample: &Sample, machine: &Machine, remarks: Remarks) -> Self {
        let Remarks { mut warnings, notes, lacks_outcomes } = remarks;
        let states = machine.reported_states();
        if lacks_outcomes {
            warnings.push("the log has no refusals to learn from, so the model shows only which action was seen to follow which. It does not say that any other order is refused, and passes no --eps".to_owned());
        }
        if states == 1 {
            let cause = match has_refusals(sample) {
                true => "nothing in the training traces tells two states apart",
                false => {
                    "the training traces have no refusals to learn from, so it allows every order of their actions"
                }
            };
            warnings.push(format!("the model has one state: {cause}. It passes no --eps"));
        }
        Self {
            version: RESULT_VERSION,
            form: machine.form(),
            states,
            traces: sample.traces(),
            scores: None,
            cross_validation: None,
            passed: None,
            warnings,
            notes,
            lacks_outcomes,
        }
    }

    pub fn score(
        &mut self,
        training: Training,
        cases: &[Case],
        delta: f64,
        eps: Option<f64>,
    ) -> Result<()> {
        let Training { sample, machine, .. } = training;
        let mut confusion = Confusion::count(cases, |case| is_right(machine, case));
        let knows_refusals = has_refusals(sample);
        let tests_refusals = cases.iter().flat_map(|it| &it.answer).any(|it| it.is_refused());
        let metric = Metric::given(knows_refusals || tests_refusals);
        let overlap = cases.iter().filter(|case| sample.tree.answer(&case.word).is_some()).count();
        if overlap > 0 {
            let (overlap, all) = (grouped(overlap), grouped(cases.len()));
            self.warnings.push(format!("the two files overlap: {overlap} of {all} test traces are in the training file, which may flatter the score"));
        }
        let mut seen = HashSet::new();
        let different: Vec<&Case> = cases.iter().filter(|case| seen.insert(&case.word)).collect();
        let is_independent = overlap == 0 && different.len() == cases.len()
            || independence::could_be_independent(
                machine.form(),
                sample.cases().map(|(case, count)| (case.word, count as usize)),
                cases.iter().map(|case| (case.word.clone(), 1)),
            );
        if !is_independent {
            let strict = unseen::count(training, &different)?;
            // Counting each trace once must not excuse a mistake that is frequent.
            if strict.score(metric, delta).lower < confusion.score(metric, delta).lower {
                confusion = strict;
                self.warnings.push(format!(
                    "the files share or repeat more traces than independent samples would, so the score is of {}, each counted once and predicted by a model that was learned without it",
                    counted(different.len(), "different test trace")
                ));
            }
        }
        let (score, harmonic) = (confusion.score(metric, delta), confusion.harmonic(delta));
        if score.estimate.is_none() {
            self.warnings
                .push("the test file lacks one of the two classes, so there is no BCR".to_owned());
        }
        let is_enough = |stateless: &f64| *stateless >= 1.0 - eps.unwrap_or(0.0);
        let stateless = baseline(cases, machine.form(), metric).filter(is_enough);
        // A score shows nothing about states if it takes none to reach, however many the model has.
        let needs_no_state = self.states == 1
            || stateless.is_some_and(|it| metric == Metric::Accuracy || it >= score.lower);
        if let Some(stateless) = stateless.filter(|_| self.states > 1 && !self.lacks_outcomes) {
            self.warnings.push(match needs_no_state {
                true => {
                    "a model with no states predicts the test file as well, so it passes no --eps"
                        .to_owned()
                }
                false => format!(
                    "a model with no states scores {} too, so the score says little about state",
                    rate(stateless)
                ),
            });
        }
        // Such a model refuses only the actions that it never saw.
        let guesses_refusals = tests_refusals && !knows_refusals;
        if guesses_refusals && !self.lacks_outcomes {
            self.warnings.push("the training file has no refusals to learn from, and the test file has some, so the model passes no --eps".to_owned());
        }
        let is_vacuous = self.lacks_outcomes || needs_no_state || guesses_refusals;
        self.passed =
            eps.map(|eps| score.estimate.is_some() && score.lower >= 1.0 - eps && !is_vacuous);
        self.scores = Some(Scores {
            hold_out: confusion,
            accuracy: confusion.accuracy(),
            metric,
            bcr: score.estimate,
            bcr_lower: score.lower,
            bcr_upper: score.upper,
            harmonic_bcr: harmonic.estimate,
            harmonic_bcr_lower: harmonic.lower,
            harmonic_bcr_upper: harmonic.upper,
            delta,
            eps,
            overlap,
        });
        Ok(())
    }
}

fn figure(value: Option<f64>) -> String {
    value.map_or("none".to_owned(), rate)
}

impl fmt::Display for Inference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} from {}", counted(self.states, "state"), counted(self.traces, "trace"))?;
        if let Some(CrossValidation { folds, accuracy, bcr, harmonic_bcr, .. }) =
            self.cross_validation
        {
            let (accuracy, bcr, harmonic) = (figure(accuracy), figure(bcr), figure(harmonic_bcr));
            write!(
                f,
                "\n{folds}-fold cross-validation: BCR {bcr}, harmonic BCR {harmonic}, accuracy {accuracy}"
            )?;
            write!(
                f,
                "\nThis is an estimate and no guarantee: it scores other models, on traces that are not fresh."
            )?;
        }
        let Some(scores) = &self.scores else { return Ok(()) };
        let counts = scores.hold_out;
        write!(f, "\n\n{:<9}{:>11}{:>11}", "test", "right", "wrong")?;
        for (class, right, wrong) in [
            ("ok", counts.true_positives, counts.false_negatives),
            ("refused", counts.true_negatives, counts.false_positives),
        ] {
            write!(f, "\n{class:<9}{:>11}{:>11}", grouped(right), grouped(wrong))?;
        }
        writeln!(f)?;
        let mut bounded = |name: &str, estimate, lower, upper| {
            write!(f, "\n{name:<13} {} ({} to {})", figure(estimate), rate(lower), rate(upper))
        };
        bounded(scores.metric.name(), scores.bcr, scores.bcr_lower, scores.bcr_upper)?;
        if scores.metric == Metric::Bcr {
            let (lower, upper) = (scores.harmonic_bcr_lower, scores.harmonic_bcr_upper);
            bounded("harmonic BCR", scores.harmonic_bcr, lower, upper)?;
            write!(f, "\n{:<13} {}", "accuracy", figure(scores.accuracy))?;
        }
        write!(
            f,
            "\nEach bound holds with {} confidence, if the test traces were drawn independently.",
            percent(1.0 - scores.delta)
        )?;
        match self.passed.zip(scores.eps) {
            Some((true, eps)) => {
                write!(f, "\npassed: the lower bound is at least {}", rate(1.0 - eps))
            }
            Some((false, eps)) => write!(
                f,
                "\nfailed: the test traces do not show a model of state with a score of at least {}",
                rate(1.0 - eps)
            ),
            None => Ok(()),
        }
    }
}
