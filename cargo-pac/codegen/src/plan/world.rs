//! What a driver does about the world around its system: the calls that it leaves out, and the
//! actions that move the clock.

use super::arguments::{is_folder_argument, is_path};
use super::makers::{Maker, Source};
use super::{Arm, Planner, Reason, Setting, Step, Value};
use crate::api::{Effect, Effects, Method, Name, Ty};

/// A panic forbids a call if its message has one of the first words, and then one of the second.
const FORBIDDING: [&[&str]; 2] = [
    &["must not ", "cannot ", "can't ", "do not ", "don't ", "should not ", "may not "],
    &["use ", "call ", "reuse ", "be used", "be called", "be reused"],
];

impl Planner<'_> {
    /// Why a driver must not make a call that has these effects, if it must not.
    pub(super) fn objection(&self, effects: &Effects, takes_path: bool) -> Option<Reason> {
        let has = |effect| effects.contains(&effect);
        let stays_inside = (self.has_folder || takes_path) && !has(Effect::OwnPath);
        let reasons = [
            (has(Effect::Files) && !stays_inside, "reaches the file system"),
            (has(Effect::Network), "reaches the network"),
            (has(Effect::Process), "starts, ends or changes a process"),
            (has(Effect::Waits) && !has(Effect::OpensChannel), "may wait for another thread"),
        ];
        reasons.into_iter().find(|it| it.0).map(|it| it.1.to_owned())
    }

    /// Notes that the driver calls `method`, and gives its effects. `Err` if it must not.
    pub(super) fn admit(&mut self, method: &Method) -> Result<Effects, Reason> {
        if method.output == Ty::Unknown("!".to_owned()) {
            return Err("never returns".to_owned());
        }
        let mut reach = self.graph.reach(method);
        // What a future waits for, it waits for by being pending.
        if method.is_async {
            reach.effects.remove(&Effect::Waits);
        }
        let takes_path = method.inputs.iter().any(|it| is_path(&it.1))
            || method.generics.bounds.iter().any(|it| it.1.args.iter().any(is_path));
        self.objection(&reach.effects, takes_path).map_or(Ok(()), Err)?;
        self.plan.effects.extend(&reach.effects);
        self.plan.usage_panics.extend(reach.panics.iter().filter_map(|it| forbidden_use(it)));
        Ok(reach.effects)
    }

    /// Decides whether the system gets a folder, and whether it runs on tokio.
    pub(super) fn plan_world(&mut self, ty: &Ty, makers: &[Maker]) {
        let holds_path = |ty: &Ty| self.index.holds(ty, &is_path);
        let brings_path = |other: &Ty| other.def() != ty.def() && holds_path(other);
        let takes_folder = makers.iter().any(|Maker { member, source }| {
            let Method { generics, inputs, .. } = &member.method;
            generics.bounds.iter().any(|it| it.1.args.iter().any(holds_path))
                || inputs.iter().any(|it| is_folder_argument(it) || brings_path(&it.1))
                || matches!(source, Source::Type(factory) if brings_path(factory))
        });
        let members = self.members(ty);
        let methods = Vec::from_iter(
            members.iter().chain(makers.iter().map(|it| &it.member)).map(|it| &it.method),
        );
        let all = Vec::from_iter(methods.iter().map(|it| self.graph.reach(it).effects));
        self.effects = all.iter().flatten().copied().collect();
        self.has_folder = takes_folder && self.effects.contains(&Effect::Files);
        let uses_tokio =
            all.iter().any(|it| it.contains(&Effect::Tokio) && self.objection(it, false).is_none());
        // A future may reach tokio through a trait object, or through a crate whose bodies are not read.
        let is_async = |it: &&Method| it.is_async || self.output_of_future(&it.output).is_some();
        let may_use_tokio =
            methods.iter().any(is_async) && self.index.library(self.subject.0, "tokio").is_some();
        self.plan.has_runtime = uses_tokio || may_use_tokio || self.holds_timer(ty);
    }

    fn holds_timer(&self, ty: &Ty) -> bool {
        self.index.holds(ty, &|part| matches!(part, Ty::Named(Name::Foreign(path), _) if path.starts_with("tokio::time")))
    }

    /// The actions that let time pass.
    pub(super) fn clock_arms(&mut self, ty: &Ty) -> Vec<Arm> {
        let mut arms = self.advancing_arms();
        let has_tasks = self.plan.effects.contains(&Effect::SpawnsTask);
        // Only a sleep lets tokio fire its timers, and run the tasks that wait for them.
        let has_timers = has_tasks
            || self.holds_timer(ty)
            || arms.is_empty() && self.plan.effects.contains(&Effect::Tokio);
        if self.plan.has_runtime && has_timers {
            // A task that wakes at intervals would have to catch up on years of them.
            let (ty, time) = if has_tasks {
                ("std::time::Duration", "$0")
            } else {
                ("pac_runtime::TimeStep", "$0.0")
            };
            let drawn = Value::drawn("time", Ty::foreign(ty, []), Setting::None);
            let sleep = Value::code(format!("@[tokio::time::sleep]({time})"), [drawn]);
            arms.push(Arm::plain("Sleep", Step::of(Value::Await(Box::new(sleep)))));
        }
        arms
    }

    /// The actions that move the test's clock, if the driver has one.
    pub(super) fn advancing_arms(&mut self) -> Vec<Arm> {
        let has = |effect| self.plan.effects.contains(&effect);
        let is_read = has(Effect::Clock) && !has(Effect::IdTime) && !has(Effect::SpawnsTask);
        let arm = |variant: &str, function: &str, comment: Option<&str>| {
            let time =
                Value::drawn("time", Ty::foreign("pac_runtime::TimeStep", []), Setting::None);
            let value = Value::code(format!("@[pac_runtime::clock]::{function}($0)"), [time]);
            Arm::plain(variant, Step { comment: comment.map(str::to_owned), ..Step::of(value) })
        };
        let reads_itself = is_read || has(Effect::ClockTrait);
        let advance =
            (reads_itself || has(Effect::TestClock)).then(|| arm("AdvanceClock", "advance", None));
        let during = reads_itself.then(|| {
            arm(
                "AdvanceOnEachRead",
                "advance_on_each_read",
                Some("Time passes during the next call."),
            )
        });
        advance.into_iter().chain(during).collect()
    }
}

