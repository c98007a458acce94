//! How often a sequence has come to some place in its driver.

use crate::collections::SortedMap;
use std::cell::RefCell;
use std::panic::Location;

thread_local! {
    static COUNTS: RefCell<SortedMap<&'static Location<'static>, usize>> =
        const { RefCell::new(SortedMap::new()) };
}

/// How many times this sequence has made this call before. It bounds a step that may double a value whose
/// size the driver can't ask for.
///
/// ```
/// let counts = [(); 3].map(|()| pac_runtime::drive::times_before());
/// assert_eq!(counts, [0, 1, 2]);
/// ```
#[track_caller]
pub fn times_before() -> usize {
    let place = Location::caller();
    COUNTS.with_borrow_mut(|counts| {
        let count = counts.get_or_default(place);
        std::mem::replace(count, *count + 1)
    })
}

pub(super) fn begin_sequence() {
    COUNTS.with_borrow_mut(SortedMap::clear);
}
