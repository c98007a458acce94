//! Writes drivers: `writer` makes a plan from the type's methods, `file` or `update` lays it out,
//! and `settle` compiles it until it holds. Nothing that is written is run.

mod file;
mod lines;
mod origin;
mod plan;
mod project;
mod settle;
mod subject;
mod update;
mod writer;

pub use project::Project;

use crate::api::{ATTRIBUTE, Coverage, CrateId, Driver, Index};
use crate::rustfmt;
use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::{Artifact, Edition};
use file::File;
use heck::ToSnakeCase;
use plan::Plan;
use project::Checked;
use settle::Target;
use std::path::{Path, PathBuf};
use subject::Libraries;
use update::Existing;
use writer::Writer;

/// Choices of types for the subject's parameters.
const ATTEMPTS: usize = 3;

pub struct Written {
    pub path: PathBuf,
    /// The driver's name.
    pub test: String,
    pub coverage: Option<Coverage>,
    /// The methods that got an action.
    pub added: Vec<String>,
    pub has_added_runtime: bool,
}

impl Project {
    fn index(&self, checked: &Checked, artifact: &Artifact) -> (Index, CrateId) {
        let mut index = Index::new(&checked.build, self.flags.target.as_deref());
        let krate = index.add_target(&checked.build, artifact, &self.package);
        (index, krate)
    }

    /// Of one test, which must compile.
    fn read(&self, test: &str, is_quiet: bool) -> Result<(Index, CrateId)> {
        let checked = self.check("check", test, is_quiet)?;
        let error = checked
            .diagnostics
            .iter()
            .find(|it| settle::is_error(it))
            .and_then(|it| it.rendered.as_deref());
        let artifact = checked.tests().next().with_context(|| {
            format!("the test `{test}` does not compile:\n{}", error.unwrap_or_default().trim_end())
        })?;
        Ok(self.index(&checked, artifact))
    }

    /// Their paths, and their numbers of public methods.
    pub fn stateful_types(&self) -> Result<Vec<(String, usize)>> {
        // Only a test's build has the dev-dependencies.
        let name = format!("pac_listing_{}", std::process::id());
        self.add_test(&name)?;
        let (index, krate) = self.read(&name, false)?;
        Ok(Libraries::of(&index, krate, &self.package).stateful())
    }

    pub fn create(&self, wanted: &str) -> Result<Written> {
        let last = wanted.rsplit("::").next().unwrap_or(wanted).trim();
        if syn::parse_str::<syn::Ident>(last).is_err() {
            bail!(
                "`{}` is no type's name; write one such as `Cache` or `lru::LruCache`, with no `<..>`",
                pac_engine::text::printable(wanted)
            );
        }
        let name = format!("pac_{}", last.to_snake_case());
        let path = self.add_test(&name)?;
        let (index, krate) = self.read(&name, false)?;
        let libraries = Libraries::of(&index, krate, &self.package);
        let subject = libraries.find(wanted)?;
        let has_added_runtime = self.add_runtime()?;
        self.check("check", &name, false)?;

        let test = last.to_snake_case();
        let test = if syn::parse_str::<syn::Ident>(&test).is_ok()
            && !["view", "fresh", "runtime"].contains(&&*test)
        {
            test
        } else {
            format!("{test}_api")
        };
        let mut externs = Vec::from_iter(
            [&subject.path, "pac_runtime"].map(|it| it.split("::").next().unwrap_or(it).to_owned()),
        );
        externs.retain(|_| self.package.edition == Edition::E2015);
        let (target, owed) = (
            Target { project: self, name: &name, path: &path },
            index.owed_methods(subject.def).len(),
        );
        let (mut best, mut failure, mut tried): (Option<(File, Plan)>, _, _) =
            (None, None, Vec::new());
        for attempt in 0..ATTEMPTS {
            let mut writer = Writer::new(&index, subject.exports.clone());
            writer.aliased.clone_from(&subject.aliased);
            let written = writer.write_all(
                subject.def,
                attempt,
                libraries.names().any(|name| name == "tokio"),
            );
            let Writer { parts, mut plan, .. } = writer;
            let types = Vec::from_iter(parts.iter().map(|part| part.written.clone()));
            if tried.contains(&types) {
                continue;
            }
            tried.push(types);
            let (features, externs) = (self.flags.own_features(&self.package), externs.clone());
            let file = File {
                subject: subject.path.clone(),
                test: test.clone(),
                parts,
                externs,
                features,
            };
            match written
                .map_err(|reason| anyhow!(reason))
                .and_then(|()| target.settle(&mut plan, &|plan| file.render(plan)))
            {
                Ok(()) if best.as_ref().is_some_and(|(_, best)| best.called() >= plan.called()) => {
                }
                Ok(()) => best = Some((file, plan)),
                Err(error) => _ = failure.get_or_insert(error),
            }
            if best.as_ref().is_some_and(|(_, best)| 3 * best.called() >= 2 * owed) {
                break;
            }
        }
        let Some((file, mut plan)) = best else {
            return Err(failure
                .unwrap_or(anyhow!("there is nothing to call"))
                .context(format!("no driver could be written for `{}`", subject.path)));
        };
        let formatted = |plan: &Plan| {
            let text = file.render(plan).text;
            self.write(&path, &rustfmt::formatted(&self.package, &text).unwrap_or(text))
        };
        formatted(&plan)?;
        plan.allowed_lints.extend(target.lints()?);
        formatted(&plan)?;
        let coverage = self.coverage(&name, &test)?;
        Ok(Written { path, test, coverage, added: methods(&plan), has_added_runtime })
    }

