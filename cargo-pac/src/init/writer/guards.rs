//! Actions on what a call lends, such as an entry or a transaction.

use super::{Draft, Part, Role, Writer};
use crate::api::{Name, Ty};
use crate::init::plan::{Arm, Call, Guard, Usage};
use heck::ToSnakeCase;
use syn::{Fields, Item};

/// An entry's variants are guards too.
const DEEPEST_GUARD: usize = 2;

impl Writer<'_> {
    /// A call of the function that takes further actions on `code`, if that borrows from the system.
    pub(super) fn guarded(&mut self, draft: &mut Draft, code: &str, ty: &Ty) -> Option<String> {
        let def = ty.def().filter(|&def| !self.index.generics(def).lifetimes.is_empty())?;
        let is_other = self.as_iterator(ty).is_some() || self.part(Role::Core, ty).is_some();
        if is_other || draft.attempt > 1 || self.nesting == DEEPEST_GUARD {
            return None;
        }
        let known = self.guards.iter().position(|known| known.def() == Some(def));
        let nth = match known {
            Some(nth) => Some(nth).filter(|&nth| !self.plan.guards[nth].arms.is_empty())?,
            None => self.add_guard(ty)?,
        };
        let Guard { op, function, others, usage, .. } = &self.plan.guards[nth];
        let lent = self.parts.iter().filter(|part| others.contains(&format!(", {}:", part.name)));
        let lent: String = lent.map(|part| format!(", {}", part.name)).collect();
        if *usage == Usage::Several {
            let then = self.field(draft, "then", format!("Vec<{op}>"));
            return Some(format!("{function}({code}{lent}, {then})"));
        }
        draft.call.can_refuse |= self.plan.guards[nth]
            .arms
            .iter()
            .flat_map(|arm| arm.calls.front())
            .any(|it| it.can_refuse);
        Some(format!("{function}({code}{lent}, {})", self.field(draft, "then", op.clone())))
    }

    fn add_guard(&mut self, ty: &Ty) -> Option<usize> {
        let (def, written) = (ty.def()?, self.write(ty, "'_").ok()?);
        let (name, nth) = (self.index.name(def), self.guards.len());
        let (op, function) = (
            self.free_name(&format!("{name}Op")),
            self.free_name(&format!("use_{}", name.to_snake_case())),
        );
        let lent: Vec<Part> = self
            .parts
            .iter()
            .filter(|part| part.role == Role::Lent && part.ty != Ty::Pointer)
            .cloned()
            .collect();
        // Its function is lent these, and has no other part of the system.
        let outer = std::mem::replace(&mut self.parts, lent.clone());
        let binding = self.free_name(&self.noun(ty));
        self.guards.push(ty.clone());
        self.plan.guards.push(Guard {
            op,
            function,
            binding: binding.clone(),
            ty: written.clone(),
            others: String::new(),
            usage: Usage::Once,
            arms: Vec::new(),
        });
        let part = Part {
            name: binding.clone(),
            place: binding.clone(),
            ty: ty.clone(),
            written,
            role: Role::Lent,
        };
        self.parts.push(Part { ty: Ty::Pointer, ..part.clone() });
        self.nesting += 1;
        let mut arms = self.variant_arms(&part);
        arms.extend(self.arms_of(&part, ""));
        self.nesting -= 1;
        self.parts = outer;
        if arms.iter().all(|arm| arm.calls.is_empty()) {
            return None;
        }
        // What one action sets up, as in a transaction, only a later one shows.
        if self.nesting == 0 && arms.iter().flat_map(|arm| &arm.calls).any(|call| call.mutates) {
            self.plan.guards[nth].usage = Usage::Several;
            for call in arms.iter_mut().flat_map(|arm| &mut arm.calls).filter(|it| it.consumes) {
                call.body = format!("return joined(replies, {})", call.body);
            }
        } else {
            let drop = Call { body: "reply!(())".to_owned(), ..Call::default() };
            arms.push(Arm { variant: "Drop".to_owned(), calls: [drop].into(), ..Arm::default() });
        }
        super::arms::make_unique(&mut arms, &[]);
        let is_used = |part: &&Part| {
            arms.iter().flat_map(|arm| &arm.calls).any(|call| call.mentions().contains(&part.name))
        };
        let others = lent
            .iter()
            .filter(is_used)
            .map(|part| format!(", {}: &mut {}", part.name, part.written))
            .collect();
        (self.plan.guards[nth].others, self.plan.guards[nth].arms) = (others, arms);
        Some(nth)
    }

    /// For an enum such as an entry: one for each variant that holds a guard.
    fn variant_arms(&mut self, part: &Part) -> Vec<Arm> {
        let (Ty::Named(name @ Name::Def(def), args), mut arms) = (&part.ty, Vec::new()) else {
            return Vec::new();
        };
        let (Item::Enum(item), Ok(path)) = (self.index.item(*def), self.path(name)) else {
            return arms;
        };
        for variant in &item.variants {
            let Fields::Unnamed(fields) = &variant.fields else { continue };
            let Some(field) = fields.unnamed.first().filter(|_| fields.unnamed.len() == 1) else {
                continue;
            };
            let (ty, mut draft) = (
                self.index
                    .type_in(*def, &field.ty)
                    .substitute(&self.index.generics(*def).given(args)),
                Draft::default(),
            );
            let Ok(used) = self.reply(&mut draft, "it", &ty) else { continue };
            let body = format!(
                "match {} {{ {path}::{}(it) => {used}, _ => reply!(false) }}",
                part.name, variant.ident
            );
            let calls = [Call { body, can_refuse: true, consumes: true, ..draft.call }].into();
            arms.push(Arm { variant: variant.ident.to_string(), calls, ..Arm::default() });
        }
        arms
    }
}
