//! Random numbers that stay the same across releases and platforms, so that verdicts do.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

/// A named generator with our own range reduction: `rand` may change its default and its ranges.
#[derive(Clone)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// An independent generator, for a stage whose draws must not depend on another's.
    pub fn fork(&mut self) -> Self {
        Self::new(self.bits())
    }

    /// Uniform on `0..bound`, to within `bound` in 2^64.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// Uniform on `low..=high`.
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stream_is_pinned() {
        // The reference xoshiro256++ seeded by SplitMix64 from 0.
        let mut random = Random::new(0);
        assert_eq!([random.bits(), random.bits()], [5987356902031041503, 7051070477665621255]);
        let mut random = Random::new(0);
        assert_eq!([random.below(1000), random.below(1000)], [324, 382]);
    }
}
