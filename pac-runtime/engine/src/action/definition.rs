//! The `Action` trait, and the functions that its implementations share.

use crate::collections::CollectVec;
use crate::data::{Datum, SampleValues, Shape};
use std::fmt::Debug;

/// The name of an action, or of one of its listed values.
pub fn name_of(action: &dyn Debug) -> String {
    crate::secrets::conceal(format!("{action:?}"))
}

/// The things that can be done to a system.
///
/// An action's name is its `Debug` text. Derive this trait, or pass `actions = ..` to
/// `#[pac_adequate]` for a type that you don't own.
///
/// ```
/// use pac_runtime::Action;
///
/// #[derive(Action, Clone, Debug)]
/// enum Op {
///     Open,
///     Lock(bool),
///     Dial(#[action(values = [0, 9])] u8),
/// }
///
/// assert_eq!(format!("{:?}", Op::all()), "[Open, Lock(false), Lock(true), Dial(0), Dial(9)]");
/// ```
///
/// A field with no `values` is drawn and shrunk, if it is a number, a `char`, a `String`, a
/// `Duration`, a [`TimeStep`](super::TimeStep), a [`Moment`](super::Moment) or a [`Pick`](super::Pick); or a `Vec`, array, `Option`, `Result`, tuple or range of what can be drawn.
///
/// | on a field | meaning |
/// |---|---|
/// | `values = [..]` | only these, and each is an action of the model |
/// | `range = a..=b` | draw its numbers, letters or durations from here |
/// | `len = a..=b` | draw a `String` or a `Vec` of this length |
/// | `examples = [..]` | draw a `String` from these most of the time |
/// | `drawn` | draw its listed values, so that they are not each an action of the model |
/// | `with = function` | draw the function's argument, and call it. The name shows the argument. |
///
/// ```
/// # use pac_runtime::Action;
/// use std::num::NonZeroU8;
///
/// #[derive(Action, Clone, Debug)]
/// enum Op {
///     Write(Vec<u8>),
///     Reserve(#[action(range = 0..=1 << 20)] usize),
///     Retry(#[action(range = 1..=5, with = |n: u8| NonZeroU8::new(n).unwrap())] NonZeroU8),
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be listed or drawn",
    label = "this is no action",
    note = "derive `Action` for it; or, on a field, write `#[action(values = [..])]` or `#[action(with = |n: u8| ..)]`; or, on the test, write `actions = [..]`, which in the builder is `Actions::listed(..)`"
)]
#[warn(missing_docs)]
pub trait Action: Clone + Debug + Sized {
    /// Every value, in the same order on every call. Where arguments are drawn, a few samples.
    fn all() -> Vec<Self>;

    #[doc(hidden)]
    const IS_DRAWN: bool = false;

    #[doc(hidden)]
    fn shape() -> Shape {
        listed_shape::<Self>()
    }

    /// `datum` is one that the shape admits.
    #[doc(hidden)]
    fn build(datum: &Datum) -> Self {
        nth(Self::all(), datum)
    }
}

/// The [`Action::all`] of a type whose arguments are drawn.
pub fn samples<A: Action>() -> Vec<A> {
    SampleValues::full().actions(&A::shape()).iter().map(A::build).collect_vec()
}

/// The listed value that `datum` stands for.
pub fn nth<A>(mut listed: Vec<A>, datum: &Datum) -> A {
    listed.swap_remove(datum.index())
}

/// The shape of a type whose values are all listed.
pub fn listed_shape<A: Action>() -> Shape {
    let names: Vec<String> = A::all().iter().map(|value| name_of(value)).collect_vec();
    assert!(!names.is_empty(), "`{}` has no values", std::any::type_name::<A>());
    Shape::Listed(names)
}
