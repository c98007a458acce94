//! `init --update`: adds to each driver the actions, the variants and the options that it lacks.

use super::compile::Compiler;
use super::project::failure;
use super::sources::{Location, Reading, Sources};
use super::{Written, coverage, with_line_ends_of};
use crate::api::{CrateId, DefId, Driver, Paths};
use crate::rustfmt;
use anyhow::{Context, Result, anyhow, bail};
use pac_codegen::plan::{Plan, Planner};
use pac_codegen::print::{Existing, Printer, parts_of, with_option};
use std::path::Path;

impl Sources {
    /// Each driver in the package's tests, or those of the `wanted` type.
    pub fn update(&self, wanted: Option<&str>) -> Result<Vec<Written>> {
        if !self.build.has_succeeded {
            return Err(failure(&self.build));
        }
        let (files, all, mut updated) = (self.files(), self.all_expanded(), Vec::new());
        let only = wanted.map(|wanted| self.find(wanted)).transpose()?;
        let only = only.and_then(|it| all.index.unaliased(it.named.find(&all.index)?));
        for &krate in &files.tests {
            for driver in files.index.defs(krate).filter_map(|def| files.index.as_driver(def)) {
                let subject = driver.in_index(&all.index, krate).and_then(|it| it.subject());
                let subject = subject.filter(|&def| only.is_none_or(|only| only == def));
                let Some((def, home)) =
                    subject.and_then(|def| Some((def, home(&all, krate, def)?)))
                else {
                    continue;
                };
                let (path, test) = (files.index.file(driver.def), files.index.name(driver.def));
                let written = self.extend(&driver, path, &Location::of(&all.index, def), home);
                updated.push(
                    written.with_context(|| {
                        format!("could not update `{test}` in {}", path.display())
                    })?,
                );
            }
        }
        if updated.is_empty() {
            bail!(
                "no test of this package has a driver{}; `cargo pac init TYPE` writes one",
                if wanted.is_some() { " of that type" } else { " of a type with methods" }
            );
        }
        Ok(updated)
    }

    /// `path` is the file of the `written` driver.
    fn extend(
        &self,
        written: &Driver,
        path: &Path,
        subject: &Location,
        home: CrateId,
    ) -> Result<Written> {
        let (project, krate) = (&self.project, written.def.0);
        let Reading { index, .. } = &self.expanded(&[home, subject.krate]);
        let (driver, def) = written
            .in_index(index, krate)
            .zip(subject.find(index))
            .context("its source changed while it was read")?;
        let (paths, test) =
            (Paths::new(index, index.module_of(driver.def), home), index.name(driver.def));
        let has_clock = driver.option::<syn::Expr>("clock").is_some();
        let mut plan = Planner::new(index, &paths, def)
            .existing_driver(parts_of(index, &driver, def), has_clock);
        let written_calls = driver.written_calls(def);
        let (called, lacking): (Vec<_>, Vec<_>) =
            index.owed_methods(def).into_iter().partition(|it| written_calls.contains(it));
        let (before, mut dependencies) = (std::fs::read_to_string(path)?, Vec::new());
        let (existing, mut options) = (Existing::read(before.clone(), test), plan.world_options());
        let (mut text, added) = match existing {
            Ok(_) if plan.arms().is_empty() && !lacking.is_empty() => {
                bail!("its first parameter gives no name to a `{}`", index.name(def))
            }
            Ok(existing) => {
                let (additions, runtime) =
                    (existing.trim(&mut plan, &called), project.runtime_name());
                let print = |plan: &Plan| {
                    existing.print(Printer::new(index, &paths, plan, &runtime), &additions)
                };
                let target = self.test_target(&index.source(krate).root)?;
                let mut compiler = Compiler {
                    sources: self,
                    index,
                    paths: &paths,
                    target: &target,
                    path,
                    added: Default::default(),
                };
                if print(&plan).text != before {
                    compiler.repair(&mut plan, &print)?;
                    dependencies.extend(compiler.keep_dependencies(&print(&plan))?);
                }
                options.retain(|it| !existing.had_option(it));
                (print(&plan).text, additions.names(&plan))
            }
            Err(reason) if !lacking.is_empty() => return Err(anyhow!(reason)),
            Err(_) => {
                plan.arms_mut().clear();
                (before.clone(), Default::default())
            }
        };
        // Only the driver's own reading of the test's clock calls for this one.
        options.retain(|it| !it.ends_with("manual") || text.contains("Moment"));
        for option in std::mem::take(&mut options).into_iter().rev() {
            if let Some(changed) = with_option(&text, test, option)? {
                text = changed;
                options.insert(0, option);
            }
        }
        if text != before {
            project.write(path, &self.laid_out_like(&before, text))?;
        }
        dependencies.extend(project.add_features_for(&options)?);
        let (coverage, added) = (coverage(index, def, &plan, &called), added.into_iter().collect());
        Ok(Written {
            path: path.to_owned(),
            test: test.to_owned(),
            coverage,
            added,
            options,
            dependencies,
            ..Written::default()
        })
    }

    /// `text`, with the line ends of `before`. A file that was laid out by hand stays so.
    fn laid_out_like(&self, before: &str, text: String) -> String {
        let format = |text: &str| rustfmt::formatted(&self.project.package, text);
        let text = with_line_ends_of(before, text);
        format(before).filter(|it| it == before).and_then(|_| format(&text)).unwrap_or(text)
    }
}

/// The crate through which the driver's crate names `def`.
fn home(Reading { index, .. }: &Reading, driver: CrateId, def: DefId) -> Option<CrateId> {
    let mut externs = Vec::from_iter(index.externs(driver).into_iter().map(|it| it.1));
    externs.sort_by_key(|&it| it != def.0);
    let exports =
        |krate: &CrateId| Paths::new(index, driver.root(), *krate).table(*krate).contains_key(&def);
    let is_own = def.0 == driver && index.source(driver).is_expanded;
    is_own.then_some(driver).or_else(|| externs.into_iter().find(exports))
}
