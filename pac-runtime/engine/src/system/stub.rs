//! What a driver's stubs share during one sequence: the calls that they got, and the answers to give.

use crate::collections::CollectVec;
use crate::model::Reply;
use crate::sync::lock;
use crate::values::{ReturnTypes, excerpt, is_wanted};
use std::any::Any;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

const MOST_ARGUMENT_BYTES: usize = 1 << 10;
const MOST_CALLS_IN_A_STEP: usize = 256;

/// Makes one answer. It is made on the thread that asks, so the answer itself need not be `Send`.
type MakeAnswer<A> = Box<dyn FnOnce() -> A + Send>;

/// Takes the next item from a channel, if there is one, and gives its text.
type Receive = Box<dyn FnMut() -> Option<String>>;

/// What all the stubs of one sequence share.
#[derive(Default)]
struct Shared {
    /// The calls of the current step.
    calls: Vec<String>,
    /// Each is a [`MakeAnswer`] for the method of that name, the oldest first.
    answers: Vec<(&'static str, Box<dyn Any + Send>)>,
    /// A view is being taken, or a law checked. Only some executions do that, so it must leave no trace.
    is_paused: bool,
}

thread_local! {
    static CURRENT: RefCell<Option<Stub>> = const { RefCell::new(None) };
    static RECEIVERS: RefCell<Vec<Receive>> = const { RefCell::new(Vec::new()) };
}

/// The inside of a type that stands in for a dependency of the system.
///
/// Each call that it logs becomes part of the value of that step's reply, so a snapshot pins it. An
/// action can leave an answer for the next call, such as a failure.
///
/// ```
/// use pac_runtime::drive::Stub;
///
/// #[derive(Default)]
/// struct StubMailer(Stub);
///
/// impl StubMailer {
///     fn send(&self, to: &str) -> Result<(), String> {
///         self.0.answer("send", &[&to]).unwrap_or(Ok(()))
///     }
/// }
///
/// let mailer = StubMailer::default();
/// Stub::will_answer("send", || Err::<(), _>("full".to_owned()));
/// assert!(mailer.send("a").is_err() && mailer.send("a").is_ok());
/// ```
///
/// All stubs that are made on the driver's thread during one sequence share their calls and answers,
/// and they all compare equal.
#[derive(Clone)]
pub struct Stub(Arc<Mutex<Shared>>);

impl Default for Stub {
    fn default() -> Self {
        CURRENT
            .with_borrow_mut(|current| current.get_or_insert_with(|| Self(Arc::default())).clone())
    }
}

#[warn(missing_docs)]
impl Stub {
    /// Adds a call of `method` to the reply of the current step.
    pub fn log(&self, method: &str, arguments: &[&dyn Debug]) {
        let arguments = if is_wanted() { arguments } else { &[] };
        let arguments = arguments.iter().map(|it| excerpt(it, MOST_ARGUMENT_BYTES)).collect_vec();
        let mut shared = lock(&self.0);
        if !shared.is_paused && shared.calls.len() < MOST_CALLS_IN_A_STEP {
            shared.calls.push(format!("{method}({})", arguments.join(", ")));
        }
    }

    /// Logs the call, and gives the oldest answer of this type that was left for `method`.
    pub fn answer<A: 'static>(&self, method: &str, arguments: &[&dyn Debug]) -> Option<A> {
        self.log(method, arguments);
        let mut shared = lock(&self.0);
        let is_its = |(name, answer): &(&str, Box<dyn Any + Send>)| {
            *name == method && answer.is::<MakeAnswer<A>>()
        };
        let place = shared.answers.iter().position(is_its).filter(|_| !shared.is_paused)?;
        let make = shared.answers.remove(place).1.downcast::<MakeAnswer<A>>().ok()?;
        drop(shared);
        Some(make())
    }

    /// Gives the sending end of a channel. After each step, what `receive` takes from the other end joins
    /// the reply.
    ///
    /// ```
    /// let events = pac_runtime::drive::Stub::receiving(std::sync::mpsc::channel(), |it| it.try_recv().ok());
    /// assert!(events.send("opened").is_ok());
    /// ```
    pub fn receiving<S, R: 'static, T: Debug + 'static>(
        (sender, mut receiver): (S, R),
        receive: fn(&mut R) -> Option<T>,
    ) -> S {
        let next = move || receive(&mut receiver).map(|it| excerpt(&it, MOST_ARGUMENT_BYTES));
        RECEIVERS.with_borrow_mut(|all| all.push(Box::new(next)));
        sender
    }

    /// Leaves an answer for one call of `method`, after those that are waiting already.
    pub fn will_answer<A: 'static>(
        method: &'static str,
        answer: impl FnOnce() -> A + Send + 'static,
    ) {
        let answer: MakeAnswer<A> = Box::new(answer);
        lock(&Self::default().0).answers.push((method, Box::new(answer)));
    }
}

/// Makes this thread's next stub start with no calls and no answers.
pub(super) fn begin_sequence() {
    CURRENT.set(None);
    RECEIVERS.take();
}

/// `reply`, with the calls that stubs have got since the last one.
pub(super) fn with_calls(reply: Reply) -> Reply {
    RECEIVERS.with_borrow_mut(|all| {
        for receive in all {
            while let Some(item) = receive() {
                Stub::default().log("sent", &[&format_args!("{item}")]);
            }
        }
    });
    let calls = CURRENT
        .with_borrow(|current| current.as_ref().map(|it| std::mem::take(&mut lock(&it.0).calls)));
    let Some(calls) = calls.filter(|it| !it.is_empty()) else { return reply };
    ReturnTypes::note_value::<Stub>();
    let value = format!("({}, [{}])", reply.value().unwrap_or("()"), calls.join(", "));
    reply.with_value(Some(value.into()))
}

/// While they are paused, stubs log nothing, and keep their answers.
pub(super) fn set_paused(is_paused: bool) {
    CURRENT.with_borrow(|current| {
        if let Some(stub) = current {
            lock(&stub.0).is_paused = is_paused;
        }
    });
}

impl Debug for Stub {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Stub")
    }
}

impl PartialEq for Stub {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Stub {}

impl PartialOrd for Stub {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Stub {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Stub {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
