//! What a method does besides computing, judged by the calls in its body and in the functions of its
//! crate that those calls reach.
//!
//! Where the type of a receiver can't be told, the call may go to any method of that name on a type
//! that the subject holds or builds. Calls through operators and function pointers in fields
//! are not seen. The sandbox is there for those.

mod foreign;

use super::calls::{Callee, Calls};
use super::{Bound, CrateId, DefId, Index, Method, Name, Receiver, Ty};
use std::collections::{BTreeMap, BTreeSet};

/// One thing that a call may do besides computing its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Files,
    /// It takes a path from the source, the environment or the user's folders, and not from its caller.
    OwnPath,
    /// It makes a path inside another, or lists a folder.
    UsesFolder,
    Network,
    /// It starts or ends a process, or changes this one's environment.
    Process,
    /// It waits for another thread, with no timeout.
    Waits,
    /// It makes a channel. If it also waits, that is for an answer that it has asked for.
    OpensChannel,
    /// It reads the machine's clock, or sleeps.
    Clock,
    /// It asks a clock trait of its crate.
    ClockTrait,
    /// The driver itself reads the test's clock for it.
    TestClock,
    /// It reads the time out of a uuid.
    IdTime,
    /// It needs a tokio runtime.
    Tokio,
    SpawnsTask,
    Random,
    /// It may change something behind a shared reference.
    WritesShared,
    /// It goes through the items of a collection.
    Iterates,
    /// It calls a crate other than `std`, whose bodies are not read.
    OtherCrate,
    /// It calls another crate whose bodies are read, such as a member of the same workspace.
    SiblingCrate,
}

/// The standard traits whose method runs on a value though no code that builds it calls that method.
const IMPLIED: [(&str, &str); 3] = [("Drop", "drop"), ("Iterator", "next"), ("Future", "poll")];

/// All that one call may do.
pub type Effects = BTreeSet<Effect>;

/// What a method does, with all the functions that it reaches.
#[derive(Clone, Default)]
pub struct Reach {
    pub effects: Effects,
    /// The types of which it makes a value, other than by cloning one.
    pub built: BTreeSet<DefId>,
    /// The messages of the panics that are written there.
    pub panics: BTreeSet<String>,
}

/// The calls between the functions of a subject's crate. A function is read when it is first reached.
pub struct CallGraph<'i> {
    index: &'i Index,
    /// The types that the subject holds, and those that the functions read so far build.
    types: BTreeSet<DefId>,
    calls: BTreeMap<Callee, Calls>,
    /// The methods of each type that may run with no call written.
    implied: BTreeMap<DefId, Vec<Callee>>,
    /// Whether a type has a method of some name.
    has_body: BTreeMap<(DefId, String), bool>,
}

impl<'i> CallGraph<'i> {
    pub fn new(index: &'i Index, subject: DefId) -> Self {
        let (mut types, mut waiting) = (BTreeSet::new(), vec![subject]);
        while let Some(def) = waiting.pop() {
            if index.follows(subject.0, def.0) && types.insert(def) {
                waiting.extend(index.field_types(def).iter().flat_map(Ty::defs));
            }
        }
        let mut graph = Self {
            index,
            types,
            calls: BTreeMap::new(),
            implied: BTreeMap::new(),
            has_body: BTreeMap::new(),
        };
        // What a constructor builds, any other method may call.
        for method in &index.methods(subject) {
            graph.reach(method);
        }
        graph
    }

    /// The functions that the subject's methods can reach, each by the name of its type or its module, and its own.
    /// The type is `_` for a method that may be of a trait's own, or of a foreign type.
    pub fn functions(&mut self) -> BTreeSet<(String, String)> {
        let (index, mut known) = (self.index, 0);
        while known < self.types.len() {
            known = self.types.len();
            let callbacks =
                Vec::from_iter(self.types.iter().flat_map(|&def| callbacks(index, def)));
            for callee in callbacks.into_iter().chain(Vec::from_iter(self.calls.keys().cloned())) {
                // Only a call by name can gain from the types that were found since it was followed.
                if !self.calls.contains_key(&callee) || callee.bare_name().is_some() {
                    self.follow(callee);
                }
            }
        }
        let name = |callee| match callee {
            Callee::Function(def) => {
                let module = index.module_path(index.module_of(def)).pop();
                Some((
                    module.unwrap_or(index.source(def.0).name.clone()),
                    index.name(def).to_owned(),
                ))
            }
            Callee::Method(def, name) => Some((index.name(def).to_owned(), name)),
            other => Some(("_".to_owned(), other.bare_name()?.clone())),
        };
        self.calls.keys().cloned().filter_map(name).collect()
    }

    /// Whether the subject may hold or build a value of this type, as far as the functions read so far show.
    pub fn has_type(&self, def: DefId) -> bool {
        self.types.contains(&def)
    }

    /// Counts `def` among the types that the subject may hold, as when a driver passes one.
    pub fn add_type(&mut self, def: DefId) {
        self.types.insert(def);
    }

    pub fn reach(&mut self, method: &Method) -> Reach {
        loop {
            let known = self.types.len();
            let reach = method.callee.clone().map(|it| self.follow(it)).unwrap_or_default();
            if self.types.len() == known {
                return reach;
            }
        }
    }

