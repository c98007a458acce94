//! How a driver draws actions, when all that it was given is a function that lists them.
//!
//! The builder takes any such function, with no `Action` bound. Were `Op::all` taken for the whole
//! of `Op`, a test would pass on three values of each argument. So the `all` of a drawn type tells
//! this thread its shape, and gives any one value instead of its samples when that is wanted.

use super::Action;
use crate::data::{Datum, SampleValues, Shape};
use std::any::type_name;
use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

pub type List<A> = Arc<dyn Fn() -> Vec<A> + Send + Sync>;

thread_local! {
    /// Each is with the name of the type that it is for.
    static OFFERED: Cell<Option<(&'static str, Shape, String)>> = const { Cell::new(None) };
    static WANTED: RefCell<Option<(&'static str, Datum)>> = const { RefCell::new(None) };
}

/// The [`Action::all`] of a type that has a shape.
pub fn samples<A: Action>() -> Vec<A> {
    let name = type_name::<A>();
    if let Some((_, datum)) = WANTED.with_borrow_mut(|it| it.take_if(|wanted| wanted.0 == name)) {
        return vec![A::build(&datum)];
    }
    let shape = A::shape();
    let samples: Vec<A> = SampleValues::full().actions(&shape).iter().map(A::build).collect();
    if A::IS_DRAWN {
        OFFERED.set(Some((name, shape, format!("{samples:?}"))));
    }
    samples
}

pub struct Drawing<A> {
    pub shape: Shape,
    /// A `Run` holds this, and is promised to be unwind safe.
    list: AssertUnwindSafe<List<A>>,
}

impl<A> Drawing<A> {
    pub fn build(&self, datum: &Datum) -> A {
        WANTED.set(Some((type_name::<A>(), datum.clone())));
        (self.list.0)().pop().expect("the function that lists the actions drops drawn ones")
    }
}

/// What `list` gives; and how to draw more, if that is all the samples and nothing else.
pub fn listed_by<A: Debug>(list: &List<A>) -> (Vec<A>, Option<Drawing<A>>) {
    OFFERED.take();
    let listed = list();
    let offered = (OFFERED.take()).filter(|(name, _, samples)| {
        *name == type_name::<A>() && *samples == format!("{listed:?}")
    });
    (
        listed,
        offered.map(|(_, shape, _)| Drawing { shape, list: AssertUnwindSafe(Arc::clone(list)) }),
    )
}

/// Whether `list` takes the samples of a drawn type and changes them, so that none can be drawn.
pub fn alters_samples<A: Debug>(list: &List<A>) -> bool {
    OFFERED.take();
    list();
    OFFERED.take().is_some() && listed_by(list).1.is_none()
}
