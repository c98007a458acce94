//! What `#[derive(Action)]` calls for a field. `Action`'s methods can't return an error, so a
//! mistake in an attribute is a panic, which the engine reports.

pub use super::definition::{listed_shape, nth, samples};

use super::{Action, name_of};
use crate::collections::CollectVec;
use crate::data::{Datum, ListStyle, Numbers, Shape};
use std::borrow::Borrow;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::{Bound, Deref, RangeBounds};

const MOST_VALUES: usize = 65_536;
const LONGEST_LIST: i128 = 1 << 20;

/// With no values the variant would silently go untested, and an endless range would fill memory.
#[track_caller]
pub fn values<A: Clone>(listed: impl IntoIterator<Item = impl Borrow<A>>, place: &str) -> Vec<A> {
    let listed = listed.into_iter().take(MOST_VALUES + 1);
    let values: Vec<A> = listed.map(|value| value.borrow().clone()).collect_vec();
    assert!(!values.is_empty(), "{place} is empty, so that action would never be tried");
    assert!(
        values.len() <= MOST_VALUES,
        "{place} has more than {MOST_VALUES} values; list a few that matter, or draw from a `range`"
    );
    values
}

/// The `values` of a field. `shape` names them by their `Debug` text if they have any, and
/// otherwise goes through `Deref` to [`Numbered`].
pub struct Values<'v, A>(&'v [A], Numbered);

/// A count of values without `Debug`, which are named `#0`, `#1` and so on.
pub struct Numbered(usize);

impl<'v, A> Values<'v, A> {
    pub fn of(values: &'v [A]) -> Self {
        Self(values, Numbered(values.len()))
    }
}

impl<A: Debug> Values<'_, A> {
    pub fn shape(&self) -> Shape {
        Shape::Listed(self.0.iter().map(|value| name_of(value)).collect_vec())
    }
}

impl<A> Deref for Values<'_, A> {
    type Target = Numbered;

    fn deref(&self) -> &Numbered {
        &self.1
    }
}

impl Numbered {
    pub fn shape(&self) -> Shape {
        Shape::Listed((0..self.0).map(|place| format!("#{place}")).collect_vec())
    }
}

/// A type that can be an end of a `range`.
pub trait Scalar {
    fn datum(&self) -> Datum;
}

/// A type whose numbers a `range` can bound.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no numbers for `range` to bound",
    note = "put `range` on a field that holds one type of number, `char` or `Duration`"
)]
pub trait Ranged {
    type Scalar: Scalar;
}

/// A type whose length a `len` can bound.
#[diagnostic::on_unimplemented(message = "`len` is for a `String` or a `Vec`, not `{Self}`")]
pub trait Long {}

impl Long for String {}
impl<A> Long for Vec<A> {}
impl<A: Long> Long for Option<A> {}

/// A type whose texts `examples` can be given for.
#[diagnostic::on_unimplemented(
    message = "`examples` is for a field that holds a `String`, not `{Self}`"
)]
pub trait Textual {}

impl Textual for String {}
impl<A: Textual> Textual for Vec<A> {}
impl<A: Textual> Textual for Option<A> {}

/// The shape of a field that says `drawn`, and whose values have the shape `inner`.
pub fn drawn(inner: Shape) -> Shape {
    Shape::list(inner, super::standard::exactly(1), ListStyle::Single)
}

/// The shape of a field that is drawn as an `A`.
pub struct Field<A>(pub Shape, PhantomData<A>);

pub fn field_with<A: Action, T>(_: impl FnOnce(A) -> T) -> Field<A> {
    Field::new(A::shape())
}

pub fn build_with<A: Action, T>(make: impl FnOnce(A) -> T, datum: &Datum) -> T {
    make(A::build(datum))
}

impl<A> Field<A> {
    pub fn new(shape: Shape) -> Self {
        Self(shape, PhantomData)
    }

    pub fn range(mut self, range: impl RangeBounds<A::Scalar>, place: &str) -> Self
    where
        A: Ranged,
    {
        let ends = [range.start_bound(), range.end_bound()].map(|end| end.map(Scalar::datum));
        self.0.narrow(&|shape| match shape {
            Shape::Number(numbers) => narrow(numbers, &ends, place),
            Shape::Real(reals) => {
                let is_single = reals.is_single;
                let inward = |end: &Bound<Datum>, sign: f64| match end.as_ref().map(Datum::as_real)
                {
                    Bound::Included(end) => end,
                    Bound::Excluded(end) if is_single => {
                        sign * f64::from(((sign * end) as f32).next_down())
                    }
                    Bound::Excluded(end) => sign * (sign * end).next_down(),
                    Bound::Unbounded => sign * f64::INFINITY,
                };
                let (low, high) = (inward(&ends[0], -1.0), inward(&ends[1], 1.0));
                assert!(low <= high, "{place} is empty, so that action would never be tried");
                reals.asked = Some((low, high));
            }
            _ => {}
        });
        self
    }

    pub fn examples(mut self, texts: impl IntoIterator<Item = impl AsRef<str>>, place: &str) -> Self
    where
        A: Textual,
    {
        let given =
            texts.into_iter().map(|text| Datum::List(Datum::letters(text.as_ref()))).collect_vec();
        let mut shape = &mut self.0;
        loop {
            shape = match shape {
                Shape::Choice(option) => &mut option[1].fields[0],
                Shape::List { item, style: ListStyle::Brackets, .. } => item,
                text => {
                    assert!(
                        given.iter().all(|it| text.admits(it)),
                        "{place} has a text that is outside the field's `range` or `len`"
                    );
                    if let Shape::List { examples, .. } = text {
                        *examples = given;
                    }
                    return self;
                }
            };
        }
    }

    pub fn len(mut self, range: impl RangeBounds<usize>, place: &str) -> Self
    where
        A: Long,
    {
        let ends = [range.start_bound(), range.end_bound()].map(|end| end.map(Scalar::datum));
        let mut shape = &mut self.0;
        while let Shape::Choice(option) = shape {
            shape = &mut option[1].fields[0];
        }
        if let Shape::List { len, .. } = shape {
            narrow(len, &ends, place);
            assert!(len.high <= LONGEST_LIST, "{place} must end at {LONGEST_LIST} or below");
        }
        self
    }
}

fn narrow(numbers: &mut Numbers, ends: &[Bound<Datum>; 2], place: &str) {
    let inward = |end: &Bound<Datum>, step: i128, own: i128| match end {
        Bound::Included(end) => end.as_number(),
        Bound::Excluded(end) => end.as_number().saturating_add(step),
        Bound::Unbounded => own,
    };
    (numbers.low, numbers.high) =
        (inward(&ends[0], 1, numbers.low), inward(&ends[1], -1, numbers.high));
    numbers.is_asked = true;
    assert!(numbers.low < i128::MAX, "{place} must start below `i128::MAX`");
    assert!(numbers.low <= numbers.high, "{place} is empty, so that action would never be tried");
}
