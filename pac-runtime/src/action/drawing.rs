//! How a driver learns that the actions which it was given are samples of a type that is drawn.
//!
//! The builder takes any function that lists actions, with no `Action` bound. Were `Op::all` taken
//! for the whole of `Op`, a test would pass on three values of each argument.

use super::Action;
use crate::data::{Datum, Shape};
use std::any::Any;
use std::cell::Cell;
use std::fmt::Debug;

pub struct Drawing<A> {
    pub shape: Shape,
    pub build: fn(&Datum) -> A,
}

thread_local! {
    /// A `Drawing`, and the `Debug` text of the samples.
    static OFFERED: Cell<Option<(Box<dyn Any>, String)>> = const { Cell::new(None) };
}

/// Gives back `all`, which are those of [`Action::all`].
pub fn offer<A: Action + 'static>(all: Vec<A>) -> Vec<A> {
    if A::IS_DRAWN {
        let drawing = Drawing { shape: A::shape(), build: A::build };
        OFFERED.set(Some((Box::new(drawing), format!("{all:?}"))));
    }
    all
}

/// What `list` gives; and how to draw more, if that is all the samples and nothing else.
pub fn listed_by<A: Debug + 'static>(list: &dyn Fn() -> Vec<A>) -> (Vec<A>, Option<Drawing<A>>) {
    OFFERED.take();
    let listed = list();
    let offered = OFFERED.take().filter(|(_, samples)| *samples == format!("{listed:?}"));
    (listed, offered.and_then(|(drawing, _)| Some(*drawing.downcast().ok()?)))
}
