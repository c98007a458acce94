//! Plans one call: its type arguments, its arguments, and what it asks of them.

use super::arguments::{Argument, is_size};
use super::members::Member;
use super::naming::{has_word, plain_name};
use super::{Call, Planner, Reason, Target, Value, Wrapper, docs};
use crate::api::{Method, NumberUse, Receiver, Ty};

/// The remark on a constructor whose numbers must fit together. Any panic of it is a refusal.
pub(super) const CHECKS_SETTINGS: &str =
    "It can't give an error, so it panics at settings that don't fit together.";

/// The methods of the standard library's sequences that panic at a bad index or range.
const INDEXED: [&str; 11] = [
    "drain",
    "extend_from_within",
    "insert",
    "insert_str",
    "remove",
    "replace_range",
    "splice",
    "split_off",
    "swap",
    "swap_remove",
    "truncate",
];

/// A planned call, and the type that it gives once any future is awaited.
pub struct Called {
    pub value: Value,
    pub output: Ty,
}

impl Called {
    /// What the call gives if it succeeds. Otherwise its step is skipped.
    pub fn success(self) -> Value {
        match Wrapper::of(&self.output) {
            Some(wrapper) => Value::Success(Box::new(self.value), wrapper),
            None => self.value,
        }
    }
}

impl Planner<'_> {
    /// `outer` is the argument that the call is to build, or the default for an action's own call.
    pub(super) fn call(
        &mut self,
        target: Target,
        member: &Member,
        outer: &Argument,
    ) -> Result<Called, Reason> {
        let (method, turbofish) = self.specialise(&member.method)?;
        let arguments = self.arguments(&method, member, outer)?;
        let (preconditions, unstated) = self.preconditions(&member.method, &target);
        let panics = docs::panics(&method.docs)
            .or(docs::fails(&method.docs).filter(|_| method.output == Ty::unit()));
        let call = Call {
            name: method.name.clone(),
            owner: method.owner(),
            import: self.import_for(member).filter(|_| !matches!(target, Target::Trait(..))),
            // Where the docs promise a panic, the driver meets it and pins it.
            preconditions: if panics.is_some() && outer.name.is_empty() || self.attempt > 1 {
                Vec::new()
            } else {
                preconditions
            },
            panics: panics.or(unstated).or_else(|| self.implied_panic(&method, member, outer)),
            target,
            turbofish,
            arguments,
        };
        let value = Value::Call(Box::new(call));
        let future = if method.is_async {
            Some(method.output.clone())
        } else {
            self.output_of_future(&method.output)
        };
        Ok(match (future, method.output.standard()) {
            (Some(_), _) if outer.is_nested => {
                return Err("is async, and is needed where nothing can be awaited".to_owned());
            }
            (Some(output), _) => Called { value: Value::Await(Box::new(value)), output },
            (None, ("Poll", [output])) => Called {
                value: Value::code("@[pac_runtime::drive::ready]($0)", [value]),
                output: Ty::foreign("Option", [output.clone()]),
            },
            (None, _) => Called { value, output: method.output },
        })
    }

    /// Why a call that has no way to give an error may refuse its arguments with a panic.
    fn implied_panic(
        &mut self,
        method: &Method,
        member: &Member,
        outer: &Argument,
    ) -> Option<String> {
        let is_bounded = self.index.methods(self.subject).iter().any(|it| it.name == "is_full");
        if ["Extend", "FromIterator"].contains(&member.known_trait())
            && is_bounded
            && self.index.body_calls(method, &["unwrap", "expect"])
        {
            return Some("It can't give an error, so it panics when there is no room.".to_owned());
        }
        if let Some(remark) = self.wrapped_panic(method) {
            return Some(remark.to_owned());
        }
        if let Some(remark) = self.referred_panic(method) {
            return Some(remark);
        }
        let is_settings = |ty: &Ty| {
            ty.def().is_some_and(|def| def != self.subject)
                && !self.dependencies.contains(ty)
                && self.index.holds(ty, &Ty::is_integer)
        };
        let takes_settings = method.inputs.iter().any(|it| it.1.has(&is_settings));
        let is_maker = outer.is_for_start && outer.name.is_empty() && !method.can_fail();
        (is_maker && takes_settings && !self.graph.reach(method).panics.is_empty())
            .then(|| CHECKS_SETTINGS.to_owned())
    }

    /// When `method` panics, if its docs leave the details to another method that takes the same arguments.
    fn referred_panic(&self, method: &Method) -> Option<String> {
        let name = docs::detailed_in(&method.docs).filter(|_| !method.can_fail())?;
        let is_it = |it: &Method| it.name == name && it.inputs == method.inputs;
        docs::panics(&self.index.methods(self.subject).into_iter().find(|it| is_it(it))?.docs)
    }

    /// When `method` panics, if it only wraps the method of its name on a sequence of the standard library.
    fn wrapped_panic(&self, method: &Method) -> Option<&'static str> {
        let is_wrapper = INDEXED.contains(&&*method.name)
            && !method.can_fail()
            && self.index.body_calls(method, &[&method.name]);
        if !is_wrapper {
            return None;
        }
        match docs::wrapped_type(&method.docs, &method.name)? {
            // These make one check, where the others check the bounds first.
            "String"
                if ["insert", "insert_str", "split_off", "truncate"].contains(&&*method.name) =>
            {
                Some(
                    "As a `String` does, it panics if the index is not at the edge of a character.",
                )
            }
            "String" => Some(
                "As a `String` does, it panics if an index is out of bounds or inside a character.",
            ),
            // Only a text has lengths that it can't be cut to.
            _ if method.name == "truncate" => None,
            _ => Some("As a `Vec` does, it panics if an index is out of bounds."),
        }
    }

    /// The arguments of `method`, which is that of `member` with types for its parameters.
    pub(super) fn arguments(
        &mut self,
        method: &Method,
        member: &Member,
        outer: &Argument,
    ) -> Result<Vec<(String, Value)>, Reason> {
        let effects = self.admit(method)?;
        let has_numbers = |ty: &Ty| ty.has(&Ty::is_integer) || ty.without_refs().def().is_some();
        let uses = Vec::from_iter(method.inputs.iter().enumerate().map(|(nth, (name, ty))| {
            match has_numbers(ty) {
                true if is_exponent(method, name, ty) => NumberUse::Exponent,
                true => self.index.use_of_argument(method, nth, &effects).max(outer.number_use),
                false => NumberUse::Plain,
            }
        }));
        let sizes = method.inputs.iter().zip(&uses).filter(|(input, it)| is_size(&input.1, **it));
        let needs_room = [&method.docs, &self.index.docs_of(self.subject)]
            .iter()
            .any(|it| docs::asks_for_room(it));
        let (has_several_sizes, mut arguments) = (sizes.count() > 1, Vec::new());
        for (nth, (name, ty)) in method.inputs.iter().enumerate() {
            let is_only = method.inputs.len() == 1 && !outer.name.is_empty();
            let is_text = ty.has(&Ty::is_text);
            let can_fail = (!outer.name.is_empty() || outer.is_for_start) && method.can_fail();
            let mut examples = Vec::new();
            if is_text && method.can_fail() && nth == 0 {
                examples = docs::example_texts(&method.docs, &method.name);
            }
            if is_text && can_fail {
                examples.extend(self.index.texts_accepted_by(method, nth));
            }
            let argument = Argument {
                name: if is_only { &outer.name } else { plain_name(name) }.to_owned(),
                number_use: uses[nth],
                has_several_sizes: has_several_sizes || outer.has_several_sizes,
                examples,
                range: docs::range(&method.docs)
                    .filter(|_| method.inputs.len() == 1 && method.receiver == Receiver::None),
                lasting: member.lasting.clone(),
                lasts: (outer.lasts || outer.is_for_start) && self.may_borrow(&method.output),
                effects: [&effects, &outer.effects].into_iter().flatten().copied().collect(),
                is_for_waiting: method.is_async && method.receiver != Receiver::None,
                is_for_insertion: method.name.contains("insert"),
                ends_handles: Self::ends_handles(method),
                needs_room,
                may_borrow_core: outer.may_borrow_core,
                ..outer.inner()
            };
            arguments.push((argument.name.clone(), self.argument(&argument, ty)?));
        }
        Ok(arguments)
    }

    /// Whether a result of this type may borrow from the call's arguments.
    fn may_borrow(&self, ty: &Ty) -> bool {
        let has_lifetimes = |part: &Ty| part.def().is_some_and(|def| self.index.has_lifetimes(def));
        self.product(ty).has(&|part| matches!(part, Ty::Ref { .. }) || has_lifetimes(part))
    }

    /// `method` with types chosen for its own parameters, and those types if they must be written.
    pub(super) fn specialise(
        &mut self,
        method: &Method,
    ) -> Result<(Method, Vec<Option<Ty>>), Reason> {
        match method {
            Method { is_unsafe: true, .. } => return Err("unsafe".to_owned()),
            Method { is_deprecated: true, .. } => return Err("deprecated".to_owned()),
            _ => {}
        }
        let chosen = self.choose(&method.generics, &method.generics.bounds, self.attempt);
        let special = method.map_types(&|ty| self.normalise(&ty.substitute(&chosen)));
        let is_inferred = |name: &String| {
            let bounds = method.generics.bounds.iter().map(|it| &it.1);
            let in_bounds =
                bounds.flat_map(|it| it.args.iter().chain(it.assoc.iter().map(|it| &it.1)));
            let mut types = method.inputs.iter().map(|it| &it.1).chain(in_bounds);
            types.any(|ty| ty.has(&|part| *part == Ty::Param(name.clone())))
        };
        let params = method.generics.params.iter().map(|it| &it.name);
        let turbofish =
            Vec::from_iter(params.map(|name| (!is_inferred(name)).then(|| chosen[name].clone())));
        if turbofish.iter().flatten().any(|ty| !self.paths.can_name(ty) || matches!(ty, Ty::Any(_)))
        {
            return Err("involves a type that has no name".to_owned());
        }
        Ok((special, if turbofish.iter().all(Option::is_none) { Vec::new() } else { turbofish }))
    }

    /// What awaiting it gives, if it is a future.
    pub(super) fn output_of_future(&self, ty: &Ty) -> Option<Ty> {
        match (ty, ty.standard()) {
            (_, ("Pin" | "Box", [inner])) => self.output_of_future(inner),
            (Ty::Any(bounds), _) => {
                let future = bounds.iter().find(|it| it.name.word() == "Future")?;
                Some(future.assoc("Output").cloned().unwrap_or_else(Ty::unknown))
            }
            _ if self.implements(ty, "Future") => {
                Some(self.normalise(&Ty::Assoc(Box::new(ty.clone()), "Output".to_owned())))
            }
            (Ty::Named(name, _), _) if name.word().ends_with("Future") => Some(Ty::unknown()),
            _ => None,
        }
    }
}

