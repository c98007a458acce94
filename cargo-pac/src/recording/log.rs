//! Reads the log that one process wrote, into a trace of calls for each object.

use anyhow::{Context, Result};
use pac_engine::model::Interner;
use pac_engine::recorder::{Called, End, Event, Invocation, ObjectId};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::rc::Rc;

/// The most calls that all the clones in one log may copy from their originals. It bounds memory.
const MOST_INHERITED: usize = 2_000_000;

/// The type whose calls are recorded for a driver.
#[derive(Clone)]
pub struct Subject {
    /// The name by which a log knows the type.
    pub id: String,
    /// The name by which a person knows it.
    pub name: String,
    /// Whether a clone is a handle to the same object, as with a channel's sender.
    pub is_shared: bool,
}

/// One recorded call of a method, and how it ended.
#[derive(PartialEq, Eq, Hash)]
pub struct Call {
    pub invocation: Invocation,
    pub end: End,
    /// What the call returned, if later calls may use that as a key.
    pub handle: Option<String>,
    /// Whether the type's own code made the call, as a constructor may.
    pub is_inner: bool,
}

/// The calls that were made on one object, in order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trace<C> {
    pub calls: Vec<C>,
    /// If the object is a clone, this many of the first calls were made on its original.
    pub inherited: usize,
}

impl<C> Trace<C> {
    /// The calls that were made on this very object.
    pub fn own(&self) -> &[C] {
        &self.calls[self.inherited..]
    }
}

/// What one test, or one execution of a driver, did to a subject.
#[derive(Default)]
pub struct Log {
    /// Equal calls share their memory, since a stress test makes millions.
    pub traces: Vec<Trace<Rc<Call>>>,
    /// The number of calls on clones that were too many to follow.
    pub lost: usize,
    /// `Some` if the test passed the limit on calls. It holds one later call for each method and outcome.
    pub late: Option<Vec<Rc<Call>>>,
    /// The other types that were called, which may explain why the subject was not.
    pub other_subjects: BTreeSet<String>,
    /// The driver and the actions of each `driver!(..).replay(..)`.
    replays: Vec<(String, Vec<String>)>,
}

impl Log {
    pub fn read(path: &Path, subject: &Subject) -> Result<Self> {
        let mut builder = LogBuilder::default();
        read_events(path, |event| builder.add(subject, event))?;
        builder.log.traces.retain(|trace| !trace.own().is_empty());
        Ok(builder.log)
    }

    /// The sequences of actions that were replayed on the driver of this adequacy test.
    pub fn replays_on(&self, test: &str) -> impl Iterator<Item = &Vec<String>> {
        let driver = test.rsplit("::").next().unwrap_or_default();
        self.replays.iter().filter(move |(name, _)| name == driver).map(|(_, actions)| actions)
    }
}

/// Follows each object through the events of a log.
#[derive(Default)]
struct LogBuilder {
    log: Log,
    /// Each object's index in the log's traces, or `None` for a clone that is not followed.
    traces: HashMap<ObjectId, Option<usize>>,
    distinct_calls: HashSet<Rc<Call>>,
    inherited: usize,
}

impl LogBuilder {
    fn add(&mut self, subject: &Subject, event: Event) {
        match event {
            Event::Called(called) if called.subject == subject.id => self.add_call(called),
            Event::Called(called) => _ = self.log.other_subjects.insert(called.subject.into()),
            Event::Cloned { original, clone } => {
                if let Some(&trace) = self.traces.get(&original) {
                    let trace = if subject.is_shared { trace } else { self.fork(trace) };
                    self.traces.insert(clone, trace);
                }
            }
            Event::Replayed { subject: id, driver, actions } => {
                if id.is_empty() || id == subject.id {
                    self.log.replays.push((driver, actions));
                }
            }
            Event::Full { subject: id } => {
                if id == subject.id {
                    self.log.late.get_or_insert_default();
                }
            }
        }
    }

