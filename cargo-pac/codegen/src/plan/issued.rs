//! Finds the types of the values that only the system should make, such as ids and tokens.
//!
//! What a driver does with them is in `handles`, whose tests cover both files.

use super::makers::{Maker, Source};
use super::naming::has_word;
use super::{Planner, Role, docs, is_same};
use crate::api::{Effect, Field, Method, Receiver, Ty};

/// A type or a parameter whose name ends in one of these stands for something that was handed out.
const IDENTIFYING: [&str; 8] =
    ["id", "token", "handle", "ticket", "uuid", "receipt", "lease", "session"];
/// So does a type whose name ends in one of these, though a parameter of such a name is often plain data.
const IDENTIFYING_TYPES: [&str; 8] =
    ["key", "index", "idx", "ref", "symbol", "op", "operation", "ctx"];
/// So does a parameter whose name ends in one of these, if some method returns a value of that name. A country's code is plain data.
const CODES: [&str; 4] = ["code", "pin", "otp", "nonce"];
/// A method with one of these words in its name ends what a handle stands for.
pub(super) const ENDING: [&str; 17] = [
    "filter",
    "remove",
    "delete",
    "deallocate",
    "dealloc",
    "free",
    "release",
    "destroy",
    "drop",
    "close",
    "clear",
    "reset",
    "drain",
    "retain",
    "truncate",
    "compact",
    "rearrange",
];

/// A method with one of these words in its name returns a handle that is there already, even if it builds that from a number.
const CHOOSING: [&str; 6] = ["next", "pop", "take", "poll", "find", "get"];

/// A type of handle.
pub struct Issued {
    pub ty: Ty,
    /// A stale one is a fair test, and no misuse.
    pub tolerates_stale: bool,
    /// Every method that takes one has a way to refuse it.
    pub is_always_checked: bool,
    /// Some method makes new ones, so those that getters give need not be kept again.
    pub has_creator: bool,
    /// Such a method takes `&mut self`.
    pub is_made_by_change: bool,
}

pub(super) fn ends_in(name: &str, words: &[&str]) -> bool {
    name.rsplit('_').next().is_some_and(|word| words.contains(&word))
}

/// Whether a handle that `method` returns may be one that was given out before.
pub(super) fn may_repeat(method: &Method) -> bool {
    method.receiver == Receiver::Shared || has_word(&method.name, &["update", "upsert"])
}

