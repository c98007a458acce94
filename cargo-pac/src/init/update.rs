//! `init --update`: adds to each driver the actions and the options that it lacks.

use super::existing::{self, Existing};
use super::plan::world_options;
use super::settle::Target;
use super::subject::{Libraries, Subject};
use super::writer::Writer;
use super::{Project, Written, methods, options};
use crate::api::{ATTRIBUTE, Driver, Effect, Effects, Index};
use crate::rustfmt;
use anyhow::{Context, Result, bail};
use std::path::Path;

impl Project {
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
                let (added, options) = self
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
                    dependencies: self.add_features_for(&options)?.into_iter().collect(),
                    options,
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

    /// Gives the methods and the options that it added.
    fn extend(
        &self,
        index: &Index,
        driver: &Driver,
        subject: &Subject,
        target: &Target,
    ) -> Result<(Vec<String>, Vec<&'static str>)> {
        let (before, name) = (std::fs::read_to_string(target.path)?, index.name(driver.def));
        let (mut text, added, effects) = match Existing::read(before.clone(), name) {
            Ok(existing) => add_arms(index, driver, subject, target, &existing)?,
            Err(error) if driver.coverage().is_some_and(|it| !it.uncalled.is_empty()) => {
                return Err(error);
            }
            Err(_) => (before.clone(), Vec::new(), Effects::new()),
        };
        let mut options = Vec::new();
        for option in world_options(&effects, false).into_iter().rev() {
            if let Some(changed) = options::with_option(&text, name, option)? {
                text = changed;
                options.insert(0, option);
            }
        }
        if text == before {
            return Ok((added, options));
        }
        if before.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        // A file that was laid out by hand stays so.
        if rustfmt::formatted(&self.package, &before).is_some_and(|it| it == before) {
            text = rustfmt::formatted(&self.package, &text).unwrap_or(text);
        }
        self.write(target.path, &text)?;
        Ok((added, options))
    }
}

/// The text of a driver's file with the arms that it lacks, their methods, and the effects of all its calls.
fn add_arms(
    index: &Index,
    driver: &Driver,
    subject: &Subject,
    target: &Target,
    existing: &Existing,
) -> Result<(String, Vec<String>, Effects)> {
    let (called, mut lacking) =
        driver.coverage().map_or(Default::default(), |it| (it.called, it.uncalled));
    lacking.retain(|method| !existing.leaves_out(method));
    let mut writer = Writer::new(index, subject.def, subject.exports.clone());
    writer.parts = existing::parts(index, driver, subject.def);
    writer.write_arms(subject.def);
    if writer.plan.arms.is_empty() && !lacking.is_empty() {
        bail!("its first parameter gives no name to a `{}`", index.name(subject.def));
    }
    writer
        .plan
        .arms
        .retain(|arm| arm.is_owed && [&called, &lacking].iter().any(|it| it.contains(&arm.method)));
    // A driver that gives the system a clock has its own way to move it.
    let mut effects = writer.plan.effects();
    effects.remove(&Effect::ClockTrait);
    writer.plan.arms.retain(|arm| lacking.contains(&arm.method));
    let has_clock = driver.option::<syn::Expr>("clock").is_some();
    writer
        .finish_arms(&if has_clock { Effects::new() } else { effects.clone() }, &existing.variants);
    let mut plan = writer.plan;
    if plan.arms.is_empty() {
        return Ok((existing.text().to_owned(), Vec::new(), effects));
    }
    target.settle(&mut plan, &|plan| existing.render(plan))?;
    Ok((existing.render(&plan).text, methods(&plan), effects))
}
