//! A driver as it is to be written, with other ways to write each piece in case the compiler refuses one.

use super::{Handling, Law, MirrorId, PartId, SetId, Target, Value};
use crate::api::{Bound, DefId, Effect, Effects, Ty};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The option for a system that reads the machine's clock.
pub const SIMULATED_CLOCK: &str = "clock = simulated";
/// The option for a system that draws random numbers. It needs a feature of the runtime.
pub const SEEDED_RANDOM: &str = "random = seeded";

/// All that a driver's file holds. Only what the driver's own actions lead to is printed.
#[derive(Default)]
pub struct Plan {
    pub parts: Vec<Part>,
    /// The type that holds the core part, where its constructors give an `Arc`, an `Rc` or a `Box`.
    pub pointer: Option<Ty>,
    /// The driver's own actions are first.
    pub sets: Vec<ActionSet>,
    pub mirrors: Vec<Mirror>,
    /// By the first trait that each implements.
    pub stubs: BTreeMap<DefId, Stub>,
    /// The ways to build the core parts. The first is printed.
    pub starts: VecDeque<Start>,
    pub view: Vec<Getter>,
    pub laws: Vec<Law>,
    /// The effects of all its calls.
    pub effects: Effects,
    /// It needs a tokio runtime.
    pub has_runtime: bool,
    /// The messages of the panics that forbid a call in some state.
    pub usage_panics: BTreeSet<String>,
    pub allowed_lints: BTreeSet<String>,
}

/// One value that actions work on.
#[derive(Clone)]
pub struct Part {
    pub name: String,
    /// The name stands for a reference to it.
    pub is_reference: bool,
    /// For handles, this is the type of one handle.
    pub ty: Ty,
    pub role: Role,
}

/// Why a [`Part`] is there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The type under test, and what its constructor gives with it, such as a receiver.
    Core,
    /// A second value of that type, for methods that take or give one.
    Spare,
    Handles,
    /// What many calls are lent, and which must be the same for them all.
    Lent,
    /// A result or a builder, inside the function that takes actions on it. It is no part of the system.
    Local,
}

/// An enum of actions, and the function that takes one.
pub struct ActionSet {
    pub usage: Usage,
    /// The part that the actions are on, unless they are the driver's own.
    pub local: Option<PartId>,
    pub arms: Vec<Arm>,
}

/// What the function of an [`ActionSet`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Once,
    /// It takes actions until one consumes the value. If it `shows` the value, that comes first in the reply.
    Several {
        shows: bool,
    },
    /// It takes one action on a builder, and gives the builder back.
    Setting,
}

/// One variant of an enum of actions, and the arm that matches it.
#[derive(Clone, Debug, Default)]
pub struct Arm {
    /// What it calls. Arms that call no method have none.
    pub method: String,
    pub variant: String,
    /// Longer names, for when another arm has that one.
    pub longer_names: Vec<String>,
    /// The first is printed. The others are plainer, for when it does not compile.
    pub steps: VecDeque<Step>,
    /// Why there is no step, once there is none.
    pub reason: Option<String>,
    /// It is one of the methods that API coverage counts.
    pub is_owed: bool,
    /// It is printed only if the stub for this trait is.
    pub stub: Option<DefId>,
}

/// One way to write an [`Arm`].
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub value: Value,
    /// The type of the value, where that is known.
    pub output: Ty,
    pub handling: Handling,
    pub comment: Option<String>,
    pub panics: Option<AllowedPanics>,
    /// The parts that start anew before the call. For a core part, that closes its files.
    pub resets: Vec<PartId>,
    /// The step is skipped unless this holds.
    pub limit: Option<Value>,
    pub can_refuse: bool,
    pub mutates: bool,
    pub consumes: bool,
}

/// The panics that a step takes for a refusal.
#[derive(Clone, Debug, PartialEq)]
pub struct AllowedPanics {
    /// In how many places.
    pub places: usize,
    /// The condition under which they are allowed, as Rust. Without one, they always are.
    pub condition: Option<String>,
}

impl AllowedPanics {
    /// For the `places` of a call whose every panic is a refusal.
    pub const ANYWHERE: usize = usize::MAX;
}

/// A type that derives `Action`, and builds a value of one of the user's types.
pub struct Mirror {
    pub name: String,
    pub ty: Ty,
    /// One for a struct, and one for each variant of an enum.
    pub ways: Vec<Way>,
}

/// One way to build the type of a [`Mirror`].
#[derive(Clone, Debug, PartialEq)]
pub struct Way {
    /// That of the mirror's variant, if it is an enum.
    pub name: Option<String>,
    pub value: Value,
    /// No value was found for one of its fields, or the compiler refused it.
    pub is_dropped: bool,
}

impl Mirror {
    /// The names of the variants that it can't build.
    pub fn undrawn(&self) -> impl Iterator<Item = &str> {
        self.ways.iter().filter(|it| it.is_dropped).filter_map(|it| it.name.as_deref())
    }
}

/// A type that the driver defines, to implement traits that the system depends on.
pub struct Stub {
    pub name: String,
    /// It only reads the test's clock.
    pub is_clock: bool,
    pub impls: Vec<StubImpl>,
}

/// One `impl` block of a [`Stub`].
pub struct StubImpl {
    pub of_trait: Bound,
    pub types: Vec<(String, Ty)>,
    pub constants: Vec<(String, Ty, Value)>,
    pub methods: Vec<StubMethod>,
}

/// One method of a [`Stub`]. Its signature is the trait's.
pub struct StubMethod {
    pub name: String,
    /// For each parameter, its name if the body uses it.
    pub params: Vec<Option<String>>,
    pub body: Value,
}

