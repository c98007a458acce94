//! The laws about what a step does to the rest of a sequence: nothing, or as much as two smaller steps.

use super::{Law, OwnCall, Subject, made_on};
use crate::api::{Method, Receiver, Ty};
use crate::plan::naming::has_word;
use crate::plan::{Access, Arm, Call, Handling, PartId, Planner, Role, Step, Value, docs};

/// A method with one of these in its name answers about memory or layout, of which no law speaks.
const OF_LAYOUT: [&str; 20] = [
    "capacity",
    "cap",
    "full",
    "spare",
    "remaining",
    "allocated",
    "allocation",
    "memory",
    "mem",
    "heap",
    "inline",
    "spilled",
    "slices",
    "ptr",
    "raw",
    "hasher",
    "storage",
    "instance",
    "shared",
    "strong",
];
/// A method with one of these in its name changes a setting, which a reset keeps.
const SETTING: [&str; 8] =
    ["set", "with", "resize", "grow", "enable", "disable", "configure", "auto"];
/// An offer that must leave out more is not worth its lines.
const MOST_LEFT_OUT_OF_AN_OFFER: usize = 10;
const MERGING: [&str; 3] = ["merge", "union_with", "append"];
const FEEDING: [&str; 9] =
    ["update", "input", "write", "advance", "feed", "process", "consume", "absorb", "push_str"];
const YIELDING: [&str; 5] = ["read", "squeeze", "fill", "apply_keystream", "generate"];
/// Docs with one of these say that a stream may come in parts of any size.
const IN_PARTS: [&str; 7] =
    ["streaming", "incremental", "chunk", "concatenat", "extendable", "piece", "partial"];
/// So do these, of bytes. Of a text, they may as well say that each call adds one more.
const REPEATED: [&str; 3] = ["number of times", "multiple times", "repeatedly"];
/// Docs with one of these say that the end of each call's input means something.
const UNITS: [&str; 7] = ["line", "record", "message", "frame", "packet", "entry", "row"];
const AS_NEW: [&str; 8] =
    ["initial", "as new", "fresh", "original", "as if", "newly", "as a new ", "like a new "];
/// The docs of a `clone` with one of these say that it is no exact copy.
const INEXACT: [&str; 8] =
    ["reset", "not cop", "not clon", "fresh", "start", "without", "empty", "except"];

