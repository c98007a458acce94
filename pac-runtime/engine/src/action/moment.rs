//! A point in time as an argument.

use super::fields::samples;
use super::standard::{drawn, part};
use super::{Action, TimeStep};
use crate::data::{Datum, Shape, Variant};
use pac_world::clock;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

/// An argument that is a point in time, on or near the test's clock.
///
/// It needs `clock = manual` or `clock = simulated`. For chrono, write
/// `DateTime::from_timestamp(moment.seconds(), 0)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// The time that the clock shows.
    Now,
    /// So long after that.
    After(TimeStep),
    /// So long before that.
    Before(TimeStep),
}

impl Moment {
    /// As a time of day.
    pub fn time(self) -> SystemTime {
        match self {
            Self::Now => clock::now(),
            Self::After(step) => clock::now() + step.0,
            Self::Before(step) => clock::now() - step.0,
        }
    }

    /// As whole seconds since 1970.
    pub fn seconds(self) -> i64 {
        self.time().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as i64)
    }

    /// As an instant. It is never before the sequence began, since not every platform has such instants.
    pub fn instant(self) -> Instant {
        match self {
            Self::Now => clock::instant(),
            Self::After(step) => clock::instant() + step.0,
            Self::Before(step) => clock::instant() - step.0.min(clock::elapsed()),
        }
    }
}

drawn! {
    impl[] Moment = Shape::Choice(vec![
            Variant::new(&["Now"], Vec::new()),
            Variant::new(&["After(", ")"], vec![TimeStep::shape()]),
            Variant::new(&["Before(", ")"], vec![TimeStep::shape()]),
        ]),
        |datum| match datum.index() {
            0 => Self::Now,
            1 => Self::After(part(datum, 0)),
            _ => Self::Before(part(datum, 0)),
        };
}