    fn coverage(&self, target: &str, test: &str) -> Result<Option<Coverage>> {
        let (index, krate) = self.read(target, true)?;
        Ok(index.driver(krate, test).and_then(|driver| driver.coverage()))
    }

    /// Each driver in the package's integration tests, or those of the `wanted` type.
    pub fn update(&self, wanted: Option<&str>) -> Result<Vec<Written>> {
        let mut all = Vec::new();
        let has_driver =
            |path: &Path| std::fs::read_to_string(path).is_ok_and(|text| text.contains(ATTRIBUTE));
        for target in self
            .package
            .targets
            .iter()
            .filter(|it| it.is_test() && has_driver(it.src_path.as_std_path()))
        {
            let (index, krate) = self.read(&target.name, false)?;
            let libraries = Libraries::of(&index, krate, &self.package);
            let only = wanted.map(|wanted| libraries.find(wanted)).transpose()?;
            for driver in index.defs(krate).filter_map(|def| index.as_driver(def)) {
                let subject = driver.subject().and_then(|def| libraries.holding(def));
                let Some(subject) =
                    subject.filter(|it| only.as_ref().is_none_or(|only| only.def == it.def))
                else {
                    continue;
                };
                let (path, test) = (index.file(driver.def), index.name(driver.def));
                let place = Target { project: self, name: &target.name, path };
                let added = self
                    .extend(&index, &driver, &subject, &place)
                    .with_context(|| format!("could not update `{test}` in {}", path.display()))?;
                let coverage = if added.is_empty() {
                    driver.coverage()
                } else {
                    self.coverage(&target.name, test)?
                };
                all.push(Written {
                    path: path.to_owned(),
                    test: test.to_owned(),
                    coverage,
                    added,
                    has_added_runtime: false,
                });
            }
        }
        if all.is_empty() {
            bail!(
                "no test of this package has a driver{}; `cargo pac init TYPE` writes one",
                if wanted.is_some() { " of that type" } else { " of a library's type" }
            );
        }
        Ok(all)
    }

    fn extend(
        &self,
        index: &Index,
        driver: &Driver,
        subject: &subject::Subject,
        target: &Target,
    ) -> Result<Vec<String>> {
        let mut lacking = driver.coverage().map_or(Vec::new(), |coverage| coverage.uncalled);
        if lacking.is_empty() {
            return Ok(Vec::new());
        }
        let existing =
            Existing::read(std::fs::read_to_string(target.path)?, index.name(driver.def))?;
        lacking.retain(|method| !existing.leaves_out(method));
        let mut writer = Writer::new(index, subject.exports.clone());
        writer.parts = update::parts(index, driver, subject.def);
        writer.write_arms(subject.def, &existing.variants);
        let mut plan = writer.plan;
        if plan.arms.is_empty() {
            bail!("its first parameter gives no name to a `{}`", index.name(subject.def));
        }
        plan.arms.retain(|arm| arm.is_owed && lacking.contains(&arm.method));
        if plan.arms.is_empty() {
            return Ok(Vec::new());
        }
        target.settle(&mut plan, &|plan| existing.render(plan))?;
        let text = existing.render(&plan).text;
        let text = if existing.text().contains("\r\n") {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text
        };
        // A file that was laid out by hand stays so.
        let was_formatted = rustfmt::formatted(&self.package, existing.text())
            .is_some_and(|it| it == existing.text());
        self.write(
            target.path,
            &was_formatted
                .then(|| rustfmt::formatted(&self.package, &text))
                .flatten()
                .unwrap_or(text),
        )?;
        Ok(methods(&plan))
    }
}

fn methods(plan: &Plan) -> Vec<String> {
    plan.arms
        .iter()
        .filter(|arm| arm.is_owed && !arm.calls.is_empty())
        .map(|arm| arm.method.clone())
        .collect()
}
