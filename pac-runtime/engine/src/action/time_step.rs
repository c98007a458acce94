//! How far an action moves the test's clock.

use super::Action;
use super::fields::{Ranged, samples};
use super::standard::drawn;
use crate::data::{Datum, Numbers, Shape};
use std::fmt;
use std::time::Duration;

/// An argument that says how far to [advance](pac_world::clock::advance) the test's clock.
///
/// It is drawn from milliseconds up to four years, and often just below, at or just above a
/// duration that the sequence has used, since that is where something expires.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TimeStep(pub Duration);

impl fmt::Debug for TimeStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<TimeStep> for Duration {
    fn from(step: TimeStep) -> Self {
        step.0
    }
}

impl Ranged for TimeStep {
    type Scalar = Duration;
}

drawn! {
    impl[] TimeStep = Shape::Number(Numbers::time_steps()), |datum| Self(datum.as_duration());
}
