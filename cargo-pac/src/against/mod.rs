//! `--against REV`: builds another revision with today's drivers, for each test to compare itself with.
//!
//! Export its files, mend its manifests, put the drivers on it, compile, and audit what was compiled.
//!
//! The `README.md` beside this file has the method.

mod audit;
mod compile;
mod drivers;
mod git;
mod manifests;
mod sources;
mod tree;

pub use git::Revision;

use crate::terminal;
use crate::workspace::build::{self, Binary};
use crate::workspace::launch::Launches;
use crate::workspace::{CargoFlags, Session, Test, list};
use anyhow::{Context, Result, anyhow};
use audit::Audit;
use cargo_metadata::{Artifact, Metadata, Package};
use compile::Build;
use drivers::Drivers;
use indicatif::{ProgressBar, ProgressStyle};
use pac_engine::text;
use pac_runtime::__tooling::protocol::{Against, MARK, RemoteDriver};
use pac_runtime::{Report, Verdict};
use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tree::Tree;

/// The other revision's build stays as it is while this lives.
pub struct Comparison {
    pub notes: Vec<String>,
    _tree: Tree,
}

/// What is to be built at the revision, and today's build of it.
struct Job<'a> {
    revision: &'a Revision,
    metadata: &'a Metadata,
    flags: &'a CargoFlags,
    artifacts: &'a [Artifact],
    /// The packages that the flags select, which together decide the features.
    selected: Vec<&'a Package>,
    wanted: Vec<Wanted<'a>>,
}

/// One of today's targets that holds selected tests.
struct Wanted<'a> {
    package: &'a Package,
    artifact: &'a Artifact,
    binary: &'a Binary,
    sources: BTreeSet<PathBuf>,
    tests: Vec<&'a str>,
}

impl fmt::Display for Wanted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.binary.package, self.binary.target)
    }
}

impl Job<'_> {
    /// Those that hold selected tests.
    fn packages(&self) -> Vec<&Package> {
        let is_wanted =
            |package: &&Package| self.wanted.iter().any(|it| it.package.id == package.id);
        self.selected.iter().copied().filter(is_wanted).collect()
    }
}

impl Session<'_> {
    /// From now on, each of `tests` compares itself with `revision`.
    pub fn compare_with(
        &mut self,
        revision: &Revision,
        metadata: &Metadata,
        tests: &[Test],
    ) -> Result<Comparison> {
        let job = self.job(revision, metadata, tests)?;
        let home = job.flags.target_directory(metadata).join("pac").join("against");
        let mut tree = Tree::export(revision, &home)?;
        terminal::note(&format!(
            "{:>12} {revision} ({:.9}) with today's drivers",
            "Building", revision.commit
        ));
        let style = ProgressStyle::with_template("{spinner:>12} {elapsed}")?;
        let spinner = ProgressBar::new_spinner().with_style(style);
        spinner.enable_steady_tick(Duration::from_millis(200));
        let built = build_remotes(&job, &mut tree, self.scratch.path());
        spinner.finish_and_clear();
        let (remotes, notes) = built.map_err(|error| with_missing_submodules(error, &tree))?;
        self.request.against = Some(Against { revision: revision.name.clone(), remotes });
        Ok(Comparison { notes, _tree: tree })
    }

    fn job<'a>(
        &'a self,
        revision: &'a Revision,
        metadata: &'a Metadata,
        tests: &'a [Test],
    ) -> Result<Job<'a>> {
        let mut wanted = Vec::new();
        for binary in &self.binaries {
            let held = tests.iter().filter(|test| test.binary.executable == binary.executable);
            let tests: Vec<&str> = held.map(|test| test.id.name.as_str()).collect();
            if tests.is_empty() {
                continue;
            }
            let is_its =
                |it: &&Artifact| it.executable.as_ref().is_some_and(|it| *it == binary.executable);
            let artifact = self.build.artifacts.iter().find(is_its);
            let (artifact, package) = artifact
                .zip(metadata.packages.iter().find(|it| it.name == binary.package))
                .with_context(|| format!("{} is no member of this workspace", binary.package))?;
            let sources = sources::of(artifact, &self.root);
            wanted.push(Wanted { package, artifact, binary, sources, tests });
        }
        let flags = &self.selection.cargo;
        let is_selected = |package: &&Package| {
            flags.names(package, metadata)
                || self.built.iter().any(|(name, _)| package.name == *name)
        };
        let selected = metadata.packages.iter().filter(is_selected).collect();
        Ok(Job { revision, metadata, flags, artifacts: &self.build.artifacts, selected, wanted })
    }
}

