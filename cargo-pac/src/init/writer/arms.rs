//! An arm for each method of a type.

use super::names::{INTEGERS, free};
use super::panic_condition::{Operands, places};
use super::{Draft, Part, Reason, Role, Writer, docs};
use crate::api::{Block, Method, Name, Receiver, Substitution, Ty};
use crate::init::plan::{Arm, Call, mentions};
use heck::ToUpperCamelCase;

const ATTEMPTS: usize = 3;
/// The standard traits that get actions, and where they are if they must be imported.
const STANDARD: [(&str, &str); 22] = [
    ("AsRef", ""),
    ("BufRead", "std::io::BufRead"),
    ("Clone", ""),
    ("Debug", ""),
    ("Default", ""),
    ("Deref", ""),
    ("DerefMut", ""),
    ("Display", ""),
    ("DoubleEndedIterator", ""),
    ("ExactSizeIterator", ""),
    ("Extend", ""),
    ("From", ""),
    ("FromIterator", ""),
    ("FromStr", "std::str::FromStr"),
    ("Index", ""),
    ("IndexMut", ""),
    ("IntoIterator", ""),
    ("Iterator", ""),
    ("PartialEq", ""),
    ("Read", "std::io::Read"),
    ("Seek", "std::io::Seek"),
    ("Write", "std::io::Write"),
];

pub fn make_unique(arms: &mut [Arm], taken: &[String]) {
    let mut taken = taken.to_vec();
    for arm in arms.iter_mut().filter(|arm| !arm.calls.is_empty()) {
        arm.variant =
            free(&arm.variant, |name| name == "Self" || taken.iter().any(|it| it == name));
        taken.push(arm.variant.clone());
    }
}

fn trait_name(block: &Block) -> &str {
    block.of_trait.as_ref().filter(|it| it.name.is_standard()).map_or("", |it| it.name.word())
}

/// `reply` in `may_panic`, for a method whose docs say `remark`. With `sizes`, only under the
/// condition that the remark gives, if it gives one.
fn allowing_panics(
    reply: &str,
    remark: &str,
    call: &Call,
    sizes: Option<&[(String, String)]>,
) -> String {
    let numbers = call.fields.iter().filter(|it| INTEGERS.contains(&&*it.declaration));
    let numbers = Vec::from_iter(numbers.map(|it| (it.name.clone(), it.declaration.clone())));
    let ends = |ty: &str| {
        usize::from(ty == "usize") + 2 * usize::from(ty.contains("Range") || ty.contains("Bound"))
    };
    let allowed = match places(remark, call.fields.iter().map(|it| ends(&it.declaration)).sum()) {
        1 => format!("may_panic(|| {reply})"),
        places => format!("may_panic_up_to({places}, || {reply})"),
    };
    match sizes.and_then(|sizes| Operands { numbers, sizes: sizes.to_vec() }.condition(remark)) {
        Some(condition) => format!("if {condition} {{ {allowed} }} else {{ {reply} }}"),
        None => allowed,
    }
}

impl Draft {
    pub(super) fn finish(self, reply: String) -> Call {
        let body = if self.setup.is_empty() {
            reply
        } else {
            format!("{{ {} {reply} }}", self.setup.join(" "))
        };
        Call { body, ..self.call }
    }
}

