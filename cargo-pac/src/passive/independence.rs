//! Whether two files could be independent samples from one source.
//!
//! No single trace tells, since independent samples share and repeat their likelier traces. But of
//! such samples, every way to deal the pooled traces into two files of these sizes is equally
//! likely. So we deal them again, and see whether chance ever does what the files do.

use pac_engine::model::{Form, Word};
use pac_engine::random::Random;
use std::collections::BTreeMap;

/// Each of the three statistics wrongly accuses at most one pair of samples in this many, plus one.
const DEALS: usize = 999;

/// One different trace of the two files.
struct Pooled {
    copies: usize,
    /// The longest other trace that this one answers too, by going on from it. It comes earlier.
    prefix: Option<usize>,
}

/// The traces of both files together, which can be dealt out to two files again.
struct Pool {
    traces: Vec<Pooled>,
    size: usize,
    test_size: usize,
}

/// The statistics of a permutation test, each of which shows one way of copying traces into a test file.
struct Statistics {
    /// Different test traces that the training file answers. Copies from there raise it.
    answered: usize,
    /// Different test traces. Copies within the file lower it.
    different: usize,
    /// Pearson's statistic. It is too low if both files repeat the same traces in step.
    unevenness: f64,
}

/// Each file is given as its traces, with how often they occur.
pub fn could_be_independent(
    form: Form,
    training: impl Iterator<Item = (Word, usize)>,
    test: impl Iterator<Item = (Word, usize)>,
) -> bool {
    let mut counts: BTreeMap<Word, (usize, usize)> = BTreeMap::new();
    training.for_each(|(word, count)| counts.entry(word).or_default().0 += count);
    test.for_each(|(word, count)| counts.entry(word).or_default().1 += count);
    // Equal files are dependent, even if they are too small for any deal to show it.
    if counts.values().all(|(in_training, in_test)| in_training == in_test) {
        return false;
    }
    let pool = Pool::new(form, &counts);
    let actual = pool.statistics(&counts.values().map(|&(_, in_test)| in_test).collect::<Vec<_>>());
    let (mut random, mut by_chance) = (Random::new(0), [false; 3]);
    (0..DEALS).any(|_| {
        let dealt = pool.statistics(&pool.deal(&mut random));
        by_chance[0] |= dealt.answered >= actual.answered;
        by_chance[1] |= dealt.different <= actual.different;
        // Equal sums may be rounded differently.
        by_chance[2] |= dealt.unevenness <= actual.unevenness * (1.0 + 1e-9);
        by_chance == [true; 3]
    })
}

impl Pool {
    fn new(form: Form, counts: &BTreeMap<Word, (usize, usize)>) -> Self {
        let (mut traces, mut prefixes) = (Vec::new(), Vec::<(usize, &Word)>::new());
        for (word, (in_training, in_test)) in counts {
            while prefixes.pop_if(|(_, prefix)| !word.starts_with(prefix)).is_some() {}
            let prefix =
                prefixes.last().map(|&(place, _)| place).filter(|_| form.answers_prefixes());
            prefixes.push((traces.len(), word));
            traces.push(Pooled { copies: in_training + in_test, prefix });
        }
        let size = traces.iter().map(|trace| trace.copies).sum();
        Self { traces, size, test_size: counts.values().map(|(_, in_test)| in_test).sum() }
    }

    /// How many copies of each trace a fair deal gives the test file.
    fn deal(&self, random: &mut Random) -> Vec<usize> {
        let (mut left, mut wanted) = (self.size, self.test_size);
        let mut in_test = vec![0; self.traces.len()];
        for (trace, taken) in self.traces.iter().zip(&mut in_test) {
            for _ in 0..trace.copies {
                let takes = usize::from(random.below(left) < wanted);
                (*taken, wanted, left) = (*taken + takes, wanted - takes, left - 1);
            }
        }
        in_test
    }

    fn statistics(&self, in_test: &[usize]) -> Statistics {
        let test_share = self.test_size as f64 / self.size as f64;
        let mut statistics = Statistics { answered: 0, different: 0, unevenness: 0.0 };
        let mut is_answered = vec![false; self.traces.len()];
        for (place, (trace, &taken)) in self.traces.iter().zip(in_test).enumerate().rev() {
            is_answered[place] |= taken < trace.copies;
            if let Some(prefix) = trace.prefix {
                is_answered[prefix] |= is_answered[place];
            }
            statistics.answered += usize::from(taken > 0 && is_answered[place]);
            statistics.different += usize::from(taken > 0);
            let expected = trace.copies as f64 * test_share;
            statistics.unevenness += (taken as f64 - expected).powi(2) / trace.copies as f64;
        }
        statistics
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pac_engine::model::Symbol;

    fn sample(random: &mut Random, size: usize, longest: usize) -> Vec<(Word, usize)> {
        let mut word = || {
            let length = random.between(1, longest);
            (0..length).map(|_| Symbol::new(random.below(2))).collect()
        };
        (0..size).map(|_| (word(), 1)).collect()
    }

    #[test]
    fn independent_samples_are_hardly_ever_accused() {
        let (mut random, mut accused) = (Random::new(1), 0);
        for form in [Form::Steps, Form::Sequences] {
            for (train_size, test_size, longest) in [(200, 200, 3), (300, 30, 8), (30, 300, 20)] {
                for _ in 0..100 {
                    let training = sample(&mut random, train_size, longest).into_iter();
                    let test = sample(&mut random, test_size, longest).into_iter();
                    accused += usize::from(!could_be_independent(form, training, test));
                }
            }
        }
        assert!(accused <= 4, "{accused} of 600");
    }
}
