//! Compiles a plan until what is left of it compiles.

use super::lines::Lines;
use super::plan::{Owner, Plan};
use super::project::Project;
use crate::cargo::{Build, Repairable, code};
use anyhow::{Result, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use std::collections::BTreeMap;
use std::path::Path;

/// Each kind of error hides those that the compiler looks for later, and each arm has a few calls.
const MOST_ROUNDS: usize = 24;
const LONGEST_REASON: usize = 100;

pub struct Target<'p> {
    pub project: &'p Project,
    pub name: &'p str,
    pub path: &'p Path,
}

fn lint(diagnostic: &Diagnostic) -> Option<&str> {
    Some(code(diagnostic)).filter(|code| !code.is_empty() && !code.starts_with('E'))
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
        && !diagnostic.spans.is_empty()
}

impl Target<'_> {
    /// Whose lines it points at, the likeliest first.
    fn blamed(&self, diagnostic: &Diagnostic, lines: &Lines) -> Option<Owner> {
        let mut spans: Vec<&DiagnosticSpan> = diagnostic.spans.iter().collect();
        spans.sort_by_key(|span| !span.is_primary);
        let expansions = spans.into_iter().flat_map(|span| {
            std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span))
        });
        let ours = expansions.filter(|span| self.path.ends_with(&span.file_name));
        ours.map(|span| lines.owner(span.byte_start as usize)).find(|owner| *owner != Owner::Nobody)
    }

    pub fn settle(&self, plan: &mut Plan, render: &dyn Fn(&Plan) -> Lines) -> Result<()> {
        Draft { target: self, plan, render, rounds: 0 }.compile_and_repair().map(drop)
    }

    /// The lints that the file sets off: clippy's too, if that is installed.
    pub fn lints(&self) -> Result<Vec<String>> {
        let checked = self
            .project
            .check("clippy", self.name, true)
            .or_else(|_| self.project.check("check", self.name, true))?;
        Ok(checked.diagnostics().filter_map(lint).map(str::to_owned).collect())
    }
}

/// A driver that is being compiled, and loses the calls that the compiler refuses.
struct Draft<'a> {
    target: &'a Target<'a>,
    plan: &'a mut Plan,
    render: &'a dyn Fn(&Plan) -> Lines,
    rounds: usize,
}

impl Repairable for Draft<'_> {
    fn compile(&mut self) -> Result<Build> {
        self.rounds += 1;
        if self.rounds > MOST_ROUNDS {
            bail!("the driver still does not compile after {MOST_ROUNDS} tries");
        }
        let Target { project, name, path } = self.target;
        project.write(path, &(self.render)(self.plan).text)?;
        project.check("check", name, true)
    }

    fn repair(&mut self, build: &Build) -> Result<bool> {
        let (lines, plan) = ((self.render)(self.plan), &mut *self.plan);
        let is_fatal = |it: &&Diagnostic| {
            lint(it)
                .map_or(is_error(it), |lint| ["deprecated", "unconditional_panic"].contains(&lint))
        };
        let errors: Vec<&Diagnostic> = build.diagnostics().filter(is_fatal).collect();
        let blame = |&error| Some((self.target.blamed(error, &lines)?, error));
        let mut blamed: BTreeMap<Owner, &Diagnostic> =
            errors.iter().rev().filter_map(blame).collect();
        if blamed.is_empty() && errors.iter().all(|it| lint(it).is_some()) {
            let denied = build.diagnostics().filter(|it| is_error(it)).filter_map(lint);
            plan.allowed_lints.extend(denied.map(str::to_owned));
            return Ok(false);
        }
        // A bad import or item spoils the arms that use it, and those must not lose a call twice.
        if blamed.keys().any(|owner| matches!(owner, Owner::Name(_))) {
            blamed.retain(|owner, _| !matches!(owner, Owner::Arm(..)));
        }
        let mut has_changed = false;
        for (owner, error) in &blamed {
            let line = error.message.lines().next().unwrap_or_default();
            has_changed |= plan.give_up(owner, &pac_engine::text::shortened(line, LONGEST_REASON));
            if *owner == Owner::Fresh && plan.fresh.is_empty() {
                has_changed = false;
                break;
            }
        }
        if !has_changed {
            let cause = blamed.get(&Owner::Fresh).or(errors.first());
            let cause = cause.and_then(|it| it.rendered.as_deref()).unwrap_or_default();
            bail!("the driver does not compile:\n{}", cause.trim_end());
        }
        Ok(true)
    }
}