impl Writer<'_> {
    /// With the types of `ty` in place of their blocks' parameters.
    pub(super) fn methods(&mut self, ty: &Ty) -> Vec<(Block, Method)> {
        let (Some(def), mut all) = (ty.def(), Vec::new()) else { return Vec::new() };
        for block in self.blocks(def).iter() {
            let is_called = match block.of_trait.as_ref().map(|it| &it.name) {
                Some(Name::Def(of_trait)) => self.index.documented(of_trait.0).contains(of_trait),
                Some(_) => STANDARD.iter().any(|(name, _)| block.is(name)),
                None => true,
            };
            let mut given = block.given(ty);
            let mut open = block.generics.clone();
            open.params.retain(|param| !given.contains_key(&param.name));
            let bounds = Vec::from_iter(open.bounds.iter().map(|(ty, it)| {
                (ty.substitute(&given), it.map_types(&|ty| ty.substitute(&given)))
            }));
            given.extend(self.choose(&open, &bounds, 0));
            let own = |part: Ty| match &part {
                Ty::Assoc(base, name) if **base == Ty::Param("Self".to_owned()) => block
                    .types
                    .iter()
                    .find(|(own, _)| own == name)
                    .map_or(part, |(_, ty)| ty.clone()),
                _ => part,
            };
            let methods = block.methods.iter().filter(|_| is_called);
            all.extend(methods.map(|it| {
                (
                    block.clone(),
                    it.map_types(&|ty| self.normalise(&ty.map(&own).substitute(&given))),
                )
            }));
        }
        all
    }

    pub(super) fn arms_of(&mut self, part: &Part, prefix: &str) -> Vec<Arm> {
        let methods = self.methods(&part.ty);
        let is_shadowed = |name: &str| {
            methods.iter().any(|(block, it)| {
                block.of_trait.is_none() && it.name == name && it.needs.is_none()
            })
        };
        let is_size = |(block, it): &&(Block, Method)| {
            (part.role, self.nesting, it.receiver) == (Role::Core, 0, Receiver::Shared)
                && block.of_trait.is_none()
                && it.inputs.is_empty()
                && it.output.standard().0 == "usize"
        };
        let size =
            |(_, it): &(Block, Method)| (it.name.clone(), format!("{}.{}()", part.name, it.name));
        let (sizes, mut arms) =
            (Vec::from_iter(methods.iter().filter(is_size).map(size)), Vec::new());
        for (block, method) in &methods {
            let is_standard = !trait_name(block).is_empty();
            let is_pointless = match (method.receiver, trait_name(block)) {
                (Receiver::None, _) if self.nesting > 0 => true,
                (_, "Clone" | "PartialEq" | "Debug") if self.nesting > 0 => true,
                (_, "Read" | "Write")
                    if method.name.ends_with("_vectored") || method.name == "write_fmt" =>
                {
                    true
                }
                (_, "PartialEq") => {
                    method.name != "eq"
                        || method
                            .inputs
                            .iter()
                            .any(|(_, it)| it.without_refs().def() != part.ty.def())
                }
                _ => block.of_trait.is_some() && is_shadowed(&method.name),
            };
            if is_pointless {
                continue;
            }
            let name = match (&block.self_ty, trait_name(block)) {
                (Ty::Ref { is_mut, .. }, _) => {
                    format!("{}_by_{}", method.name, if *is_mut { "mut" } else { "ref" })
                }
                (_, shown @ ("Debug" | "Display")) => shown.to_owned(),
                _ => method.name.trim_start_matches("r#").to_owned(),
            };
            let method = &self.with_builders_docs(method, &part.ty);
            let mut arm = self.arm(
                method,
                if method.receiver == Receiver::None { &[] } else { &sizes },
                &|writer, draft, method| writer.call(draft, part, block, method),
            );
            if self.needs_real_clock(block, &part.ty) {
                let reason = "only for the real clock, and the system is given the test's";
                (arm.calls, arm.start, arm.reason) =
                    (Default::default(), None, Some(reason.to_owned()));
            }
            arm.variant = format!("{prefix}{}", name.to_upper_camel_case());
            arm.is_owed =
                method.is_owed() && !is_standard && part.role == Role::Core && prefix.is_empty();
            if block.of_trait.is_none()
                && method.receiver == Receiver::Shared
                && method.inputs.is_empty()
            {
                arm.getter = self.getter(part, method);
            }
            arms.push(arm);
        }
        arms
    }

    /// `write` gives the reply, for the method with types chosen for its own parameters. `sizes` are
    /// the getters that its docs may speak of, each with its call.
    pub(super) fn arm(
        &mut self,
        method: &Method,
        sizes: &[(String, String)],
        write: &dyn Fn(&mut Self, &mut Draft, &Method) -> Result<String, Reason>,
    ) -> Arm {
        let is_indexing =
            ["index", "index_mut"].contains(&method.name.as_str()) && method.inputs.len() == 1;
        let remark = docs::panics(&method.docs)
            .or(docs::fails(&method.docs).filter(|_| method.output == Ty::unit()))
            .or(is_indexing.then(|| "Indexing panics where there is no such item.".to_owned()));
        let mut arm = Arm {
            method: method.name.clone(),
            reason: Some(String::new()),
            remark,
            ..Arm::default()
        };
        for attempt in 0..ATTEMPTS {
            let mut draft = Draft { attempt, ..Draft::default() };
            let chosen = self.choose(&method.generics, &method.generics.bounds, attempt);
            let written = self
                .specialise(method, &chosen)
                .and_then(|special| self.admit(&mut draft, method).map(|()| special))
                .and_then(|method| write(self, &mut draft, &method));
            match written {
                Ok(reply) => {
                    let start = draft.start.take().map(|body| Call { body, ..draft.call.clone() });
                    arm.start = arm.start.or(start);
                    let (hoisted, inner) =
                        draft.setup.drain(..).partition(|it: &String| it.starts_with("let Some("));
                    let mut inner = Draft { setup: inner, ..Draft::default() }.finish(reply).body;
                    if let Some(remark) = &arm.remark {
                        // The last attempt does without a condition, in case that did not compile.
                        let sizes = Some(sizes).filter(|_| attempt + 1 < ATTEMPTS);
                        inner = allowing_panics(&inner, remark, &draft.call, sizes);
                        draft.call.can_refuse = true;
                    }
                    let call = Draft { setup: hoisted, ..draft }.finish(inner);
                    arm.calls.extend((!arm.calls.contains(&call)).then_some(call));
                }
                Err(reason) if attempt == 0 => arm.reason = Some(reason),
                Err(_) => {}
            }
        }
        arm
    }

    fn specialise(&mut self, method: &Method, chosen: &Substitution) -> Result<Method, Reason> {
        let mut special = method.map_types(&|ty| self.normalise(&ty.substitute(chosen)));
        // A future that a macro defines is known only by how the examples use it.
        let is_unresolved = matches!(&method.output, Ty::Named(name, _) if !name.word().is_empty() && method.output.payload().is_none());
        let is_async =
            method.is_async || (is_unresolved && docs::is_awaited(&method.name, &method.docs));
        if is_async {
            let output =
                if method.is_async { special.output.clone() } else { Ty::Unknown(String::new()) };
            let assoc = vec![("Output".to_owned(), output)];
            special.output = Ty::Any(vec![crate::api::Bound {
                name: Name::Foreign("Future".to_owned()),
                args: Vec::new(),
                assoc,
            }]);
        }
        match &method.needs {
            _ if method.is_unsafe => return Err("unsafe".to_owned()),
            Some(feature) => return Err(format!("needs the feature `{feature}`")),
            _ if method.is_deprecated => return Err("deprecated".to_owned()),
            _ => {}
        }
        // A parameter that no argument tells must be named.
        let is_told = |name: &String| {
            let is_it = |part: &Ty| *part == Ty::Param(name.clone());
            let bounds = method
                .generics
                .bounds
                .iter()
                .flat_map(|(_, it)| it.args.iter().chain(it.assoc.iter().map(|it| &it.1)));
            method.inputs.iter().map(|(_, ty)| ty).chain(bounds).any(|ty| ty.has(&is_it))
        };
        let params = method.generics.params.iter().map(|it| &it.name);
        if !params.clone().all(is_told) {
            let each = params.map(|name| {
                if is_told(name) { Ok("_".to_owned()) } else { self.write(&chosen[name], "'_") }
            });
            special.name += &format!("::<{}>", each.collect::<Result<Vec<_>, _>>()?.join(", "));
        }
        Ok(special)
    }

    /// A new one of its type.
    pub(super) fn fresh(&self, part: &Part) -> String {
        let cores = self.parts.iter().filter(|it| it.role == Role::Core);
        let nth = cores.clone().position(|it| it.name == part.name).filter(|_| cores.count() > 1);
        nth.map_or("fresh()".to_owned(), |nth| format!("fresh().{nth}"))
    }

    /// Its value, with a fresh one left in its place if it can't be cloned.
    pub(super) fn moved_out(&mut self, part: &Part) -> String {
        match ["Copy", "Clone"].map(|it| self.implementation(&part.ty, it).is_some()) {
            _ if self.nesting > 0 => part.name.clone(),
            [true, _] => format!("({})", part.place),
            [_, true] => format!("{}.clone()", part.name),
            _ => format!("mem::replace({}, {})", borrowed(part, "&mut "), self.fresh(part)),
        }
    }

    fn call(
        &mut self,
        draft: &mut Draft,
        part: &Part,
        block: &Block,
        method: &Method,
    ) -> Result<String, Reason> {
        draft.lasting.extend(
            block
                .generics
                .lifetimes
                .iter()
                .filter(|_| {
                    part.ty.def().is_some_and(|def| !self.index.generics(def).lifetimes.is_empty())
                })
                .cloned(),
        );
        match &block.of_trait.as_ref().map(|it| &it.name) {
            Some(Name::Def(of_trait)) => draft.call.traits.push(self.exported(*of_trait)?),
            Some(Name::Foreign(path)) if path.ends_with("fmt::Write") => {
                draft.call.traits.push(path.clone())
            }
            _ => {
                let path = STANDARD
                    .iter()
                    .find(|(name, path)| block.is(name) && !path.is_empty())
                    .map(|it| it.1);
                let before_2021 = (block.is("FromIterator") && draft.attempt > 0)
                    .then_some("std::iter::FromIterator");
                draft.call.traits.extend(path.or(before_2021).map(str::to_owned));
            }
        }
        let (Part { name, place, .. }, method_name) = (part, &method.name);
        match trait_name(block) {
            "Debug" => return Ok(format!("reply!({name})")),
            "Display" => return Ok(format!("reply!({name}.to_string())")),
            _ => {}
        }
        let arguments = self.arguments(draft, method)?;
        draft.call.mutates = matches!(method.receiver, Receiver::Mutable | Receiver::Pinned)
            || matches!(block.self_ty, Ty::Ref { is_mut: true, .. });
        let call = match (method.receiver, trait_name(block), &block.self_ty) {
            (_, "Index", _) => format!("&{name}[{arguments}]"),
            (_, "IndexMut", _) => format!("&mut {name}[{arguments}]"),
            (_, "Deref", _) => format!("&*{place}"),
            (_, "DerefMut", _) => format!("&mut *{place}"),
            (_, "PartialEq", _) => format!("{} == {arguments}", borrowed(part, "&")),
            (Receiver::None, ..) => {
                format!("{}::{method_name}({arguments})", self.owner(&part.ty, draft.attempt)?)
            }
            (Receiver::Owned, _, Ty::Ref { is_mut: false, .. }) => {
                format!("(&{place}).{method_name}({arguments})")
            }
            (Receiver::Owned, _, Ty::Ref { .. }) => {
                format!("IntoIterator::{method_name}({})", borrowed(part, "&mut "))
            }
            (Receiver::Owned, ..) => format!("{}.{method_name}({arguments})", self.moved_out(part)),
            (Receiver::Pinned, ..) => format!(
                "{}::new(&mut {place}).{method_name}({arguments})",
                self.import("std::pin::Pin")
            ),
            (Receiver::Other, ..) => return Err("takes `self` behind a pointer".to_owned()),
            _ => format!("{name}.{method_name}({arguments})"),
        };
        draft.call.consumes = method.receiver == Receiver::Owned && block.self_ty.def().is_some();
        self.finisher(method, &part.ty).map_or(Ok(()), |it| self.admit(draft, &it))?;
        let built = self.finished(draft, &call, method, &part.ty);
        let (call, output) = &built.unwrap_or((call, method.output.clone()));
        let takes_its_place =
            matches!(method.receiver, Receiver::None | Receiver::Owned) || block.is("Clone");
        match takes_its_place
            .then(|| self.stored(draft, call, output, method.receiver == Receiver::None))
            .flatten()
        {
            Some(stored) => Ok(stored),
            None => self.reply(draft, call, output),
        }
    }

    /// How to write the type before `::function`.
    fn owner(&mut self, ty: &Ty, attempt: usize) -> Result<String, Reason> {
        match ty {
            Ty::Named(name, _) if attempt == 0 => self.path(name),
            _ => Ok(self.write(ty, "'_")?.replacen('<', "::<", 1)),
        }
    }

    /// The reply of a call whose result becomes the system, or the part of it that has that type.
    pub(super) fn stored(
        &mut self,
        draft: &mut Draft,
        call: &str,
        ty: &Ty,
        is_new: bool,
    ) -> Option<String> {
        let place = match ty.payload().unwrap_or(ty) {
            Ty::Tuple(types) if !types.is_empty() => {
                let places: Option<Vec<_>> =
                    types.iter().map(|it| Some(self.part(Role::Core, it)?.place)).collect();
                format!("({})", places?.join(", "))
            }
            one => self.part(Role::Core, one)?.place,
        };
        let is_whole = place.split(", ").count()
            == self.parts.iter().filter(|it| it.role == Role::Core).count();
        let stands_alone = draft.setup.is_empty()
            && !mentions(call).contains("fresh")
            && !self.parts.iter().any(|it| mentions(call).contains(&it.name));
        if is_new && is_whole && stands_alone {
            draft.start =
                Some(format!("{call}{}", if ty.payload().is_some() { ".unwrap()" } else { "" }));
        }
        // What belonged to the old one would be misused on the new.
        let stale =
            self.parts.iter().filter(|it| is_new && matches!(it.role, Role::Handles | Role::Lent));
        let resets: String =
            stale.map(|it| format!(" {} = Default::default();", it.place)).collect();
        draft.call.can_refuse |= ty.payload().is_some();
        Some(match (ty.payload(), resets.is_empty()) {
            (None, true) => format!("reply!({place} = {call})"),
            (None, false) => {
                draft.setup.push(format!("{place} = {call};{resets}"));
                "reply!(())".to_owned()
            }
            (Some(_), true) => format!("reply!({call}.map(|it| {place} = it))"),
            (Some(_), false) => format!("reply!({call}.map(|it| {{ {place} = it;{resets} }}))"),
        })
    }
}

/// A reference to it, which its name may be already.
fn borrowed(part: &Part, mark: &str) -> String {
    if part.place == part.name { format!("{mark}{}", part.name) } else { part.name.clone() }
}
