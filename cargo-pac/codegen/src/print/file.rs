//! A new driver's file.

use super::actions::Arms;
use super::existing::option_key;
use super::lines::{Item, Lines, Owner};
use super::mirrors::drawn_module;
use super::scope::{Scope, Source, some, tuple};
use super::{Printed, Printer, WRITTEN};
use crate::api::Effect;
use crate::plan::{PartId, Piece, Plan, Role, SIMULATED_CLOCK};
use std::collections::BTreeSet;

const RUNTIME: &str = "tokio::runtime::Builder::new_current_thread().enable_time()";
const START: Owner = Owner::Piece(Piece::Start);

/// What a new file holds besides its plan.
pub struct NewFile {
    /// The type's path, as people know it.
    pub subject: String,
    /// The driver's name.
    pub function: String,
    /// The crates to declare, in the 2015 edition.
    pub externs: Vec<String>,
    /// The package's own features that the driver needs.
    pub features: Vec<String>,
}

/// The parts that a driver's system has: the core, which `fresh` gives, and the others that are used.
struct System {
    cores: Vec<PartId>,
    others: Vec<PartId>,
}

impl System {
    /// In the shape of the system's tuple.
    fn each(&self, mut print: impl FnMut(PartId) -> String) -> String {
        let core = tuple(self.cores.iter().map(|&it| print(it)));
        tuple([core].into_iter().chain(self.others.iter().map(|&it| print(it))))
    }
}

impl NewFile {
    pub fn print(&self, mut printer: Printer) -> Printed {
        let (plan, mut body) = (printer.plan, Lines::default());
        printer.defined.insert(self.function.clone());
        let start = printer.owned_by(&START, Printer::start);
        let arms = printer.arms(Plan::DRIVER);
        let cores = Vec::from_iter(plan.parts_in(Role::Core));
        let system = System {
            others: arms.parts.iter().copied().filter(|it| !cores.contains(it)).collect(),
            cores,
        };
        body.line(&Owner::Nobody, &format!("\n{}\nenum Op {{", printer.derives()));
        body.append(arms.variants());
        body.line(&Owner::Nobody, "}\n");
        let mut ty =
            printer.owned_by(&START, |printer| system.each(|part| printer.part_type(part)));
        if ty.starts_with('(') {
            body.line(
                &START,
                &format!("type System = {};\n", std::mem::replace(&mut ty, "System".to_owned())),
            );
        }
        body.line(&START, &start);
        let view = printer.view(&system, &ty);
        let has_view = !view.text.is_empty();
        body.append(view);
        if plan.has_runtime {
            // On the simulated clock, tokio's timers and `std` keep one time.
            let paused = if plan.world_options().contains(&SIMULATED_CLOCK) {
                ""
            } else {
                ".start_paused(true)"
            };
            body.line(&Owner::Nobody, &format!("fn runtime() -> tokio::runtime::Runtime {{ {RUNTIME}{paused}.build().unwrap() }}\n"));
        }
        body.append(printer.attribute(&system, has_view, &arms));
        body.append(printer.driver(&self.function, &system, &ty, &arms));

        let (drawn, items) = printer.new_items();
        let mut file = Lines::plain(&self.preface(plan));
        [printer.use_items(), body, drawn_module(drawn), items, record(&printer.written)]
            .into_iter()
            .for_each(|part| file.append(part));
        printer.finish(file)
    }

    fn preface(&self, plan: &Plan) -> String {
        let Self { subject, externs, features, .. } = self;
        let mut preface = format!(
            "//! Calls the methods of `{subject}` in random orders.\n\
             //!\n//! `snapshot` fails the test if what they return changes. `sandbox` keeps them off the network, and\n\
             //! from writing outside a scratch folder.\n\
             //!\n//! Edit it as you like. `cargo pac init --update` adds what the type has gained.\n"
        );
        preface.extend(features.iter().map(|name| format!("#![cfg(feature = {name:?})]\n")));
        preface.extend(plan.allowed_lints.iter().map(|lint| format!("#![allow({lint})]\n")));
        preface.extend(externs.iter().map(|name| format!("\nextern crate {name};")));
        preface + if externs.is_empty() { "\n" } else { "\n\n" }
    }
}