impl Planner<'_> {
    /// The arms that exist only so that a law has a step to be about.
    pub(in crate::plan) fn arms_for_laws(&self, ty: &Ty) -> Vec<Arm> {
        let (Some(main), Some(spare)) = (self.part(Role::Core, ty), self.part(Role::Spare, ty))
        else {
            return Vec::new();
        };
        let copy = Value::code(
            "$0 = $1",
            [Value::Part(spare, Access::Place), Value::Part(main, Access::Clone)],
        );
        let mut arms = Vec::from_iter(
            self.implements(ty, "Clone").then(|| Arm::plain(CLONE_TO_SPARE, Step::of(copy))),
        );
        // Only a value that is made of nothing is sure to be empty.
        let is_empty = self.plan.starts.front().is_some_and(|it| it.value.field_count() == 0);
        for arm in self.plan.arms().iter().filter(|it| is_empty && MERGING.contains(&&*it.method)) {
            let Some((step, Value::Call(call))) = arm.steps.front().map(|it| (it, &it.value))
            else {
                continue;
            };
            let [(name, Value::Part(_, access))] = &call.arguments[..] else { continue };
            let template = match access {
                Access::Shared => "&$0",
                Access::Mutable => "&mut $0",
                _ => "$0",
            };
            let arguments = vec![(name.clone(), Value::code(template, [Value::Fresh(main)]))];
            let value = Value::Call(Box::new(Call { arguments, ..(**call).clone() }));
            arms.extend(step.mutates.then(|| {
                Arm::plain(&format!("{}{NEW}", arm.variant), Step { value, ..step.clone() })
            }));
        }
        arms
    }

    pub(super) fn sequence_laws(&self, subject: &Subject) -> Vec<Law> {
        let (items, mut laws) = (self.items_of(subject, subject.part).map(|it| it.0), Vec::new());
        let of_layout = subject.places(|arm, step| {
            // Whether there is room for more depends on the capacity that it has.
            let may_lack_room = step.panics.is_some() && has_word(&arm.method, &["reserve"]);
            let is_open = subject.method(&arm.method).is_some_and(|it| docs::leaves_open(&it.docs));
            has_word(&arm.method, &OF_LAYOUT) && !arm.method.starts_with("with_")
                || is_open
                || may_lack_room
                || arm.variant == "Debug"
        });
        let has_handles = self.plan.parts_in(Role::Handles).next().is_some();
        let is_determined = subject.is_plain && !has_handles;
        let mut changes_nothing = |on: Vec<usize>, is_promised: bool| {
            let without = Vec::from_iter(of_layout.iter().copied().filter(|it| !on.contains(it)));
            let law = Law::of("changes_nothing", []).without(without);
            laws.extend(law.enforced_if(is_promised).about(on));
        };
        let clones = subject
            .places(|arm, _| arm.method == "clone" && self.is_hand_written(&subject.ty, "Clone"));
        let rereads = subject.places(|arm, step| {
            arm.method == "deserialize" && matches!(step.value, Value::Code(_))
        });
        let reserves = subject.places(|arm, step| {
            step.mutates
                && subject.method(&arm.method).is_some_and(|it| subject.is_about_memory(it))
        });
        changes_nothing(clones.clone(), is_determined && subject.clones_exactly());
        changes_nothing(
            subject.places(|arm, _| arm.method.is_empty() && arm.variant.ends_with(NEW)),
            // To append may also be to start a new part, and to merge settings may be to override them.
            subject.is_plain
                && (self.implements(&subject.ty, "FromIterator")
                    || subject.method("append").is_none()
                        && ["len", "is_empty", "count"]
                            .iter()
                            .any(|it| subject.method(it).is_some())),
        );
        // serde may skip a field, and a collection promises its items, but not which free slot it takes next.
        changes_nothing(rereads.clone(), false);
        changes_nothing(reserves.clone(), false);
        if let Some(items) = items.filter(|_| subject.is_plain) {
            let keeps = |nth: &usize| {
                self.plan.arms()[*nth].method != "shrink_to" || subject.method("is_full").is_none()
            };
            let exact_clones = if subject.clones_exactly() { clones } else { Vec::new() };
            let mut on = [exact_clones, rereads, reserves].concat();
            on.retain(keeps);
            laws.extend(Law::of("keeps_items", [items.clone()]).about(on));
            laws.extend(self.apartness(subject, &items));
        }
        laws.extend(subject.calls().filter_map(|it| self.law_of_call(subject, it, &of_layout)));
        laws.extend(self.any_size(subject));
        // It stands for the lines about steps that only a new driver gets, such as a merge with a new value.
        laws.extend(
            self.is_update.then(|| Law::of("changes_nothing", []).without(of_layout.clone())),
        );
        let is_said = |arm: &Arm| {
            subject.method(&arm.method).is_some_and(|it| docs::promises_no_change(&it.docs))
        };
        let refusals =
            subject.places(|arm, step| step.mutates && step.output.is("Result") && is_said(arm));
        let law = Law::of("refusal_changes_nothing", []).without(of_layout);
        laws.extend(law.clone().enforced_if(is_determined).about(refusals));
        let others = subject.places(|arm, step| {
            step.can_refuse
                && (step.mutates || !subject.is_plain)
                && step.output.is("Result")
                && !is_said(arm)
                && !has_word(&arm.method, &["reserve"])
                && !step.handling.is_store_on_success()
        });
        laws.extend(law.enforced_if(false).about(others));
        laws
    }

    /// A clone that shares memory with the original must not change with it.
    fn apartness(&self, subject: &Subject, items: &Value) -> Option<Law> {
        let may_share = self.index.holds_any(&subject.ty, &["Rc", "Arc", "NonNull"])
            || self.index.holds(&subject.ty, &|it| *it == Ty::Pointer);
        let spare = subject.spare.filter(|_| {
            may_share && self.implements(&subject.ty, "Clone") && matches!(items, Value::Call(_))
        })?;
        let without = subject.places(|_, step| self.changes_spare(step));
        let spare_items = made_on(items, Value::Part(spare, Access::Receiver));
        Some(Law::of("keeps_items", [spare_items]).without(without))
    }

    fn changes_spare(&self, step: &Step) -> bool {
        fn stores(handling: &Handling) -> Vec<PartId> {
            match handling {
                Handling::Store { parts, .. } => parts.clone(),
                Handling::Map(inner) | Handling::Collect(inner) => stores(inner),
                Handling::Tuple(parts) => parts.iter().flat_map(stores).collect(),
                _ => Vec::new(),
            }
        }
        let mut parts = stores(&step.handling);
        self.plan.visit(&step.value, &mut |value| match value {
            Value::Part(part, Access::Mutable | Access::Take) => parts.push(*part),
            Value::Code(it) if it.template.starts_with("$0 = ") => {
                if let Some(Value::Part(part, _)) = it.parts.first() {
                    parts.push(*part)
                }
            }
            _ => {}
        });
        parts.iter().any(|&it| self.plan.part(it).role == Role::Spare)
    }

    /// The law for a reset, or for a call that takes or gives a part of a stream.
    fn law_of_call(
        &self,
        subject: &Subject,
        OwnCall { nth, step, call, method }: OwnCall,
        of_layout: &[usize],
    ) -> Option<Law> {
        let law = |name, without| Law { on: vec![nth], without, ..Law::of(name, []) };
        if method.receiver != Receiver::Mutable {
            return None;
        }
        if ["reset", "clear"].contains(&&*call.name) && call.arguments.is_empty() {
            let is_setter = |arm: &Arm, step: &Step| {
                let takes_one = subject.method(&arm.method).is_some_and(|it| it.inputs.len() == 1);
                step.mutates && takes_one && has_word(&arm.method, &SETTING)
            };
            let starts_anew = |arm: &Arm, step: &Step| {
                (step.handling.is_store() || step.handling.is_store_on_success())
                    && subject.method(&arm.method).is_none_or(|it| it.receiver == Receiver::None)
            };
            let mut without = subject.places(|arm, step| {
                arm.method.is_empty()
                    || starts_anew(arm, step)
                    || is_setter(arm, step)
                    || self.changes_spare(step)
            });
            without.extend(Vec::from_iter(
                of_layout.iter().copied().filter(|it| !without.contains(it)),
            ));
            let starts_empty = self.plan.starts.front().is_some_and(|it| is_of_sizes(&it.value));
            let is_alone =
                self.plan.parts.iter().all(|it| !matches!(it.role, Role::Handles | Role::Lent));
            let is_promised = docs::mentions(&method.docs, &AS_NEW)
                && !docs::keeps_something(&method.docs)
                && starts_empty
                && is_alone
                && subject.is_plain;
            return (is_promised || self.is_update || without.len() <= MOST_LEFT_OUT_OF_AN_OFFER)
                .then(|| law("resets", without).enforced_if(is_promised));
        }
        let is_stream = |value: &Value| matches!(value, Value::Drawn(it) if it.ty.is("String") || it.ty == Ty::vec(Ty::foreign("u8", [])));
        let (last, others) = call.arguments.split_last()?;
        let stream = last.1.parts().first().copied().unwrap_or(&last.1);
        if !is_stream(stream)
            || others.iter().any(|it| it.1.field_count() > 0)
            || step.can_refuse
            || step.output.is("Result")
            || step.output.is_integer()
        {
            return None;
        }
        let is_output = matches!(last.1, Value::Variable { .. });
        let name = self.index.name(self.subject);
        let is_text = matches!(stream, Value::Drawn(it) if it.ty.is("String"));
        let says_so = |text: &&String| {
            docs::mentions(text, &IN_PARTS) || !is_text && docs::mentions(text, &REPEATED)
        };
        let has_units =
            method.docs.split(|it: char| !it.is_alphabetic()).any(|word| UNITS.contains(&word));
        let is_promised = [&method.docs, &self.index.docs_of(self.subject)].iter().any(says_so)
            && !has_units
            || name.contains("Xof");
        // The inside of a buffer depends on how it was filled.
        let without = subject.places(|arm, _| {
            arm.variant == "Debug" || arm.method.contains("serialize") || arm.method == "eq"
        });
        let names: &[&str] = if is_output { &YIELDING } else { &FEEDING };
        names.contains(&&*call.name).then(|| {
            law(if is_output { "split_output" } else { "split_input" }, without)
                .enforced_if(is_promised)
        })
    }

    /// The items of an iterator over a reader do not depend on the size of its buffer.
    fn any_size(&self, subject: &Subject) -> Option<Law> {
        let is_sized = |method: &Method| {
            let is_size = |(name, ty): &(String, Ty)| {
                ty.is("usize") && has_word(name, &["cap", "capacity", "buffer", "buf"])
            };
            method.receiver == Receiver::None
                && method.inputs.len() > 1
                && method.inputs.iter().find(|it| it.1.is_integer()).is_some_and(is_size)
                && docs::mentions(&method.docs, &["buffer"])
        };
        let on = subject.places(|arm, _| subject.method(&arm.method).is_some_and(is_sized));
        let without = subject.places(|arm, step| {
            arm.method != "next"
                && !matches!(step.handling, Handling::Store { .. } | Handling::Map(_))
        });
        let law = Law::of("any_size", []).without(without).about(on);
        law.filter(|_| self.implements(&subject.ty, "Iterator"))
    }
}

