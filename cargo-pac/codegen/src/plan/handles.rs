//! Keeps the ids and tokens that calls return, and passes one of them where another call takes one.

use super::arguments::Argument;
use super::issued::{ENDING, may_repeat};
use super::naming::has_word;
use super::{Access, Arm, Handling, PartId, Planner, Reason, Role, Step, Target, Value};
use crate::api::{Method, Receiver, Ty};

/// A method that ends a handle, and has one of these in its name, ends others with it.
const SPREADING: [&str; 5] = ["children", "subtree", "descendants", "recursive", "all"];

impl Planner<'_> {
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
                .filter(|_| self.names_handle(&argument.name) && !argument.is_standalone)?;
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
                // The place at which it is kept would not tell which one a method has chosen.
                let is_chosen = !is_shown && !self.builds_anew(method, &found);
                let can_show = self.can_show(&found) && self.implements(&found, "Clone");
                return Some(if is_chosen && self.implements(&found, "PartialEq") {
                    Handling::Recognise(handles)
                } else if is_shown || is_chosen && can_show && has_creator {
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
    fn an_id_is_kept_if_the_only_method_that_makes_one_may_take_a_parent() {
        for (parent, picked) in [
            ("Option<NodeId>", "Option<Pick>"),
            ("Place<'_>", "&Handles<NodeId>) -> Option<Place<'_>>"),
        ] {
            driver(&format!(
                "#[derive(Clone, Debug, PartialEq)] pub struct NodeId(usize); pub enum Place<'a> {{ Root, Under(&'a NodeId) }}
                #[derive(Default)] pub struct Node(Option<NodeId>); #[derive(Default)] pub struct Subject(usize);
                impl Subject {{
                    pub fn insert(&mut self, node: Node, parent: {parent}) -> NodeId {{ self.0 += 1; NodeId(self.0) }}
                    pub fn has(&self, id: &NodeId) -> bool {{ id.0 < self.0 }}
                }}"
            ))
            .has(&["Has(Pick)", picked]);
        }
    }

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
    fn the_reply_tells_which_id_a_method_has_chosen() {
        let source = "#[derive(Clone, Copy, PartialEq)] pub struct JobId(u8);
            #[derive(Default)] pub struct Subject(Vec<JobId>);
            impl Subject {
                pub fn submit(&mut self) -> JobId { JobId(0) } pub fn cancel(&mut self, id: JobId) -> bool { true }
                pub fn dispatch(&mut self) -> Option<JobId> { self.0.pop() }
                pub fn oldest(&self) -> JobId { JobId(0) } pub fn waiting(&self) -> Vec<JobId> { self.0.clone() }
            }";
        driver(source).has(&[
            "job_ids.add(subject.submit())",
            "dispatch().map(|it| job_ids.find_or_add(it))",
            "job_ids.find_or_add(subject.oldest())",
            "into_iter().map(|it| job_ids.find_or_add(it))",
        ]);
        driver(&source.replace("PartialEq", "Debug"))
            .has(&["dispatch().map(|it| (job_ids.add(it), it))"]);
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
    fn a_code_is_picked_only_if_some_method_returns_one() {
        let source = "#[derive(Default)] pub struct Subject { code: u32, fee: u32 }
            #[derive(Clone, Copy)] pub struct ParcelId(u8);
            impl Subject {
                pub fn announce(&mut self) -> ParcelId { ParcelId(0) }
                pub fn deposit(&mut self, id: ParcelId) -> Option<u32> { Some(self.code) }
                pub fn collect(&mut self, id: ParcelId, code: u32) -> bool { true }
            }";
        driver(source).has(&["Collect(Pick, PickOr<u32>)", "ids.add(it)"]);
        driver(&source.replace("self.code", "self.fee")).has(&["Collect(Pick, u32)"]);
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
