//! Checks, by what the compiler read, that the old side is old. Else a pass would say nothing.

use super::compile::OldBuild;
use super::manifests::RUNTIME;
use super::sources;
use crate::cargo::{label, name_and_version};
use crate::paths::{folder_of, real};
use crate::source_copy::hash;
use anyhow::{Result, bail};
use cargo_metadata::Artifact;
use pac_engine::text::list;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

fn is_runtime(artifact: &Artifact) -> bool {
    RUNTIME.contains(&name_and_version(artifact).0)
}

impl OldBuild<'_> {
    /// Fails if the compiler read any of today's code under test for the other revision.
    pub fn audit(&self) -> Result<()> {
        let revision = self.job.revision;
        for artifact in self.artifacts.iter().filter(|it| is_runtime(it)) {
            let (name, version) = name_and_version(artifact);
            if !self.job.artifacts.iter().any(|it| name_and_version(it) == (name, version)) {
                bail!(
                    "{revision} would be built with {name} {version}, which is not today's; name pac-runtime in the package's own [dev-dependencies]"
                );
            }
        }
        for artifact in self.local() {
            let sources = sources::of(artifact, self.old.metadata.workspace_root.as_std_path());
            let is_replaced = |file| {
                !artifact.profile.test && self.drivers.is_some_and(|it| it.replaced.contains(file))
            };
            let name = name_and_version(artifact).0;
            if let Some(file) = sources.iter().find(|file| self.tree.is_todays(file)) {
                bail!(
                    "at {revision} too, `{name}` is built from today's {}, which would be compared with itself; \
                     look for an absolute path, a patch in cargo's configuration, or a package outside the repository that depends on one inside",
                    file.display()
                );
            }
            if let Some(file) = sources.iter().find(|file| is_replaced(*file)) {
                bail!(
                    "{} is test code today, but was part of `{name}` at {revision}, and one file can't be both",
                    self.tree.original(file).display()
                );
            }
        }
        Ok(())
    }

    /// What the comparison can't see.
    pub fn notes(&self) -> Vec<String> {
        let notes = [self.sameness(), self.shared(), self.moved(), self.configuration()];
        notes.into_iter().flatten().collect()
    }

    fn local(&self) -> impl Iterator<Item = &Artifact> {
        self.artifacts.iter().filter(|it| sources::is_local(it) && !is_runtime(it))
    }

    fn sameness(&self) -> Option<String> {
        let prints = |artifacts: &[Artifact], root: &Path| -> BTreeSet<u64> {
            artifacts.iter().filter(|it| !is_runtime(it)).map(|it| fingerprint(it, root)).collect()
        };
        let old = prints(&self.artifacts, self.old.metadata.workspace_root.as_std_path());
        let today = prints(self.job.artifacts, self.job.metadata.workspace_root.as_std_path());
        old.is_subset(&today).then(|| {
            format!(
                "no Rust source and no dependency of these tests differs from {}, so the code was compared with itself",
                self.job.revision
            )
        })
    }

    fn shared(&self) -> Option<String> {
        let is_shared = |artifact: &&Artifact| {
            let folder = real(folder_of(artifact.manifest_path.as_std_path()));
            !folder.starts_with(&self.tree.files.root) || self.old.borrowed.contains(&folder)
        };
        let names: BTreeSet<&str> =
            self.local().filter(is_shared).map(|it| name_and_version(it).0).collect();
        (!names.is_empty()).then(|| {
            let (names, revision) = (list(&Vec::from_iter(names), 5), self.job.revision);
            format!("both sides use today's {names}, which {revision} does not hold")
        })
    }

    fn moved(&self) -> Option<String> {
        let is_built = |name: &str| self.artifacts.iter().any(|it| name_and_version(it).0 == name);
        let moved: Vec<String> = (self.old.moved.iter().filter(|(name, ..)| is_built(name)))
            .map(|(name, old, new)| format!("{name} {new} for {old}"))
            .collect();
        (!moved.is_empty()).then(|| {
            let (revision, moved) = (self.job.revision, moved.join(", "));
            format!("to build today's drivers, {revision} got versions other than its lock file's: {moved}")
        })
    }

    fn configuration(&self) -> Option<String> {
        let root = real(&self.job.metadata.workspace_root);
        let folders = root.ancestors().take_while(|folder| self.tree.is_todays(folder));
        let differs = |file: &std::path::PathBuf| {
            fs::read(file).ok() != self.tree.counterpart(file).and_then(|old| fs::read(old).ok())
        };
        let file = folders.map(|folder| folder.join(".cargo/config.toml")).find(differs)?;
        let revision = self.job.revision;
        Some(format!(
            "both sides are built under today's {}, not that of {revision}",
            file.display()
        ))
    }
}

/// Equal for two artifacts that were built from the same, wherever their files lie.
fn fingerprint(artifact: &Artifact, workspace: &Path) -> u64 {
    let source = if sources::is_local(artifact) {
        let files = sources::of(artifact, workspace).into_iter();
        let contents =
            files.filter(|file| !file.ends_with("Cargo.toml")).map(|it| hash(fs::read(it).ok()));
        hash((name_and_version(artifact).0, BTreeSet::from_iter(contents)))
    } else {
        hash(&artifact.package_id)
    };
    let profile = &artifact.profile;
    let checks = (profile.test, profile.debug_assertions, profile.overflow_checks);
    hash((source, label(&artifact.target), &artifact.features, checks))
}
