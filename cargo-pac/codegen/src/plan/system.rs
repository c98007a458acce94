//! What the system is made of, how it starts, and the driver's own arms.

use super::arguments::{Argument, is_folder_argument};
use super::makers::Maker;
use super::naming::camel;
use super::{
    ATTEMPTS, Access, Arm, Choice, Handling, Part, PartId, Plan, Planner, Reason, Role, Setting,
    Start, Step, Value, is_same, make_unique,
};
use crate::api::{Effect, Method, Receiver, Ty};

impl Planner<'_> {
    /// Plans a whole driver. `named` is the type as the user named it, which an alias may give some
    /// arguments. `choice` decides which types its other parameters get.
    pub fn new_driver(mut self, named: &Ty, choice: Choice) -> Result<Plan, Reason> {
        let ty = self.instantiate(named, choice.attempt)?;
        let ty = choice.may_count.then(|| self.with_counted_items(&ty)).flatten().unwrap_or(ty);
        self.note_subjects_arguments(&ty);
        let makers = self.makers(&ty);
        let products =
            Vec::from_iter(makers.iter().map(|it| self.product(&it.member.method.output)));
        let cores = match products.first() {
            Some(Ty::Tuple(together)) if products.iter().all(|it| it.def().is_none()) => {
                together.clone()
            }
            _ => vec![ty.clone()],
        };
        for core in &cores {
            self.add_part(&self.noun(core), core, Role::Core);
        }
        self.plan.pointer = self.pointer_to(&ty);
        self.plan_world(&ty, &makers);
        self.plan_starts(&makers)?;
        self.find_issued();
        self.add_handles();
        self.add_lent_and_spare(&ty);
        self.plan_arms();
        self.plan_view(&ty);
        let clock = self.clock_arms(&ty);
        let for_laws = self.arms_for_laws(&ty);
        self.plan.arms_mut().extend(for_laws.into_iter().chain(clock));
        make_unique(self.plan.arms_mut(), &[]);
        self.limit_growth(&ty);
        // A law would take the clone of a pointer for a copy.
        if self.plan.pointer.is_none() || !self.implements(&ty, "Clone") {
            self.plan_laws(&ty);
        }
        Ok(self.plan)
    }

    /// Plans the arms of a driver that exists, whose system has these `parts`. Their variants may clash.
    pub fn existing_driver(mut self, parts: Vec<Part>, has_clock: bool) -> Plan {
        (self.plan.parts, self.is_update) = (parts, true);
        if let Some((_, ty)) = self.main_part() {
            self.note_subjects_arguments(&ty);
            let makers = self.makers(&ty);
            self.plan.pointer = self.pointer_to(&ty);
            self.plan_world(&ty, &makers);
            self.find_issued();
            self.plan_arms();
            // A driver that gives the system a clock has its own way to move it.
            self.plan.effects.remove(&Effect::ClockTrait);
            let reads_clock = self.plan.effects.contains(&Effect::Clock);
            let clock = if reads_clock && !has_clock { self.advancing_arms() } else { Vec::new() };
            self.plan.arms_mut().extend(clock);
            // An update adds no law, but must keep the new actions out of those that they would break.
            self.plan_laws(&ty);
        }
        self.plan
    }

    /// The core part that is of the type under test, and its type.
    pub(super) fn main_part(&self) -> Option<(PartId, Ty)> {
        let mut cores = self.plan.parts_in(Role::Core).map(|it| (it, &self.plan.part(it).ty));
        let (main, ty) = cores.find(|(_, ty)| ty.def() == Some(self.subject))?;
        Some((main, ty.clone()))
    }

    fn plan_starts(&mut self, makers: &[Maker]) -> Result<(), Reason> {
        let outer = Argument { is_for_start: true, is_standalone: true, ..Argument::default() };
        let (mut starts, mut failure) = (Vec::new(), None);
        for attempt in 0..ATTEMPTS {
            self.attempt = attempt;
            for maker in makers.iter().filter(|it| !it.member.is_for_another) {
                match self.start(maker, &outer) {
                    Ok(start) => starts.extend(start.into_iter().map(|start| {
                        let method = &maker.member.method;
                        let lacks_folder =
                            self.has_folder && !method.inputs.iter().any(is_folder_argument);
                        let rank = (
                            attempt,
                            lacks_folder,
                            !maker.is_ordinary(),
                            start.is_searched,
                            method.name != "new",
                            start.value.field_count(),
                        );
                        (rank, start)
                    })),
                    Err(reason) => _ = failure.get_or_insert((&maker.member.method.name, reason)),
                }
            }
        }
        self.attempt = 0;
        starts.sort_by_key(|it| it.0);
        for (_, start) in starts {
            if self
                .plan
                .starts
                .iter()
                .all(|it| (&it.value, it.is_searched) != (&start.value, start.is_searched))
            {
                self.plan.starts.push_back(start);
            }
        }
        // A type with no constructor may be written out, field by field.
        if self.plan.starts.is_empty()
            && let Some((_, ty)) = self.main_part()
        {
            self.plan.pointer = None;
            let written = self.domain_value(&outer, &ty).and_then(Result::ok);
            self.plan.starts.extend(written.map(|value| Start { value, is_searched: false }));
        }
        match failure {
            _ if !self.plan.starts.is_empty() => Ok(()),
            Some((name, reason)) => Err(format!("no constructor can be called, as with `{name}` ({reason})")),
            None => Err("nothing makes one: it has no constructor that a test can call, and no other type gives one".to_owned()),
        }
    }

    /// The ways to start with `maker`, the most readable first.
    fn start(&mut self, maker: &Maker, outer: &Argument) -> Result<Vec<Start>, Reason> {
        let called = self.make(maker, outer)?;
        let product = self.product(&called.output);
        let count = if let Ty::Tuple(parts) = &product { parts.len() } else { 1 };
        if count != self.plan.parts_in(Role::Core).count() || self.storing(&product, true).is_none()
        {
            return Err("gives more or less than the system has".to_owned());
        }
        let value = called.success();
        let (mut is_choosy, mut is_async, mut has_choices) = (false, false, false);
        self.plan.visit(&value, &mut |part| match part {
            Value::Success(..) => is_choosy = true,
            Value::Call(call) => {
                is_choosy |= !call.preconditions.is_empty() || call.panics.is_some()
            }
            Value::Await(_) => is_async = true,
            Value::Drawn(it) => {
                has_choices |= matches!(it.setting, Setting::None | Setting::Range(_))
            }
            _ => {}
        });
        let start = |is_searched| Start { value: value.clone(), is_searched };
        Ok(match () {
            () if is_async => vec![start(false)],
            () if is_choosy && has_choices => vec![start(true)],
            () => vec![start(false), start(true)],
        })
    }

    /// How a result of this type takes the place of core parts, if it can. A value that `is_new` has
    /// nothing to do with the handles of the old one.
    pub(super) fn storing(&self, ty: &Ty, is_new: bool) -> Option<Handling> {
        let parts = match ty.unwrapped() {
            Ty::Tuple(types) if !types.is_empty() => {
                types.iter().map(|it| self.part(Role::Core, it)).collect::<Option<_>>()?
            }
            one => match &self.plan.pointer {
                Some(pointer) => vec![self.main_part().filter(|_| is_same(one, pointer))?.0],
                None => vec![self.part(Role::Core, one)?],
            },
        };
        let stale = self
            .plan
            .parts_in(Role::Handles)
            .chain(self.plan.parts_in(Role::Lent))
            .filter(|_| is_new);
        let store = Handling::Store { parts, stale: stale.collect() };
        Some(if ty.payload().is_some() { Handling::Map(Box::new(store)) } else { store })
    }

    fn add_lent_and_spare(&mut self, ty: &Ty) {
        // What a parameter's own associated type stands for, such as the text that edits apply to.
        for block in self.index.blocks(self.subject).iter() {
            for (name, input) in block.methods.iter().flat_map(|it| &it.inputs) {
                let Ty::Ref { is_mut: true, to, .. } = input else { continue };
                let lent = self.normalise(&to.substitute(&block.given(ty)));
                if matches!(**to, Ty::Assoc(..))
                    && self.part(Role::Lent, &lent).is_none()
                    && self.paths.can_name(&lent)
                {
                    self.add_part(name, &lent, Role::Lent);
                }
            }
        }
        let is_own = |other: &Ty| is_same(other.without_refs(), ty);
        let needs_two = |method: &Method| {
            let gives_another = matches!(method.receiver, Receiver::Shared | Receiver::Mutable)
                && method.name != "clone"
                && method.output.unwrapped().def() == ty.def();
            method.is_owed() && (gives_another || method.inputs.iter().any(|it| is_own(&it.1)))
        };
        // Handles, and what is lent, belong to one subject.
        let is_alone = self.plan.parts.iter().filter(|it| it.role != Role::Local).count() == 1;
        // The clone of a pointer would make the spare and the subject one value.
        if is_alone
            && self.plan.pointer.is_none()
            && self.members(ty).iter().any(|it| needs_two(&it.method))
        {
            self.add_part("spare", ty, Role::Spare);
        }
    }

    fn plan_arms(&mut self) {
        let Some((main, ty)) = self.main_part() else { return };
        let mut arms =
            Vec::from_iter(self.makers(&ty).iter().map(|maker| self.maker_arm(maker, main)));
        arms.extend(self.arms_of(main, ""));
        for part in (0..self.plan.parts.len()).map(PartId).filter(|&it| it != main) {
            let (name, this) =
                (camel(&self.plan.part(part).name), |access| Value::Part(part, access));
            let plain = |variant: &str, value| Arm::plain(variant, Step::of(value));
            match self.plan.part(part).role {
                Role::Core => {
                    arms.extend(self.arms_of(part, &name));
                    arms.push(plain(
                        &format!("Drop{name}"),
                        Value::code("$0 = $1", [this(Access::Place), Value::Fresh(part)]),
                    ));
                }
                Role::Spare => {
                    let both = [Value::Part(main, Access::Mutable), this(Access::Mutable)];
                    arms.push(plain(
                        "SwapWithSpare",
                        Value::code("@[std::mem]::swap($0, $1)", both),
                    ));
                }
                Role::Lent => arms.push(plain(&format!("Read{name}"), this(Access::Shared))),
                Role::Handles => arms.extend(self.arms_of_handles(part)),
                Role::Local => {}
            }
        }
        self.plan.arms_mut().splice(..0, arms);
    }

    /// An action that starts anew.
    fn maker_arm(&mut self, maker: &Maker, main: PartId) -> Arm {
        let mut arm = self.arm(&maker.member, "", &|planner| {
            let called =
                planner.make(maker, &Argument { is_for_start: true, ..Argument::default() })?;
            let stored = planner
                .storing(&called.output, !planner.has_folder)
                .ok_or("gives more than the system has")?;
            let step = planner.step_of(called, &maker.member, Some(stored));
            let comment = "The old value is dropped first, so that its files can be opened again.";
            Ok(match planner.has_folder {
                true => Step {
                    resets: vec![main],
                    comment: step.comment.or(Some(comment.to_owned())),
                    ..step
                },
                false => step,
            })
        });
        arm.is_owed &= maker.member.method.owner() == Some(self.subject);
        arm
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    #[test]
    fn the_two_ends_that_one_function_gives_are_one_system() {
        driver(
            "pub struct Subject; pub struct Receiver;
            pub fn channel() -> (Subject, Receiver) { (Subject, Receiver) }
            impl Subject { pub fn send(&self) {} } impl Receiver { pub fn take(&mut self) {} }",
        )
        .has(&[
            "Op::ReceiverTake => reply!(receiver.take())",
            "Op::DropReceiver => reply!(*receiver = fresh().1)",
        ]);
    }

    #[test]
    fn a_constructor_that_may_fail_is_given_examples_until_it_does_not() {
        driver("pub struct Subject; impl Subject { pub fn new(low: u8, high: u8) -> Result<Self, ()> { Ok(Self) } }")
            .has(&["first_valid(|(low, high): (u8, u8)| Subject::new(low, high).ok())"]);
    }

    #[test]
    fn a_type_with_no_constructor_is_written_out() {
        driver("pub struct Subject { pub count: u8, pub open: bool } impl Subject { pub fn step(&mut self) {} }")
            .has(&["fn fresh() -> Subject { Subject { count: 4, open: false } }"]);
    }
}
