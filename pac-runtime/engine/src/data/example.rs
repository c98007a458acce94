//! Plausible values, for a call that must succeed before a sequence can begin.

use super::{Datum, Shape, Unit};
use crate::collections::CollectVec;
use crate::random::Random;

/// Sizes, counts and limits that code tends to accept. None is zero, which often means "none".
const NUMBERS: [i128; 14] = [4, 1, 2, 3, 5, 8, 16, 32, 64, 100, 256, 1_000, 1_024, 4_096];
const REALS: [f64; 6] = [0.5, 0.1, 0.9, 1.0, 2.0, 10.0];
const LENGTHS: [usize; 8] = [1, 0, 2, 4, 8, 12, 16, 32];

impl Shape {
    /// The `nth` example. The first is the plainest, and each is the same in every run.
    pub fn example(&self, nth: usize) -> Datum {
        let mut random = Random::new(nth as u64);
        // The early ones keep to the first few choices.
        self.example_by(&mut |count| random.below(count.min(1 + nth)))
    }

    /// `choose` gives a number below its argument.
    fn example_by(&self, choose: &mut dyn FnMut(usize) -> usize) -> Datum {
        match self {
            Self::Listed(names) => Datum::Listed(choose(names.len())),
            Self::Number(numbers) => {
                let scale = if numbers.unit.is_time() { 250 * numbers.tick() } else { 1 };
                let number = NUMBERS[choose(NUMBERS.len())] * scale;
                Datum::Number(if numbers.admits(number) && numbers.unit != Unit::Letter {
                    number
                } else {
                    numbers.samples()[0]
                })
            }
            Self::Real(reals) => Datum::real(reals.fit(REALS[choose(REALS.len())])),
            Self::List { item, len, .. } => {
                let len = (LENGTHS[choose(LENGTHS.len())] as i128).clamp(len.low, len.high);
                Datum::List((0..len).map(|_| item.example_by(choose)).collect_vec())
            }
            Self::Choice(variants) => {
                let index = choose(variants.len());
                let fields = variants[index].fields.iter().map(|it| it.example_by(choose));
                variants[index].datum(index, fields.collect_vec())
            }
        }
    }
}
