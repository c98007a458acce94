//! The standard library's types as arguments.

use super::Action;
use super::fields::{Ranged, Scalar, samples};
use crate::collections::CollectVec;
use crate::data::{Datum, ListStyle, Numbers, Reals, Shape, Unit, Variant};
use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::time::Duration;

impl Action for () {
    fn all() -> Vec<Self> {
        vec![()]
    }
}

impl Action for bool {
    fn all() -> Vec<Self> {
        vec![false, true]
    }
}

impl Action for RangeFull {
    fn all() -> Vec<Self> {
        vec![..]
    }
}

macro_rules! drawn {
    ($(impl[$($generics:tt)*] $type:ty = $shape:expr, |$datum:ident| $build:expr;)*) => {$(
        impl<$($generics)*> Action for $type {
            const IS_DRAWN: bool = true;

            fn all() -> Vec<Self> {
                samples()
            }

            fn shape() -> Shape {
                $shape
            }

            fn build($datum: &Datum) -> Self {
                $build
            }
        }
    )*};
}
pub(super) use drawn;

macro_rules! scalar {
    ($type:ty, |$end:ident| $datum:expr) => {
        impl Scalar for $type {
            fn datum(&self) -> Datum {
                let $end = *self;
                $datum
            }
        }

        impl Ranged for $type {
            type Scalar = Self;
        }
    };
}

/// The upper half of `u128` is left out, so that one type holds every number.
fn widened(number: impl TryInto<i128>) -> i128 {
    number.try_into().unwrap_or(i128::MAX)
}

macro_rules! integers {
    ($unit:ident: $($type:ty)*) => {$(
        drawn! {
            impl[] $type = Shape::Number(Numbers::new(Unit::$unit, widened(Self::MIN), widened(Self::MAX))),
                |datum| datum.as_number() as Self;
        }
        scalar!($type, |end| Datum::Number(widened(end)));
    )*};
}

integers!(Integer: u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);
integers!(Size: usize isize);

scalar!(f32, |end| Datum::real(end.into()));
scalar!(f64, |end| Datum::real(end));
scalar!(char, |end| Datum::Number(end as i128));
scalar!(Duration, |end| Datum::Number(widened(end.as_nanos())));

fn list<A: Action>(len: Numbers, style: ListStyle) -> Shape {
    Shape::list(A::shape(), len, style)
}

fn any_length() -> Numbers {
    Numbers::new(Unit::Size, 0, widened(isize::MAX))
}

pub(super) fn exactly(len: usize) -> Numbers {
    Numbers { is_asked: true, ..Numbers::new(Unit::Size, widened(len), widened(len)) }
}

/// A range with one end or two.
fn range<A: Action>(pieces: &'static [&'static str]) -> Shape {
    let fields = vec![A::shape(); pieces.len() - 1];
    Shape::Choice(vec![Variant { is_ordered: fields.len() == 2, pieces, fields }])
}

/// Builds the field or the item of `datum` at the place `at`.
pub(super) fn part<A: Action>(datum: &Datum, at: usize) -> A {
    A::build(&datum.parts()[at])
}

drawn! {
    impl[] f32 = Shape::Real(Reals { is_single: true, asked: None }), |datum| datum.as_real() as Self;
    impl[] f64 = Shape::Real(Reals { is_single: false, asked: None }), |datum| datum.as_real();
    impl[] char = Shape::Number(Numbers::new(Unit::Letter, 0, Self::MAX as i128)), |datum| datum.as_char();
    impl[] Duration = Shape::Number(Numbers::new(Unit::Nanoseconds, 0, widened(Self::MAX.as_nanos()))),
        |datum| datum.as_duration();
    impl[] String = list::<char>(any_length(), ListStyle::Text), |datum| datum.as_string();
    impl[A: Action] Vec<A> = list::<A>(any_length(), ListStyle::Brackets), |datum| datum.parts().iter().map(A::build).collect_vec();
    impl[A: Action, const N: usize] [A; N] = list::<A>(exactly(N), ListStyle::Brackets),
        |datum| std::array::from_fn(|at| part(datum, at));
    impl[A: Action] Range<A> = range::<A>(&["", "..", ""]), |datum| part(datum, 0)..part(datum, 1);
    impl[A: Action] RangeInclusive<A> = range::<A>(&["", "..=", ""]), |datum| part(datum, 0)..=part(datum, 1);
    impl[A: Action] RangeFrom<A> = range::<A>(&["", ".."]), |datum| part(datum, 0)..;
    impl[A: Action] RangeTo<A> = range::<A>(&["..", ""]), |datum| ..part(datum, 0);
    impl[A: Action] RangeToInclusive<A> = range::<A>(&["..=", ""]), |datum| ..=part(datum, 0);
    impl[A: Action] Bound<A> = Shape::Choice(vec![
            Variant::new(&["Unbounded"], Vec::new()),
            Variant::new(&["Included(", ")"], vec![A::shape()]),
            Variant::new(&["Excluded(", ")"], vec![A::shape()]),
        ]),
        |datum| match datum.index() {
            0 => Self::Unbounded,
            1 => Self::Included(part(datum, 0)),
            _ => Self::Excluded(part(datum, 0)),
        };
}

