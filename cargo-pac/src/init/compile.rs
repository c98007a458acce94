//! Compiles a plan until what is left of it compiles.

use super::project::TestTarget;
use super::sources::Sources;
use crate::api::{Index, Paths};
use crate::cargo::{Build, Checker, Repairable, code};
use anyhow::{Result, bail};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use pac_codegen::plan::{Piece, Plan};
use pac_codegen::print::Printed;
use std::collections::BTreeMap;
use std::path::Path;

/// Each kind of error hides those that the compiler looks for later, and each piece has a few ways.
const MOST_ROUNDS: usize = 32;
const LONGEST_REASON: usize = 100;

/// A driver's file, and the target that it is compiled in.
pub struct Compiler<'c> {
    pub sources: &'c Sources,
    pub index: &'c Index,
    pub paths: &'c Paths<'c>,
    pub target: &'c TestTarget,
    pub path: &'c Path,
    /// The dev-dependencies that were added for it: each crate's name, and its package's.
    pub added: BTreeMap<String, Option<String>>,
}

fn lint(diagnostic: &Diagnostic) -> Option<&str> {
    Some(code(diagnostic)).filter(|code| !code.is_empty() && !code.starts_with('E'))
}

fn is_error(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
        && !diagnostic.spans.is_empty()
}

impl Compiler<'_> {
    /// The places in the driver's file that it points at, the likeliest first.
    fn places(&self, diagnostic: &Diagnostic) -> Vec<usize> {
        let mut spans: Vec<&DiagnosticSpan> = diagnostic.spans.iter().collect();
        spans.sort_by_key(|span| !span.is_primary);
        let expansions = spans.into_iter().flat_map(|span| {
            std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span))
        });
        expansions
            .filter(|span| self.path.ends_with(&span.file_name))
            .map(|span| span.byte_start as usize)
            .collect()
    }

    /// Gives up the pieces of `plan` that the compiler refuses, until the rest compiles.
    pub fn repair(&mut self, plan: &mut Plan, print: &dyn Fn(&Plan) -> Printed) -> Result<()> {
        Draft { compiler: self, plan, print, rounds: 0 }.compile_and_repair().map(drop)
    }

    /// The lints that the file sets off: clippy's too, if that is installed.
    pub fn lints(&self) -> Result<Vec<String>> {
        let project = &self.sources.project;
        let check = |checker| project.check(&project.flags, checker, self.target, true);
        let checked = check(Checker::Clippy).or_else(|_| check(Checker::Rustc))?;
        Ok(checked
            .diagnostics()
            .filter(|it| !self.places(it).is_empty())
            .filter_map(lint)
            .map(str::to_owned)
            .collect())
    }

    /// Adds a dev-dependency on each crate that the driver names, as it may to import a trait.
    fn add_dependencies(&mut self, printed: &Printed) -> Result<()> {
        for name in printed
            .crates
            .iter()
            .filter(|it| ![&self.sources.project.runtime_name(), "tokio"].contains(&it.as_str()))
        {
            let missing =
                self.paths.missing_dependency(name).filter(|_| !self.added.contains_key(name));
            if let Some(library) =
                missing.and_then(|it| self.sources.artifact(&self.index.source(it).root))
            {
                self.added.insert(name.clone(), self.sources.project.add_library(library)?);
            }
        }
        Ok(())
    }

    /// Removes the added dev-dependencies that the finished driver does without, and says which stay.
    pub fn keep_dependencies(&self, printed: &Printed) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        for (name, package) in
            self.added.iter().filter_map(|(name, package)| Some((name, package.as_ref()?)))
        {
            match printed.crates.contains(name) {
                true => kept.push(format!("{package} to the dev-dependencies")),
                false => self.sources.project.remove_library(package)?,
            }
        }
        Ok(kept)
    }
}

/// A driver that is being compiled, and loses the pieces that the compiler refuses.
struct Draft<'d, 'c> {
    compiler: &'d mut Compiler<'c>,
    plan: &'d mut Plan,
    print: &'d dyn Fn(&Plan) -> Printed,
    rounds: usize,
}

impl Repairable for Draft<'_, '_> {
    fn compile(&mut self) -> Result<Build> {
        self.rounds += 1;
        let (printed, project) = ((self.print)(self.plan), &self.compiler.sources.project);
        self.compiler.add_dependencies(&printed)?;
        project.write(self.compiler.path, &printed.text)?;
        project.check(&project.flags, Checker::Rustc, self.compiler.target, true)
    }

    fn repair(&mut self, build: &Build) -> Result<bool> {
        let (printed, compiler) = ((self.print)(self.plan), &*self.compiler);
        let is_ours = |it: &Diagnostic| !compiler.places(it).is_empty();
        let is_fatal = |it: &&Diagnostic| {
            lint(it).map_or(is_error(it), |lint| {
                ["deprecated", "unconditional_panic"].contains(&lint) && is_ours(it)
            })
        };
        let errors = Vec::from_iter(build.diagnostics().filter(is_fatal));
        let place = |error: &Diagnostic| {
            compiler.places(error).into_iter().find(|&at| !printed.culprits(at).is_empty())
        };
        let mut placed =
            Vec::from_iter(errors.iter().filter_map(|&error| Some((place(error)?, error))));
        if placed.is_empty() && errors.iter().all(|it| lint(it).is_some()) {
            let denied =
                build.diagnostics().filter(|it| is_error(it) && is_ours(it)).filter_map(lint);
            self.plan.allowed_lints.extend(denied.map(str::to_owned));
            return Ok(false);
        }
        // A bad import or item spoils the arms that use it, and those must not lose a way twice.
        if placed.iter().any(|it| printed.is_shared(it.0)) {
            placed.retain(|it| printed.is_shared(it.0));
        }
        let blamed = placed.iter().rev().flat_map(|&(at, error)| {
            printed.culprits(at).into_iter().map(move |piece| (piece, error))
        });
        let blamed = BTreeMap::from_iter(blamed);
        for (&piece, error) in &blamed {
            let line = error.message.lines().next().unwrap_or_default();
            self.plan.give_up(piece, &pac_engine::text::shortened(line, LONGEST_REASON));
        }
        let start = blamed.get(&Piece::Start).filter(|_| self.plan.starts.is_empty());
        let is_stuck = blamed.is_empty() || self.rounds >= MOST_ROUNDS;
        if let Some(cause) = start.or(errors.first().filter(|_| is_stuck)) {
            bail!(
                "the driver does not compile:\n{}",
                cause.rendered.as_deref().unwrap_or_default().trim_end()
            );
        }
        Ok(true)
    }
}
