//! One call of a recorded method, from its start to its end.

use super::log::{self, End, Event, Invocation, Meaning, ObjectId};
use super::{Recorded, Recorder, subject};
use crate::Outcome;
use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;

thread_local! {
    /// The objects whose methods this thread is inside.
    static ENTERED: RefCell<Vec<ObjectId>> = const { RefCell::new(Vec::new()) };
}

/// The list is gone while a thread's locals are dropped, and their `Drop` may make calls.
fn entered<T: Default>(with: impl FnOnce(&mut Vec<ObjectId>) -> T) -> T {
    ENTERED.try_with(|objects| with(&mut objects.borrow_mut())).unwrap_or_default()
}

struct Inside;

impl Inside {
    fn enter(object: ObjectId) -> Self {
        entered(|objects| objects.push(object));
        Self
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        entered(Vec::pop);
    }
}

pub struct Call {
    subject: &'static str,
    /// `None` while nothing is being recorded.
    object: Option<ObjectId>,
    /// `None` too for an ignored call, and for one made by another method of the object.
    pending: Option<Invocation>,
}

impl Call {
    pub fn begin<T: ?Sized>(
        recorder: &Recorder,
        method: &'static str,
        meaning: Meaning,
        arguments: impl FnOnce() -> Vec<Option<String>>,
    ) -> Self {
        let object = log::is_on().then(|| recorder.id());
        let pending = object
            .filter(|object| meaning != Meaning::Ignored && !entered(|all| all.contains(object)))
            .map(|object| {
                // An argument's `Debug` may call the object.
                let _inside = Inside::enter(object);
                Invocation { method: method.into(), meaning, arguments: arguments() }
            });
        Self { subject: subject::<T>(), object, pending }
    }

    pub fn run<R>(&self, body: impl FnOnce() -> R) -> R {
        let _inside = self.object.map(Inside::enter);
        body()
    }

    /// Inside only while polled, since a task can change threads, and share one with others.
    pub async fn run_async<F: Future>(&self, body: F) -> F::Output {
        let mut body = pin!(body);
        poll_fn(|context| self.run(|| body.as_mut().poll(context))).await
    }

    /// The trace goes on in `heir`, which took the receiver's place.
    pub fn hand_to<T: Recorded + ?Sized>(&self, heir: &T) {
        if let Some(object) = self.object.filter(|_| subject::<T>() == self.subject) {
            heir.pac_recorder().take_over(object);
        }
    }

    pub fn finish(mut self, outcome: Outcome) {
        self.end(End::Returned(outcome));
    }

    fn end(&mut self, end: End) {
        if let Some((object, call)) = self.object.zip(self.pending.take()) {
            log::write(&Event::Called { subject: self.subject.into(), object, call, end });
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.end(if std::thread::panicking() { End::Panicked } else { End::Cancelled });
    }
}