impl<A: Action> Action for Option<A> {
    const IS_DRAWN: bool = A::IS_DRAWN;

    fn all() -> Vec<Self> {
        if Self::IS_DRAWN {
            return samples();
        }
        std::iter::once(None).chain(A::all().into_iter().map(Some)).collect_vec()
    }

    fn shape() -> Shape {
        let some = Variant::new(&["Some(", ")"], vec![A::shape()]);
        Shape::Choice(vec![Variant::new(&["None"], Vec::new()), some])
    }

    fn build(datum: &Datum) -> Self {
        datum.parts().first().map(A::build)
    }
}

impl<A: Action, E: Action> Action for Result<A, E> {
    const IS_DRAWN: bool = A::IS_DRAWN || E::IS_DRAWN;

    fn all() -> Vec<Self> {
        if Self::IS_DRAWN {
            return samples();
        }
        A::all().into_iter().map(Ok).chain(E::all().into_iter().map(Err)).collect_vec()
    }

    fn shape() -> Shape {
        let error = Variant::new(&["Err(", ")"], vec![E::shape()]);
        Shape::Choice(vec![Variant::new(&["Ok(", ")"], vec![A::shape()]), error])
    }

    fn build(datum: &Datum) -> Self {
        if datum.index() == 0 { Ok(part(datum, 0)) } else { Err(part(datum, 0)) }
    }
}

/// Each of `tuples` with each value of one field, which `set` puts in place.
fn with_each<T: Clone, A: Action>(tuples: &[T], set: fn(&mut T, A)) -> Vec<T> {
    let (values, mut all) = (A::all(), Vec::new());
    for tuple in tuples {
        for value in &values {
            let mut tuple = tuple.clone();
            set(&mut tuple, value.clone());
            all.push(tuple);
        }
    }
    all
}

macro_rules! tuples {
    ($($pieces:expr => ($($field:ident $at:tt),*);)*) => {$(
        impl<$($field: Action),*> Action for ($($field,)*) {
            const IS_DRAWN: bool = $($field::IS_DRAWN)||*;

            fn all() -> Vec<Self> {
                if Self::IS_DRAWN {
                    return samples();
                }
                let first = || Some(($($field::all().into_iter().next()?,)*));
                let mut all = first().collect_vec();
                $(all = with_each(&all, |tuple: &mut Self, value: $field| tuple.$at = value);)*
                all
            }

            fn shape() -> Shape {
                Shape::Choice(vec![Variant::new(&$pieces, vec![$($field::shape()),*])])
            }

            fn build(datum: &Datum) -> Self {
                ($(part::<$field>(datum, $at),)*)
            }
        }
    )*};
}

tuples! {
    ["(", ",)"] => (A 0);
    ["(", ", ", ")"] => (A 0, B 1);
    ["(", ", ", ", ", ")"] => (A 0, B 1, C 2);
    ["(", ", ", ", ", ", ", ")"] => (A 0, B 1, C 2, D 3);
    ["(", ", ", ", ", ", ", ", ", ")"] => (A 0, B 1, C 2, D 3, E 4);
    ["(", ", ", ", ", ", ", ", ", ", ", ")"] => (A 0, B 1, C 2, D 3, E 4, F 5);
}

macro_rules! ranged_within {
    ($($type:ty),*) => {$(
        impl<A: Ranged> Ranged for $type {
            type Scalar = A::Scalar;
        }
    )*};
}

ranged_within!(Option<A>, Vec<A>, Bound<A>, (A, A), (A, A, A));
ranged_within!(Range<A>, RangeInclusive<A>, RangeFrom<A>, RangeTo<A>, RangeToInclusive<A>);

impl<A: Ranged, const N: usize> Ranged for [A; N] {
    type Scalar = A::Scalar;
}

impl Ranged for String {
    type Scalar = char;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_that_draws_nothing_lists_every_value() {
        type Three = (Option<bool>, Option<bool>, Option<bool>);
        let all = Three::all();
        assert!(all.len() == 27 && all.is_sorted_by(|a, b| a < b));
        assert_eq!(Result::<Three, bool>::all().len(), 29);
    }
}