/// With the notes for the report.
fn build_remotes(
    job: &Job,
    tree: &mut Tree,
    scratch: &Path,
) -> Result<(Vec<RemoteDriver>, Vec<String>)> {
    let old = manifests::prepare(job, tree)?;
    let drivers = Drivers::put(job, &old, tree)?;
    let build = Build::run(job, &old, tree, &drivers)?;
    let audit = Audit { job, old: &old, tree, artifacts: &build.artifacts };
    audit.check(&drivers)?;

    let launches = Launches::note(&old.flags, tempfile::tempdir_in(scratch)?.path())?;
    let remote = |wanted: &Wanted| {
        let executable = (build.executable(wanted))
            .filter(|executable| build::holds(executable, MARK).unwrap_or(false))
            .ok_or_else(|| build.failure(wanted, &wanted.tests))?;
        let (package, target) = (wanted.binary.package.clone(), wanted.binary.target.clone());
        let remote = Binary { package, target, launch: launches.of(&executable)?, executable };
        // As bad input: today's tests did build.
        let listed =
            list::names(&remote, &[]).map_err(|error| anyhow!("at {}, {error:#}", job.revision))?;
        let mut lost = wanted.tests.clone();
        lost.retain(|test| !listed.iter().any(|name| name == test));
        if !lost.is_empty() {
            return Err(build.failure(wanted, &lost));
        }
        remote.launch.as_remote_of(&wanted.binary.launch)
    };
    Ok((job.wanted.iter().map(remote).collect::<Result<_>>()?, audit.notes()))
}

/// Most submodules are not needed for a build, so they matter only when it fails.
fn with_missing_submodules(error: anyhow::Error, tree: &Tree) -> anyhow::Error {
    let paths = tree.missing.iter().filter_map(|it| it.strip_prefix(&tree.root).ok()?.to_str());
    match &paths.collect::<Vec<_>>()[..] {
        [] => error,
        paths => anyhow!(
            "{error:#}\n\nThis clone lacks that revision's commit of the submodule {}; \
             run `git submodule update --init --recursive`, and `git fetch` in it.",
            text::list(paths, 5)
        ),
    }
}

/// Returns whether it did so. A runtime from before `--against` ignores that part of the request.
pub fn fail_if_uncompared(report: &mut Report, against: &Against) -> bool {
    let is_uncompared = report.passed() && report.details.against.is_none();
    if is_uncompared {
        report.verdict = Verdict::Inconclusive;
        report.reason = format!("it was not compared with `{}`", against.revision);
        report.details.next_step = Some(
            "its pac-runtime is older than --against; run `cargo update pac-runtime`".to_owned(),
        );
    }
    is_uncompared
}

#[cfg(test)]
mod tests {
    use super::*;
    use pac_engine::options::Options;
    use pac_runtime::__tooling::verdict::Judgement;

    #[test]
    fn a_pass_that_compared_nothing_is_an_error_and_a_fault_stays_one() {
        let against = Against { revision: "main".to_owned(), remotes: Vec::new() };
        for (verdict, is_error) in [(Verdict::Adequate, true), (Verdict::Fault, false)] {
            let mut report =
                Report::new("door", &Options::default(), Judgement::new(verdict, "", ""));
            assert_eq!(fail_if_uncompared(&mut report, &against), is_error);
            assert!(!report.passed());
        }
    }
}
