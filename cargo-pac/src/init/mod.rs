//! Writes drivers: `writer` makes a plan from the type's methods, `file` or `existing` lays it out,
//! and `settle` compiles it until it holds. Nothing that is written is run.

mod existing;
mod file;
mod lines;
mod options;
mod origin;
mod plan;
mod project;
mod settle;
mod subject;
mod update;
mod writer;

pub use project::Project;

use crate::api::{Coverage, CrateId, Index};
use crate::rustfmt;
use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::Edition;
use file::File;
use heck::ToSnakeCase;
use plan::{Plan, SEEDED_RANDOM};
use project::RUNTIME;
use settle::Target;
use std::path::PathBuf;
use subject::Libraries;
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
    /// The options that an update added to its attribute.
    pub options: Vec<&'static str>,
    /// What was added to the manifest, each in words.
    pub dependencies: Vec<String>,
}

impl Project {
    /// Of one test, which must compile.
    fn read(&self, test: &str, is_quiet: bool) -> Result<(Index, CrateId)> {
        let build = self.check("check", test, is_quiet)?;
        let error = build.errors().find_map(|it| it.message.rendered.as_deref());
        let artifact = build.tests().next().with_context(|| {
            format!("the test `{test}` does not compile:\n{}", error.unwrap_or_default().trim_end())
        })?;
        let mut index = Index::new(&build, self.flags.target.as_deref());
        let krate = index.add_target(&build, artifact, &self.package);
        Ok((index, krate))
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
        let mut dependencies = Vec::from_iter(self.add_runtime()?);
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
            let mut writer = Writer::new(&index, subject.def, subject.exports.clone());
            writer.aliased.clone_from(&subject.aliased);
            let written = writer.write_all(subject.def, attempt);
            let Writer { parts, mut plan, .. } = writer;
            let types = Vec::from_iter(parts.iter().map(|part| part.written.clone()));
            if tried.contains(&types) {
                continue;
            }
            tried.push(types);
            if plan.has_runtime {
                dependencies.extend(self.add_features("tokio", &["rt", "time", "test-util"])?);
            }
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
        dependencies.extend(self.add_features_for(&file.world_options(&plan))?);
        let formatted = |plan: &Plan| {
            let text = file.render(plan).text;
            self.write(&path, &rustfmt::formatted(&self.package, &text).unwrap_or(text))
        };
        formatted(&plan)?;
        plan.allowed_lints.extend(target.lints()?);
        formatted(&plan)?;
        let coverage = self.coverage(&name, &test)?;
        Ok(Written {
            path,
            test,
            coverage,
            added: methods(&plan),
            options: Vec::new(),
            dependencies,
        })
    }

    fn add_features_for(&self, options: &[&str]) -> Result<Option<String>> {
        let features = if options.contains(&SEEDED_RANDOM) { &["seeded-random"][..] } else { &[] };
        self.add_features(RUNTIME, features)
    }

    fn coverage(&self, target: &str, test: &str) -> Result<Option<Coverage>> {
        let (index, krate) = self.read(target, true)?;
        Ok(index.driver(krate, test).and_then(|driver| driver.coverage()))
    }
}

fn methods(plan: &Plan) -> Vec<String> {
    plan.arms
        .iter()
        .filter(|arm| arm.is_owed && !arm.calls.is_empty())
        .map(|arm| arm.method.clone())
        .collect()
}