    fn follow(&mut self, start: Callee) -> Reach {
        let (index, mut reach) = (self.index, Reach::default());
        let (mut waiting, mut seen) = (vec![start], BTreeSet::new());
        let Reach { effects, built, panics } = &mut reach;
        while let Some(callee) = waiting.pop() {
            if !seen.insert(callee.clone()) {
                continue;
            }
            if let Callee::Foreign(path) = &callee {
                effects.extend(foreign::of_path(path));
                continue;
            }
            if let Some((krate, name)) = callee.krate().zip(callee.bare_name()) {
                let is_dynamic = !matches!(callee, Callee::Unknown(..));
                if is_dynamic && index.clock_traits(krate).any(|it| index.trait_has(it, name)) {
                    effects.insert(Effect::ClockTrait);
                    continue;
                }
                let owners = self.types.iter().filter(|&&def| {
                    let look = || index.has_body(def, name);
                    let has_trait =
                        |name| index.implemented_traits(def).iter().any(|it| it.word() == name);
                    *self.has_body.entry((def, name.clone())).or_insert_with(look)
                        && !matches!(callee, Callee::OfTrait(.., it) if !has_trait(it))
                });
                let methods = Vec::from_iter(owners.map(|&def| Callee::Method(def, name.clone())));
                if !is_dynamic {
                    effects.extend(foreign::of_method(name, !methods.is_empty()));
                }
                waiting.extend(methods);
            }
            let krate = callee.krate();
            let is_clone = matches!(&callee, Callee::Method(_, name) if name == "clone");
            let calls = self.calls.entry(callee).or_insert_with_key(|it| index.calls_in(it));
            waiting.extend(calls.callees.iter().cloned());
            let is_elsewhere = |it: &Callee| it.krate().is_some_and(|it| Some(it) != krate);
            effects.extend(calls.callees.iter().any(is_elsewhere).then_some(Effect::SiblingCrate));
            built.extend(calls.built.iter().filter(|_| !is_clone));
            panics.extend(calls.panics.iter().cloned());
            effects.extend(calls.has_fixed_path.then_some(Effect::OwnPath));
            for &def in &calls.named {
                self.types.insert(def);
                waiting.extend(
                    self.implied.entry(def).or_insert_with(|| implied(index, def)).iter().cloned(),
                );
            }
        }
        reach
    }
}

/// What is built is dropped some time. An iterator is drained, a future polled, and a clock read.
fn implied(index: &Index, def: DefId) -> Vec<Callee> {
    let methods = |of_trait: Name| match of_trait.def() {
        None => Vec::from_iter(
            IMPLIED.iter().filter(|it| it.0 == of_trait.word()).map(|it| it.1.to_owned()),
        ),
        Some(it) if index.is_clock_trait(it) => {
            index.methods_of_trait(it).into_iter().map(|it| it.0.name).collect()
        }
        Some(_) => Vec::new(),
    };
    index
        .implemented_traits(def)
        .into_iter()
        .flat_map(methods)
        .map(|name| Callee::Method(def, name))
        .collect()
}

/// The methods that another crate may call on `def`, through a trait of its own, as a parser calls its handlers.
fn callbacks(index: &Index, def: DefId) -> Vec<Callee> {
    let blocks = index.blocks(def);
    let is_foreign =
        |it: &Bound| !it.name.is_standard() && it.name.def().is_none_or(|own| own.0 != def.0);
    let foreign = blocks.iter().filter(|it| {
        it.is_present && !it.is_derived && it.of_trait.as_ref().is_some_and(is_foreign)
    });
    foreign.flat_map(|it| &it.methods).filter_map(|it| it.callee.clone()).collect()
}

/// Whether a method of a clock trait tells the time.
fn tells_time(index: &Index, method: &Method) -> bool {
    const TIMES: [&str; 12] = [
        "NaiveDate",
        "NaiveDateTime",
        "Date",
        "Instant",
        "SystemTime",
        "Duration",
        "DateTime",
        "OffsetDateTime",
        "u64",
        "i64",
        "u128",
        "f64",
    ];
    let is_time =
        matches!(&method.output, Ty::Named(name, _) if TIMES.contains(&index.origin(name).1));
    is_time && method.inputs.is_empty() && method.receiver != Receiver::Owned
}

/// Whether a method of a clock trait lets time pass.
pub fn sleeps(method: &Method) -> bool {
    let is_duration = matches!(&method.inputs[..], [(_, ty)] if ty.is("Duration"));
    is_duration && method.output == Ty::unit() && !method.is_async
}

impl Index {
    /// Whether all that the trait asks for is to tell the time, and perhaps to sleep.
    pub fn is_clock_trait(&self, def: DefId) -> bool {
        if !matches!(self.item(def), syn::Item::Trait(_)) {
            return false;
        }
        let required =
            self.methods_of_trait(def).into_iter().filter(|(_, is_required)| *is_required);
        let required = Vec::from_iter(required.map(|(method, _)| method));
        // By its types alone, a trait that gives a weight or a timeout would be one too.
        let is_named =
            ["Clock", "TimeSource", "TimeProvider"].iter().any(|it| self.name(def).contains(it))
                || required.iter().any(|it| it.name.split('_').any(|word| word == "now"));
        is_named
            && required.iter().any(|it| tells_time(self, it))
            && required.iter().all(|it| tells_time(self, it) || sleeps(it))
    }

    fn clock_traits(&self, krate: CrateId) -> impl Iterator<Item = DefId> {
        let find = || self.defs(krate).filter(|&def| self.is_clock_trait(def)).collect();
        self.parsed(krate).clock_traits.get_or_init(find).iter().copied()
    }

    fn trait_has(&self, def: DefId, name: &str) -> bool {
        self.methods_of_trait(def).iter().any(|(method, _)| method.name == name)
    }
}

#[cfg(test)]
mod tests;
