//! The calls in a log, object by object.

use pac_engine::model::{Argument, Interner, Kind};
use pac_runtime::__tooling::record::{Called, End, Event, Meaning, ObjectId};
use std::collections::HashMap;

/// The calls that one log's clones may take from their originals.
const MOST_INHERITED: usize = 2_000_000;
/// Only a method's name says whether it adds its key or removes it.
const ADDING: [&str; 7] = ["insert", "put", "push", "add", "entry", "register", "store"];
const REMOVING: [&str; 7] = ["remove", "delete", "pop", "take", "evict", "release", "free"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Call {
    pub method: Kind,
    /// Keys are numbered by their first use in the trace, so that a test's own keys count.
    pub argument: Option<Argument>,
    pub is_ok: bool,
    pub has_panicked: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trace {
    pub calls: Vec<Call>,
    /// The calls that a clone took from its original.
    pub inherited: usize,
}

impl Trace {
    pub fn own(&self) -> &[Call] {
        &self.calls[self.inherited..]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Builds,
    Reads,
    Adds,
    Removes,
    Changes,
}

impl Effect {
    pub fn is_change(self) -> bool {
        !matches!(self, Self::Builds | Self::Reads)
    }
}

/// One type, and each method that has been called on it.
#[derive(Clone, Default)]
pub struct Subject {
    pub id: String,
    pub name: String,
    /// A clone of it is the same object.
    pub is_shared: bool,
    pub methods: Interner,
    effects: Vec<Effect>,
}

impl Subject {
    pub fn new(id: &str, name: &str, is_shared: bool) -> Self {
        Self { id: id.to_owned(), name: name.to_owned(), is_shared, ..Self::default() }
    }

    pub fn name_of(&self, method: Kind) -> &str {
        &self.methods.texts()[method.index()]
    }

    pub fn effect(&self, method: Kind) -> Effect {
        self.effects[method.index()]
    }

    fn method(&mut self, name: &str, meaning: &Meaning) -> Kind {
        let method = Kind(self.methods.intern(name));
        if method.index() == self.effects.len() {
            let has = |words: &[&str]| name.split('_').any(|word| words.contains(&word));
            self.effects.push(match meaning {
                Meaning::Builds => Effect::Builds,
                Meaning::Reads | Meaning::Lent => Effect::Reads,
                _ if has(&REMOVING) => Effect::Removes,
                _ if has(&ADDING) => Effect::Adds,
                _ => Effect::Changes,
            });
        }
        method
    }
}

/// What one test, or one execution of a driver, did.
#[derive(Default)]
pub struct Log {
    pub traces: Vec<Trace>,
    /// Each with the name of its driver.
    pub replays: Vec<(String, Vec<String>)>,
    /// Calls on clones whose history was not kept.
    pub lost: usize,
    /// Past the limit, only the first call of each method and outcome was recorded.
    pub is_cut: bool,
    pub late: Vec<Call>,
}

pub struct Tracer<'s> {
    subject: &'s mut Subject,
    /// A place in the log's traces; `None` for a clone that is not followed.
    places: HashMap<ObjectId, Option<usize>>,
    keys: Interner,
    inherited: usize,
    log: Log,
}

impl<'s> Tracer<'s> {
    pub fn new(subject: &'s mut Subject) -> Self {
        let (places, keys, log) = Default::default();
        Self { subject, places, keys, inherited: 0, log }
    }

    pub fn hear(&mut self, event: Event) {
        match event {
            Event::Called(called) if called.subject == self.subject.id && !called.is_inner => {
                self.add(called);
            }
            Event::Cloned { original, clone } => {
                if let Some(&place) = self.places.get(&original) {
                    let place = if self.subject.is_shared { place } else { self.fork(place) };
                    self.places.insert(clone, place);
                }
            }
            Event::Replayed { driver, actions, .. } => self.log.replays.push((driver, actions)),
            Event::Full { subject } => self.log.is_cut |= subject == self.subject.id,
            Event::Called(_) => {}
        }
    }

    fn fork(&mut self, place: Option<usize>) -> Option<usize> {
        let calls = &self.log.traces[place?].calls;
        self.inherited += calls.len();
        let calls = (self.inherited <= MOST_INHERITED).then(|| calls.clone())?;
        self.log.traces.push(Trace { inherited: calls.len(), calls });
        Some(self.log.traces.len() - 1)
    }

    fn add(&mut self, Called { object, call, end, handle, .. }: Called) {
        let method = self.subject.method(&call.method, &call.meaning);
        if call.meaning == Meaning::Builds || !self.places.contains_key(&object) {
            self.places.insert(object, Some(self.log.traces.len()));
            self.log.traces.push(Trace::default());
        }
        let handle = handle.filter(|_| self.subject.effect(method) == Effect::Adds);
        let argument =
            handle.or(call.arguments.into_iter().flatten().next()).map(|text| Argument {
                size: text
                    .parse::<i128>()
                    .map_or(0, |it| it.clamp(i32::MIN.into(), i32::MAX.into()) as i32),
                key: self.keys.intern(&text) as usize,
            });
        let call =
            Call { method, argument, is_ok: end == End::Ok, has_panicked: end == End::Panicked };
        match self.places[&object] {
            _ if self.log.is_cut => self.log.late.push(call),
            Some(place) => self.log.traces[place].calls.push(call),
            None => self.log.lost += 1,
        }
    }

    pub fn finish(mut self) -> Log {
        self.log.traces.retain(|trace| !trace.own().is_empty());
        for trace in &mut self.log.traces {
            let mut numbers = HashMap::new();
            for argument in trace.calls.iter_mut().flat_map(|call| &mut call.argument) {
                let unused = numbers.len();
                argument.key = *numbers.entry(argument.key).or_insert(unused);
            }
        }
        self.log
    }
}
