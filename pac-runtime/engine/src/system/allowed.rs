//! Panics that a driver allows of one call.

use super::IntoReply;
use crate::model::{Outcome, Reply};
use crate::panics::{self, Origin, Panic, catch_panic};
use std::cell::RefCell;

thread_local! {
    static LATEST: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

/// Makes a refusal of the one panic that a method documents. The sequence goes on.
///
/// ```
/// use pac_runtime::{Outcome, may_panic, reply};
///
/// let mut items = vec![7];
/// assert_eq!(may_panic(|| reply!(items.remove(3))).outcome(), Outcome::Refused);
/// assert_eq!(may_panic(|| reply!(items.remove(0))).value(), Some("7"));
/// ```
///
/// The report shows that panic, so that you can check that it is the documented one. If the same
/// call panics in a second place, that is a fault. So is an arithmetic overflow, `unreachable!`
/// or `todo!`.
#[track_caller]
pub fn may_panic<R: IntoReply>(call: impl FnOnce() -> R) -> Reply {
    may_panic_up_to(1, call)
}

/// As [`may_panic`], for a method that documents several panics.
///
/// ```
/// use pac_runtime::{Outcome, may_panic_up_to, reply};
///
/// // Panics if `start > end`, or if `end` is past the length.
/// let (mut items, start, end) = (vec![7], 0, 2);
/// let reply = may_panic_up_to(2, || reply!(items.drain(start..end).count()));
/// assert_eq!(reply.outcome(), Outcome::Refused);
/// ```
#[track_caller]
pub fn may_panic_up_to<R: IntoReply>(panics: usize, call: impl FnOnce() -> R) -> Reply {
    let (mut call, mut reply) = (Some(call), None);
    note_ending(catch_panic(&mut || reply = call.take().map(|call| call().into_reply())), panics);
    reply.unwrap_or(Reply::new(Outcome::Refused))
}

/// For a call whose documented condition for a panic is known to hold. Any panic is then a refusal,
/// even an overflow.
///
/// ```
/// use pac_runtime::{Outcome, drive::panics_as_documented, reply};
///
/// let (mut items, at) = (vec![7], 3);
/// let reply = match at >= items.len() {
///     true => panics_as_documented(|| reply!(items.remove(at))),
///     false => reply!(items.remove(at)),
/// };
/// assert_eq!(reply.outcome(), Outcome::Refused);
/// ```
#[track_caller]
pub fn panics_as_documented<R: IntoReply>(call: impl FnOnce() -> R) -> Reply {
    may_panic_up_to(Origin::ANY_NUMBER, call)
}

#[track_caller]
fn note_ending(ending: Result<Option<Panic>, Panic>, documented: usize) {
    match ending {
        Ok(swallowed) => swallowed.into_iter().for_each(panics::note),
        Err(panic) if panic.is_never_meant() && documented != Origin::ANY_NUMBER => {
            let message = Box::new(panic.message.clone());
            panics::note(panic);
            std::panic::resume_unwind(message)
        }
        Err(panic) => {
            let origin = Origin::Allowed { documented, place: std::panic::Location::caller() };
            LATEST.set(Some(Panic { origin, ..panic }));
        }
    }
}

/// The latest panic that was allowed on this thread, if there was one since the last call.
pub(super) fn take_allowed() -> Option<Panic> {
    LATEST.take()
}
