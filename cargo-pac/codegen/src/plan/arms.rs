//! An arm for each method of a part.

use super::arguments::Argument;
use super::calls::{CHECKS_SETTINGS, Called};
use super::members::Member;
use super::naming::{camel, has_word};
use super::panic_condition::{Operands, places};
use super::{
    ATTEMPTS, Access, AllowedPanics, Arm, Handling, PartId, Planner, Reason, Role, Step, Target,
    Value, docs,
};
use crate::api::{Method, Receiver, Ty};

impl Planner<'_> {
    /// The arms for the methods of `part`, less its constructors. Their variants start with `prefix`.
    pub(super) fn arms_of(&mut self, part: PartId, prefix: &str) -> Vec<Arm> {
        let ty = self.plan.part(part).ty.without_refs().clone();
        let (members, mut arms) = (self.members(&ty), Vec::new());
        for member in members.iter() {
            if self.is_pointless(member, &members, part) {
                continue;
            }
            let mut arm = self.arm(member, prefix, &|planner| planner.step(part, member));
            arm.is_owed &= prefix.is_empty();
            let with_other_ranges = self.with_other_ranges(part, member, &arm);
            arms.push(arm);
            arms.extend(with_other_ranges);
        }
        arms
    }

    /// A method that takes any `RangeBounds` has code of its own for `a..` and `..=b`, so each gets an arm like `plain`.
    fn with_other_ranges(&mut self, part: PartId, member: &Member, plain: &Arm) -> Vec<Arm> {
        // Where the range is built from a start and a width, one without an end would be too much work.
        let is_drawn = plain.steps.front().is_some_and(|it| is_drawing(&it.value, "Range"));
        if !is_drawn || self.nesting > 0 {
            return Vec::new();
        }
        let mut arms = Vec::new();
        for (range_type, suffix) in [("RangeFrom", "From"), ("RangeToInclusive", "Through")] {
            let outer = std::mem::replace(&mut self.range_type, range_type);
            let mut steps = self.arm(member, "", &|planner| planner.step(part, member)).steps;
            self.range_type = outer;
            steps.retain(|it| !plain.steps.contains(it) && is_drawing(&it.value, range_type));
            let name = |name: &String| format!("{name}{suffix}");
            arms.extend((!steps.is_empty()).then(|| Arm {
                variant: name(&plain.variant),
                longer_names: plain.longer_names.iter().map(name).collect(),
                steps,
                is_owed: false,
                ..plain.clone()
            }));
        }
        arms
    }

    fn is_pointless(&mut self, member: &Member, all: &[Member], part: PartId) -> bool {
        let (method, part) = (&member.method, self.plan.part(part).clone());
        let is_local = part.role == Role::Local;
        let is_shadowed =
            all.iter().any(|it| it.of_trait.is_none() && it.method.name == method.name);
        let is_with_own = is_with(method, &part.ty);
        let lacks_access = match &part.ty {
            Ty::Ref { is_mut, .. } => {
                method.receiver == Receiver::Owned
                    || (!is_mut && method.receiver != Receiver::Shared)
            }
            _ => false,
        };
        match (method.receiver, member.known_trait()) {
            _ if lacks_access => true,
            (_, "Clone" | "PartialEq" | "PartialOrd" | "Ord" | "Hash" | "Debug" | "Serialize")
                if is_local =>
            {
                true
            }
            (Receiver::None, "Deserialize") => is_local || method.name != "deserialize",
            (Receiver::None, _) => is_local || self.starts_a_maker(&method.output),
            (_, "Read" | "Write") => {
                method.name.ends_with("_vectored") || method.name == "write_fmt" || is_shadowed
            }
            // There may be one for each length of array.
            (_, "PartialEq") => {
                let is_array = |ty: &Ty| matches!(ty.without_refs(), Ty::Array(..));
                method.name != "eq" || method.inputs.iter().any(|it| is_array(&it.1))
            }
            (_, "PartialOrd") => method.name != "partial_cmp" || !is_with_own,
            _ => member.of_trait.is_some() && is_shadowed && member.operator().is_none(),
        }
    }

    /// `plan` gives the step for the current attempt.
    pub(super) fn arm(
        &mut self,
        member: &Member,
        prefix: &str,
        plan: &dyn Fn(&mut Self) -> Result<Step, Reason>,
    ) -> Arm {
        let (variant, longer_names) = self.variant_names(member, prefix);
        let is_owed = member.method.is_owed() && member.known_trait().is_empty();
        let mut arm = Arm {
            method: member.method.name.clone(),
            variant,
            longer_names,
            is_owed,
            ..Arm::default()
        };
        if has_word(&member.method.name, &["unchecked"]) {
            return Arm {
                reason: Some("trusts its caller to check the arguments".to_owned()),
                ..arm
            };
        }
        if member.is_for_another {
            let is_clock = self.plan.stubs.values().any(|it| it.is_clock);
            let reason = if is_clock {
                "only for the real clock, and the system is given the test's"
            } else {
                "only for other type arguments"
            };
            return Arm { reason: Some(reason.to_owned()), ..arm };
        }
        let outer = self.attempt;
        for attempt in 0..ATTEMPTS {
            self.attempt = attempt;
            match plan(self) {
                Ok(step) => arm.steps.extend((!arm.steps.contains(&step)).then_some(step)),
                Err(reason) => _ = arm.reason.get_or_insert(reason),
            }
        }
        self.attempt = outer;
        arm
    }

    /// The best name for its variant, and longer ones that tell it from its namesakes.
    fn variant_names(&self, member: &Member, prefix: &str) -> (String, Vec<String>) {
        let own = camel(&member.method.name);
        let (of_trait, argument) = match &member.of_trait {
            Some(it) => (self.index.origin(&it.name).1, it.args.first()),
            None => ("", None),
        };
        let argument = argument.or(member.method.inputs.first().map(|it| &it.1));
        let argument = argument.map(|it| self.describe(it)).unwrap_or_default();
        let name = match (&member.self_ty, member.known_trait()) {
            (Ty::Ref { is_mut: true, .. }, _) => format!("{own}ByMut"),
            (Ty::Ref { .. }, _) => format!("{own}ByRef"),
            (_, "Debug" | "Display") => of_trait.to_owned(),
            (_, "From" | "TryFrom") => format!("{own}{argument}"),
            _ => own,
        };
        let longer = [
            format!("{name}{argument}"),
            format!("{of_trait}{name}"),
            format!("{of_trait}{name}{argument}"),
        ];
        (format!("{prefix}{name}"), longer.map(|it| format!("{prefix}{it}")).into())
    }

    /// How to get at the value of `part` for a call that consumes it.
    pub(super) fn moved_out(&self, part: PartId) -> Value {
        let own = self.plan.part(part);
        let access = match () {
            () if own.role == Role::Local || self.implements(&own.ty, "Copy") => Access::Place,
            () if self.implements(&own.ty, "Clone") && self.attempt < 2 => Access::Clone,
            () => Access::Take,
        };
        Value::Part(part, access)
    }

    fn step(&mut self, part: PartId, member: &Member) -> Result<Step, Reason> {
        let Member { method, self_ty, .. } = member;
        let called = self.call_on(part, member)?;
        let is_replacing = matches!(method.receiver, Receiver::None | Receiver::Owned)
            || member.known_trait() == "Clone";
        let stored =
            self.storing(&called.output, false).filter(|_| is_replacing && self.nesting == 0);
        let mut step = self.step_of(called, member, stored);
        step.mutates = matches!(method.receiver, Receiver::Mutable | Receiver::Pinned)
            || matches!(self_ty, Ty::Ref { is_mut: true, .. });
        step.consumes = method.receiver == Receiver::Owned && self_ty.def().is_some();
        step.resets = self.handles_ended_by(method, part);
        let operators = self.members(self.plan.part(part).ty.clone().without_refs());
        let unwraps = |it: &Member| {
            it.operator().is_some() && self.index.body_calls(&it.method, &["unwrap", "expect"])
        };
        let remark = match member.operator() {
            Some(_) if operators.iter().any(unwraps) => {
                Some("An operator can't give an error, so it panics in place of one.")
            }
            _ if member.known_trait().starts_with("Index") => {
                Some("Indexing panics where there is no such item.")
            }
            _ => None,
        };
        if let Some(remark) = remark {
            step.comment.get_or_insert(remark.to_owned());
            step.panics.get_or_insert(AllowedPanics {
                places: places("", index_count(&step.value)),
                condition: None,
            });
            step.can_refuse = true;
        }
        Ok(step)
    }

    /// The step that makes a reply of `called`. A result that is `stored` needs no other handling.
    pub(super) fn step_of(
        &mut self,
        called: Called,
        member: &Member,
        stored: Option<Handling>,
    ) -> Step {
        let Called { value, output } = called;
        let handling = stored.unwrap_or_else(|| self.handling(&output, &member.method));
        let mut remarks: Vec<String> = Vec::new();
        self.plan.visit(&value, &mut |part| match part {
            Value::Call(call) => {
                remarks.extend(call.panics.clone().filter(|it| !remarks.contains(it)))
            }
            Value::Code(_) if std::ptr::eq(part, &value) => {
                remarks.extend(docs::panics(&member.method.docs).filter(|_| !is_call(part)))
            }
            _ => {}
        });
        let comment = (!remarks.is_empty()).then(|| remarks.join(" "));
        let panics = comment.as_ref().map(|remark| AllowedPanics {
            places: match remark.contains(CHECKS_SETTINGS) {
                true => AllowedPanics::ANYWHERE,
                false => places(remark, index_count(&value)) * self.storage_count(),
            },
            // The last attempt does without a condition, in case that did not compile.
            condition: self
                .operands(&value)
                .condition(remark)
                .filter(|_| self.attempt + 1 < ATTEMPTS && remarks.len() == 1),
        });
        let can_refuse = panics.is_some() || self.can_refuse(&output, &handling);
        Step { output, handling, comment, panics, can_refuse, ..Step::of(value) }
    }

    /// An enum, such as one that is inline or on the heap, makes its checks in each variant.
    fn storage_count(&self) -> usize {
        let variants = self.index.variants(&Ty::of(self.subject));
        variants.iter().filter(|it| !it.fields.is_empty()).count().clamp(1, 2)
    }

    /// What a documented condition for a panic of this call may speak of.
    fn operands(&mut self, value: &Value) -> Operands {
        let (mut numbers, mut sizes) = (Vec::new(), Vec::new());
        let Value::Call(call) = value else { return Operands { numbers, sizes } };
        for (_, argument) in &call.arguments {
            if let Value::Drawn(it) = argument
                && it.ty.is_integer()
            {
                numbers.push((it.name.clone(), it.ty.standard().0.to_owned()));
            }
        }
        if let Target::Method(Value::Part(part, _)) = call.target
            && self.plan.part(part).role == Role::Core
        {
            let part = self.plan.part(part).clone();
            for Member { method, of_trait, .. } in self.members(&part.ty).iter() {
                let is_size = method.is_getter() && method.output.is("usize");
                sizes
                    .extend((is_size && of_trait.is_none()).then(|| {
                        (method.name.clone(), format!("{}.{}()", part.name, method.name))
                    }));
            }
        }
        Operands { numbers, sizes }
    }

    /// The call of `member` on `part`, as people write it.
    fn call_on(&mut self, part: PartId, member: &Member) -> Result<Called, Reason> {
        let (method, ty) = (&member.method, self.plan.part(part).ty.without_refs().clone());
        let this = |access| Value::Part(part, access);
        let receiver = match (method.receiver, &member.self_ty) {
            (Receiver::Owned, Ty::Ref { is_mut: true, .. }) => this(Access::Mutable),
            (Receiver::Owned, Ty::Ref { .. }) => this(Access::Shared),
            (Receiver::Owned, _) => self.moved_out(part),
            (Receiver::Pinned, _) => {
                Value::code("@[std::pin::Pin]::new($0)", [this(Access::Mutable)])
            }
            (Receiver::Other, _)
                if self.plan.pointer.is_some() && ty.def() == Some(self.subject) =>
            {
                this(Access::Clone)
            }
            (Receiver::Other, _) => return Err("takes `self` behind a pointer".to_owned()),
            _ => this(Access::Receiver),
        };
        let other = self.part(Role::Spare, &ty).map(|spare| Value::Part(spare, Access::Shared));
        let (template, mut parts, output) = match (member.known_trait(), member.operator()) {
            ("Debug", _) => ("$0".to_owned(), vec![receiver], Ty::unit()),
            ("Display", _) => ("$0.to_string()".to_owned(), vec![receiver], Ty::unit()),
            ("Hash", _) if other.is_some() => (
                "@[pac_runtime::drive::hash]($0) == @[pac_runtime::drive::hash]($1)".to_owned(),
                [this(Access::Shared)].into_iter().chain(other).collect(),
                Ty::foreign("bool", []),
            ),
            ("Hash", _) => (
                "@[pac_runtime::drive::hash]($0)".to_owned(),
                vec![this(Access::Shared)],
                Ty::unit(),
            ),
            ("Serialize", _) => (
                "@[pac_runtime::drive::to_json]($0)".to_owned(),
                vec![this(Access::Shared)],
                Ty::unit(),
            ),
            ("Deserialize", _) => (
                "@[pac_runtime::drive::through_json]($0)".to_owned(),
                vec![this(Access::Shared)],
                Ty::foreign("Result", [ty]),
            ),
            ("Index", _) => ("&$0[$1]".to_owned(), vec![receiver], method.output.clone()),
            ("IndexMut", _) => ("&mut $0[$1]".to_owned(), vec![receiver], method.output.clone()),
            ("Deref", _) => ("&*$0".to_owned(), vec![this(Access::Place)], method.output.clone()),
            ("DerefMut", _) => {
                ("&mut *$0".to_owned(), vec![this(Access::Place)], method.output.clone())
            }
            // A drawn value of another type is seldom equal, so `false` is shown as a text, and is no refusal.
            ("PartialEq", _) if !is_with(method, &ty) => {
                let target = self.target(part, member, receiver);
                let value = self.call(target, member, &Argument::default())?.value;
                let value = Value::code("$0.to_string()", [value]);
                return Ok(Called { value, output: Ty::unit() });
            }
            ("PartialEq", _) => {
                let other = self.part(Role::Spare, &ty).map(|it| Value::Part(it, Access::Place));
                let other = other.map_or_else(|| self.argument(&Argument::default(), &ty), Ok)?;
                ("$0 == $1".to_owned(), vec![this(Access::Place), other], method.output.clone())
            }
            (_, Some(sign)) if sign.ends_with('=') => {
                (format!("$0 {sign} $1"), vec![this(Access::Place)], Ty::unit())
            }
            (_, Some(sign)) => (format!("$0 {sign} $1"), vec![receiver], method.output.clone()),
            _ => {
                let target = self.target(part, member, receiver);
                return self.call(target, member, &Argument::default());
            }
        };
        if template.contains("$1") && parts.len() == 1 {
            parts.extend(
                self.arguments(method, member, &Argument::default())?.into_iter().map(|it| it.1),
            );
        } else {
            self.admit(method)?;
        }
        Ok(Called { value: Value::code(template, parts), output })
    }

    fn target(&mut self, part: PartId, member: &Member, receiver: Value) -> Target {
        let (method, ty) = (&member.method, self.plan.part(part).ty.without_refs().clone());
        let is_rival = |it: &Member| {
            it.method.name == method.name
                && it.of_trait.is_some()
                && it.of_trait != member.of_trait
                && (method.inputs.is_empty() && it.self_ty == member.self_ty
                    || it.of_trait.as_ref().map(|it| &it.name)
                        != member.of_trait.as_ref().map(|it| &it.name))
        };
        // `Iterator` has methods of these names too, and Rust would try `Self` before `&mut Self`.
        let is_ambiguous = self.members(&ty).iter().any(is_rival)
            || ["Ord", "PartialOrd", "PartialEq"].contains(&member.known_trait())
            || matches!(member.self_ty, Ty::Ref { is_mut: true, .. });
        match (&member.of_trait, method.receiver) {
            (_, Receiver::None) => Target::Type { ty, is_explicit: self.attempt > 0 },
            (Some(of_trait), Receiver::Shared) if is_ambiguous => {
                Target::Trait(of_trait.clone(), Value::Part(part, Access::Shared))
            }
            (Some(of_trait), Receiver::Mutable) if is_ambiguous => {
                Target::Trait(of_trait.clone(), Value::Part(part, Access::Mutable))
            }
            (Some(of_trait), _) if is_ambiguous => Target::Trait(of_trait.clone(), receiver),
            _ => Target::Method(receiver),
        }
    }
}

