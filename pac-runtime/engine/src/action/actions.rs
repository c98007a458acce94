//! The actions of one test: a fixed list, or every value of a type whose arguments are drawn.

use super::Action;
use crate::data::{Datum, SampleValues, Shape};
use std::any::Any;
use std::fmt::{self, Debug};
use std::sync::Arc;

/// The actions that a test may take. It is the first argument of `Adequacy::steps`, `sequences` and
/// `script`.
///
/// A function that lists values of an [`Action`] type converts to it, so you seldom name this type.
/// If the function gives exactly [`Action::all`], arguments are drawn. Any other list is used as it is.
///
/// ```
/// use pac_runtime::{Action, Actions, Adequacy};
///
/// let drawn = Adequacy::steps(u8::all, || (), |(), _| true);
/// assert_eq!(drawn.replay(&["200"]), ["ok"]);
///
/// // `&str` is no `Action`.
/// let words = Actions::listed(|| vec!["on", "off"]);
/// let listed = Adequacy::steps(words, || (), |(), word| word == "on");
/// assert_eq!(listed.replay(&[r#""off""#]), ["refused"]);
/// ```
pub struct Actions<A> {
    /// Each thread calls this for itself, so that the actions need not be `Send`.
    list: Arc<dyn Fn() -> Vec<A> + Send + Sync>,
    /// Set if the type is known to have drawn arguments.
    drawn_type: Option<fn() -> DrawnType<A>>,
    /// `list` is known to be the type's `all`.
    is_all: bool,
}

/// What it takes to draw values of a type: their shape, and the function that builds one.
#[doc(hidden)]
pub struct DrawnType<A> {
    pub shape: Shape,
    pub build: fn(&Datum) -> A,
}

/// [`Actions`] in the form that one thread works with.
#[doc(hidden)]
pub enum Resolved<A> {
    Listed(Vec<A>),
    Drawn(DrawnType<A>),
}

impl<A> Actions<A> {
    /// Only the values that `list` gives, which may be of any type. Nothing is drawn.
    pub fn listed(list: impl Fn() -> Vec<A> + Send + Sync + 'static) -> Self {
        Self { list: Arc::new(list), drawn_type: None, is_all: false }
    }
}

impl<A: Action + 'static, F: Fn() -> Vec<A> + Send + Sync + 'static> From<F> for Actions<A> {
    fn from(list: F) -> Self {
        let drawn_type: fn() -> DrawnType<A> = || DrawnType { shape: A::shape(), build: A::build };
        let is_all = list.type_id() == A::all.type_id();
        Self { drawn_type: A::IS_DRAWN.then_some(drawn_type), is_all, ..Self::listed(list) }
    }
}

impl<A: Debug> Actions<A> {
    /// Calls the user's code, and so may panic.
    #[doc(hidden)]
    pub fn resolve(&self) -> Resolved<A> {
        let listed = (self.list)();
        match self.drawn_type.map(|describe| describe()) {
            Some(drawn) if self.is_all || drawn.has_samples(&listed) => Resolved::Drawn(drawn),
            _ => Resolved::Listed(listed),
        }
    }

    /// Whether the variants have arguments that could be drawn, and the list takes their place.
    #[doc(hidden)]
    pub fn forgoes_drawing(&self) -> bool {
        self.drawn_type.is_some_and(|describe| matches!(describe().shape, Shape::Choice(_)))
            && matches!(self.resolve(), Resolved::Listed(_))
    }
}

impl<A: Debug> DrawnType<A> {
    /// Whether `listed` is what [`Action::all`] gives, as it is for `|| Op::all()`.
    fn has_samples(&self, listed: &[A]) -> bool {
        let samples = SampleValues::full().actions(&self.shape);
        let is_same = |(sample, own)| format!("{:?}", (self.build)(sample)) == format!("{own:?}");
        samples.len() == listed.len() && samples.iter().zip(listed).all(is_same)
    }
}

impl<A> Clone for Actions<A> {
    fn clone(&self) -> Self {
        Self { list: Arc::clone(&self.list), ..*self }
    }
}

impl<A> Debug for Actions<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Actions").finish_non_exhaustive()
    }
}