/// Whether a constructor's argument is called a power of two. Its use may come long after the call.
fn is_exponent(method: &Method, name: &str, ty: &Ty) -> bool {
    method.receiver == Receiver::None
        && (has_word(name, &["shift", "exponent", "power", "log2"])
            || ty.is("u8") && has_word(name, &["bits"]))
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn a_future_is_awaited_so_that_its_error_is_a_refusal() {
        driver(
            "use std::{future::Future, pin::Pin, task::Poll};
            #[derive(Default)] pub struct Subject;
            impl Subject {
                pub async fn pay(&mut self) -> Result<u8, ()> { Ok(1) }
                pub fn boxed(&self) -> Pin<Box<dyn Future<Output = bool>>> { Box::pin(async { true }) }
                pub fn poll_one(&self, context: &mut std::task::Context) -> Poll<u8> { Poll::Pending }
            }",
        )
        .has(&["reply!(subject.pay().await)", "reply!(subject.boxed().await)", "ready(subject.poll_one(", "polled(step)"]);
    }

    #[test]
    fn a_wrapper_whose_docs_point_to_std_may_panic_as_that_does() {
        driver(
            "#[derive(Default)] pub struct Subject(Vec<u8>);
            impl Subject {
                /// See [`Vec::insert`].
                pub fn insert(&mut self, at: usize) { self.0.insert(at, 0) }
                /// Unlike [`Vec::remove`], this takes any index.
                pub fn remove(&mut self, at: usize) { self.0.remove(at); }
                pub fn swap(&mut self, at: usize) { self.0.swap(at, 0) }
                /// See [`Vec::swap_remove`].
                pub fn swap_remove(&mut self, at: usize) -> Option<u8> { Some(self.0.swap_remove(at)) }
                /// Like [`Vec::split_off`], but takes any index.
                pub fn split_off(&mut self, at: usize) -> Vec<u8> { self.0.split_off(at) }
                /// See also [`Vec::retain`].
                pub fn drain(&mut self, at: usize) { self.0.drain(at..); }
            }",
        )
        .has(&[
            "Op::Insert(at) => may_panic(",
            "Op::Remove(at) => reply!(",
            "Op::Swap(at) => reply!(",
            "Op::SwapRemove(at) => reply!(",
            "Op::SplitOff(at) => reply!(",
            "Op::Drain(at) => reply!(",
        ]);
        driver(
            "#[derive(Default)] pub struct Subject(String);
            impl Subject {
                /// See [`String::truncate`].
                pub fn truncate(&mut self, at: usize) { self.0.truncate(at) }
                /// See [`String::remove`].
                pub fn remove(&mut self, at: usize) { self.0.remove(at); }
            }",
        )
        .has(&["Op::Truncate(at) => may_panic(", "Op::Remove(at) => may_panic_up_to(2,"]);
    }

    #[test]
    fn a_method_may_leave_its_panic_to_the_docs_of_another() {
        driver(
            "#[derive(Default)] pub struct Subject(Vec<u8>);
            impl Subject {
                /// Panics if the query is empty.
                pub fn find(&mut self, query: u8) {}
                /// See [find](#method.find) for more details.
                pub fn keys(&self, query: u8) {}
                /// See [`Self::find`] for more details.
                pub fn try_find(&self, query: u8) -> Option<u8> { None }
                /// See [`Self::find`] for more details.
                pub fn all(&self) {}
            }",
        )
        .has(&[
            "Op::Keys(query) => may_panic(",
            "Op::TryFind(query) => reply!(",
            "Op::All => reply!(",
        ]);
    }

    #[test]
    fn a_call_that_can_give_no_error_may_refuse_with_a_panic() {
        driver(
            "#[derive(Default)] pub struct Subject; pub enum Element { Node, Edge(u8) }
            impl Subject {
                pub fn with_bits(bits: u8) -> Self { Self }
                pub fn from_elements(elements: Vec<Element>) -> Self { for it in elements { panic!(\"no such node\") } Self }
                pub fn is_full(&self) -> bool { true }
                pub fn push(&mut self, item: u8) -> Result<(), u8> { Err(item) }
                pub fn get_unchecked(&self, at: usize) {}
            }
            impl Extend<u8> for Subject { fn extend<I: IntoIterator<Item = u8>>(&mut self, items: I) { for it in items { self.push(it).unwrap() } } }",
        )
        .has(&[
            "WithBits(#[action(range = 0..=12)] u8)",
            "that don't fit together. Op::FromElements(elements) => panics_as_documented(",
            "when there is no room. Op::Extend(items) => may_panic(",
            "`get_unchecked` (trusts its caller",
        ]);
    }
}
