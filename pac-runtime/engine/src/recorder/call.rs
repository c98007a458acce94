//! One call of a recorded method, from its start to its end.

use super::{Called, End, Event, Invocation, Meaning, ObjectId, Recorded, Recorder};
use super::{identity, log};
use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;

/// The text of each argument, where it has any.
type Arguments = Vec<Option<String>>;

/// A subject, and one of its objects.
type Target = (&'static str, ObjectId);

/// What the recorder keeps for each thread, to tell a test's calls from a type's own.
#[derive(Default)]
struct Thread {
    /// 0 until it logs a call.
    id: u64,
    /// The objects whose methods it is inside.
    entered: Vec<Target>,
    /// For each subject, the object that it called last.
    latest: Vec<Target>,
}

thread_local! {
    static THREAD: RefCell<Thread> = RefCell::default();
}

/// It is gone while a thread's locals are dropped, and their `Drop` may make calls.
fn thread<T: Default>(with: impl FnOnce(&mut Thread) -> T) -> T {
    THREAD.try_with(|thread| with(&mut thread.borrow_mut())).unwrap_or_default()
}

/// While this lives, the thread is inside a method of one object.
struct Inside;

impl Inside {
    fn enter(target: Target) -> Self {
        thread(|thread| thread.entered.push(target));
        Self
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        thread(|thread| thread.entered.pop());
    }
}

/// What becomes of a recorded object that the call returns.
#[derive(Clone, Copy)]
enum Lineage {
    /// It is the call's object.
    Born,
    /// It starts a trace of its own, with the receiver's history.
    Cloned,
    /// It carries on the trace of the call's object.
    Heir,
}

/// A call that is under way. It is logged when it finishes, or when a panic or a dropped future drops it.
pub struct Call {
    subject: &'static str,
    /// `None` while nothing is being recorded.
    object: Option<ObjectId>,
    /// `None` too for an ignored call, and for one made by another method of the object.
    pending: Option<Invocation>,
    is_inner: bool,
    /// It is past the limit.
    is_late: bool,
    lineage: Lineage,
}

impl Call {
    /// A constructor, or a method of what was lent, has no `recorder`.
    pub fn begin(
        subject: &'static str,
        recorder: Option<&Recorder>,
        method: &'static str,
        meaning: Meaning,
        arguments: impl FnOnce() -> Arguments,
    ) -> Self {
        let lineage = match meaning {
            Meaning::Builds => Lineage::Born,
            Meaning::Reads => Lineage::Cloned,
            _ => Lineage::Heir,
        };
        let mut call =
            Self { subject, object: None, pending: None, is_inner: false, is_late: false, lineage };
        if !log::is_on() {
            return call;
        }
        call.object = match (recorder, &meaning) {
            (Some(recorder), _) => Some(recorder.id()),
            (None, Meaning::Builds) => Some(identity::fresh()),
            (None, _) => thread(|it| it.latest.iter().find(|it| it.0 == subject).map(|it| it.1)),
        };
        let Some(object) = call.object.filter(|_| meaning != Meaning::Ignored) else { return call };
        call.is_inner = thread(|thread| thread.entered.iter().any(|it| it.0 == subject));
        let is_own = thread(|thread| thread.entered.contains(&(subject, object)));
        if !is_own {
            call.is_late = !log::has_room(subject);
            // An argument's `Debug` may call the object.
            let _inside = Inside::enter((subject, object));
            let arguments = if call.is_late { Vec::new() } else { arguments() };
            call.pending = Some(Invocation { method: method.into(), meaning, arguments });
        }
        call
    }

    pub fn run<R>(&self, body: impl FnOnce() -> R) -> R {
        let _inside = self.object.map(|object| Inside::enter((self.subject, object)));
        body()
    }

    /// Inside only while polled, since a task can change threads, and share one with others.
    pub async fn run_async<F: Future>(&self, body: F) -> F::Output {
        let mut body = pin!(body);
        poll_fn(|context| self.run(|| body.as_mut().poll(context))).await
    }

    /// The trace goes on in `heir`, which the call returned, or put in the receiver's place.
    pub fn hand_to<T: Recorded + ?Sized>(&mut self, heir: &T) {
        let Some(object) = self.object.filter(|_| T::pac_subject() == self.subject) else { return };
        let recorder = heir.pac_recorder();
        match std::mem::replace(&mut self.lineage, Lineage::Heir) {
            Lineage::Born => self.object = Some(recorder.id()),
            Lineage::Heir => recorder.take_over(object),
            Lineage::Cloned => {
                let clone = identity::fresh();
                recorder.take_over(clone);
                if self.pending.take().is_some() && !self.is_late {
                    log::write(&Event::Cloned { original: object, clone });
                }
            }
        }
    }

    pub fn finish(mut self, end: End, handle: impl FnOnce() -> Option<String>) {
        let handle = self.pending.as_ref().filter(|_| !self.is_late).and_then(|_| self.run(handle));
        self.end(end, handle);
    }

    fn end(&mut self, end: End, handle: Option<String>) {
        let Some((object, call)) = self.object.zip(self.pending.take()) else { return };
        let (subject, is_inner) = (self.subject, self.is_inner);
        let thread = thread(|thread| {
            if !is_inner {
                thread.latest.retain(|it| it.0 != subject);
                thread.latest.push((subject, object));
            }
            if thread.id == 0 {
                thread.id = identity::fresh().0;
            }
            thread.id
        });
        if self.is_late && (is_inner || !log::is_news(subject, &call, end)) {
            return;
        }
        let subject = subject.into();
        log::write(&Event::Called(Called { subject, object, thread, is_inner, call, end, handle }));
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.end(if std::thread::panicking() { End::Panicked } else { End::Cancelled }, None);
    }
}
