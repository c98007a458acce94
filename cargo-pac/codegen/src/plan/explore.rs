//! Further actions on what a call returns, such as an entry, a transaction, a cursor or a screen.

use super::{
    Access, ActionSet, Arm, Handling, PartId, Planner, Role, SetId, Step, Usage, Value, Wrapper,
    make_unique,
};
use crate::api::{DefId, Method, Receiver, Style, Ty};

/// An entry's variants are explored too.
const DEEPEST_RESULT: usize = 2;

impl Planner<'_> {
    /// Whether it is of the code under test, and not of a crate that this code only uses.
    pub(super) fn is_under_test(&self, def: DefId) -> bool {
        def.0 == self.subject.0 || self.index.source(def.0).is_expanded
    }

    /// Whether the code under test defines `ty`.
    pub(super) fn is_tested_type(&self, ty: &Ty) -> bool {
        ty.def().is_some_and(|def| self.is_under_test(def))
    }

    /// The rule for a result of `method` whose own methods show more than its text does.
    pub(super) fn exploring(&mut self, result: &Ty, method: &Method) -> Option<Handling> {
        let ty = result.unwrapped().erased();
        let own = ty.without_refs();
        let def = own.def().filter(|&def| self.is_under_test(def))?;
        let is_other = self.as_iterator(own).is_some()
            || self.part(Role::Core, own).is_some()
            || self.part(Role::Handles, own).is_some();
        if is_other
            || self.attempt > 1
            || self.nesting == DEEPEST_RESULT
            // The arm with a plain range explores it. To do so for each kind of range would multiply the actions.
            || self.range_type != "Range"
            || !self.paths.can_name(&ty)
            || self.keeping(own, method).is_some()
        {
            return None;
        }
        let is_lent = self.index.has_lifetimes(def);
        if !is_lent && !self.has_more_to_show(own) {
            return None;
        }
        // An item that was looked up is small, and a whole screen is not.
        let shows = !is_lent && self.can_show(own) && (*own == ty || !method.inputs.is_empty());
        let is_its = |set: &ActionSet| {
            set.usage != Usage::Setting && set.local.is_some_and(|it| self.plan.part(it).ty == ty)
        };
        let known = self.plan.sets.iter().position(is_its).map(SetId);
        let set = known.unwrap_or_else(|| self.add_set(&ty, is_lent, shows));
        // One that is still being planned has no arms yet, so no function calls itself.
        let has_steps = self.plan.sets[set.0].steps().next().is_some();
        has_steps.then(|| Handling::Explore(set, Wrapper::of(result)))
    }

    /// Whether a value that borrows nothing has methods that its `Debug` text can't stand for.
    fn has_more_to_show(&mut self, ty: &Ty) -> bool {
        let members = self.members(ty);
        let mut methods = members
            .iter()
            .filter(|it| it.known_trait().is_empty() && it.method.receiver != Receiver::None)
            .map(|it| &it.method);
        let is_plain_data = self.implements(ty, "Copy") || !self.is_opaque(ty);
        methods.any(|method| {
            let product = self.product(&method.output);
            let gives_handle = self.part(Role::Handles, &product).is_some()
                && (!method.is_getter() || self.lacks_creator(&product));
            gives_handle
                || !self.can_show(ty) && !self.index.is_enum(ty)
                || !is_plain_data && !method.is_getter()
        })
    }

    fn add_set(&mut self, ty: &Ty, is_lent: bool, shows: bool) -> SetId {
        let (local, set) =
            (self.add_part(&self.noun(ty), ty, Role::Local), SetId(self.plan.sets.len()));
        self.plan.sets.push(ActionSet { usage: Usage::Once, local: Some(local), arms: Vec::new() });
        self.nesting += 1;
        let mut arms = self.variant_arms(local);
        arms.extend(self.arms_of(local, ""));
        self.nesting -= 1;
        let steps = || arms.iter().flat_map(|arm| &arm.steps);
        // What one action sets up, as in a transaction, only a later one shows.
        let can_go_on = steps().any(|it| !it.consumes);
        let usage = match can_go_on && (shows || self.nesting == 0 && steps().any(|it| it.mutates))
        {
            true => Usage::Several { shows },
            false => Usage::Once,
        };
        if usage == Usage::Once && is_lent && steps().next().is_some() {
            arms.push(Arm::plain("Drop", Step::of(Value::code("()", []))));
        }
        if usage == Usage::Once && shows && !arms.is_empty() {
            arms.insert(0, Arm::plain("Show", Step::of(Value::Part(local, Access::Receiver))));
        }
        make_unique(&mut arms, &[]);
        self.plan.sets[set.0] = ActionSet { usage, local: Some(local), arms };
        set
    }

    /// For an enum such as an entry: one for each variant that holds something to explore.
    fn variant_arms(&mut self, local: PartId) -> Vec<Arm> {
        let (ty, mut arms) = (self.plan.part(local).ty.clone(), Vec::new());
        let Some(any) = ty
            .def()
            .and_then(|def| self.index.methods(def).into_iter().next())
            .or_else(|| self.index.methods(self.subject).into_iter().next())
        else {
            return arms;
        };
        for variant in self.index.variants(&ty) {
            let (Some(name), [field], Style::Numbered) =
                (&variant.name, &variant.fields[..], variant.style)
            else {
                continue;
            };
            let held = Ty::foreign("Option", [field.ty.clone()]);
            let value = Value::Held(local, name.clone());
            let step = Step {
                handling: self.handling(&held, &any),
                can_refuse: true,
                consumes: true,
                ..Step::of(value)
            };
            arms.push(Arm::plain(name, step));
        }
        arms
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn a_result_with_methods_of_its_own_is_explored_and_a_record_is_shown() {
        driver(
            "#[derive(Debug, Default)] pub struct Screen(u8); #[derive(Debug)] pub struct Record(u8); pub struct Cursor<'s>(&'s mut u8);
            impl Screen { pub fn cell(&self, row: u8) -> Option<u8> { None } pub fn wipe(&mut self) {} }
            impl Record { pub fn size(&self) -> u8 { self.0 } }
            impl Cursor<'_> { pub fn advance(&mut self) {} pub fn finish(self) {} }
            #[derive(Default)] pub struct Subject(Screen);
            impl Subject {
                pub fn screen(&self) -> &Screen { &self.0 }
                pub fn record(&self) -> Record { Record(0) }
                pub fn cursor(&mut self) -> Option<Cursor<'_>> { None }
            }",
        )
        .has(&[
            "use_screen(subject.screen(), then)",
            "ScreenOp::Cell(row) => reply!(screen.cell(row))",
            "reply!(subject.record())",
            "Cursor(Vec<CursorOp>)",
            "CursorOp::Finish => return joined(replies, reply!(cursor.finish()))",
        ])
        .lacks(&["wipe"]);
    }

    #[test]
    fn a_handle_may_come_from_a_method_of_a_result() {
        driver(
            "#[derive(Debug)] pub struct Reading { pub value: u8 } pub struct AddCtx { pub dot: u8 }
            impl Reading { pub fn derive(self, actor: u8) -> AddCtx { AddCtx { dot: actor } } }
            #[derive(Default)] pub struct Subject;
            impl Subject { pub fn read(&self) -> Reading { Reading { value: 0 } } pub fn add(&mut self, ctx: AddCtx) {} }",
        )
        .has(&["use_reading(subject.read(), add_ctxes, then)", "add_ctxes.add(reading.derive(actor))", "subject.add(add_ctxes.take(ctx)?)"]);
    }

    #[test]
    fn an_id_that_only_a_getter_gives_is_kept() {
        let source = "#[derive(Clone, Copy, Debug)] pub struct Serial(u64); #[derive(Debug)] pub struct Order(ID);
            impl Serial { pub fn new() -> Self { Self(0) } } impl Order { pub fn id(&self) -> ID { self.0 } }
            #[derive(Default)] pub struct Subject;
            impl Subject { pub fn place(&mut self) -> Order { Order(ID::new()) } pub fn cancel(&mut self, id: ID) {} }";
        driver(&source.replace("ID", "Serial")).has(&["serials.add(order.id())"]);
        driver(&source.replace("ID", "uuid::Uuid")).has(&["order.id(); (ids.add(it.clone()), it)"]);
    }
}