/// A way to build the core parts for a new sequence.
#[derive(Clone)]
pub struct Start {
    pub value: Value,
    /// Not every argument will do, so examples are tried until one does.
    pub is_searched: bool,
}

/// One expression of the view.
pub struct Getter {
    pub value: Value,
    /// The compiler refused it.
    pub is_dropped: bool,
}

/// A piece of a [`Plan`] that can be given up by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Piece {
    Arm(SetId, usize),
    Way(MirrorId, usize),
    Getter(usize),
    Law(usize),
    Start,
}

impl Step {
    /// One that does nothing special.
    pub fn of(value: Value) -> Self {
        let (handling, comment, panics, resets) = Default::default();
        Self {
            value,
            output: Ty::unknown(),
            handling,
            comment,
            panics,
            resets,
            limit: None,
            can_refuse: false,
            mutates: false,
            consumes: false,
        }
    }
}

impl Arm {
    /// What a driver's file remembers it by.
    pub fn key(&self) -> &str {
        if self.method.is_empty() { &self.variant } else { &self.method }
    }

    /// One that calls no method of the type.
    pub fn plain(variant: &str, step: Step) -> Self {
        Self { variant: variant.to_owned(), steps: [step].into(), ..Self::default() }
    }
}

impl ActionSet {
    /// The step that is printed for each arm that has one.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.arms.iter().filter_map(|arm| arm.steps.front())
    }
}

impl Plan {
    pub const DRIVER: SetId = SetId(0);

    pub fn part(&self, PartId(nth): PartId) -> &Part {
        &self.parts[nth]
    }

    pub fn parts_in(&self, role: Role) -> impl Iterator<Item = PartId> {
        (0..self.parts.len()).filter(move |&nth| self.parts[nth].role == role).map(PartId)
    }

    /// The driver's own arms.
    pub fn arms(&self) -> &[Arm] {
        &self.sets[Self::DRIVER.0].arms
    }

    pub fn arms_mut(&mut self) -> &mut Vec<Arm> {
        &mut self.sets[Self::DRIVER.0].arms
    }

    /// The steps that are printed for the driver's own arms.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.sets[Self::DRIVER.0].steps()
    }

    /// Calls `visit` on `value` and on all that it is made of, in mirrors and settings too.
    pub fn visit<'p>(&'p self, value: &'p Value, visit: &mut impl FnMut(&'p Value)) {
        visit(value);
        let inner: Vec<&Value> = match value {
            Value::Mirror { mirror, .. } => self.mirrors[mirror.0]
                .ways
                .iter()
                .filter(|it| !it.is_dropped)
                .map(|it| &it.value)
                .collect(),
            Value::Configured { settings, .. } => {
                self.sets[settings.0].steps().map(|it| &it.value).collect()
            }
            _ => Vec::new(),
        };
        inner.into_iter().chain(value.parts()).for_each(|part| self.visit(part, visit));
    }

    /// Whether any value that [`Self::visit`] comes to passes `test`.
    pub fn has(&self, value: &Value, test: impl Fn(&Value) -> bool) -> bool {
        let mut is_found = false;
        self.visit(value, &mut |part| is_found |= test(part));
        is_found
    }

    /// The names of the methods of `def` that the driver's own actions call.
    pub fn called(&self, def: DefId) -> BTreeSet<String> {
        let mut called = BTreeSet::new();
        // A method that `DerefMut` leads to has another owner.
        let is_on_it = |target: &Target| matches!(target, Target::Method(Value::Part(part, _)) if self.part(*part).ty.def() == Some(def));
        for step in self.steps() {
            self.visit(&step.value, &mut |value| match value {
                Value::Call(call) if call.owner == Some(def) || is_on_it(&call.target) => {
                    _ = called.insert(call.name.clone())
                }
                _ => {}
            });
        }
        called
    }

    /// The names of the arguments in `value` that stay constant.
    pub fn constants<'p>(&'p self, value: &'p Value) -> BTreeSet<&'p str> {
        let mut names = BTreeSet::new();
        self.visit(value, &mut |part| {
            if let Value::Constant { name, .. } = part {
                names.insert(name.as_str());
            }
        });
        names
    }

    /// The options that control what the calls take from the world.
    pub fn world_options(&self) -> Vec<&'static str> {
        let has = |effect| self.effects.contains(&effect);
        // The uuid crate keeps its latest time in a static, and never goes back before it. So under a
        // clock that starts anew, its ids would hold the times of earlier sequences.
        let reads_clock = has(Effect::Clock) && !has(Effect::IdTime);
        let clock = match (reads_clock, has(Effect::TestClock)) {
            (false, true) => Some("clock = manual"),
            (false, false) if !has(Effect::ClockTrait) => None,
            _ => Some(SIMULATED_CLOCK),
        };
        ["sandbox"]
            .into_iter()
            .chain(clock)
            .chain(has(Effect::Random).then_some(SEEDED_RANDOM))
            .collect()
    }

    /// Turns to the next way of writing `piece`, which the compiler refused for this reason.
    pub fn give_up(&mut self, piece: Piece, error: &str) {
        match piece {
            Piece::Arm(set, nth) => {
                let arm = &mut self.sets[set.0].arms[nth];
                arm.steps.pop_front();
                let is_missed = !arm.method.is_empty() || arm.stub.is_some();
                arm.reason = is_missed.then(|| format!("did not compile: {error}"));
            }
            Piece::Way(mirror, nth) => self.mirrors[mirror.0].ways[nth].is_dropped = true,
            Piece::Getter(nth) => self.view[nth].is_dropped = true,
            Piece::Law(nth) => self.laws[nth].is_dropped = true,
            Piece::Start => _ = self.starts.pop_front(),
        }
    }
}
