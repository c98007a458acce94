//! Panics that a driver allows of one call.

use super::{Panic, catch_panic, panics};
use crate::model::{Outcome, Reply};
use std::cell::RefCell;

/// No documentation allows those of `unreachable!` and `todo!`.
const NEVER_ALLOWED: [&str; 2] =
    ["internal error: entered unreachable code", "not yet implemented"];

thread_local! {
    static LATEST: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

/// Makes a refusal of a panic in `call`, such as one that a method documents. The sequence goes on.
///
/// The report shows each such panic, so that you can check that it is the documented one. That of
/// `unreachable!` or `todo!` is still a fault.
///
/// ```
/// use pac_runtime::{Outcome, may_panic, reply};
///
/// let mut items = vec![7];
/// assert_eq!(may_panic(|| reply!(items.remove(3))).outcome(), Outcome::Refused);
/// assert_eq!(may_panic(|| reply!(items.remove(0))).value(), Some("7"));
/// ```
pub fn may_panic(call: impl FnOnce() -> Reply) -> Reply {
    let (mut call, mut reply) = (Some(call), None);
    settle(catch_panic(&mut || reply = call.take().map(|call| call())));
    reply.unwrap_or(Reply::new(Outcome::Refused))
}

fn settle(ending: Result<Option<Panic>, Panic>) {
    match ending {
        Ok(swallowed) => swallowed.into_iter().for_each(panics::note),
        Err(panic) if NEVER_ALLOWED.iter().any(|it| panic.message.starts_with(it)) => {
            let message = Box::new(panic.message.clone());
            panics::note(panic);
            std::panic::resume_unwind(message)
        }
        Err(panic) => LATEST.set(Some(panic)),
    }
}

/// The last that was allowed on this thread, since the last call.
pub(super) fn take_allowed() -> Option<Panic> {
    LATEST.take()
}
