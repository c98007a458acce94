//! Builds the other revision, without whatever test code does not compile there and is not needed.

use super::drivers::{Drivers, ErrorSite, STAND_IN};
use super::job::{Job, TestTarget};
use super::manifests::OldWorkspace;
use super::tree::Tree;
use crate::cargo::{self, Build, Repairable, call_site, code, label};
use crate::paths::real;
use anyhow::{Error, Result, anyhow, bail};
use cargo_metadata::{Artifact, CompilerMessage, PackageId, Target};
use pac_engine::text;
use std::collections::BTreeMap;
use std::path::PathBuf;

const MOST_ERRORS_SHOWN: usize = 8;

/// The build of the other revision, with the errors that were met on the way.
pub struct OldBuild<'a> {
    pub job: &'a Job<'a>,
    pub old: &'a OldWorkspace,
    pub tree: &'a Tree,
    /// Today's drivers. Without them, the revision is built with its own.
    pub drivers: Option<&'a Drivers<'a>>,
    pub artifacts: Vec<Artifact>,
    /// The compiler's errors, from every try.
    errors: Vec<CompilerMessage>,
}

impl Repairable for OldBuild<'_> {
    fn compile(&mut self) -> Result<Build> {
        self.tree.files.restore_times()?;
        cargo::try_build_tests(&self.old.flags)
    }

    fn repair(&mut self, build: &Build) -> Result<bool> {
        self.errors.extend(build.errors().cloned());
        let mut has_pruned = false;
        for (file, sites) in self.sites(build) {
            has_pruned |= self.drivers.map_or(Ok(false), |it| it.prune(&file, &sites))?;
        }
        Ok(has_pruned)
    }
}

impl<'a> OldBuild<'a> {
    pub fn run(
        job: &'a Job,
        old: &'a OldWorkspace,
        tree: &'a Tree,
        drivers: Option<&'a Drivers>,
    ) -> Result<Self> {
        let mut this = Self { job, old, tree, drivers, artifacts: Vec::new(), errors: Vec::new() };
        let last = this.compile_and_repair()?;
        if last.has_succeeded {
            return Ok(Self { artifacts: last.artifacts, ..this });
        }
        match job.wanted.iter().find(|it| last.errors().any(|error| this.is_about(it, error))) {
            Some(wanted) => Err(this.failure(wanted, &[])),
            None => {
                let (revision, errors) = (job.revision, shown(last.errors()));
                bail!("the code of {revision} does not build\n\n{errors}{}", last.stderr)
            }
        }
    }

    /// The other revision's build of one of today's targets.
    pub fn artifact(&self, wanted: &TestTarget) -> Option<&Artifact> {
        self.artifacts
            .iter()
            .find(|it| it.profile.test && self.is(wanted, &it.package_id, &it.target))
    }

    /// Why the other revision has none of the `lost` tests, or no such target at all.
    pub fn failure(&self, wanted: &TestTarget, lost: &[&str]) -> Error {
        let revision = self.job.revision;
        let what = match lost {
            [] => format!("the drivers of {wanted} do"),
            [_] => format!("the driver {} of {wanted} does", text::list(lost, 1)),
            _ => format!("the drivers {} of {wanted} do", text::list(lost, 5)),
        };
        let others = "select other tests with a filter, -p, --lib or --test";
        match shown(self.errors.iter().filter(|error| self.is_about(wanted, error))).as_str() {
            "" => anyhow!(
                "{what} not exist when built at {revision}; look for a `cfg` or a feature that differs, or {others}"
            ),
            errors => anyhow!(
                "{what} not compile at {revision}\n\n{errors}\
                 Today's driver probably uses API that is new, or a helper that is not under `cfg(test)`. \
                 Leave that out of the driver, or {others}."
            ),
        }
    }

    fn is(&self, wanted: &TestTarget, package: &PackageId, target: &Target) -> bool {
        self.old.package(&wanted.package.name).is_some_and(|old| old.id == *package)
            && label(target) == wanted.binary.target
    }

    fn is_about(&self, wanted: &TestTarget, error: &CompilerMessage) -> bool {
        self.is(wanted, &error.package_id, &error.target)
    }

    fn sites(&self, build: &Build) -> BTreeMap<PathBuf, Vec<ErrorSite>> {
        let mut sites = BTreeMap::<_, Vec<_>>::new();
        for CompilerMessage { message, .. } in build.errors() {
            for span in message.spans.iter().filter(|span| span.is_primary).map(call_site) {
                let file = real(self.old.metadata.workspace_root.join(&span.file_name));
                let at = (span.byte_end as usize).saturating_sub(1);
                sites
                    .entry(file)
                    .or_default()
                    .push(ErrorSite { at, code: code(message).to_owned() });
            }
        }
        sites
    }
}

/// The errors as the compiler shows them, without those that only follow from an earlier one.
fn shown<'e>(errors: impl Iterator<Item = &'e CompilerMessage>) -> String {
    let mut texts = Vec::new();
    for text in errors.filter_map(|error| error.message.rendered.as_deref()) {
        if !text.contains(STAND_IN) && !texts.contains(&text) {
            texts.push(text);
        }
    }
    let more = texts.split_off(texts.len().min(MOST_ERRORS_SHOWN)).len();
    let more = (more > 0).then(|| format!("... and {}\n\n", text::counted(more, "more error")));
    texts.iter().map(|text| format!("{}\n\n", text.trim_end())).chain(more).collect()
}
