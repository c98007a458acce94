use std::fmt::Debug;

/// A finite set of things that can be done to a system.
///
/// An action's name is its `Debug` text. Derive this trait, or pass `actions = ..` to
/// [`pac_adequate`](crate::pac_adequate) for a type that you don't own.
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
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a finite set of actions",
    label = "its values can't be listed",
    note = "derive `Action` for it; or, on a field, write `#[action(values = [..])]`; or, on the test, write `actions = [..]`"
)]
pub trait Action: Clone + Debug + Sized {
    /// Every value, in the same order on every call.
    fn all() -> Vec<Self>;
}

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

impl<A: Action> Action for Option<A> {
    fn all() -> Vec<Self> {
        std::iter::once(None).chain(A::all().into_iter().map(Some)).collect()
    }
}

impl<A: Action, B: Action> Action for (A, B) {
    fn all() -> Vec<Self> {
        let with_each = |a: A| B::all().into_iter().map(move |b| (a.clone(), b));
        A::all().into_iter().flat_map(with_each).collect()
    }
}
