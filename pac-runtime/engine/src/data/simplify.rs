//! The next simpler values of an argument, for shrinking.

use super::{Datum, Numbers, Shape};
use crate::collections::CollectVec;

/// Past this many, the items of a list are only deleted.
const MOST_SIMPLIFIED_ITEMS: usize = 32;

impl Shape {
    /// The values to try in place of `datum`, the simplest first. Each is nearer to the simplest
    /// value, so that shrinking ends. An action keeps its own variant.
    pub fn simpler(&self, datum: &Datum) -> Vec<Datum> {
        let mut simpler: Vec<Datum> = match self {
            Self::Listed(_) => (0..datum.index().min(4)).map(Datum::Listed).collect_vec(),
            Self::Number(numbers) => {
                numbers.simpler(datum.as_number()).into_iter().map(Datum::Number).collect_vec()
            }
            Self::Real(reals) => {
                let real = datum.as_real();
                let rank =
                    |it: f64| (!it.is_finite(), it.fract() != 0.0, it.abs(), it.is_sign_negative());
                let all = [
                    0.0,
                    1.0,
                    real.abs(),
                    real.trunc(),
                    (real / 2.0).trunc(),
                    real.abs().sqrt().trunc(),
                    real - real.signum(),
                ];
                let fitted = all.into_iter().map(|it| reals.fit(it));
                fitted.filter(|&it| rank(it) < rank(real)).map(Datum::real).collect_vec()
            }
            Self::List { .. } => shorter(datum.parts()),
            Self::Choice(_) => Vec::new(),
        };
        if datum.parts().len() > MOST_SIMPLIFIED_ITEMS
            && let Self::List { item, .. } = self
        {
            let plain = item.simplest();
            simpler.push(Datum::List(vec![plain; datum.parts().len()]));
        }
        for (at, part) in datum.parts().iter().enumerate().take(MOST_SIMPLIFIED_ITEMS) {
            let shape = self.of_part(datum, at);
            // Such as `None` for `Some(3)`.
            let is_later_variant = matches!(shape, Self::Choice(_)) && part.index() > 0;
            for part in
                is_later_variant.then(|| shape.simplest()).into_iter().chain(shape.simpler(part))
            {
                let mut changed = datum.clone();
                changed.parts_mut()[at] = part;
                simpler.push(changed);
            }
        }
        simpler.dedup();
        simpler.retain(|it| it != datum && self.admits(it));
        simpler
    }

    fn simplest(&self) -> Datum {
        match self {
            Self::Listed(_) => Datum::Listed(0),
            Self::Number(numbers) => Datum::Number(numbers.origin()),
            Self::Real(reals) => Datum::real(reals.fit(0.0)),
            Self::List { item, len, .. } => Datum::List(vec![item.simplest(); len.low as usize]),
            Self::Choice(_) => self.simplest_like(&Datum::Listed(0)),
        }
    }

    /// The simplest of the same variant.
    pub fn simplest_like(&self, datum: &Datum) -> Datum {
        let Self::Choice(variants) = self else { return self.simplest() };
        let fields = variants[datum.index()].fields.iter();
        Datum::Variant(datum.index(), fields.map(Self::simplest).collect_vec())
    }
}

impl Numbers {
    fn simpler(&self, number: i128) -> Vec<i128> {
        const FINEST_HALVING: usize = 12;
        let origin = self.origin();
        let distance = number.saturating_sub(origin);
        let near = (0..3).filter_map(|steps| self.near_origin(steps));
        let rounded = [1_000, 1].map(|ticks| number - distance % (ticks * self.tick()));
        // The last few bits of a huge number are found as its distance falls.
        let halvings = (1..=FINEST_HALVING).map(|bits| number - distance / (1 << bits));
        let root = origin + distance.signum() * distance.saturating_abs().isqrt();
        let last = [number - distance.signum() * self.tick(), number - distance.signum()];
        let rank = |it: i128| (it.abs_diff(origin), it < origin);
        let mut simpler = Vec::new();
        for it in
            near.chain([number.saturating_abs(), root]).chain(rounded).chain(halvings).chain(last)
        {
            if rank(it) < rank(number) && self.admits(it) && !simpler.contains(&it) {
                simpler.push(it);
            }
        }
        simpler
    }
}

/// The list with a run of items removed: all of them, then a half, a quarter and so on. Only a few
/// runs of each size are tried.
fn shorter(items: &[Datum]) -> Vec<Datum> {
    let sizes = std::iter::successors(Some(items.len()), |size| Some(size / 2));
    let without = |size: usize| {
        let starts = (0..=items.len() - size).rev().step_by(size).take(8);
        starts.map(move |start| Datum::List([&items[..start], &items[start + size..]].concat()))
    };
    sizes.take_while(|&size| size > 0).flat_map(without).collect_vec()
}
