//! Tools that wait for a future, but not for ever.

use crate::{IntoReply, Outcome, Reply, may_panic_up_to};
use std::future::{IntoFuture, poll_fn};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// A future that has not finished after so many polls is taken to wait for something that never comes.
const MOST_POLLS: usize = 32;
/// On a runtime it is polled only when it was woken, so each poll is a step forward.
const MOST_WAKES: usize = 1_000;

/// What it holds, if it is ready.
pub fn ready<T>(poll: Poll<T>) -> Option<T> {
    match poll {
        Poll::Ready(value) => Some(value),
        Poll::Pending => None,
    }
}

/// What `future` gives, with no runtime. If it is still pending after 32 polls, it is cancelled.
///
/// ```
/// use pac_runtime::drive::polled;
///
/// assert_eq!(polled(async { 7 }), Some(7));
/// assert_eq!(polled(std::future::pending::<u8>()), None);
/// ```
pub fn polled<F: IntoFuture>(future: F) -> Option<F::Output> {
    let (mut future, context) =
        (pin!(future.into_future()), &mut Context::from_waker(Waker::noop()));
    (0..MOST_POLLS).find_map(|_| ready(future.as_mut().poll(context)))
}

/// What `future` gives, on a runtime. It is cancelled if `deadline` comes first, such as a long sleep
/// on a paused clock, or if it is still pending after 1,000 polls.
pub async fn awaited<F: IntoFuture>(future: F, deadline: impl Future) -> Option<F::Output> {
    let (mut future, mut deadline, mut polls) =
        (pin!(future.into_future()), pin!(deadline), 0..MOST_WAKES);
    poll_fn(|context| match future.as_mut().poll(context) {
        Poll::Pending if polls.next().is_some() && deadline.as_mut().poll(context).is_pending() => {
            Poll::Pending
        }
        last => Poll::Ready(ready(last)),
    })
    .await
}

/// As [`may_panic_up_to`], for a call that is awaited.
pub async fn may_panic_async<R: IntoReply>(panics: usize, call: impl Future<Output = R>) -> Reply {
    let mut call = pin!(call);
    poll_fn(|context| {
        let mut is_pending = false;
        let reply = may_panic_up_to(panics, || {
            let result = ready(call.as_mut().poll(context));
            is_pending = result.is_none();
            result.map_or(Reply::new(Outcome::Skipped), IntoReply::into_reply)
        });
        if is_pending { Poll::Pending } else { Poll::Ready(reply) }
    })
    .await
}

/// Is pending once. tokio makes every poll of a task pending once that task has done 128 things
/// without a pause, so a long sequence must pause between its steps.
pub async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
