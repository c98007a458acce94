//! Builds the other revision, without whatever test code does not compile there and is not needed.

use super::drivers::{Blame, Drivers, STAND_IN};
use super::manifests::OldWorkspace;
use super::tree::Tree;
use super::{Job, Wanted};
use crate::paths::real;
use crate::workspace::attempt::{Attempt, call_site};
use crate::workspace::build::label;
use anyhow::{Error, Result, anyhow, bail};
use cargo_metadata::{Artifact, CompilerMessage, PackageId, Target};
use pac_engine::text;
use std::collections::BTreeMap;
use std::path::PathBuf;

const MOST_ERRORS_SHOWN: usize = 8;

pub struct Build<'a> {
    job: &'a Job<'a>,
    old: &'a OldWorkspace,
    pub artifacts: Vec<Artifact>,
    /// Of all the tries.
    errors: Vec<CompilerMessage>,
}

impl<'a> Build<'a> {
    /// Each try but the last takes something out, so they come to an end.
    pub fn run(
        job: &'a Job,
        old: &'a OldWorkspace,
        tree: &Tree,
        drivers: &Drivers,
    ) -> Result<Self> {
        let mut build = Self { job, old, artifacts: Vec::new(), errors: Vec::new() };
        loop {
            tree.settle()?;
            let Attempt { has_built, artifacts, errors, said, .. } = Attempt::make(&old.flags)?;
            if has_built {
                return Ok(Self { artifacts, ..build });
            }
            let mut has_pared = false;
            for (file, blames) in build.blames(&errors) {
                has_pared |= drivers.pare(&file, &blames)?;
            }
            build.errors.extend(errors.iter().cloned());
            if has_pared {
                continue;
            }
            let is_its = |it: &&Wanted| errors.iter().any(|error| build.is_about(it, error));
            if let Some(wanted) = job.wanted.iter().find(is_its) {
                return Err(build.failure(wanted, &[]));
            }
            bail!(
                "the code of {} does not build\n\n{}{}",
                job.revision,
                shown(errors.iter()),
                said
            );
        }
    }

    pub fn executable(&self, wanted: &Wanted) -> Option<PathBuf> {
        let mut tests = self.artifacts.iter().filter(|it| it.profile.test);
        let artifact = tests.find(|it| self.is(wanted, &it.package_id, &it.target))?;
        Some(artifact.executable.clone()?.into())
    }

    /// Why the other revision has none of the `lost` tests, or no such target at all.
    pub fn failure(&self, wanted: &Wanted, lost: &[&str]) -> Error {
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

    fn is(&self, wanted: &Wanted, package: &PackageId, target: &Target) -> bool {
        self.old.package(&wanted.package.name).is_some_and(|old| old.id == *package)
            && label(target) == wanted.binary.target
    }

    fn is_about(&self, wanted: &Wanted, error: &CompilerMessage) -> bool {
        self.is(wanted, &error.package_id, &error.target)
    }

    fn blames(&self, errors: &[CompilerMessage]) -> BTreeMap<PathBuf, Vec<Blame>> {
        let mut blames = BTreeMap::<_, Vec<_>>::new();
        for CompilerMessage { message, .. } in errors {
            let code = message.code.as_ref().map_or("", |code| &code.code);
            for span in message.spans.iter().filter(|span| span.is_primary).map(call_site) {
                let file = real(self.old.metadata.workspace_root.join(&span.file_name));
                let at = (span.byte_end as usize).saturating_sub(1);
                blames.entry(file).or_default().push(Blame { at, code: code.to_owned() });
            }
        }
        blames
    }
}

/// As the compiler shows them, without those that only follow from an earlier one.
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
