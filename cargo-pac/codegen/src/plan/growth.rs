//! Keeps a sequence from doubling a value again and again, which would use up all memory.

use super::{Access, Handling, Planner, Role, Step, Value};
use crate::api::{Effect, Growth, Receiver, Ty};

const LARGEST_DOUBLED: usize = 4_096;
const MOST_DOUBLINGS: usize = 8;
const MOST_MULTIPLICATIONS: usize = 2;
/// A method with one of these in its name may multiply the size of its own value.
const MULTIPLYING: [&str; 5] = ["grow", "double", "within", "repeat", "duplicate"];
/// A method with one of these in its name may add a second value's items to those that are there.
const JOINING: [&str; 7] = ["add", "append", "concat", "extend", "insert", "merge", "push"];

impl Planner<'_> {
    /// Has each such step skipped once the value is large. Where the type does not say how large the data is, the
    /// steps are counted.
    pub(super) fn limit_growth(&mut self, ty: &Ty) {
        let (Some(main), spare, members) =
            (self.part(Role::Core, ty), self.part(Role::Spare, ty), self.members(ty))
        else {
            return;
        };
        let size = |names: &[&str]| {
            let mut getters = members
                .iter()
                .map(|it| &it.method)
                .filter(|it| it.receiver == Receiver::Shared && it.inputs.is_empty());
            let getter = getters
                .find(|it| names.contains(&&*it.name) && it.output.is_integer() && it.is_owed())?;
            Some(Value::code(
                format!("$0.{}() <= {LARGEST_DOUBLED}", getter.name),
                [Value::Part(main, Access::Receiver)],
            ))
        };
        let (length, capacity) = (size(&["len", "len_bytes"]), size(&["cap", "capacity"]));
        let mut writers = Vec::from_iter(members.iter().map(|it| &it.method));
        writers.retain(|it| {
            it.receiver != Receiver::Shared
                || self.graph.reach(it).effects.contains(&Effect::WritesShared)
        });
        let copies = self.index.self_copies(writers.into_iter());
        let counted = |most: usize| {
            Some(Value::code(format!("@[pac_runtime::drive::times_before]() < {most}"), []))
        };
        let changes = |step: &Step| {
            step.mutates
                || matches!(step.handling, Handling::Store { .. })
                || step.value.parts().iter().any(|it| matches!(it, Value::Part(_, Access::Place)))
        };
        for nth in 0..self.plan.arms().len() {
            let arm = &self.plan.arms()[nth];
            let has = |words: &[&str]| arm.method.split('_').any(|word| words.contains(&word));
            let growth = copies.get(&*arm.method);
            let Some(step) = arm.steps.front().filter(|it| changes(it) || growth.is_some()) else {
                continue;
            };
            let mut uses_spare = false;
            self.plan.visit(&step.value, &mut |part| {
                uses_spare |= matches!(part, Value::Part(part, _) if Some(*part) == spare)
            });
            let limit = match () {
                () if has(&MULTIPLYING) && step.value.field_count() == 0 || has(&["factor"]) => {
                    capacity.clone().or(length.clone())
                }
                () if has(&JOINING)
                    && uses_spare
                    && length.is_none()
                    && self.index.holds_any(ty, &["Vec", "String"]) =>
                {
                    counted(MOST_DOUBLINGS)
                }
                () if has(&MULTIPLYING[2..]) || has(&JOINING) && uses_spare => length.clone(),
                () => None,
            };
            let limit = limit.or_else(|| match growth? {
                Growth::Doubles => counted(MOST_DOUBLINGS),
                Growth::Multiplies => counted(MOST_MULTIPLICATIONS),
            });
            self.plan.sets[0].arms[nth].steps.iter_mut().for_each(|it| it.limit.clone_from(&limit));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn a_step_that_may_double_the_value_is_skipped_once_that_is_large() {
        driver(
            "#[derive(Default)] pub struct Subject(Vec<u8>);
            impl Subject {
                pub fn len(&self) -> usize { 0 } pub fn capacity(&self) -> usize { 0 } pub fn push(&mut self, item: u8) {}
                pub fn grow(&mut self) {} pub fn extend_from(&mut self, other: &Self) {}
            }",
        )
        .has(&[
            "Op::Grow => { require(subject.capacity() <= 4096)?;",
            "Op::ExtendFrom => { require(subject.len() <= 4096)?;",
            "Op::Push(item) => reply!(",
        ]);
    }

    #[test]
    fn with_no_length_such_steps_are_counted() {
        driver("#[derive(Default)] pub struct Subject(Vec<u8>); impl Subject { pub fn append(&mut self, other: &Self) {} }")
            .has(&["Op::Append => { require(times_before() < 8)?;"]);
    }

    #[test]
    fn so_are_steps_that_add_the_values_own_data_to_it() {
        driver(
            "#[derive(Default)] pub struct Subject { text: String, clipboard: String }
            impl Subject {
                pub fn copy(&mut self) { self.clipboard = self.text.clone() }
                pub fn paste(&mut self) { self.text.push_str(&self.clipboard) }
                pub fn swap(&mut self, old: &str, new: &str) { self.text = self.text.replace(old, new) }
            }",
        )
        .has(&["Op::Copy => reply!(", "Op::Paste => { require(times_before() < 8)?;", "require(times_before() < 2)?;"]);
    }
}
