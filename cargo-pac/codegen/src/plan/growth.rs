//! Keeps a sequence from doubling a value again and again, which would use up all memory or overflow a count.

use super::naming::has_word;
use super::{Access, PartId, Planner, Role, Step, Value};
use crate::api::{Effect, Growth, Method, Receiver, Ty};

const LARGEST_DOUBLED: usize = 4_096;
/// For the `Debug` text of a whole value, which is several times as long as its data.
const LONGEST_DOUBLED_TEXT: usize = 4 * LARGEST_DOUBLED;
const MOST_DOUBLINGS: usize = 8;
/// For a value that takes no more room as it grows. No user doubles a count until it overflows.
const MOST_DOUBLINGS_OF_A_COUNT: usize = 24;
const MOST_MULTIPLICATIONS: usize = 2;
const SEQUENCES: [&str; 4] = ["str", "String", "Vec", "VecDeque"];
/// A method with one of these in its name may multiply the capacity of its own value.
const GROWING: [&str; 2] = ["grow", "double"];
/// A method with one of these in its name may multiply the number of its items.
const REPEATING: [&str; 3] = ["within", "repeat", "duplicate"];
/// A method with one of these in its name may add a second value's items to those that are there.
const JOINING: [&str; 8] =
    ["add", "append", "combine", "concat", "extend", "insert", "merge", "push"];

impl Planner<'_> {
    /// Has each such step skipped once the value is large. A step is skipped by its count alone only if it adds
    /// the spare to a value whose size does not show: any other may be the type's main method, and its faults may take many calls.
    pub(super) fn limit_growth(&mut self, ty: &Ty) {
        let (Some(main), spare, members) =
            (self.part(Role::Core, ty), self.part(Role::Spare, ty), self.members(ty))
        else {
            return;
        };
        let getters = members.iter().map(|it| &it.method).filter(|it| it.is_getter());
        let size = |names: &[&str]| {
            let getter = (getters.clone())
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
        let is_small = self.is_small(main, getters).or(length.clone());
        let count = |most: usize| format!("@[pac_runtime::drive::times_before]() < {most}");
        // The first calls are not measured, which saves time, and lets a value that starts large make them.
        let count_or_size =
            |most| Some(Value::code(format!("{} || $0", count(most)), [is_small.clone()?]));
        // A summary, or a getter of some other field, may stay small while the spare's items are added.
        let shows_everything = self.can_show(ty) && !self.is_hand_written(ty, "Debug");
        let changes = |step: &Step| {
            step.mutates
                || step.handling.is_store()
                || step.value.parts().iter().any(|it| matches!(it, Value::Part(_, Access::Place)))
        };
        for nth in 0..self.plan.arms().len() {
            let arm = &self.plan.arms()[nth];
            let has = |words: &[&str]| has_word(&arm.method, words);
            let growth = copies.get(&*arm.method);
            let Some(step) = arm.steps.front().filter(|it| changes(it) || growth.is_some()) else {
                continue;
            };
            let uses_spare = self
                .plan
                .has(&step.value, |it| matches!(it, Value::Part(part, _) if Some(*part) == spare));
            let limit = match () {
                () if (has(&GROWING) || has(&REPEATING)) && step.value.field_count() == 0
                    || has(&["factor"]) =>
                {
                    capacity.clone().or(length.clone())
                }
                () if has(&JOINING)
                    && uses_spare
                    && length.is_none()
                    && self.index.holds_any(ty, &["Vec", "String"]) =>
                {
                    let by_size = count_or_size(MOST_DOUBLINGS).filter(|_| shows_everything);
                    by_size.or(Some(Value::code(count(MOST_DOUBLINGS), [])))
                }
                () if has(&REPEATING) || has(&JOINING) && uses_spare => length.clone(),
                () => None,
            };
            let limit = limit.or_else(|| match growth? {
                Growth::Doubles => count_or_size(MOST_DOUBLINGS),
                Growth::Multiplies => count_or_size(MOST_MULTIPLICATIONS),
            });
            let limit = limit.or_else(|| {
                (has(&JOINING) && uses_spare)
                    .then(|| Value::code(count(MOST_DOUBLINGS_OF_A_COUNT), []))
            });
            self.plan.arms_mut()[nth].steps.iter_mut().for_each(|it| it.limit.clone_from(&limit));
        }
    }

    /// The condition that `part` shows little data, by its `Debug` or by the texts and lists that its `getters` give.
    fn is_small<'m>(
        &mut self,
        part: PartId,
        getters: impl Iterator<Item = &'m Method>,
    ) -> Option<Value> {
        let value = [Value::Part(part, Access::Receiver)];
        if self.can_show(&self.plan.part(part).ty) {
            let template = format!("format!(\"{{:?}}\", $0).len() <= {LONGEST_DOUBLED_TEXT}");
            return Some(Value::code(template, value));
        }
        let only_shows_data = |it: &&Method| {
            let data = it.output.without_refs();
            (matches!(data, Ty::Slice(_)) || SEQUENCES.contains(&data.standard().0))
                && it.is_owed()
                && !it.is_async
                && self.graph.reach(it).effects.is_subset(&[Effect::Iterates].into())
        };
        let lengths = getters.filter(only_shows_data).map(|it| format!("$0.{}().len()", it.name));
        let sum = Vec::from_iter(lengths).join(" + ");
        (!sum.is_empty()).then(|| Value::code(format!("{sum} <= {LARGEST_DOUBLED}"), value))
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
    fn with_no_length_such_steps_go_by_the_size_that_shows_or_else_are_counted() {
        let joined = |derived: &str| {
            driver(&format!(
                "#[derive(Default, {derived})] pub struct Subject(Vec<u8>);
                impl Subject {{ pub fn append(&mut self, other: &Self) {{}} pub fn name(&self) -> &str {{ \"\" }} }}"
            ))
        };
        joined("Debug").has(&["require(times_before() < 8 || format!(\"{:?}\", subject).len()"]);
        joined("").has(&["Op::Append => { require(times_before() < 8)?;"]);
    }

    #[test]
    fn so_are_steps_that_add_the_values_own_data_to_it_but_never_by_their_count_alone() {
        let editor = |derived: &str, getter: &str| {
            driver(&format!(
                "#[derive(Default, {derived})] pub struct Subject {{ text: String, clipboard: String }}
                impl Subject {{
                    pub fn copy(&mut self) {{ self.clipboard = self.text.clone() }}
                    pub fn paste(&mut self) {{ self.text.push_str(&self.clipboard) }}
                    pub fn swap(&mut self, old: &str, new: &str) {{ self.text = self.text.replace(old, new) }}
                    {getter}
                }}"
            ))
        };
        editor("", "pub fn text(&self) -> &str { &self.text }").has(&[
            "Op::Copy => reply!(",
            "Op::Paste => { require(times_before() < 8 || subject.text().len() <= 4096)?;",
            "require(times_before() < 2 || subject.text().len() <= 4096)?;",
        ]);
        editor("Debug", "").has(&["|| format!(\"{:?}\", subject).len() <= 16384)?;"]);
        editor("", "pub fn text(&self) -> String { self.text.clone() }")
            .has(&["|| subject.text().len()"]);
        editor("", "").lacks(&["times_before"]);
    }

    #[test]
    fn a_count_is_not_doubled_until_it_overflows() {
        driver(
            "#[derive(Default)] pub struct Subject(u64);
            impl Subject { pub fn combine(&mut self, other: &Self) { self.0 += other.0 } }",
        )
        .has(&["Op::Combine => { require(times_before() < 24)?;"]);
    }
}
