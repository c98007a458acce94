//! Closures as arguments.

use super::{Argument, is_drawn};
use crate::api::Ty;
use crate::plan::generics::CLOSURES;
use crate::plan::{Closure, ClosureBody, Planner, Reason, Value};

impl Planner<'_> {
    pub(super) fn closure(
        &mut self,
        argument: &Argument,
        ty: &Ty,
    ) -> Option<Result<Value, Reason>> {
        let Ty::Any(bounds) = ty else { return None };
        let bound = bounds.iter().find(|it| CLOSURES.contains(&it.name.word()))?;
        let (arity, output) =
            (bound.args.len(), bound.assoc("Output").cloned().unwrap_or(Ty::unit()));
        let is_move = argument.lasts || argument.is_for_start || self.attempt > 0;
        let looks = arity > 0 && self.attempt < 2 && bound.args.iter().all(|it| self.can_show(it));
        let changeable = bound
            .args
            .iter()
            .position(|it| matches!(it, Ty::Ref { is_mut: true, to, .. } if is_drawn(to)));
        let inner = |name: &str| Argument {
            name: name.to_owned(),
            lasts: true,
            is_nested: true,
            is_standalone: true,
            ..Argument::default()
        };
        let body = match changeable {
            _ if output.is("Ordering") && arity >= 2 => {
                Ok(ClosureBody::Compares { by_reference: matches!(bound.args[0], Ty::Ref { .. }) })
            }
            Some(nth) if output == Ty::unit() => self
                .argument(&inner("value"), bound.args[nth].without_refs())
                .map(|it| ClosureBody::Assigns(nth, it)),
            // What a set is to hold in place of a key must equal that key.
            _ if argument.is_for_insertion
                && matches!(&bound.args[..], [Ty::Ref { to, .. }] if **to == output) =>
            {
                Ok(ClosureBody::Copies)
            }
            _ if output == Ty::unit() && looks => Ok(ClosureBody::Logs),
            _ if looks => {
                let result = Argument { is_item: true, ..inner("result") };
                // Any number gives an `Ordering`.
                self.argument(&result, &output).map(|value| match output.is("Ordering") {
                    true => ClosureBody::Chooses(value),
                    false => ClosureBody::Chooses(self.with_limits(&result, &output, value, None)),
                })
            }
            _ => self.argument(&inner("result"), &output).map(ClosureBody::Gives),
        };
        Some(body.map(|body| Value::Closure(Box::new(Closure { arity, is_move, body }))))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::call;

    #[test]
    fn a_predicate_and_a_key_depend_on_their_arguments() {
        call("", "keep: impl Fn(&u8, &u8) -> bool").has(&["|a, b| choose::<bool>(salt, (a, b))"]);
        call("", "key: impl Fn(&u16) -> u8").has(&["|a| choose::<u8>(salt, a)"]);
    }

    #[test]
    fn a_closure_that_gives_nothing_changes_its_argument_or_logs_it() {
        call("", "change: impl FnOnce(&mut u16)").has(&["|a| *a = value"]);
        call("", "visit: impl FnMut(&u8)").has(&["|a| Stub::default().log(\"closure\", &[&a])"]);
    }

    #[test]
    fn what_is_inserted_for_a_key_equals_it() {
        let source = "#[derive(Default)] pub struct Subject; impl Subject { pub fn get_or_insert_with(&mut self, make: impl Fn(&u8) -> u8) {} }";
        crate::testing::driver(source).has(&["subject.get_or_insert_with(ToOwned::to_owned)"]);
    }
}