impl Subject {
    /// Whether `method` reserves or gives back memory. A shop reserves stock, and a snake shrinks.
    fn is_about_memory(&self, method: &Method) -> bool {
        let is_usual = ["reserve", "reserve_exact", "shrink_to"]
            .contains(&method.name.trim_start_matches("try_"));
        let can_fail = method.can_fail() && !method.name.starts_with("try_");
        has_word(&method.name, &["reserve", "shrink"])
            && method.inputs.iter().all(|it| it.1.is("usize"))
            && (method.name.ends_with("_to_fit")
                || docs::mentions(&method.docs, &["allocat", "memory"])
                || is_usual && !can_fail && self.method("capacity").is_some())
    }

    pub(super) fn clones_exactly(&self) -> bool {
        self.method("clone")
            .is_none_or(|it| !INEXACT.iter().any(|word| it.docs.to_lowercase().contains(word)))
    }
}

const CLONE_TO_SPARE: &str = "CloneToSpare";
/// Ends the name of an action that merges a new value in.
const NEW: &str = "WithNew";

/// Whether it is built from nothing, or from numbers that are called sizes.
fn is_of_sizes(value: &Value) -> bool {
    match value {
        Value::Drawn(it) => has_word(&it.name, &["cap", "capacity", "size", "limit", "max"]),
        other => {
            other.parts().into_iter().all(is_of_sizes)
                && (other.field_count() == 0 || !other.parts().is_empty())
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    const HASHER: &str = "#[derive(Default)] pub struct Subject(u64);
        impl Subject {
            pub fn with_seed(seed: u64) -> Self { Self(seed) }
            /// May be called any number of times.
            pub fn update(&mut self, bytes: &[u8]) {}
            pub fn squeeze(&mut self, into: &mut [u8]) {}
            /// Goes back to the initial state.
            pub fn reset(&mut self) {}
        }";

    #[test]
    fn a_clone_may_have_other_room_to_reserve() {
        driver(
            "#[derive(Default)] pub struct Subject(Vec<u8>);
            impl Clone for Subject { fn clone(&self) -> Self { Self(self.0.clone()) } }
            impl Subject {
                /// Panics if the new capacity exceeds the limit.
                pub fn reserve(&mut self, more: usize) {}
            }",
        )
        .has(&["changes_nothing(Op::Clone, without = Op::Reserve(..))"]);
    }

    #[test]
    fn a_stream_and_a_reset_are_enforced_only_where_the_docs_promise_it() {
        driver(HASHER).has(&[
            " split_input(Op::Update(..)),",
            "offer(split_output(Op::Squeeze(..))),",
            " resets(Op::Reset, without = Op::WithSeed(..) | Op::Default),",
        ]);
        for other in ["start", "start of a new round", "initial state. The best score is kept"] {
            driver(&HASHER.replace("initial state", other)).has(&["offer(resets(Op::Reset"]);
        }
        driver(&HASHER.replace("May be", "Adds one line. May be")).has(&["offer(split_input("]);
    }

    #[test]
    fn a_clone_and_a_merge_of_nothing_change_no_answer_but_the_capacity() {
        driver(
            "#[derive(Default)] pub struct Subject(Vec<u8>); impl Clone for Subject { fn clone(&self) -> Self { Self(Vec::new()) } }
            impl Subject { pub fn capacity(&self) -> usize { 0 } pub fn is_empty(&self) -> bool { true } pub fn merge(&mut self, other: &Self) {} }",
        )
        .has(&[
            " changes_nothing(Op::Clone, without = Op::Capacity),",
            " changes_nothing(Op::MergeWithNew, without = Op::Capacity),",
            "Op::MergeWithNew => reply!(subject.merge(&fresh()))",
        ]);
    }

    #[test]
    fn a_collections_words_may_mean_something_else_in_an_application() {
        const LIST: &str = "#[derive(Default)] pub struct Subject(Vec<u8>); impl Subject {
            pub fn capacity(&self) -> usize { 0 } pub fn iter(&self) -> impl Iterator<Item = &u8> { self.0.iter() }
            pub fn reserve(&mut self, more: usize) {} pub fn merge(&mut self, other: &Self) {}
            /// Removes all pieces.
            pub fn clear(&mut self) {} }";
        driver(LIST).has(&[
            "keeps_items(subject.iter(), on = Op::Reserve(..))",
            "offer(changes_nothing(Op::MergeWithNew",
            "offer(length(0, subject.iter(), on = Op::Clear))",
        ]);
        for stock in ["sku: u8, count: usize) {}", "seats: usize) -> Option<u8> { None }"] {
            driver(&LIST.replace("more: usize) {}", stock)).lacks(&["keeps_items"]);
        }
    }

    #[test]
    fn the_items_of_a_reader_do_not_depend_on_its_buffer() {
        driver(
            "pub struct Subject; impl Iterator for Subject { type Item = u8; fn next(&mut self) -> Option<u8> { None } }
            impl Subject {
                /// Its buffer has this size.
                pub fn with_capacity(cap: usize, input: Vec<u8>) -> Self { Self }
            }",
        )
        .has(&["any_size(Op::WithCapacity(..))"]);
    }
}
