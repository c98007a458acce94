//! How often a sequence has come to some place in its driver.

use std::cell::RefCell;
use std::panic::Location;

thread_local! {
    static COUNTS: RefCell<Vec<(&'static Location<'static>, usize)>> = const { RefCell::new(Vec::new()) };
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
    COUNTS.with_borrow_mut(|counts| match counts.iter_mut().find(|it| it.0 == place) {
        Some((_, count)) => {
            *count += 1;
            *count
        }
        None => {
            counts.push((place, 0));
            0
        }
    })
}

pub(super) fn begin_sequence() {
    COUNTS.with_borrow_mut(Vec::clear);
}
