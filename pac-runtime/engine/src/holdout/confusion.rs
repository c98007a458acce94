//! Counts of right and wrong predictions in each class, and the scores made of them.

use super::clopper_pearson;
use crate::model::Case;
use crate::variants::serde_variants;

/// A confusion matrix. A case is positive if its last step was ok, and negative if it was refused.
/// "True" means that the predictor made no mistake in the case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    pub true_positives: usize,
    pub false_negatives: usize,
    pub true_negatives: usize,
    pub false_positives: usize,
}

/// The rate by which a predictor is scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Metric {
    /// The mean of the two classes' rates.
    #[default]
    Bcr,
    /// The positive class's rate, for a system that never refused anything.
    Accuracy,
}

serde_variants!(Metric { Bcr = "bcr", Accuracy = "accuracy" });

impl Metric {
    pub fn given(any_refused: bool) -> Self {
        if any_refused { Self::Bcr } else { Self::Accuracy }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bcr => "BCR",
            Self::Accuracy => "accuracy",
        }
    }
}

/// A measured rate, with its confidence bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// `None` if a class that counts has no case.
    pub estimate: Option<f64>,
    pub lower: f64,
    pub upper: f64,
}

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl Confusion {
    /// Cases that end in a skipped step are in neither class.
    /// `is_right` is called once for each case, in their order.
    pub fn count<'c>(
        cases: impl IntoIterator<Item = &'c Case>,
        mut is_right: impl FnMut(&Case) -> bool,
    ) -> Self {
        let mut counts = Self::default();
        for case in cases {
            let is_right = is_right(case);
            match case.answer.last() {
                Some(last) if last.is_ok() && is_right => counts.true_positives += 1,
                Some(last) if last.is_ok() => counts.false_negatives += 1,
                Some(last) if last.is_refused() && is_right => counts.true_negatives += 1,
                Some(last) if last.is_refused() => counts.false_positives += 1,
                _ => {}
            }
        }
        counts
    }

    pub fn positives(&self) -> usize {
        self.true_positives + self.false_negatives
    }

    pub fn negatives(&self) -> usize {
        self.true_negatives + self.false_positives
    }

    fn rates(&self) -> Option<(f64, f64)> {
        share(self.true_positives, self.positives())
            .zip(share(self.true_negatives, self.negatives()))
    }

    pub fn accuracy(&self) -> Option<f64> {
        share(self.true_positives + self.true_negatives, self.positives() + self.negatives())
    }

    pub fn estimate(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Bcr => {
                self.rates().map(|(positive, negative)| f64::midpoint(positive, negative))
            }
            Metric::Accuracy => self.accuracy(),
        }
    }

    /// Each bound holds with probability at least `1 - delta`.
    pub fn score(&self, metric: Metric, delta: f64) -> Score {
        match metric {
            Metric::Bcr => self.mean_of_classes(delta, f64::midpoint),
            Metric::Accuracy => {
                let right = self.true_positives + self.true_negatives;
                let bounds = clopper_pearson(right, self.positives() + self.negatives(), delta);
                Score { estimate: self.accuracy(), lower: bounds.lower, upper: bounds.upper }
            }
        }
    }

    /// The harmonic mean of the two rates, which is what the StaMInA contest called BCR.
    pub fn harmonic(&self, delta: f64) -> Score {
        self.mean_of_classes(delta, |a, b| if a + b > 0.0 { 2.0 * a * b / (a + b) } else { 0.0 })
    }

    /// `mean` must rise with both rates. Each class's bound gets half of `delta`.
    fn mean_of_classes(&self, delta: f64, mean: fn(f64, f64) -> f64) -> Score {
        let positive = clopper_pearson(self.true_positives, self.positives(), delta / 2.0);
        let negative = clopper_pearson(self.true_negatives, self.negatives(), delta / 2.0);
        Score {
            estimate: self.rates().map(|(positive, negative)| mean(positive, negative)),
            lower: mean(positive.lower, negative.lower),
            upper: mean(positive.upper, negative.upper),
        }
    }
}

impl std::iter::Sum for Confusion {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            true_positives: sum.true_positives + part.true_positives,
            false_negatives: sum.false_negatives + part.false_negatives,
            true_negatives: sum.true_negatives + part.true_negatives,
            false_positives: sum.false_positives + part.false_positives,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Label, Outcome};

    const PAPER: Confusion = Confusion {
        true_positives: 5,
        false_negatives: 3,
        true_negatives: 42_397,
        false_positives: 5,
    };

    #[test]
    fn the_papers_matrix_has_bcr_0_8124_and_accuracy_99_98() {
        assert_eq!(format!("{:.4}", PAPER.estimate(Metric::Bcr).unwrap()), "0.8124");
        assert_eq!(format!("{:.4}", PAPER.estimate(Metric::Accuracy).unwrap()), "0.9998");
    }

    #[test]
    fn bcr_bounds_are_the_means_of_the_classes_bounds_at_half_of_delta() {
        let (positive, negative) =
            (clopper_pearson(5, 8, 0.05), clopper_pearson(42_397, 42_402, 0.05));
        let score = PAPER.score(Metric::Bcr, 0.1);
        assert_eq!(score.lower, (positive.lower + negative.lower) / 2.0);
        assert_eq!(score.upper, (positive.upper + negative.upper) / 2.0);
        assert_eq!(
            PAPER.score(Metric::Accuracy, 0.1).lower,
            clopper_pearson(42_402, 42_410, 0.1).lower
        );
    }

    #[test]
    fn the_harmonic_mean_punishes_the_weaker_class() {
        assert_eq!(format!("{:.4}", PAPER.harmonic(0.1).estimate.unwrap()), "0.7692");
        let all_wrong =
            Confusion { false_negatives: 1, false_positives: 2, ..Confusion::default() };
        assert_eq!(all_wrong.harmonic(0.1).estimate, Some(0.0));
        let sum = Confusion {
            true_positives: 10,
            false_negatives: 7,
            true_negatives: 84_794,
            false_positives: 12,
        };
        assert_eq!([PAPER, all_wrong, PAPER].into_iter().sum::<Confusion>(), sum);
    }

    #[test]
    fn a_system_that_never_refuses_is_scored_by_accuracy() {
        assert_eq!([true, false].map(|refused| Metric::given(refused).name()), ["BCR", "accuracy"]);
    }

    #[test]
    fn an_empty_class_gives_no_bcr_and_a_bound_below_a_half() {
        let score =
            Confusion { true_positives: 1_000, ..Confusion::default() }.score(Metric::Bcr, 0.1);
        assert_eq!(score.estimate, None);
        assert!(score.lower < 0.5 && score.upper == 1.0);
    }

    #[test]
    fn the_last_step_gives_the_class_and_skipped_earns_nothing() {
        let skipped = Label::new(Outcome::Skipped, false, 0);
        let cases: Vec<Case> = [
            (Label::OK, 1, 1),
            (Label::OK, 2, 2),
            (Label::REFUSED, 1, 3),
            (Label::REFUSED, 2, 4),
            (skipped, 1, 5),
        ]
        .into_iter()
        .flat_map(|(last, steps, copies)| {
            vec![Case::new(Vec::new(), [vec![skipped; steps - 1], vec![last]].concat()); copies]
        })
        .collect();
        let expected = Confusion {
            true_positives: 1,
            false_negatives: 2,
            true_negatives: 3,
            false_positives: 4,
        };
        assert_eq!(Confusion::count(&cases, |case| case.answer.len() == 1), expected);
    }
}
