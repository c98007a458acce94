//! Joins the suggester's short tests into few long ones, with which `cargo pac assess` checks a cache.

use super::coverage::FaultCoverage;
use super::suggest::{Candidate, DRAFTS, STEPS_PER_TEST, Suggester};
use crate::collections::CollectVec;
use crate::model::{Machine, Word};
use crate::random::Random;

/// Few sequences that together would expose any change to one transition of `machine`.
pub fn tour(machine: &Machine, max_len: usize) -> Vec<Word> {
    let (mut suggester, mut coverage) =
        (Suggester::new(machine, max_len, Random::new(0)), FaultCoverage::new(machine));
    std::iter::from_fn(|| suggester.longer_test(&coverage).inspect(|word| _ = coverage.add(word)))
        .collect_vec()
}

impl Suggester<'_> {
    /// The best of several greedy drafts, each of which tests many transitions.
    fn longer_test(&mut self, coverage: &FaultCoverage) -> Option<Word> {
        let drafts: Vec<(f64, Word)> =
            (0..DRAFTS).filter_map(|_| self.draft(coverage)).collect_vec();
        drafts.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
    }

    fn draft(&mut self, coverage: &FaultCoverage) -> Option<(f64, Word)> {
        let (mut word, mut gain, mut best) = (Word::new(), 0.0, None);
        loop {
            let extensions = self.extensions(coverage, &word);
            let rated = extensions.into_iter().map(|Candidate { word: longer, .. }| {
                let total = coverage.gain(&longer);
                ((total - gain) / (longer.len() - word.len()) as f64, total, longer)
            });
            let Some((_, total, longer)) =
                rated.filter(|(rate, ..)| *rate > 0.0).max_by(|a, b| a.0.total_cmp(&b.0))
            else {
                return best;
            };
            (word, gain) = (longer, total);
            let worth = gain / (word.len() as f64 + STEPS_PER_TEST);
            if best.as_ref().is_none_or(|(most, _)| worth > *most) {
                best = Some((worth, word.clone()));
            }
        }
    }
}
