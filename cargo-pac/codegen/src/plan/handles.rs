//! Values that only the system should make, such as ids and tokens. A driver keeps those that calls
//! return, and passes one of them where another call takes one.

use super::arguments::Argument;
use super::makers::{Maker, Source};
use super::naming::has_word;
use super::{
    Access, Arm, Handling, PartId, Planner, Reason, Role, Step, Target, Value, docs, is_same,
};
use crate::api::{Effect, Field, Method, Receiver, Ty};

/// A type or a parameter whose name ends in one of these stands for something that was handed out.
const IDENTIFYING: [&str; 8] =
    ["id", "token", "handle", "ticket", "uuid", "receipt", "lease", "session"];
/// So does a type whose name ends in one of these, though a parameter of such a name is often plain data.
const IDENTIFYING_TYPES: [&str; 8] =
    ["key", "index", "idx", "ref", "symbol", "op", "operation", "ctx"];
/// A method with one of these words in its name ends what a handle stands for.
const ENDING: [&str; 17] = [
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

/// A method that ends a handle, and has one of these in its name, ends others with it.
const SPREADING: [&str; 5] = ["children", "subtree", "descendants", "recursive", "all"];

/// A type of handle.
pub struct Issued {
    ty: Ty,
    /// A stale one is a fair test, and no misuse.
    tolerates_stale: bool,
    /// Every method that takes one has a way to refuse it.
    is_always_checked: bool,
    /// Some method makes new ones, so those that getters give need not be kept again.
    has_creator: bool,
    /// Such a method takes `&mut self`.
    is_made_by_change: bool,
}

fn ends_in(name: &str, words: &[&str]) -> bool {
    name.rsplit('_').next().is_some_and(|word| words.contains(&word))
}

/// Whether a handle that `method` returns may be one that was given out before.
fn may_repeat(method: &Method) -> bool {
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
    fn yielded(&self, output: &Ty) -> Vec<(Ty, Option<String>)> {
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
    fn is_plain(&self, ty: &Ty) -> bool {
        ["String", "u64", "u128", "i64", "u32", "usize"].contains(&ty.standard().0)
            || self.is_uuid(ty)
    }

    fn is_uuid(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Named(name, _) if self.index.origin(name) == ("uuid", "Uuid"))
    }

    fn takes(&self, method: &Method, ty: &Ty) -> bool {
        method.inputs.iter().any(|(name, input)| match self.is_plain(ty) {
            true => {
                ends_in(name, &IDENTIFYING)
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
    fn passes_on(&self, method: &Method, ty: &Ty, field: Option<&str>) -> bool {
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
        self.takes(method, ty) && (!is_id || method.inputs.iter().any(|it| is_its_name(&it.0)))
    }

    /// Whether `method` makes a new value of this type, and does not only pass one on.
    fn creates(&mut self, method: &Method, ty: &Ty) -> bool {
        let reach = self.graph.reach(method);
        let may_change = method.receiver == Receiver::Mutable
            || reach.effects.contains(&Effect::WritesShared) && method.receiver == Receiver::Shared;
        match ty.def().filter(|_| !self.is_plain(ty)) {
            Some(def) => {
                reach.built.contains(&def)
                    || (method.receiver == Receiver::Mutable && !self.is_data(ty))
            }
            None => {
                may_change
                    && !method.inputs.iter().any(|it| it.0 == "id")
                    && !has_word(&method.name, &ENDING)
            }
        }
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
        for method in &methods {
            let carried = self.carried(&method.output);
            let in_variants = carried.iter().map(|it| (it.clone(), None));
            for (ty, field) in self.yielded(&method.output).into_iter().chain(in_variants) {
                let takers = Vec::from_iter(methods.iter().filter(|it| self.takes(it, &ty)));
                let is_candidate = self.is_plain(&ty)
                    || ty.def().is_some_and(|def| !self.index.has_lifetimes(def));
                if !is_candidate
                    || takers.is_empty()
                    || self.passes_on(method, &ty, field.as_deref()) && !carried.contains(&ty)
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

    fn issued(&self, ty: &Ty) -> Option<&Issued> {
        self.issued.iter().find(|it| is_same(&it.ty, ty))
    }

    /// Whether it is a handle that only getters give.
    pub(super) fn lacks_creator(&self, ty: &Ty) -> bool {
        self.issued(ty).is_some_and(|it| !it.has_creator)
    }

    pub(super) fn add_handles(&mut self) {
        for ty in Vec::from_iter(self.issued.iter().map(|it| it.ty.clone())) {
            let name = if ty.is("String") {
                "token".to_owned()
            } else if self.is_plain(&ty) {
                "id".to_owned()
            } else {
                self.variable_for(&ty)
            };
            if self.paths.can_name(&ty) {
                self.add_part(
                    &format!("{name}{}", if name.ends_with(['s', 'x']) { "es" } else { "s" }),
                    &ty,
                    Role::Handles,
                );
            }
        }
    }

    /// The rule for an argument that is a handle, or a reference to one.
    pub(super) fn handle(&mut self, argument: &Argument, ty: &Ty) -> Option<Result<Value, Reason>> {
        let own = if let Ty::Ref { to, .. } = ty { to } else { ty };
        let pick = |handles, access, or_drawn| {
            Some(Ok(Value::Pick { name: argument.name.clone(), handles, access, or_drawn }))
        };
        if self.is_plain(own) {
            let handles = self
                .part(Role::Handles, ty)
                .filter(|_| ends_in(&argument.name, &IDENTIFYING) && !argument.is_standalone)?;
            // A place in a list that no call can refuse must be one that the system gave.
            if ty.is("usize") && self.issued(ty).is_some_and(|it| !it.is_always_checked) {
                return pick(handles, Access::Place, None);
            }
            let inner = Argument { is_standalone: true, is_nested: true, ..argument.clone() };
            let new = self.argument(&inner, ty).ok()?;
            let new = self.with_limits(argument, ty, new, None);
            return pick(handles, Access::Clone, Some(Box::new(new)));
        }
        let Some(handles) = self.part(Role::Handles, own).filter(|_| !argument.is_standalone)
        else {
            // What a stub answers with, the system has not made.
            self.issued(own).filter(|_| !argument.is_answer)?;
            return Some(Err(format!(
                "takes a `{}`, which only another call should make",
                self.describe(own)
            )));
        };
        let is_ended =
            argument.ends_handles && self.issued(own).is_some_and(|it| !it.tolerates_stale);
        let access = match ty {
            Ty::Ref { is_mut: true, .. } => Access::Mutable,
            Ty::Ref { .. } if is_ended => return None,
            Ty::Ref { .. } => Access::Shared,
            _ if is_ended => Access::Take,
            _ if self.implements(own, "Copy") => Access::Place,
            _ if self.implements(own, "Clone") => Access::Clone,
            _ => Access::Take,
        };
        pick(handles, access, None)
    }

    /// Whether `method` may end what the handles that it is given stand for.
    pub(super) fn ends_handles(method: &Method) -> bool {
        has_word(&method.name, &ENDING) || method.name == "clone_from"
    }

    /// The handles that may all be stale after `method` of `part`, where a stale one is misuse.
    pub(super) fn handles_ended_by(&self, method: &Method, part: PartId) -> Vec<PartId> {
        let is_replaced = method.receiver == Receiver::Owned
            && self.moved_out(part) == Value::Part(part, Access::Take);
        let is_ending = matches!(method.receiver, Receiver::Mutable | Receiver::Owned)
            && Self::ends_handles(method);
        let ended = self.issued.iter().filter(|it| {
            !it.tolerates_stale
                && (is_replaced
                    || is_ending
                        && (!self.takes(method, &it.ty) || has_word(&method.name, &SPREADING)))
        });
        ended
            .filter_map(|it| self.part(Role::Handles, &it.ty))
            .filter(|_| self.plan.part(part).role == Role::Core)
            .collect()
    }

    /// The rule for a result of `method` that is a handle, or has one in a field.
    pub(super) fn keeping(&mut self, ty: &Ty, method: &Method) -> Option<Handling> {
        for (found, field) in self
            .yielded(ty)
            .into_iter()
            .filter(|_| !matches!(ty, Ty::Tuple(_)) && ty.standard().1.is_empty())
        {
            let Some(handles) = self.part(Role::Handles, &found) else { continue };
            let (has_creator, tolerates_stale) = self
                .issued(&found)
                .map_or((false, true), |it| (it.has_creator, it.tolerates_stale));
            let is_seen_again = field.is_none()
                && tolerates_stale
                && self.is_opaque(&found)
                && !self.is_plain(&found);
            let is_shown = field.is_some() || self.is_plain(&found);
            // As `from_index(7)` does.
            let is_made_up = method.receiver == Receiver::Shared
                && has_word(&method.name, &["from"])
                && method.inputs.iter().all(|it| it.1.is_integer());
            // A list in a hash order would make each pick another handle in each run.
            let is_shuffled =
                method.output.has(&|it| it.is("Vec")) && self.is_hashed(&Ty::of(self.subject));
            // A second copy would still be there once the first has been ended.
            let is_copy = may_repeat(method)
                && self.issued(&found).is_some_and(|it| {
                    it.is_made_by_change && (is_shuffled || !is_shown && !it.tolerates_stale)
                });
            if is_made_up || is_copy {
                return None;
            }
            if !has_creator
                || is_seen_again
                || self.creates(method, &found)
                    && !(self.is_plain(&found)
                        && field.is_some()
                        && self.passes_on(method, &found, field.as_deref()))
            {
                return Some(if is_shown {
                    Handling::ShowAndKeep(handles, field)
                } else {
                    Handling::Keep(handles)
                });
            }
        }
        None
    }

    /// The arms for the methods of a handle that take the system, as in `node.append(child, &mut arena)`.
    pub(super) fn arms_of_handles(&mut self, handles: PartId) -> Vec<Arm> {
        let ty = self.plan.part(handles).ty.clone();
        let (prefix, mut arms) = (self.describe(&ty), Vec::new());
        for member in self
            .members(&ty)
            .iter()
            .filter(|it| it.of_trait.is_none() && it.method.receiver != Receiver::None)
        {
            let is_core = |it: &&(String, Ty)| matches!(&it.1, Ty::Ref { to, .. } if to.def() == Some(self.subject) || self.part(Role::Core, to).is_some());
            // With a second system, a handle would be used in one that did not make it.
            if member.method.inputs.iter().filter(is_core).count() != 1 {
                continue;
            }
            let arm = self.arm(member, &prefix, &|planner| {
                let argument = Argument {
                    name: planner.noun(&ty),
                    ends_handles: Self::ends_handles(&member.method),
                    ..Argument::default()
                };
                let receiver = planner.argument(&argument, &ty)?;
                let called = planner.call(
                    Target::Method(receiver),
                    member,
                    &Argument { may_borrow_core: true, ..Argument::default() },
                )?;
                let ends_others = argument.ends_handles
                    && has_word(&member.method.name, &SPREADING)
                    && planner.issued(&ty).is_some_and(|it| !it.tolerates_stale);
                let resets =
                    Vec::from_iter(planner.part(Role::Handles, &ty).filter(|_| ends_others));
                Ok(Step { resets, ..planner.step_of(called, member, None) })
            });
            arms.push(Arm { is_owed: false, ..arm });
        }
        arms
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn an_id_is_picked_though_it_could_be_built_and_money_is_built_though_it_is_returned() {
        driver(
            "#[derive(Clone, Copy)] pub struct OrderId(pub u64); #[derive(Clone, Copy)] pub struct Money(pub i32);
            #[derive(Clone, Copy)] pub struct CustomerId(pub u8); pub struct Order { pub id: OrderId, pub customer: CustomerId }
            #[derive(Default)] pub struct Subject;
            impl Subject {
                pub fn place(&mut self, customer: CustomerId, total: Money) -> OrderId { OrderId(1) }
                pub fn pay(&mut self, id: OrderId) -> Option<Money> { Some(Money(1)) }
                pub fn get(&self, id: OrderId) -> Option<Order> { None }
            }",
        )
        .has(&["order_ids.add(subject.place(CustomerId(customer), Money(total)))", "subject.pay(*order_ids.get(id)?)", "subject.get(*order_ids.get(id)?)"]);
    }

    #[test]
    fn a_handle_is_never_forged_and_is_gone_once_it_is_freed() {
        driver(
            "#[derive(Clone, Copy)] pub struct Slot(u32); pub struct Allocation { pub id: Slot, pub size: u8 }
            impl Slot { pub fn deserialize(bits: u32) -> Self { Self(bits) } }
            #[derive(Default)] pub struct Subject;
            impl Subject {
                pub fn allocate(&mut self) -> Option<Allocation> { Some(Allocation { id: Slot(0), size: 1 }) }
                pub fn deallocate(&mut self, slot: Slot) {}
                pub fn update(&mut self, size: u8) -> Slot { Slot(0) }
                pub fn clear(&mut self) {}
                pub fn clone_from(&mut self, other: &Self) {}
            }",
        )
        .has(&["slots.add(it.id)", "subject.deallocate(slots.take(slot)?)", "*slots = Default::default(); reply!(subject.clear())", "*slots = Default::default(); reply!(subject.clone_from("])
        .lacks(&["deserialize", "slots.add(subject.update("]);
    }

    #[test]
    fn a_token_that_is_a_plain_string_is_picked_or_drawn() {
        driver(
            "#[derive(Default)] pub struct Subject;
            impl Subject { pub fn log_in(&mut self, user: &str) -> String { String::new() } pub fn check(&self, token: &str) -> bool { true } }",
        )
        .has(&["Check(PickOr<String>)", "LogIn(String)", "tokens.add("]);
    }

    #[test]
    fn a_place_that_no_call_checks_is_picked_and_a_list_in_a_hash_order_is_not_kept() {
        driver(
            "#[derive(Default)] pub struct Subject(std::collections::HashMap<usize, u8>);
            impl Subject {
                pub fn hire(&mut self) -> usize { 0 } pub fn grade(&self, id: usize) -> u8 { 0 }
                pub fn add(&mut self) -> NoteId { NoteId(0) } pub fn has(&self, id: NoteId) -> bool { true }
                pub fn notes(&self) -> Vec<NoteId> { vec![NoteId(0)] }
            }
            #[derive(Clone, Copy, Debug)] pub struct NoteId(u8);",
        )
        .has(&["subject.grade(*ids.get(id)?)", "reply!(subject.notes())"]);
    }

    #[test]
    fn a_new_uuid_is_kept_though_its_creator_takes_another() {
        let source = |output: &str| {
            format!(
                "use uuid::Uuid; #[derive(Debug)] pub struct Order {{ pub customer_id: Uuid, pub id: Uuid }}
                #[derive(Default)] pub struct Subject;
                impl Subject {{
                    pub fn place(&mut self, customer_id: Uuid) -> {output} {{ loop {{}} }}
                    pub fn cancel(&mut self, order_id: Uuid) -> Option<Order> {{ None }}
                }}"
            )
        };
        driver(&source("Uuid")).has(&["Cancel(PickOr<u8>)", "ids.add(it.clone())"]);
        driver(&source("Order")).has(&["ids.add(it.id.clone())"]).lacks(&["it.customer_id"]);
    }

    #[test]
    fn a_value_that_only_callers_make_is_built_though_it_is_given_back() {
        driver(
            "#[derive(Clone, Debug, Default)] pub struct CustomerId(u64); #[derive(Clone, Debug)] pub struct User(u8);
            #[derive(Clone, Debug)] pub struct Order { pub customer_id: CustomerId }
            #[derive(Default)] pub struct UserBuilder(u8); impl UserBuilder { pub fn build(self) -> User { User(self.0) } }
            #[derive(Clone, Default)] pub struct Subject(Vec<Order>, User);
            impl Subject {
                pub fn place(&mut self, customer: CustomerId) { self.0.push(Order { customer_id: customer.clone() }) }
                pub fn get(&self) -> Option<Order> { Some(self.0[0].clone()) }
                pub fn pay(&mut self) -> Option<Order> { self.0.pop() }
                pub fn save(&mut self, user: User) { self.1 = user }
                pub fn user(&self) -> Option<User> { Some(self.1.clone()) }
            }",
        )
        .has(&["CustomerId::default()", "UserBuilder::default().build()"])
        .lacks(&["Pick"]);
    }

    #[test]
    fn a_key_with_a_default_is_still_picked() {
        let source = "#[derive(Clone, Copy, Default)] pub struct Key(u32); #[derive(Default)] pub struct Subject;
            impl Subject { pub fn insert(&mut self) -> Key { other::next() } pub fn has(&self, key: Key) -> bool { true } }";
        driver(source).has(&["subject.has(*keys.get(key)?)"]);
        driver(&source.replace("Key", "Spur")).has(&["subject.has(*spurs.get(key)?)"]);
    }
}
