//! Makes a reply of whatever a call returned.
//!
//! Rust can't ask whether a type is an `Option`, or has `Debug`. But a method call tries each
//! `Deref` target in turn, and passes over those whose bounds fail. So where a macro stands, and
//! the type is known, a [`Probe`] finds the best method that applies.

use super::format::{Value, lost, text};
use crate::model::{Outcome, Reply};
use std::fmt::Debug;
use std::ops::Deref;

/// Makes a [`Reply`](crate::model::Reply) of any expression.
///
/// `None`, `Err` and `false` are refused, and all else is ok. The reply's value is the expression's
/// `Debug` text, if it has any. A value adds no states to the model: snapshots pin it, and
/// references compare it.
///
/// ```
/// use pac_runtime::{Outcome, reply};
///
/// let mut stack = vec![7];
/// assert_eq!(reply!(stack.len()).value(), Some("1"));
/// assert_eq!(reply!(stack.pop()).value(), Some("Some(7)"));
/// assert_eq!(reply!(stack.pop()).outcome(), Outcome::Refused);
/// ```
#[macro_export]
macro_rules! reply {
    ($returned:expr $(,)?) => {{
        // A statement, so that the expression's temporaries end here.
        let reply = match &$returned {
            returned => {
                let probe = $crate::values::Probe::of(returned);
                probe.reply(probe.value())
            }
        };
        reply
    }};
}

fn answer(is_ok: bool, value: Value) -> Reply {
    Reply::new(if is_ok { Outcome::Ok } else { Outcome::Refused }).with_value(value)
}

/// Wraps a returned value, so that a method call finds the best way to make a reply of its type.
pub struct Probe<'v, T: ?Sized>(Second<'v, T>);
/// The methods that are tried if none on [`Probe`] applies.
pub struct Second<'v, T: ?Sized>(Third<'v, T>);
/// The methods that are tried after those on [`Second`].
pub struct Third<'v, T: ?Sized>(Fourth<'v, T>);
/// The methods that are tried after those on [`Third`].
pub struct Fourth<'v, T: ?Sized>(Last<'v, T>);
/// The methods that apply to any type.
pub struct Last<'v, T: ?Sized>(&'v T);

macro_rules! fall_back {
    ($($from:ident => $to:ident),*) => {$(
        impl<'v, T: ?Sized> Deref for $from<'v, T> {
            type Target = $to<'v, T>;

            fn deref(&self) -> &$to<'v, T> {
                &self.0
            }
        }
    )*};
}
fall_back!(Probe => Second, Second => Third, Third => Fourth, Fourth => Last);

impl<'v, T: ?Sized> Probe<'v, T> {
    pub fn of(returned: &'v T) -> Self {
        Self(Second(Third(Fourth(Last(returned)))))
    }
}

impl<'v, T: ?Sized> Last<'v, T> {
    fn get(&self) -> &'v T {
        self.0
    }

    pub fn reply(&self, value: Value) -> Reply {
        answer(true, value)
    }

    pub fn value(&self) -> Value {
        lost::<T>()
    }

    /// The value of what a driver returns with no `reply!`.
    pub fn payload(&self) -> Value {
        lost::<T>()
    }

    /// How to turn what a driver returns into an `IntoReply`.
    pub fn adapter(&self) -> AsItIs {
        AsItIs
    }
}

impl<T> Probe<'_, Option<T>> {
    pub fn reply(&self, value: Value) -> Reply {
        answer(self.get().is_some(), value)
    }
}

impl<T, E> Probe<'_, Result<T, E>> {
    pub fn reply(&self, value: Value) -> Reply {
        answer(self.get().is_ok(), value)
    }
}

impl Probe<'_, bool> {
    pub fn reply(&self, _: Value) -> Reply {
        answer(*self.get(), None)
    }
}

impl Probe<'_, Reply> {
    pub fn reply(&self, _: Value) -> Reply {
        self.get().clone()
    }

    pub fn payload(&self) -> Value {
        None
    }
}

impl Probe<'_, Outcome> {
    pub fn reply(&self, _: Value) -> Reply {
        Reply::new(*self.get())
    }

    pub fn payload(&self) -> Value {
        None
    }
}

impl<T: Debug + ?Sized> Probe<'_, T> {
    pub fn value(&self) -> Value {
        text(self.get())
    }
}

impl<T: Debug, E: Debug> Probe<'_, Result<T, E>> {
    pub fn payload(&self) -> Value {
        text(self.get())
    }
}

impl<T: Debug, E: Debug> Probe<'_, Option<Result<T, E>>> {
    pub fn payload(&self) -> Value {
        text(self.get().as_ref()?)
    }
}

impl<T: Debug> Second<'_, Option<T>> {
    pub fn payload(&self) -> Value {
        text(self.get())
    }
}

// Where only one side of a `Result` has `Debug`, that side has a value.
fn success<T: Debug, E>(result: &Result<T, E>) -> Value {
    result.as_ref().map_or_else(|_| lost::<E>(), |it| text(&Ok::<_, ()>(it)))
}

fn failure<T, E: Debug>(result: &Result<T, E>) -> Value {
    result.as_ref().map_or_else(|it| text(&Err::<(), _>(it)), |_| lost::<T>())
}

impl<T: Debug, E> Second<'_, Result<T, E>> {
    pub fn value(&self) -> Value {
        success(self.get())
    }

    pub fn payload(&self) -> Value {
        self.value()
    }
}

impl<T, E: Debug> Third<'_, Result<T, E>> {
    pub fn value(&self) -> Value {
        failure(self.get())
    }

    pub fn payload(&self) -> Value {
        self.value()
    }
}

// `Second` has any `Option` of what is `Debug`, so these come after it.
impl<T: Debug, E> Third<'_, Option<Result<T, E>>> {
    pub fn value(&self) -> Value {
        success(self.get().as_ref()?)
    }

    pub fn payload(&self) -> Value {
        self.value()
    }
}

impl<T, E: Debug> Fourth<'_, Option<Result<T, E>>> {
    pub fn value(&self) -> Value {
        failure(self.get().as_ref()?)
    }

    pub fn payload(&self) -> Value {
        self.value()
    }
}

impl Probe<'_, Option<Reply>> {
    pub fn payload(&self) -> Value {
        None
    }

    pub fn adapter(&self) -> AsItIs {
        AsItIs
    }
}

impl<T, E> Probe<'_, Option<Result<T, E>>> {
    pub fn adapter(&self) -> AsItIs {
        AsItIs
    }
}

impl<T> Second<'_, Option<T>> {
    pub fn adapter(&self) -> NoneRefuses {
        NoneRefuses
    }
}

/// Passes on a returned value that is an `IntoReply` already.
pub struct AsItIs;
/// Turns a plain `Option` into a `Result`, so that `None` is a refusal and not a skipped step.
pub struct NoneRefuses;

impl AsItIs {
    pub fn adapt<T>(self, returned: T) -> T {
        returned
    }
}

impl NoneRefuses {
    pub fn adapt<T>(self, returned: Option<T>) -> Result<T, ()> {
        returned.ok_or(())
    }
}
