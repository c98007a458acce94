//! `--against REV`: builds another revision with today's drivers, for each test to compare itself with.
//!
//! Export its files, adapt its manifests, put the drivers on it, compile, and audit what was compiled.
//!
//! The `README.md` beside this file has the method.

mod audit;
mod author;
mod compile;
mod drivers;
mod job;
mod manifests;
mod reader;
mod revision;
mod sources;
mod syntax;
mod tree;

pub use author::{explain_changes, find_changes_to_accept, leave_changes};
pub use revision::Revision;

use crate::gate::TestResult;
use crate::terminal;
use crate::workspace::build::{self, Binary};
use crate::workspace::launch::Launches;
use crate::workspace::{Session, Test, list};
use anyhow::{Result, anyhow, bail};
use compile::OldBuild;
use drivers::Drivers;
use indicatif::ProgressBar;
use job::{Job, TestTarget};
use pac_engine::text;
use pac_runtime::__protocol::{Against, MARK, RemoteCommand};
use std::collections::BTreeMap;
use std::path::Path;
use tree::Tree;

/// The other revision's build, which stays as it is while this value lives.
pub struct Comparison {
    /// What the comparison can't see.
    pub notes: Vec<String>,
    _tree: Tree,
}

/// Builds `revision`, and has each of `tests` compare itself with it when it is run.
pub fn prepare(session: &mut Session, revision: &Revision, tests: &[Test]) -> Result<Comparison> {
    let (against, comparison) = build(session, revision, &Vec::from_iter(tests), true)?;
    session.request.against = Some(against);
    Ok(comparison)
}

/// Builds `revision` with today's drivers, or else with its own.
fn build(
    session: &Session,
    revision: &Revision,
    tests: &[&Test],
    takes_drivers: bool,
) -> Result<(Against, Comparison)> {
    let (job, scratch) = (Job::new(session, revision, tests)?, session.scratch.path());
    let mut tree = Tree::export(revision, &job.flags.target_directory(job.metadata), scratch)?;
    let commit = &revision.commit;
    let what = match takes_drivers {
        true => format!("{revision} ({commit:.9}) with today's drivers"),
        false => format!("commit {commit:.9}, which wrote the snapshot, for its old answers"),
    };
    terminal::status("Building", &what);
    let spinner = ProgressBar::new_spinner();
    terminal::animate(&spinner, "{spinner:>12} {elapsed}")?;
    let built = build_remotes(&job, &mut tree, takes_drivers, scratch);
    spinner.finish_and_clear();
    let (remotes, notes) = built.map_err(|error| with_missing_submodules(error, &tree))?;
    Ok((Against { revision: revision.name.clone(), remotes }, Comparison { notes, _tree: tree }))
}

/// Refuses a pass that compared nothing.
pub fn confirm(revision: &Revision, results: &[TestResult]) -> Result<()> {
    match results.iter().find(|it| it.report.passed() && it.report.details.against.is_none()) {
        Some(result) => bail!("{} passed, but was not compared with {revision}", result.id()),
        None => Ok(()),
    }
}

/// Returns how to start each binary of the other revision, and the notes for the report.
fn build_remotes(
    job: &Job,
    tree: &mut Tree,
    takes_drivers: bool,
    scratch: &Path,
) -> Result<(BTreeMap<String, RemoteCommand>, Vec<String>)> {
    let old = manifests::prepare(job, tree)?;
    let drivers = takes_drivers.then(|| Drivers::put(job, &old, tree)).transpose()?;
    let build = OldBuild::run(job, &old, tree, drivers.as_ref())?;
    build.audit()?;

    let launches = Launches::note(&old.flags, tempfile::tempdir_in(scratch)?.path())?;
    let remote = |wanted: &TestTarget| {
        let lost_all = || build.failure(wanted, &wanted.tests);
        let remote = Binary::new(build.artifact(wanted).ok_or_else(lost_all)?, &launches)?;
        if !build::holds(&remote.executable, MARK)? {
            return Err(lost_all());
        }
        // The error is made anew so that it is no `NothingRan`, since today's tests did build.
        let listed =
            list::names(&remote, &[]).map_err(|error| anyhow!("at {}, {error:#}", job.revision))?;
        let mut lost = wanted.tests.clone();
        lost.retain(|test| !listed.iter().any(|name| name == test));
        if !lost.is_empty() {
            return Err(build.failure(wanted, &lost));
        }
        remote.launch.as_remote_of(&wanted.binary.launch)
    };
    Ok((job.wanted.iter().map(remote).collect::<Result<_>>()?, build.notes()))
}

/// Most submodules are not needed for a build, so they matter only when it fails.
fn with_missing_submodules(error: anyhow::Error, tree: &Tree) -> anyhow::Error {
    let paths =
        tree.missing.iter().filter_map(|it| it.strip_prefix(&tree.files.root).ok()?.to_str());
    match &paths.collect::<Vec<_>>()[..] {
        [] => error,
        paths => anyhow!(
            "{error:#}\n\nThis clone lacks that revision's commit of the submodule {}; \
             run `git submodule update --init --recursive`, and `git fetch` in it.",
            text::list(paths, 5)
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use pac_engine::options::Options;
    use pac_runtime::__protocol::Judgement;
    use pac_runtime::{Report, Verdict};

    #[test]
    fn a_pass_that_compared_nothing_is_an_error_and_a_fault_stays_one() {
        let revision = Revision { name: "main".into(), commit: "".into(), repository: "".into() };
        for (verdict, is_error) in [(Verdict::Adequate, true), (Verdict::Fault, false)] {
            let report = Report::new("door", &Options::default(), Judgement::new(verdict, "", ""));
            let results = [TestResult::new("doors", "lib", report)];
            assert_eq!(confirm(&revision, &results).is_err(), is_error);
        }
    }
}
