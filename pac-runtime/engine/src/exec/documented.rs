//! Decides which of the panics in an action's `may_panic` are the ones that its docs mean.
//!
//! A run can't read the docs. It goes by the sort of check that panicked, by how short a sequence
//! shows the panic, and by how often it comes.

use super::Found;
use crate::collections::{CollectVec, Order};
use crate::panics::{Origin, Panic, wording};
use std::cmp::Reverse;

/// A caller can break most preconditions within this many steps. A stale handle takes three: one to
/// make it, one to remove it and one to use it. A panic that needs more is likelier a broken invariant.
const MOST_STEPS_TO_MISUSE: usize = 3;
/// Two `unwrap`s or indexings that are at most this many lines apart may be one check.
const NEAR_LINES: usize = 2;

/// A panic in a `may_panic`.
#[derive(Clone, Copy)]
struct Candidate<'f> {
    panic: &'f Panic,
    /// How many panics the docs name.
    documented: usize,
    sightings: usize,
    /// It is not known to take more than [`MOST_STEPS_TO_MISUSE`].
    is_shallow: bool,
    /// One step on a fresh system shows it.
    is_immediate: bool,
}

impl<'f> Candidate<'f> {
    fn of(found: &'f Found) -> Option<Self> {
        let panic = found.kind.panic().filter(|_| !found.cause.is_known)?;
        let Origin::Allowed { documented, .. } = panic.origin else { return None };
        let is_shallow = !found.is_shrunk || found.witness.len() <= MOST_STEPS_TO_MISUSE;
        let is_immediate = found.witness.len() <= 1;
        Some(Self { panic, documented, sightings: found.sightings, is_shallow, is_immediate })
    }

    /// `deliberate` are the action's panics in an `assert!`, a `panic!` or an `expect`. One that is
    /// immediate most likely checks the arguments, so a bad index that gets past it is a bug.
    fn is_plausible(&self, deliberate: &[Self]) -> bool {
        // A method that has a `try_` twin unwraps that one's error.
        let unwraps_error = self.panic.is_unwrap() && !self.panic.is_unwrap_of_none();
        if !self.panic.is_incidental() || (self.documented > 1 && unwraps_error) {
            true
        } else if deliberate.is_empty() {
            self.is_shallow || !self.panic.is_unwrap_of_none()
        } else {
            self.is_shallow
                && !self.panic.is_unwrap()
                && !deliberate.iter().any(|it| it.is_immediate)
        }
    }

    /// One check may be written out in several places.
    fn is_same_check(&self, other: &Self) -> bool {
        let lines = self.panic.line().zip(other.panic.line());
        let is_near = lines.is_some_and(|(a, b)| a.0 == b.0 && a.1.abs_diff(b.1) <= NEAR_LINES);
        let may_repeat =
            !self.panic.is_incidental() || (is_near && self.is_shallow && other.is_shallow);
        self.panic.place == other.panic.place
            || (may_repeat && wording(&self.panic.message) == wording(&other.panic.message))
    }
}

/// Whether `found`, which is one of `all`, is a panic that its `may_panic` excuses.
pub(super) fn is_documented(found: &Found, all: &[Found]) -> bool {
    let Some(own) = Candidate::of(found) else { return false };
    if own.documented == Origin::ANY_NUMBER {
        return true;
    }
    let of_action = all.iter().filter(|it| it.cause.action == found.cause.action);
    let mut rivals = of_action.filter_map(Candidate::of).collect_vec();
    // An action that goes on to use its result has a `may_panic` for each of those calls.
    rivals.retain(|it| it.panic.origin == own.panic.origin);
    let deliberate = rivals.iter().copied().filter(|it| !it.panic.is_incidental()).collect_vec();
    rivals.retain(|it| it.is_plausible(&deliberate));
    rivals.order_by_key(|it| (it.panic.is_incidental(), Reverse(it.sightings)));
    let mut checks = Vec::<Candidate>::new();
    for rival in rivals {
        if !checks.iter().any(|it| it.is_same_check(&rival)) {
            checks.push(rival);
        }
    }
    checks.iter().take(own.documented).any(|it| it.is_same_check(&own))
}

/// Whether `found` is excused only until shrinking shows that no short sequence causes it.
pub(super) fn is_in_doubt(found: &Found) -> bool {
    Candidate::of(found).is_some_and(|it| it.panic.is_incidental())
        && found.witness.len() > MOST_STEPS_TO_MISUSE
}
