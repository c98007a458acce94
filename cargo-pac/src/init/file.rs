//! A new driver's file.

use super::lines::{self, Lines};
use super::plan::{Owner, Plan, SIMULATED_CLOCK, TEST_CLOCK, mentions, world_options};
use super::writer::{Part, Role};
use std::collections::BTreeSet;

const MOST_GETTERS: usize = 6;
const RUNTIME: &str = "tokio::runtime::Builder::new_current_thread().enable_time()";

pub struct File {
    /// The subject's path.
    pub subject: String,
    pub test: String,
    pub parts: Vec<Part>,
    /// The crates to declare, in the 2015 edition.
    pub externs: Vec<String>,
    /// The package's own features that were asked for.
    pub features: Vec<String>,
}

fn tuple(parts: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(parts)[..] {
        [only] => only.clone(),
        parts => format!("({})", parts.join(", ")),
    }
}

impl File {
    /// The core, which `fresh` gives, and then the other parts that are `used`.
    fn system(
        &self,
        used: &BTreeSet<String>,
        core: Option<&str>,
        each: impl Fn(&Part) -> String,
    ) -> String {
        let (cores, others): (Vec<&Part>, Vec<&Part>) =
            self.parts.iter().partition(|part| part.role == Role::Core);
        let core = core.map_or_else(|| tuple(cores.into_iter().map(&each)), str::to_owned);
        tuple(
            [core]
                .into_iter()
                .chain(others.into_iter().filter(|it| used.contains(&it.name)).map(&each)),
        )
    }

    /// Those for the sandbox, the clock and the random numbers.
    pub fn world_options(&self, plan: &Plan) -> Vec<&'static str> {
        let types = self.parts.iter().map(|part| &part.written);
        let mut code = types.chain(plan.fresh.front().map(|call| &call.body));
        world_options(&plan.effects(), code.any(|it| mentions(it).contains(TEST_CLOCK)))
    }

    pub fn render(&self, plan: &Plan) -> Lines {
        let calls = || plan.arms.iter().filter_map(|arm| arm.calls.front());
        let used: BTreeSet<String> = calls().flat_map(|call| call.mentions()).collect();
        let (mut body, nobody) = (Lines::default(), || Owner::Nobody);
        body.line(nobody(), "\n#[derive(Action, Clone, Debug)]\nenum Op {");
        body.append(lines::variants(None, &plan.arms));
        body.line(nobody(), "}\n");

        let types = self.system(&used, None, |part| part.written.clone());
        let system = if types.starts_with('(') { "System" } else { &types };
        if system != types {
            body.line(Owner::Fresh, &format!("type System = {types};\n"));
        }
        let core = tuple(
            self.parts.iter().filter(|it| it.role == Role::Core).map(|it| it.written.clone()),
        );
        let fresh = plan.fresh.front().map_or("", |call| &call.body);
        body.line(Owner::Fresh, &format!("fn fresh() -> {core} {{ {fresh} }}\n"));

        let live =
            plan.arms.iter().enumerate().filter(|(_, arm)| plan.has_view && !arm.calls.is_empty());
        let mut getters: Vec<(usize, &String)> =
            live.filter_map(|(nth, arm)| Some((nth, arm.getter.as_ref()?))).collect();
        // The contents are the longest, and a view is cut at its end.
        let contents = getters.iter().copied().find(|(_, getter)| getter.contains("BTreeSet"));
        getters.retain(|(_, getter)| !getter.contains("BTreeSet"));
        getters.truncate(MOST_GETTERS);
        getters.extend(contents);
        let world = self.world_options(plan);
        let mut options =
            Vec::from_iter(["snapshot"].iter().chain(&world).map(|&it| (nobody(), it.to_owned())));
        let init = |part: &Part| {
            if part.role == Role::Spare { "fresh()" } else { "Default::default()" }.to_owned()
        };
        options
            .push((Owner::Fresh, format!("init = {}", self.system(&used, Some("fresh()"), init))));
        if !getters.is_empty() {
            let is_read =
                |part: &Part| getters.iter().any(|(_, it)| mentions(it).contains(&part.name));
            let pattern = self.system(&used, None, |part| {
                if is_read(part) { part.name.clone() } else { "_".to_owned() }
            });
            let [open, close] = if getters.len() > 1 { ["(", ")"] } else { ["", ""] };
            body.write(
                Owner::View,
                &format!("fn view({pattern}: &{system}) -> impl Debug + '_ {{ {open}"),
            );
            for (place, (nth, getter)) in getters.iter().enumerate() {
                body.write(
                    Owner::Getter(*nth),
                    &format!("{}{getter}", if place == 0 { "" } else { ", " }),
                );
            }
            body.line(Owner::View, &format!("{close} }}\n"));
            options.push((Owner::View, "view = view".to_owned()));
        }
        if plan.has_runtime {
            // On the simulated clock, tokio's timers and `std` keep one time.
            let paused = if world.contains(&SIMULATED_CLOCK) { "" } else { ".start_paused(true)" };
            let built = format!("{RUNTIME}{paused}.build().unwrap()");
            body.line(
                nobody(),
                &format!("fn runtime() -> tokio::runtime::Runtime {{ {built} }}\n"),
            );
            options.push((nobody(), "runtime = runtime()".to_owned()));
        }
        if !calls().any(|call| call.can_refuse) {
            body.line(
                nobody(),
                "// No call can be refused, so there is nothing for a model to predict.",
            );
            options.push((nobody(), "claim = faults".to_owned()));
        }
        for (nth, (owner, option)) in options.into_iter().enumerate() {
            body.write(
                owner,
                &format!("{}{option}", if nth == 0 { "#[pac_adequate(" } else { ", " }),
            );
        }
        let (pattern, asyncness) = (
            self.system(&used, None, |part| part.name.clone()),
            if plan.has_runtime { "async " } else { "" },
        );
        body.line(
            Owner::Fresh,
            &format!(
                ")]\n{asyncness}fn {}({pattern}: &mut {system}, op: Op) -> Reply {{",
                self.test
            ),
        );
        if plan.has_runtime {
            body.line(
                nobody(),
                "    // Or tokio would soon make every poll pending, to be fair to other tasks.",
            );
            body.line(nobody(), "    tokio::task::yield_now().await;");
        }
        body.line(nobody(), "    match op {");
        let around = format!("{} }} }}", body.text);
        body.append(lines::match_arms(None, "Op", &plan.arms));
        body.line(nobody(), "    }\n}");

        // A variant's name is no mention of a type.
        let around = around.split_once("}\n\n").map_or(&*around, |(_, rest)| rest);
        let (imports, items) = lines::support(plan, &format!("Action {around}"), &BTreeSet::new());
        let mut file = Lines::default();
        file.line(nobody(), &self.preface(plan));
        [imports, body, items].into_iter().for_each(|part| file.append(part));
        file
    }

    fn preface(&self, plan: &Plan) -> String {
        let Self { subject, externs, features, .. } = self;
        let mut preface = format!(
            "//! Calls the methods of `{subject}` in random orders, and pins what they return.\n\
             //!\n//! Edit it as you like. `cargo pac init --update` adds actions for new methods.\n"
        );
        preface.extend(features.iter().map(|name| format!("#![cfg(feature = {name:?})]\n")));
        preface.extend(plan.allowed_lints.iter().map(|lint| format!("#![allow({lint})]\n")));
        preface.extend(externs.iter().map(|name| format!("\nextern crate {name};")));
        preface + if externs.is_empty() { "" } else { "\n" }
    }
}