/// Whether the arguments of `method` are all of the type `ty`, or references to it.
fn is_with(method: &Method, ty: &Ty) -> bool {
    method.inputs.iter().all(|it| it.1.without_refs().def() == ty.def())
}

fn is_call(value: &Value) -> bool {
    matches!(value.parts()[..], [Value::Call(_)])
}

/// Whether some part of `value` is a drawn value of the standard type `name`.
fn is_drawing(value: &Value, name: &str) -> bool {
    value.has(&|part| matches!(part, Value::Drawn(it) if it.ty.is(name)))
}

/// How many indices and ends of ranges a call takes. Each may have a check of its own.
fn index_count(value: &Value) -> usize {
    // A drawn `Range` never runs backwards, so only its end can be too large.
    const WITH_ONE_CHECK: [&str; 5] =
        ["usize", "Range", "RangeFrom", "RangeTo", "RangeToInclusive"];
    let own = match value {
        Value::Drawn(it) if WITH_ONE_CHECK.iter().any(|name| it.ty.is(name)) => 1,
        Value::Drawn(it)
            if it.ty.has(&|it| it.standard().0.starts_with("Range") || it.is("Bound")) =>
        {
            2
        }
        _ => 0,
    };
    own + value.parts().into_iter().map(index_count).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn the_traits_that_matter_are_called_as_people_call_them() {
        driver(
            "use std::{cmp::Ordering, hash::{Hash, Hasher}, ops::BitOrAssign};
            #[derive(Default, PartialEq, Eq, PartialOrd)] pub struct Subject;
            impl Hasher for Subject { fn finish(&self) -> u64 { 0 } fn write(&mut self, bytes: &[u8]) {} }
            impl Hash for Subject { fn hash<H: Hasher>(&self, state: &mut H) {} }
            impl Ord for Subject { fn cmp(&self, other: &Self) -> Ordering { Ordering::Equal } }
            impl BitOrAssign<&Subject> for Subject { fn bitor_assign(&mut self, other: &Subject) {} }
            impl PartialEq<str> for Subject { fn eq(&self, other: &str) -> bool { true } }
            impl PartialEq<[u8; 2]> for Subject { fn eq(&self, other: &[u8; 2]) -> bool { true } }
            impl AsRef<[u8]> for Subject { fn as_ref(&self) -> &[u8] { &[] } }
            impl AsRef<str> for Subject { fn as_ref(&self) -> &str { \"\" } }
            impl serde::Serialize for Subject { fn serialize<S>(&self, to: S) {} }
            impl<'d> serde::Deserialize<'d> for Subject { fn deserialize<D>(from: D) -> Result<Self, ()> {} }",
        )
        .has(&[
            "subject.write(&bytes)",
            "hash(&*subject) == hash(&*spare)",
            "Ord::cmp(&*subject, &*spare)",
            "PartialEq::<str>::eq(&*subject, &other).to_string()",
            "*subject |= &*spare",
            "AsRef::<str>::as_ref(&*subject)",
            "to_json(&*subject)",
            "through_json(&*subject).map(|it| *subject = it)",
        ])
        .lacks(&["partial_cmp", "[u8; 2]"]);
    }

    #[test]
    fn a_method_that_takes_any_range_gets_each_kind_of_end() {
        driver(
            "use std::ops::{Range, RangeBounds};
            #[derive(Default)] pub struct Subject;
            impl Subject {
                /// Panics if the range is out of bounds.
                pub fn clear<R: RangeBounds<usize>>(&mut self, range: R) {}
                pub fn sum(&self, range: impl RangeBounds<u8>) {}
                pub fn fill(&mut self, range: Range<usize>) {}
                pub fn slice(&self, range: impl RangeBounds<u8>) -> Slice<'_> { Slice(self) }
            }
            #[derive(Debug)] pub struct Slice<'s>(&'s Subject);
            impl Slice<'_> { pub fn len(&self) -> usize { 0 } }",
        )
        .has(&[
            "Slice(Range<u8>, SliceOp)",
            "SliceFrom(RangeFrom<u8>)",
            "RangeFrom<usize>), ClearThrough(",
            "SumThrough(RangeToInclusive<u8>)",
        ])
        .has(&["Op::ClearFrom(range) => may_panic(||"])
        .lacks(&["FillFrom", "may_panic_up_to"]);
    }

    #[test]
    fn a_documented_panic_is_allowed_under_its_condition() {
        driver(
            "#[derive(Default)] pub struct Subject;
            impl Subject {
                pub fn len(&self) -> usize { 0 }
                /// Panics if `index` is out of bounds.
                pub fn remove(&mut self, index: usize) { assert!(index < self.len()) }
            }",
        )
        .has(&[
            "if index >= subject.len() { panics_as_documented(|| reply!(subject.remove(index))) }",
        ])
        .lacks(&["require"]);
    }
}