impl Planner<'_> {
    /// The methods of the core parts, and those of what these return.
    fn reachable_methods(&mut self) -> Vec<Method> {
        let cores =
            Vec::from_iter(self.plan.parts_in(Role::Core).map(|it| self.plan.part(it).ty.clone()));
        let (mut types, mut methods, mut done) = (cores.clone(), Vec::new(), 0);
        while let Some(ty) = types.get(done).cloned() {
            for member in self
                .members(&ty)
                .iter()
                .filter(|it| it.method.is_owed() && it.method.receiver != Receiver::None)
            {
                let product = self.product(&member.method.output).without_refs().clone();
                let is_new = self.is_tested_type(&product)
                    && !types.iter().any(|it| it.def() == product.def());
                types.extend((done < cores.len() && is_new).then_some(product));
                methods.extend(
                    (done < cores.len() || member.known_trait().is_empty())
                        .then(|| member.method.clone()),
                );
            }
            done += 1;
        }
        methods
    }

    /// The values in a result that could be handles, each with the field that it is in, if any.
    pub(super) fn yielded(&self, output: &Ty) -> Vec<(Ty, Option<String>)> {
        match (self.product(output), self.product(output).standard()) {
            (Ty::Tuple(parts), _) => parts.iter().flat_map(|it| self.yielded(it)).collect(),
            (_, ("Vec" | "Option", [item])) => self.yielded(item),
            (whole, _) => {
                let fields = self
                    .index
                    .variants(&whole)
                    .into_iter()
                    .filter(|it| it.name.is_none())
                    .flat_map(|it| it.fields);
                let is_id =
                    |it: &Field| self.paths.sees(it.visibility) && ends_in(&it.name, &IDENTIFYING);
                let fields = fields.filter(is_id).map(|it| (it.ty, Some(it.name)));
                [(whole, None)].into_iter().chain(fields).collect()
            }
        }
    }

    /// The ids in the variants of an enum that is in a result, as in `Response::Placed(OrderId)`.
    fn carried(&self, output: &Ty) -> Vec<Ty> {
        let enums = self.yielded(output).into_iter().filter(|it| self.index.is_enum(&it.0));
        let fields = enums.flat_map(|it| self.index.variants(&it.0)).flat_map(|it| it.fields);
        let is_id = |ty: &Ty| {
            !self.is_plain(ty)
                && ty.def().is_some()
                && ends_in(&self.variable_for(ty), &IDENTIFYING)
        };
        fields.map(|it| it.ty).filter(is_id).collect()
    }

    /// Whether it has no meaning of its own, so that only a parameter's name tells that one is a handle.
    pub(super) fn is_plain(&self, ty: &Ty) -> bool {
        ["String", "u64", "u128", "i64", "u32", "usize"].contains(&ty.standard().0)
            || self.is_uuid(ty)
    }

    fn is_uuid(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Named(name, _) if self.index.origin(name) == ("uuid", "Uuid"))
    }

    /// Whether a parameter of this name, and of a plain type, may be a handle.
    pub(super) fn names_handle(&self, parameter: &str) -> bool {
        ends_in(parameter, &IDENTIFYING) || ends_in(parameter, &self.returned_codes)
    }

    /// Which of the [`CODES`] `method` returns without being given it, going by its name and by the end of its body.
    fn returned_code(&self, method: &Method) -> Option<&'static str> {
        self.yielded(&method.output).iter().find(|it| self.is_plain(&it.0))?;
        let names = [self.index.names_in_result(method), vec![method.name.clone()]].concat();
        CODES.into_iter().find(|code| {
            names.iter().any(|it| ends_in(it, &[code]))
                && !method.inputs.iter().any(|it| ends_in(&it.0, &[code]))
        })
    }

    pub(super) fn takes(&self, method: &Method, ty: &Ty) -> bool {
        method.inputs.iter().any(|(name, input)| match self.is_plain(ty) {
            true => {
                self.names_handle(name)
                    && (is_same(input.without_refs(), ty)
                        || ty.is("String") && input.without_refs().is("str"))
            }
            false => {
                self.part(Role::Core, input.without_refs()).is_none()
                    && self.index.holds(input, &|part| is_same(part, ty))
            }
        })
    }

    /// Whether the `ty` that `method` returns, perhaps in a `field`, may be one that it was given. For a
    /// plain id the names tell: `place(customer_id) -> Order` does not pass on the order's `id`.
    pub(super) fn passes_on(&self, method: &Method, ty: &Ty, field: Option<&str>) -> bool {
        // A bare number that is returned for an id is most often an amount.
        let is_id = self.is_uuid(ty) || self.is_plain(ty) && field.is_some();
        let results = self.yielded(&method.output);
        let is_result = |name: &str| {
            results.iter().any(|(it, _)| self.noun(it) == name || self.variable_for(it) == name)
        };
        let is_its_name = |name: &str| {
            name == "id"
                || Some(name) == field
                || name.rsplit_once('_').is_some_and(|it| is_result(it.0))
        };
        self.takes(method, ty)
            && self.returned_code(method).is_none()
            && (!is_id || method.inputs.iter().any(|it| is_its_name(&it.0)))
    }

    /// Whether `method` makes a new value of this type, and does not only pass one on.
    pub(super) fn creates(&mut self, method: &Method, ty: &Ty) -> bool {
        let reach = self.graph.reach(method);
        let may_change = method.receiver == Receiver::Mutable
            || reach.effects.contains(&Effect::WritesShared) && method.receiver == Receiver::Shared;
        match ty.def().filter(|_| !self.is_plain(ty)) {
            Some(def) => {
                reach.built.contains(&def)
                    || (method.receiver == Receiver::Mutable && !self.is_data(ty))
            }
            None => {
                let is_about_an_id = method.inputs.iter().any(|it| it.0 == "id");
                may_change
                    && (!is_about_an_id || self.returned_code(method).is_some())
                    && !has_word(&method.name, &ENDING)
            }
        }
    }

    /// Whether each `ty` that `method` returns is a new one. A method that takes the next job from a queue builds none.
    pub(super) fn builds_anew(&mut self, method: &Method, ty: &Ty) -> bool {
        let reach = self.graph.reach(method);
        ty.def().is_some_and(|def| reach.built.contains(&def))
            && !may_repeat(method)
            && !self.takes(method, ty)
            && !has_word(&method.name, &CHOOSING)
    }

    /// Whether `method` builds a `ty` and can do without being given one, as `insert(parent: Option<NodeId>)` can.
    fn builds_first(&mut self, method: &Method, ty: &Ty) -> bool {
        // A new node has a private field for its parent's id, which stays empty until the node is inserted.
        let may_lack_it = |it: &Ty| it.is("Option") || self.index.is_enum(it) || self.is_opaque(it);
        let is_needed = |input: &Ty| {
            is_same(input, ty)
                || self.index.holds(input, &|part| is_same(part, ty)) && !may_lack_it(input)
        };
        method.receiver == Receiver::Mutable
            && !method.inputs.iter().any(|it| is_needed(it.1.without_refs()))
            && ty.def().is_some_and(|def| self.graph.reach(method).built.contains(&def))
    }

    /// Whether anyone may make one from plain data.
    fn is_data(&mut self, ty: &Ty) -> bool {
        let can_change = self
            .members(ty)
            .iter()
            .any(|it| it.method.receiver == Receiver::Mutable && it.of_trait.is_none());
        let is_for_anyone = |it: &Maker| {
            let (member, inputs) = (&it.member, &it.member.method.inputs);
            let is_plain = inputs.iter().all(|it| it.1.without_refs().def().is_none());
            let is_public =
                member.of_trait.is_none() || (!member.known_trait().is_empty() && is_plain);
            let is_its_own = matches!(&it.source, Source::Type(own) if own.def() == ty.def());
            is_its_own && it.is_ordinary() && is_public && (can_change || !inputs.is_empty())
        };
        !self.is_opaque(ty) || self.makers(ty).iter().any(is_for_anyone)
    }

    /// Whether callers have a way to make a `ty`, and the system only gives back those that it was given.
    fn is_made_by_callers(&mut self, ty: &Ty, is_id: bool, methods: &[Method]) -> bool {
        let Some(def) = ty.def().filter(|_| !self.is_plain(ty)) else { return false };
        let has_maker = self.makers(ty).iter().any(Maker::is_ordinary);
        let is_copied = self.implements(ty, "Copy");
        let is_cloned = self.implements(ty, "Clone") && !is_copied;
        let starts = self.main_part().map(|it| self.makers(&it.1)).unwrap_or_default();
        let all = methods.iter().chain(starts.iter().map(|it| &it.member.method));
        has_maker
            && !all.filter(|it| it.owner() != Some(def)).any(|method| {
                let is_taken = self.takes(method, ty);
                // A derived `clone` builds a value too, but no new one.
                let may_be_copy =
                    is_cloned && (is_taken || !is_id) && self.index.body_calls(method, &["clone"]);
                // Where the type is an argument of a generic one, as a key is, no body names it.
                let may_be_new = (is_id || is_copied)
                    && !is_taken
                    && method.receiver == Receiver::Mutable
                    && !has_word(&method.name, &ENDING)
                    && self
                        .yielded(&method.output)
                        .iter()
                        .any(|it| it.1.is_none() && is_same(&it.0, ty));
                may_be_new || !may_be_copy && self.graph.reach(method).built.contains(&def)
            })
    }

    /// Notes each type of handle: one method gives it, and another takes it.
    pub(super) fn find_issued(&mut self) {
        let methods = self.reachable_methods();
        self.returned_codes = methods.iter().filter_map(|it| self.returned_code(it)).collect();
        for method in &methods {
            let carried = self.carried(&method.output);
            let in_variants = carried.iter().map(|it| (it.clone(), None));
            for (ty, field) in self.yielded(&method.output).into_iter().chain(in_variants) {
                let takers = Vec::from_iter(methods.iter().filter(|it| self.takes(it, &ty)));
                let is_candidate = self.is_plain(&ty)
                    || ty.def().is_some_and(|def| !self.index.has_lifetimes(def));
                if !is_candidate
                    || takers.is_empty()
                    || self.passes_on(method, &ty, field.as_deref())
                        && !carried.contains(&ty)
                        && !self.builds_first(method, &ty)
                    || self.issued(&ty).is_some()
                    || self.part(Role::Core, &ty).is_some()
                {
                    continue;
                }
                let name = self.variable_for(&ty);
                let is_id = self.is_plain(&ty)
                    || ends_in(&name, &IDENTIFYING)
                    || ends_in(&name, &IDENTIFYING_TYPES);
                let is_own = self.is_tested_type(&ty);
                // No drawn Uuid is ever the one that a result's `id()` gives.
                let is_read =
                    self.is_uuid(&ty) && method.is_getter() && ends_in(&method.name, &IDENTIFYING);
                let is_given = is_read
                    || (is_id && self.creates(method, &ty))
                    || (is_own && !self.is_data(&ty));
                if is_given && !self.is_made_by_callers(&ty, is_id, &methods) {
                    let issued = self.examine_handle(ty, &takers, &methods);
                    self.issued.push(issued);
                }
            }
        }
    }

    /// How the system's `methods` treat handles of the type `ty`. The `takers` are those that take one.
    fn examine_handle(&mut self, ty: Ty, takers: &[&Method], methods: &[Method]) -> Issued {
        let can_refuse = |it: &&Method| {
            let output = self.awaited(&it.output);
            output.payload().is_some()
                || output.is("bool")
                || docs::panics(&it.docs).is_some()
                || it.name.starts_with("index")
        };
        // A method that takes any id and gives a list, say, has no entry to miss.
        let is_always_checked = takers.iter().all(can_refuse);
        let is_checked = is_always_checked || !self.is_opaque(&ty) && takers.iter().any(can_refuse);
        // As in `node.depth(&arena)`.
        let takes_core = |it: &Method| {
            it.inputs.iter().any(|it| self.part(Role::Core, it.1.without_refs()).is_some())
        };
        let own = ty.def().into_iter().flat_map(|def| self.index.methods(def));
        let tolerates_stale = is_checked
            && own.filter(takes_core).all(|it| it.output.is("bool") || it.output.is("Result"));
        let mut creators = Vec::from_iter(methods.iter().filter(|it| {
            self.yielded(&it.output).iter().any(|it| is_same(&it.0, &ty))
                || self.carried(&it.output).contains(&ty)
        }));
        creators.retain(|it| self.creates(it, &ty));
        let is_made_by_change =
            creators.iter().any(|it| it.receiver == Receiver::Mutable && !may_repeat(it));
        let has_creator = !creators.is_empty();
        Issued { ty, tolerates_stale, is_always_checked, has_creator, is_made_by_change }
    }

    pub(super) fn issued(&self, ty: &Ty) -> Option<&Issued> {
        self.issued.iter().find(|it| is_same(&it.ty, ty))
    }

    /// Whether it is a handle that only getters give.
    pub(super) fn lacks_creator(&self, ty: &Ty) -> bool {
        self.issued(ty).is_some_and(|it| !it.has_creator)
    }
}