/// The constant start of a panic's message, if that tells the caller not to make the call.
fn forbidden_use(message: &str) -> Option<String> {
    let text = message.to_lowercase();
    let forbids = FORBIDDING[0]
        .iter()
        .any(|first| FORBIDDING[1].iter().any(|second| text.contains(&format!("{first}{second}"))));
    let start = message.split('{').next().filter(|it| it.split_whitespace().count() > 2);
    start.filter(|_| forbids).map(|it| it.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use crate::testing::driver;

    const STORE: &str = "use std::{fs, path::{Path, PathBuf}};
        pub struct Subject(PathBuf);
        impl Subject {
            pub fn open(root: &Path) -> std::io::Result<Self> { fs::create_dir_all(root.join(\"data\"))?; Ok(Self(root.into())) }
            pub fn put(&mut self, key: &str) { fs::write(self.0.join(key), \"\"); }
            pub fn back_up(&self) { fs::write(\"backup\", \"\"); }
            pub fn export(&self) { fs::write(std::env::var(\"HOME\").unwrap(), \"\"); }
        }";

    #[test]
    fn a_store_gets_a_scratch_folder_and_no_way_out_of_it() {
        driver(STORE).has(&[
            "Subject::open(&new_scratch_folder()).unwrap()",
            "*subject = fresh(); reply!(Subject::open(&scratch_folder(root))",
            "Put(#[action(range = 'a'..='z', len = 1..=3)] String)",
            "`back_up`, `export` (reaches the file system)",
        ]);
    }

    #[test]
    fn without_a_path_from_the_driver_no_file_is_touched() {
        let source = "#[derive(Default)] pub struct Subject;
            impl Subject { pub fn delete(&self, path: &str) { std::fs::remove_file(path); } }";
        driver(source).has(&["`delete` (reaches the file system)"]);
    }

    #[test]
    fn a_panic_that_forbids_a_call_ends_the_sequence_and_any_other_is_a_fault() {
        driver(
            "#[derive(Default)] pub struct Subject(u8);
            impl Subject { pub fn step(&mut self) { match self.0 { 1 => panic!(\"Must not use it after {}\", 1), _ => panic!(\"len must not be zero\") } } }",
        )
        .has(&["expect_panic = [\"Must not use it after\"]"]);
    }

    #[test]
    fn a_text_inside_another_value_stays_in_the_folder() {
        let methods = "impl Subject {
            pub fn add(&mut self) -> String { String::new() } pub fn read(&self, id: &str) {}
            pub fn tag(&self, tags: &[impl AsRef<str>], pairs: Vec<(String, u8)>, name: std::ffi::OsString) {} }";
        driver(&format!("{STORE} {methods}")).has(&[
            "Read(PickOr<drawn::IdString>)",
            "IdString { #[action(range = 'a'..='z', len = 1..=3)] pub id: String }",
            "Tag(Vec<drawn::TagsString>,",
            "Vec<drawn::PairsStringU8>, #[action(range = 'a'..='z', len = 1..=3)] String)",
        ]);
    }

    #[test]
    fn a_checked_text_gets_its_examples_in_a_store() {
        let email = "pub struct Email(String);
            impl Email { pub fn parse(text: Option<&str>) -> Option<Self> { text?.contains('@').then(|| Self(String::new())) } }
            impl Subject { pub fn register(&mut self, email: Email) {} }";
        let examples = "#[action(values = [\"a@a\".to_owned(), \"1@1\".to_owned()])]";
        driver(&format!("{STORE} {email}"))
            .has(&["Register(Option<drawn::EmailString>)", examples]);
        driver(&format!("{STORE} {}", email.replace("Option<&str>", "&str")))
            .has(&[&format!("Register({examples} String)")]);
    }
}
