//! Arguments that are references.

use super::Argument;
use crate::api::Ty;
use crate::plan::{Access, Planner, Reason, Role, Setting, Value};

/// The type that owns what a reference to `ty` refers to.
pub fn owned(ty: &Ty) -> Ty {
    match ty {
        Ty::Slice(item) => Ty::vec((**item).clone()),
        _ if ty.is("str") => Ty::foreign("String", []),
        _ if ty.is("Path") => Ty::foreign("std::path::PathBuf", []),
        _ if ty.is("OsStr") => Ty::foreign("std::ffi::OsString", []),
        _ => ty.clone(),
    }
}

/// An empty buffer of this type, with more room than any one item takes.
fn with_room(ty: &Ty) -> Option<Value> {
    let template = match ty {
        Ty::Slice(item) if item.is_integer() => "vec![0; $0]",
        _ if ty.is("str") => "\" \".repeat($0)",
        _ if ty.is("String") => "String::with_capacity($0)",
        _ if ty.is("Vec") => "Vec::with_capacity($0)",
        _ => return None,
    };
    let room = Value::drawn("room", Ty::foreign("usize", []), Setting::Range("16..=64".to_owned()));
    Some(Value::code(template, [room]))
}

impl Argument {
    /// Whether `ty` is a reference that must outlive the step.
    pub(super) fn must_last(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Ref { lifetime, .. } if self.lasts || lifetime.as_ref().is_some_and(|it| it == "'static" || self.lasting.contains(it)))
    }
}

impl Planner<'_> {
    pub(super) fn reference(
        &mut self,
        argument: &Argument,
        ty: &Ty,
    ) -> Option<Result<Value, Reason>> {
        let Ty::Ref { is_mut, to, .. } = ty else { return None };
        let is_reached = |role: &Role| match role {
            _ if argument.is_standalone || argument.is_nested => false,
            Role::Core => argument.may_borrow_core,
            Role::Spare => self.nesting == 0,
            _ => true,
        };
        if let Some(part) = [Role::Core, Role::Spare, Role::Lent]
            .iter()
            .filter(|it| is_reached(it))
            .find_map(|&role| self.part(role, to))
        {
            return Some(Ok(Value::Part(
                part,
                if *is_mut { Access::Mutable } else { Access::Shared },
            )));
        }
        if let Some(value) = self.constants(argument, ty) {
            return Some(Ok(value));
        }
        // The owner of a temporary lives as long as the reference, so what is inside it need not last.
        let roomy = with_room(to).filter(|_| *is_mut && argument.needs_room);
        let pointer = if !is_mut && self.is_opaque(to) { self.pointer_to(to) } else { None };
        let owner = pointer.unwrap_or_else(|| owned(to));
        Some(roomy.map_or_else(|| self.argument(argument, &owner), Ok).map(|value| {
            match (argument.must_last(ty), is_mut) {
                (true, _) if to.is("str") || matches!(**to, Ty::Slice(_)) => {
                    Value::code(if *is_mut { "$0.leak()" } else { "&*$0.leak()" }, [value])
                }
                (true, _) => Value::code("Box::leak(Box::new($0))", [value]),
                // A generic function, such as `try_from`, does not take a `&String` for a `&str`.
                (false, false)
                    if self.attempt > 0 && (to.is("str") || matches!(**to, Ty::Slice(_))) =>
                {
                    Value::code("&$0[..]", [value])
                }
                (false, false) => Value::code("&$0", [value]),
                (false, true) => {
                    let is_shown = self.attempt < 2
                        && !matches!(value, Value::Stub(_))
                        && !argument.is_nested
                        && self.can_show(to);
                    Value::Variable {
                        name: argument.name.clone(),
                        value: Box::new(value),
                        is_shown,
                    }
                }
            }
        }))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{call, driver};

    #[test]
    fn what_a_call_writes_to_is_part_of_the_reply() {
        call("", "into: &mut [u8]")
            .has(&["Op::Call(mut into) => { subject.call(&mut into); reply!(into) }"]);
    }

    #[test]
    fn a_reference_that_the_system_keeps_is_leaked() {
        driver("pub struct Subject<'a>(&'a [u8]); impl<'a> Subject<'a> { pub fn new(bytes: &'a [u8]) -> Self { Self(bytes) } }")
            .has(&["Subject::new(&*bytes.leak())"]);
    }

    #[test]
    fn a_buffer_has_room_if_the_docs_ask_for_that() {
        driver(
            "/// The output buffer must have at least 4 bytes of space.
            #[derive(Default)] pub struct Subject; impl Subject { pub fn decode(&mut self, into: &mut String) {} }",
        )
        .has(&["Decode(#[action(range = 16..=64)] usize)", "let mut into = String::with_capacity(room);"]);
    }
}
