//! Reduces a recorded call to what guards can learn from: its method, its key and its outcome.

use crate::recording::{Call, Subject, Trace};
use pac_engine::model::{Argument, Interner, Kind};
use pac_engine::recorder::{End, Invocation, Meaning};
use std::rc::Rc;

/// Only a method's name says whether it adds its key or removes it.
const ADDING: [&str; 7] = ["insert", "put", "push", "add", "entry", "register", "store"];
const REMOVING: [&str; 7] = ["remove", "delete", "pop", "take", "evict", "release", "free"];

/// A call as guards see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub method: Kind,
    /// Keys are numbered by first use in a trace, so that a test's keys compare with the driver's.
    pub argument: Option<Argument>,
    pub is_ok: bool,
    pub has_panicked: bool,
}

/// What a method seems to do to its object, judged by its signature and its name.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Builds,
    Reads,
    Adds,
    Removes,
    Changes,
}

impl Effect {
    fn of(Invocation { method, meaning, .. }: &Invocation) -> Self {
        let has = |words: &[&str]| method.split('_').any(|word| words.contains(&word));
        match meaning {
            Meaning::Builds => Self::Builds,
            Meaning::Reads | Meaning::Lent => Self::Reads,
            _ if has(&REMOVING) => Self::Removes,
            _ if has(&ADDING) => Self::Adds,
            _ => Self::Changes,
        }
    }

    pub fn is_change(self) -> bool {
        !matches!(self, Self::Builds | Self::Reads)
    }
}

/// The methods that have been called on a subject so far, numbered in the order that they were met.
pub struct Methods {
    pub subject: Subject,
    pub names: Interner,
    effects: Vec<Effect>,
}

impl Methods {
    pub fn new(subject: Subject) -> Self {
        Self { subject, names: Interner::default(), effects: Vec::new() }
    }

    pub fn name(&self, method: Kind) -> &str {
        &self.names.texts()[method.index()]
    }

    pub fn effect(&self, method: Kind) -> Effect {
        self.effects[method.index()]
    }

    /// The traces as steps, without the calls that the type's own code made.
    pub fn steps(&mut self, traces: &[Trace<Rc<Call>>]) -> Vec<Trace<Step>> {
        let steps = |trace: &Trace<Rc<Call>>| {
            let mut keys = Interner::default();
            let outer = trace.calls.iter().filter(|call| !call.is_inner);
            Trace {
                calls: outer.map(|call| self.step(call, &mut keys)).collect(),
                inherited: trace.calls[..trace.inherited].iter().filter(|it| !it.is_inner).count(),
            }
        };
        traces.iter().map(steps).filter(|trace| !trace.own().is_empty()).collect()
    }

    /// The key is the handle that the call added, or else its first argument. `keys` numbers it.
    pub fn step(
        &mut self,
        Call { invocation, end, handle, .. }: &Call,
        keys: &mut Interner,
    ) -> Step {
        let method = Kind(self.names.intern(&invocation.method));
        if method.index() == self.effects.len() {
            self.effects.push(Effect::of(invocation));
        }
        let handle = handle.as_ref().filter(|_| self.effect(method) == Effect::Adds);
        let size = |number: i128| number.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        let argument = handle.or(invocation.arguments.iter().flatten().next()).map(|text| {
            Argument { size: text.parse().map_or(0, size), key: keys.intern(text) as usize }
        });
        Step { method, argument, is_ok: *end == End::Ok, has_panicked: *end == End::Panicked }
    }
}