/// The comment that ends the file.
pub fn record(written: &BTreeSet<String>) -> Lines {
    let mut lines = Lines::plain("\n");
    lines.comment(0, WRITTEN);
    lines.comment(0, &Vec::from_iter(written.iter().cloned()).join(", "));
    lines
}

impl Printer<'_> {
    /// The function `fresh`.
    fn start(&mut self) -> String {
        let Some(start) = self.plan.starts.front() else { return String::new() };
        let ty = tuple(self.plan.parts_in(Role::Core).map(|it| self.part_type(it)));
        let mut scope = Scope {
            source: if start.is_searched { Source::Search } else { Source::Example },
            ..self.scope()
        };
        let mut code = self.value(&start.value, &mut scope);
        if start.is_searched {
            let (pattern, types) = scope.as_tuple();
            code = format!(
                "{}(|{pattern}: {types}| {})",
                self.runtime("drive::first_valid"),
                scope.block(&some(&code))
            );
        }
        format!(
            "/// Each sequence starts from this.{}\n{}fn fresh() -> {ty} {{ {}{code} }}\n",
            if start.value.parts().is_empty() { "" } else { " Its arguments are guesses." },
            if scope.is_async { "async " } else { "" },
            scope.statements.concat()
        )
    }

    fn view(&mut self, system: &System, ty: &str) -> Lines {
        let (mut getters, mut scope) =
            (Lines::default(), Scope { is_driver: true, ..Scope::default() });
        let live = Vec::from_iter(self.plan.view.iter().enumerate().filter(|it| !it.1.is_dropped));
        for (place, (nth, getter)) in live.iter().enumerate() {
            let owner = Owner::Piece(Piece::Getter(*nth));
            let code = self.owned_by(&owner, |printer| printer.value(&getter.value, &mut scope));
            getters.write(&owner, &format!("{}{code}", if place == 0 { "" } else { ", " }));
        }
        let Some((last, _)) = live.last() else { return getters };
        // Only the last getter, which is the contents, can lack `Debug`.
        self.owned_by(&Owner::Piece(Piece::Getter(*last)), |printer| printer.note_use(&Item::View));
        let pattern = system.each(|it| {
            if scope.parts.contains(&it) { self.plan.part(it).name.clone() } else { "_".to_owned() }
        });
        let ([open, close], mut lines) =
            (if live.len() > 1 { ["(", ")"] } else { ["", ""] }, Lines::default());
        lines.write(
            &Owner::Item(Item::View),
            &format!(
                "/// What the test may read between steps, to steer its search and to predict which calls succeed.\n\
                 fn view({pattern}: &{ty}) -> impl {} + '_ {{ {open}",
                self.import("std::fmt::Debug")
            ),
        );
        lines.append(getters);
        lines.line(&Owner::Item(Item::View), &format!("{close} }}\n"));
        lines
    }

    fn attribute(&mut self, system: &System, has_view: bool, arms: &Arms) -> Lines {
        let (plan, mut lines) = (self.plan, Lines::default());
        let mut options =
            Vec::from_iter(["snapshot"].into_iter().chain(plan.world_options()).map(str::to_owned));
        self.written.extend(plan.world_options().into_iter().map(option_key));
        let core = format!("fresh(){}", if self.starts_async() { ".await" } else { "" });
        let others =
            Vec::from_iter(system.others.iter().map(|&it| self.fresh(it, &mut Scope::default())));
        options.push(format!("init = {}", tuple([core].into_iter().chain(others))));
        options.extend(has_view.then(|| "view = view".to_owned()));
        options.extend(plan.has_runtime.then(|| "runtime = runtime()".to_owned()));
        options
            .extend((self.runtime != "pac_runtime").then(|| format!("crate = {}", self.runtime)));
        if !plan.usage_panics.is_empty() {
            lines.comment(
                0,
                "The expected panics forbid a call in some state, so they end the sequence.",
            );
            options.push(format!("expect_panic = {:?}", Vec::from_iter(&plan.usage_panics)));
        }
        if !plan.steps().any(|it| it.can_refuse) {
            lines.comment(0, "No call can be refused, so there is nothing for a model to predict.");
            options.push("claim = faults".to_owned());
        }
        let (laws, name) = (self.laws(arms), self.runtime("pac_adequate"));
        // rustfmt leaves such an attribute as it is.
        if laws.text.is_empty() && options.concat().len() + 2 * options.len() <= 84 {
            lines.line(&START, &format!("#[{name}({})]", options.join(", ")));
            return lines;
        }
        lines.line(&START, &format!("#[{name}(\n    {},", options.join(",\n    ")));
        if !laws.text.is_empty() {
            let offers = if laws.text.contains("offer(") {
                " A law inside `offer(..)` is only a suggestion, which never fails the test. `cargo pac explain` says whether it holds; to enforce it, remove the `offer`."
            } else {
                ""
            };
            lines.comment(4, &format!("A law is checked as the calls run. Delete any that this type does not promise.{offers}"));
            lines.line(&Owner::Nobody, "    laws = [");
            lines.append(laws);
            lines.line(&Owner::Nobody, "    ],");
        }
        lines.line(&START, ")]");
        lines
    }

    fn driver(&mut self, name: &str, system: &System, ty: &str, arms: &Arms) -> Lines {
        let (plan, reply, mut lines) = (self.plan, self.runtime("Reply"), Lines::default());
        let (output, open, close) = if arms.can_fail() {
            (format!("Option<{reply}>"), "Some(", ")")
        } else {
            (reply, "", "")
        };
        let asyncness = if plan.has_runtime || self.starts_async() { "async " } else { "" };
        let pattern = system.each(|it| plan.part(it).name.clone());
        lines.line(
            &START,
            &format!("{asyncness}fn {name}({pattern}: &mut {ty}, op: Op) -> {output} {{"),
        );
        if arms.is_async() {
            lines.line(
                &Owner::Nobody,
                &format!("    let step = async {{\n        {open}match op {{"),
            );
            lines.append(arms.matching("Op", 4));
            lines.line(&Owner::Nobody, &format!("        }}{close}\n    }};"));
            lines.comment(4, "A call that waits for something that never comes is refused.");
            let refused = format!("{open}{}{close}", self.reply_of("false"));
            lines.line(
                &Owner::Nobody,
                &format!(
                    "    {}.unwrap_or({refused})\n}}",
                    self.finished("step", plan.has_runtime)
                ),
            );
        } else {
            lines.line(&Owner::Nobody, &format!("    {open}match op {{"));
            lines.append(arms.matching("Op", 0));
            lines.line(&Owner::Nobody, &format!("    }}{close}\n}}"));
        }
        lines
    }

    /// An `Option` of what `future` gives, which is `None` if it stays pending.
    pub(super) fn finished(&mut self, future: &str, is_on_tokio: bool) -> String {
        if !is_on_tokio {
            return format!("{}({future})", self.runtime("drive::polled"));
        }
        // Tasks that wake at intervals would make a long wait slow.
        let seconds = if self.plan.effects.contains(&Effect::SpawnsTask) { "10" } else { "86_400" };
        let (sleep, duration) =
            (self.import("tokio::time::sleep"), self.import("std::time::Duration"));
        format!(
            "{}({future}, {sleep}({duration}::from_secs({seconds}))).await",
            self.runtime("drive::awaited")
        )
    }
}
