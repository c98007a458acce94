//! Estimates the score where there is no test file.

use super::training::is_right;
use crate::formats::traces::Sample;
use anyhow::{Result, ensure};
use pac_engine::holdout::{Confusion, Metric};
use pac_engine::model::{Case, Machine, Vocabulary};
use pac_engine::random::Random;
use pac_engine::text::counted;
use serde::Serialize;

/// The scores of models that were each learned without the traces that they are scored on.
#[derive(Serialize)]
pub struct CrossValidation {
    pub folds: usize,
    pub accuracy: Option<f64>,
    pub bcr: Option<f64>,
    pub harmonic_bcr: Option<f64>,
    /// Always false. It is there for whoever reads only the JSON.
    pub is_guarantee: bool,
}

/// Copies of one trace share a fold, or each would vouch for the others.
pub fn cross_validate(
    sample: &Sample,
    vocabulary: &Vocabulary,
    folds: usize,
    learn: impl Fn(&Sample) -> Machine,
) -> Result<CrossValidation> {
    let mut cases: Vec<(Case, u32)> = sample.cases().collect();
    ensure!(
        cases.len() >= folds,
        "there are only {}, too few for {folds} folds",
        counted(cases.len(), "different trace")
    );
    Random::new(0).shuffle(&mut cases);
    let mut counts = Vec::new();
    for fold in 0..folds {
        let kept = cases.iter().enumerate().filter(|(place, _)| place % folds != fold);
        let kept = kept.map(|(_, (case, count))| (case, *count));
        let machine = learn(&Sample::of(sample.tree.form(), kept, vocabulary)?);
        let held_out = cases.iter().skip(fold).step_by(folds).map(|(case, _)| case);
        counts.push(Confusion::count(held_out, |case| is_right(&machine, case)));
    }
    let all: Confusion = counts.into_iter().sum();
    Ok(CrossValidation {
        folds,
        accuracy: all.accuracy(),
        bcr: all.estimate(Metric::Bcr),
        harmonic_bcr: all.harmonic(0.5).estimate,
        is_guarantee: false,
    })
}
