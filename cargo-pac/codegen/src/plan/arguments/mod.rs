//! Where each argument comes from. A kind of argument is one rule, and the first rule that applies decides.

mod closures;
mod containers;
mod domain;
mod numbers;
mod outside;
mod references;
mod well_known;

pub use domain::Key;
pub use numbers::{is_drawn, is_size};
pub use outside::{is_folder_argument, is_path};
pub use references::owned;

use super::{Planner, Reason, Role, Value};
use crate::api::{Effects, Name, NumberUse, Ty};

/// What is known of an argument, besides its type.
#[derive(Clone, Default, PartialEq)]
pub struct Argument {
    /// That of its parameter or field. An action's own call is no argument, and has none.
    pub name: String,
    pub number_use: NumberUse,
    /// It is one of several sizes, which may be multiplied.
    pub has_several_sizes: bool,
    /// Texts that it is likely to accept.
    pub examples: Vec<String>,
    /// The least and the greatest number that the docs allow.
    pub range: Option<(u64, u64)>,
    /// A reference with one of these lifetimes must last as long as the system.
    pub lasting: Vec<String>,
    /// Every reference in it must last, since it outlives the code that builds it.
    pub lasts: bool,
    /// The effects of the calls that it is for.
    pub effects: Effects,
    /// It is inside one of the user's types.
    pub is_domain: bool,
    /// It is inside a container or a mirror, where nothing can be awaited.
    pub is_nested: bool,
    /// It is drawn inside a container, where a field's `values` can't reach it.
    pub is_item: bool,
    /// It is built where the system's parts are out of reach.
    pub is_standalone: bool,
    /// It is for a call that makes the system.
    pub is_for_start: bool,
    /// It is what a stub answers with.
    pub is_answer: bool,
    /// It is a factory or a builder, whose method makes the value that is wanted.
    pub is_factory: bool,
    /// The call is awaited, so a time in it may be waited for, in many short sleeps.
    pub is_for_waiting: bool,
    /// The call inserts something.
    pub is_for_insertion: bool,
    /// If it is a buffer to write to, the docs ask for some room in it.
    pub needs_room: bool,
    /// The call may end what a handle stands for.
    pub ends_handles: bool,
    /// The call is not on the system, so it can be lent that.
    pub may_borrow_core: bool,
}

impl Argument {
    /// For a value that this argument is built from: only what holds of the whole place stays.
    pub fn inner(&self) -> Self {
        let Self {
            lasts,
            is_domain,
            is_nested,
            is_item,
            is_standalone,
            is_for_start,
            is_answer,
            ..
        } = *self;
        let effects = self.effects.clone();
        Self {
            lasts,
            effects,
            is_domain,
            is_nested,
            is_item,
            is_standalone,
            is_for_start,
            is_answer,
            ..Self::default()
        }
    }

    pub fn answer() -> Self {
        let name = "answer".to_owned();
        Self {
            name,
            lasts: true,
            is_domain: true,
            is_nested: true,
            is_standalone: true,
            is_answer: true,
            ..Self::default()
        }
    }

    /// The same argument, inside a container.
    fn item(&self) -> Self {
        Self { is_nested: true, is_item: true, ..self.clone() }
    }
}

/// Gives a value for the types that it knows, or the reason why a driver can have none.
type Rule = fn(&mut Planner, &Argument, &Ty) -> Option<Result<Value, Reason>>;

const RULES: [Rule; 11] = [
    |planner, argument, ty| planner.outside(argument, ty),
    |planner, argument, ty| planner.handle(argument, ty),
    |planner, argument, ty| planner.system_value(argument, ty),
    |planner, argument, ty| planner.drawn(argument, ty).map(Ok),
    |planner, argument, ty| planner.well_known(argument, ty),
    |planner, argument, ty| planner.reference(argument, ty),
    |planner, argument, ty| planner.made_pointer(argument, ty),
    |planner, argument, ty| planner.container(argument, ty),
    |planner, argument, ty| planner.closure(argument, ty),
    |planner, argument, ty| planner.implementation(argument, ty),
    |planner, argument, ty| planner.domain_value(argument, ty),
];

impl Planner<'_> {
    pub(super) fn argument(&mut self, argument: &Argument, ty: &Ty) -> Result<Value, Reason> {
        RULES.iter().find_map(|rule| rule(self, argument, ty)).unwrap_or_else(|| match ty {
            // The compiler will say whether it has a default.
            Ty::Named(Name::Foreign(_), _) => {
                Ok(constant(argument, Value::code("Default::default()", [])))
            }
            Ty::Pointer => Err("involves a raw pointer".to_owned()),
            _ => Err(format!("no type was found for `{}`", argument.name)),
        })
    }

    /// The rule for a second value of the system's own type.
    fn system_value(&mut self, argument: &Argument, ty: &Ty) -> Option<Result<Value, Reason>> {
        let core = self.part(Role::Core, ty)?;
        Some(
            match self.part(Role::Spare, ty).filter(|_| self.nesting == 0 && !argument.is_nested) {
                _ if argument.is_standalone => Err("takes a value of its own type".to_owned()),
                Some(spare) => Ok(self.moved_out(spare)),
                None => Ok(Value::Fresh(core)),
            },
        )
    }

    /// The rule for `impl Trait`, `dyn Trait`, and a type that the driver defines for a trait.
    fn implementation(&mut self, argument: &Argument, ty: &Ty) -> Option<Result<Value, Reason>> {
        match ty {
            Ty::Any(bounds) => {
                let chosen = self.meeting(bounds, self.attempt);
                Some(self.argument(argument, &chosen))
            }
            Ty::Named(Name::Stub(key), _) => Some(Ok(Value::Stub(*key))),
            _ => None,
        }
    }
}

fn constant(argument: &Argument, value: Value) -> Value {
    match argument.is_answer {
        true => value,
        false => Value::Constant { name: argument.name.clone(), value: Box::new(value) },
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::call;

    #[test]
    fn an_argument_with_only_one_value_is_said_to_be_constant() {
        let source = "#[derive(Default)] pub struct Limits(u8);";
        call(source, "limits: Limits")
            .has(&["subject.call(constant(\"limits\", Limits::default()))"]);
        call("", "client: other::Client")
            .has(&["subject.call(constant(\"client\", Default::default()))"]);
    }
}
