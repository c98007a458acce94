//! What a driver does about the world around its system: the calls that it leaves out, and the
//! actions that move the clock.

use super::{Draft, Reason, Writer};
use crate::api::{Block, DefId, Effect, Effects, Method, Name, Ty, sleeps};
use crate::init::plan::{Arm, TEST_CLOCK};

/// Why a driver must not make a call that has these effects, if it must not.
pub(super) fn objection(effects: &Effects) -> Option<Reason> {
    let reasons = [
        (Effect::Files, "reaches the file system"),
        (Effect::Network, "reaches the network"),
        (Effect::Process, "starts, ends or changes a process"),
    ];
    let harm = reasons.into_iter().find(|(effect, _)| effects.contains(effect)).map(|it| it.1);
    let blocks = effects.contains(&Effect::Waits) && !effects.contains(&Effect::OpensChannel);
    harm.or(blocks.then_some("may wait for another thread")).map(str::to_owned)
}

impl Writer<'_> {
    /// Adds the effects of `method` to the call. `Err` if the call must not be made.
    pub(super) fn admit(&mut self, draft: &mut Draft, method: &Method) -> Result<(), Reason> {
        if method.output == Ty::Unknown("!".to_owned()) {
            return Err("never returns".to_owned());
        }
        let mut effects = self.graph.effects(method);
        // What a future waits for, it waits for by being pending.
        if method.is_async {
            effects.remove(&Effect::Waits);
        }
        objection(&effects).map_or(Ok(()), Err)?;
        draft.call.effects.extend(effects);
        Ok(())
    }

    /// Whether one of the type's methods for `of_trait` is one that a driver must not call.
    pub(super) fn is_harmful(&mut self, ty: &Ty, of_trait: DefId) -> bool {
        let Some(def) = ty.def() else { return false };
        let blocks = self.blocks(def);
        let own = blocks
            .iter()
            .filter(|it| it.of_trait.as_ref().is_some_and(|it| it.name.def() == Some(of_trait)));
        own.flat_map(|block| &block.methods).any(|it| objection(&self.graph.effects(it)).is_some())
    }

    /// Whether `block` is for a particular clock, where `ty` has the test's.
    pub(super) fn needs_real_clock(&self, block: &Block, ty: &Ty) -> bool {
        let (Ty::Named(_, own), Ty::Named(_, given)) = (&block.self_ty, ty) else { return false };
        let is_test_clock =
            |ty: &Ty| matches!(ty, Ty::Named(Name::Stub(it), _) if self.index.is_clock_trait(*it));
        // A parameter that the block leaves out has its default.
        let is_fixed = |nth: usize| own.get(nth).is_none_or(|it| it.def().is_some());
        given.iter().enumerate().any(|(nth, it)| is_test_clock(it) && is_fixed(nth))
    }

    /// The actions that let time pass, for a system whose calls have these effects.
    pub(super) fn clock_arms(&mut self, effects: &Effects) -> Vec<Arm> {
        // A task that wakes at intervals would have to catch up on years of them.
        let has_tasks = effects.contains(&Effect::SpawnsTask);
        let mut arms = Vec::new();
        if self.plan.has_runtime {
            let mut draft = Draft::default();
            let ty = self.import(if has_tasks {
                "std::time::Duration"
            } else {
                "pac_runtime::TimeStep"
            });
            let time = self.field(&mut draft, "time", ty) + if has_tasks { "" } else { ".0" };
            let calls = [draft.finish(format!("reply!(tokio::time::sleep({time}).await)"))].into();
            arms.push(Arm { variant: "Sleep".to_owned(), calls, ..Arm::default() });
        }
        let is_read = effects.contains(&Effect::Clock) && !has_tasks;
        if is_read || effects.contains(&Effect::ClockTrait) {
            for (variant, function, remark) in [
                ("AdvanceClock", "advance", None),
                (
                    "AdvanceOnEachRead",
                    "advance_on_each_read",
                    Some("Time passes during the next call."),
                ),
            ] {
                let (mut draft, clock) = (Draft::default(), self.import("pac_runtime::clock"));
                let ty = self.import("pac_runtime::TimeStep");
                let step = self.field(&mut draft, "step", ty);
                draft.call.effects.insert(Effect::ClockTrait);
                let calls = [draft.finish(format!("reply!({clock}::{function}({step}))"))].into();
                let (variant, remark) = (variant.to_owned(), remark.map(str::to_owned));
                arms.push(Arm { variant, calls, remark, ..Arm::default() });
            }
        }
        arms
    }

    /// The name of a type that implements the crate's clock trait with the test's clock.
    pub(super) fn test_clock(&mut self, of_trait: DefId) -> Result<String, Reason> {
        let (path, clock) = (self.path(&Name::Def(of_trait))?, self.import("pac_runtime::clock"));
        let mut members = String::new();
        for (method, _) in self.index.methods_of_trait(of_trait).into_iter().filter(|it| it.1) {
            let (name, receiver) = (&method.name, method.receiver.written());
            members += &if sleeps(&method) {
                let duration = self.import("std::time::Duration");
                let parameters =
                    Vec::from_iter(receiver.into_iter().chain(["duration"])).join(", ");
                format!("fn {name}({parameters}: {duration}) {{ {clock}::advance(duration) }}\n")
            } else {
                let (output, time) = (self.write(&method.output, "'_")?, time_as(&method, &clock));
                format!("fn {name}({}) -> {output} {{ {time} }}\n", receiver.unwrap_or_default())
            };
        }
        let text = format!(
            "/// Reads the test's clock, which stands still until an action advances it.\n\
             #[derive(Clone, Copy, Debug, Default)]\nstruct {TEST_CLOCK};\n\n\
             impl {path} for {TEST_CLOCK} {{\n{members}}}"
        );
        self.plan.items.insert(TEST_CLOCK.to_owned(), text);
        Ok(TEST_CLOCK.to_owned())
    }
}

/// The time on the test's clock, as `method` gives it. A number's unit is in the method's name.
fn time_as(method: &Method, clock: &str) -> String {
    let Ty::Named(name, _) = &method.output else { return String::new() };
    let has = |words: &[&str]| method.name.split('_').any(|it| words.contains(&it));
    let since_1970 = format!("{clock}::now().duration_since(std::time::UNIX_EPOCH).unwrap()");
    let unit = match () {
        () if has(&["ms", "millis", "milliseconds"]) => "millis",
        () if has(&["us", "micros", "microseconds"]) => "micros",
        () if has(&["ns", "nanos", "nanoseconds"]) => "nanos",
        () => "secs",
    };
    match (name.word(), name.is_standard()) {
        ("Instant", true) => format!("{clock}::instant()"),
        ("SystemTime", true) => format!("{clock}::now()"),
        ("Instant", false) => format!("{clock}::instant().into()"),
        ("Duration", _) => format!("{clock}::elapsed()"),
        ("u64", _) if unit == "secs" => format!("{since_1970}.as_secs()"),
        ("u128", _) if unit != "secs" => format!("{since_1970}.as_{unit}()"),
        (number, true) => format!("{since_1970}.as_{unit}() as {number}"),
        _ => format!("{clock}::now().into()"),
    }
}