    fn add_call(&mut self, Called { object, call, end, handle, is_inner, .. }: Called) {
        let call = Rc::new(Call { invocation: call, end, handle, is_inner });
        let call = self.distinct_calls.get(&call).cloned().unwrap_or(call);
        self.distinct_calls.insert(Rc::clone(&call));
        let Log { traces, late, lost, .. } = &mut self.log;
        let trace = *self.traces.entry(object).or_insert_with(|| {
            traces.push(Trace { calls: Vec::new(), inherited: 0 });
            Some(traces.len() - 1)
        });
        match (late, trace) {
            (Some(late), _) => late.push(call),
            (None, Some(trace)) => traces[trace].calls.push(call),
            (None, None) => *lost += usize::from(!is_inner),
        }
    }

    /// Starts a clone's trace with the history of its original.
    fn fork(&mut self, original: Option<usize>) -> Option<usize> {
        let calls = &self.log.traces[original?].calls;
        self.inherited += calls.len();
        let calls = (self.inherited <= MOST_INHERITED).then(|| calls.clone())?;
        self.log.traces.push(Trace { inherited: calls.len(), calls });
        Some(self.log.traces.len() - 1)
    }
}

/// A hash that is equal for two runs of a test if they made the same calls. It is `None` if several
/// threads made calls, since two runs may then share an order by luck.
pub(super) fn fingerprint(path: &Path) -> Result<Option<u64>> {
    let (mut hasher, mut objects, mut threads) =
        (DefaultHasher::new(), HashMap::new(), BTreeSet::new());
    // Keys are numbered by first use. An address differs in each run, and is as good a key in both.
    let mut keys = Interner::default();
    read_events(path, |event| {
        let Event::Called(Called { object, thread, call, end, is_inner: false, .. }) = event else {
            return;
        };
        threads.insert(thread);
        let unused = objects.len();
        (objects.entry(object).or_insert(unused), call.method, end).hash(&mut hasher);
        if let Some(text) = call.arguments.into_iter().flatten().next() {
            text.parse::<i128>().map_err(|_| keys.intern(&text)).hash(&mut hasher);
        }
    })?;
    Ok((threads.len() <= 1).then(|| hasher.finish()))
}

fn read_events(path: &Path, mut add: impl FnMut(Event)) -> Result<()> {
    let unreadable = || format!("could not read the recording {}", path.display());
    let mut file = BufReader::new(File::open(path).with_context(unreadable)?);
    let mut line = Vec::new();
    loop {
        line.clear();
        file.read_until(b'\n', &mut line).with_context(unreadable)?;
        // The process may have ended while one of its threads was writing.
        let Some(whole) = line.strip_suffix(b"\n") else { return Ok(()) };
        let event = str::from_utf8(whole).ok().and_then(Event::parse);
        add(event.context("a line is damaged").with_context(unreadable)?);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pac_engine::recorder::Meaning;

    fn called(object: u64, method: &'static str) -> Event {
        Event::Called(Called {
            subject: "Pipe".into(),
            object: ObjectId(object),
            thread: 1,
            is_inner: false,
            call: Invocation {
                method: method.into(),
                meaning: Meaning::Mutates,
                arguments: vec![],
            },
            end: End::Ok,
            handle: None,
        })
    }

    /// Each trace as its methods, with a bar before its own.
    fn traces(is_shared: bool, events: &[Event]) -> Vec<String> {
        let subject = Subject { id: "Pipe".into(), name: "Pipe".into(), is_shared };
        let mut builder = LogBuilder::default();
        events.iter().for_each(|event| builder.add(&subject, event.clone()));
        let text =
            |calls: &[Rc<Call>]| String::from_iter(calls.iter().map(|it| &*it.invocation.method));
        let traces = builder.log.traces.iter();
        traces.map(|it| format!("{}|{}", text(&it.calls[..it.inherited]), text(it.own()))).collect()
    }

    #[test]
    fn a_clone_forks_its_originals_trace_unless_the_object_is_shared() {
        let cloned = Event::Cloned { original: ObjectId(1), clone: ObjectId(2) };
        let events = [called(1, "a"), cloned, called(2, "b"), called(1, "c")];
        assert_eq!(traces(false, &events), ["|ac", "a|b"]);
        assert_eq!(traces(true, &events), ["|abc"]);
    }

    #[test]
    fn a_call_past_the_limit_extends_no_trace_since_calls_before_it_are_missing() {
        let full = |subject: &str| Event::Full { subject: subject.into() };
        let events = [called(1, "a"), full("Other"), called(1, "b"), full("Pipe"), called(1, "c")];
        assert_eq!(traces(false, &events), ["|ab"]);
    }
}
