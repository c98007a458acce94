//! Works out which laws a type owes, from its traits, its methods and its docs.
//!
//! A law is enforced only where Rust or the docs promise it. One that is merely likely is an offer,
//! which fails no test.

mod drops;
mod items;
mod sequences;
mod values;

use super::{Access, Arm, Call, PartId, Planner, Role, Step, Target, Value};
use crate::api::{Effect, Method, Receiver, Ty};

pub use drops::counted;

const CHANGING_WITHIN: [&str; 6] = ["Mutex", "RwLock", "Cell", "Atomic", "Sender", "Receiver"];

/// One line of the driver's `laws = [..]`.
#[derive(Clone, Debug, Default)]
pub struct Law {
    pub name: &'static str,
    pub values: Vec<Value>,
    /// The arms that it is about, and those that it is not, by their places.
    pub on: Vec<usize>,
    pub without: Vec<usize>,
    /// Its one value is the call of its one arm, with that action's arguments.
    pub repeats_call: bool,
    pub is_offer: bool,
    /// The compiler refused it.
    pub is_dropped: bool,
}

impl Law {
    fn of(name: &'static str, values: impl IntoIterator<Item = Value>) -> Self {
        Self { name, values: values.into_iter().collect(), ..Self::default() }
    }

    /// The law for the arms at these places, unless there are none.
    fn about(self, on: Vec<usize>) -> Option<Self> {
        (!on.is_empty()).then_some(Self { on, ..self })
    }

    fn without(self, without: Vec<usize>) -> Self {
        Self { without, ..self }
    }

    fn enforced_if(self, is_promised: bool) -> Self {
        Self { is_offer: !is_promised, ..self }
    }
}

/// What the rules for laws go by.
struct Subject {
    part: PartId,
    spare: Option<PartId>,
    ty: Ty,
    /// The driver's own arms.
    arms: Vec<Arm>,
    methods: Vec<Method>,
    /// Only a call that takes `&mut self` changes it. Neither `&self` does, nor time, nor chance.
    is_plain: bool,
}

/// An arm that calls one of the type's methods on the subject itself.
#[derive(Clone, Copy)]
struct OwnCall<'s> {
    /// The place of the arm.
    nth: usize,
    step: &'s Step,
    call: &'s Call,
    method: &'s Method,
}

impl Subject {
    fn this(&self) -> Value {
        Value::Part(self.part, Access::Receiver)
    }

    fn code(&self, template: impl Into<String>) -> Value {
        Value::code(template, [self.this()])
    }

    fn method(&self, name: &str) -> Option<&Method> {
        self.methods.iter().find(|it| it.name == name)
    }

    /// The arms that have a step, each with its place and that step.
    fn steps(&self) -> impl Iterator<Item = (usize, &Arm, &Step)> {
        self.arms.iter().enumerate().filter_map(|(nth, arm)| Some((nth, arm, arm.steps.front()?)))
    }

    /// The places of the arms that pass `test`.
    fn places(&self, test: impl Fn(&Arm, &Step) -> bool) -> Vec<usize> {
        self.steps().filter(|(_, arm, step)| test(arm, step)).map(|it| it.0).collect()
    }

    fn calls(&self) -> impl Iterator<Item = OwnCall<'_>> {
        self.steps().filter_map(|(nth, _, step)| {
            let Value::Call(call) = &step.value else { return None };
            let method =
                self.method(&call.name).filter(|_| call.target.part() == Some(self.part))?;
            Some(OwnCall { nth, step, call, method })
        })
    }

    /// The call of the first of `names` that takes only `&self` and never panics, with its step.
    fn getter(&self, names: &[&str]) -> Option<(&Step, &Method)> {
        let is_getter = |OwnCall { step, call, method, .. }: &OwnCall| {
            method.receiver == Receiver::Shared
                && call.arguments.is_empty()
                && step.panics.is_none()
        };
        let named = |name: &&str| self.calls().filter(is_getter).find(|it| it.call.name == *name);
        names.iter().find_map(named).map(|it| (it.step, it.method))
    }
}

/// `call`, made on `receiver`.
fn made_on(call: &Value, receiver: Value) -> Value {
    match call {
        Value::Call(call) => {
            Value::Call(Box::new(Call { target: Target::Method(receiver), ..(**call).clone() }))
        }
        other => other.clone(),
    }
}

impl Planner<'_> {
    pub(super) fn plan_laws(&mut self, ty: &Ty) {
        let Some(part) = self.part(Role::Core, ty) else { return };
        let is_moved = [Effect::Clock, Effect::Random, Effect::TestClock, Effect::Files]
            .iter()
            .any(|it| self.plan.effects.contains(it));
        // An `Arc` alone shares what is never changed, as in a persistent collection.
        let can_change = self.members(ty).iter().any(|it| it.method.receiver == Receiver::Mutable);
        let changes_within = self.index.holds_any(ty, &CHANGING_WITHIN)
            || !can_change && self.index.changes_within(ty);
        let subject = Subject {
            part,
            spare: self.part(Role::Spare, ty),
            ty: ty.clone(),
            arms: self.plan.arms().to_vec(),
            methods: self.members(ty).iter().map(|it| it.method.clone()).collect(),
            is_plain: !is_moved && !changes_within,
        };
        let all = [
            self.item_laws(&subject),
            self.value_laws(&subject),
            self.sequence_laws(&subject),
            self.drop_laws(&subject),
        ];
        self.plan.laws = all.concat();
    }

    /// Whether a person wrote the standard trait `name` for `ty`, or for one of the crate's types in it.
    /// What is derived all the way down keeps its laws.
    pub(super) fn is_hand_written(&self, ty: &Ty, name: &str) -> bool {
        let has_own = |ty: &Ty| {
            ty.def().is_some_and(|def| {
                self.index.blocks(def).iter().any(|it| it.is(name) && !it.is_derived)
            })
        };
        self.index.holds(ty, &has_own)
    }
}
