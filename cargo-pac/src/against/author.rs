//! Finds the old values behind a snapshot's digests, by building the commit that wrote the file: its *author*.
//!
//! That commit keeps its own driver, since today's may call a method that it lacks. The verdict never depends on it.

use super::Revision;
use crate::gate::TestResult;
use crate::git;
use crate::workspace::{Session, Test};
use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use pac_engine::files::write_atomically;
use pac_engine::parallel;
use pac_runtime::__protocol::{AuthorChanges, Difference, Finding, PinChanges, Task, weigh};
use pac_runtime::Verdict;
use std::collections::BTreeMap;
use std::path::Path;

/// A test whose pins have changed.
struct Changed<'t> {
    test: &'t Test,
    pins: PinChanges,
    /// Why the list of changes may lack some.
    gap: Option<String>,
}

/// Gives each result whose snapshot differs all its changes, with their old values.
pub fn explain_changes(session: &Session, tests: &[Test], results: &mut [TestResult]) {
    let (mut changed, mut reports) = (Vec::new(), Vec::new());
    for result in results.iter_mut().filter(|it| it.report.verdict == Verdict::Changed) {
        let details = &result.report.details;
        if let Some(test) = tests.iter().find(|it| it.id == result.id())
            && let Some(snapshot) = details.snapshot.as_ref().filter(|it| it.has_changed_pins)
        {
            let pins =
                PinChanges { path: snapshot.path.clone(), changes: details.differences.clone() };
            changed.push(Changed { test, pins, gap: None });
            reports.push(&mut result.report);
        }
    }
    complete(session, &mut changed);
    for (Changed { pins, gap, .. }, report) in changed.into_iter().zip(reports) {
        if pins.changes != report.details.differences {
            let next_step = report.details.next_step.take().unwrap_or_default();
            let (differences, remark) = (pins.changes, String::new());
            weigh(report, Finding::Changes { differences, remark, next_step });
        }
        gap.into_iter().for_each(|it| report.note(it));
    }
}

/// Leaves each test the changes of its pins, which it can no longer find once it has rewritten its snapshot. Gives a
/// note for each test whose list may lack some.
pub fn find_changes_to_accept(session: &Session, tests: &[Test]) -> Result<Vec<String>> {
    // A test that can't answer says why when it is run.
    let found = parallel::map(parallel::jobs(), Vec::from_iter(tests), |test| {
        let pins = ask::<Option<PinChanges>>(session, test, Task::ComparePins)??;
        Some(Changed { test, pins, gap: None })
    });
    let mut changed = Vec::from_iter(found.into_iter().flatten());
    complete(session, &mut changed);
    changed.iter().try_for_each(|it| leave_changes(session, it.test, &it.pins.changes))?;
    Ok(changed.into_iter().filter_map(|it| Some(format!("{}: {}", it.test.id, it.gap?))).collect())
}

/// Has the test take these for the changes that it accepts.
pub fn leave_changes(session: &Session, test: &Test, changes: &[Difference]) -> Result<()> {
    let file = session.request.changes_path(&test.binary.executable, &test.id.name);
    Ok(write_atomically(&file, &serde_json::to_string(changes)?)?)
}

/// `None` if the test ended early, or answered with an error.
fn ask<T: serde::de::DeserializeOwned>(session: &Session, test: &Test, task: Task) -> Option<T> {
    session.ask_plainly::<Result<T, String>>(test, task, &ProgressBar::hidden()).ok()??.ok()
}

/// Asks each snapshot's author for the old values, and adds them to the changes. It builds each
/// author once.
fn complete(session: &Session, changed: &mut [Changed]) {
    let gap = |cause: &str| {
        let cause = cause.lines().next().unwrap_or_default();
        Some(format!(
            "the list of changes may be incomplete. The snapshot has only digests of most answers, and the commit that wrote it could not give the rest: {cause}"
        ))
    };
    let mut by_commit = BTreeMap::<String, Vec<&mut Changed>>::new();
    for changed in changed.iter_mut().filter(|it| !it.pins.changes.is_empty()) {
        match author(changed.test, &changed.pins.path) {
            Ok(commit) => by_commit.entry(commit).or_default().push(changed),
            Err(error) => changed.gap = gap(&error.to_string()),
        }
    }
    for (commit, changed) in by_commit {
        let tests = Vec::from_iter(changed.iter().map(|it| it.test));
        let revision = Revision::find(&commit, package_folder(tests[0]));
        let built = revision.and_then(|it| super::build(session, &it, &tests, false));
        let answers = parallel::map(parallel::jobs(), tests, |test| {
            let (author, _) = built.as_ref().ok()?;
            ask::<AuthorChanges>(session, test, Task::CompareWithAuthor(author.clone()))
        });
        for (changed, answer) in changed.into_iter().zip(answers) {
            match answer {
                Some(answer) => {
                    changed.gap = gap("it gives other answers than the file has. If you accepted changes since your last commit, commit them first")
                        .filter(|_| !answer.is_whole());
                    changed.pins.changes =
                        answer.complete(std::mem::take(&mut changed.pins.changes));
                }
                None => {
                    changed.gap = gap(&format!(
                        "it does not build or run today; `cargo pac --against {commit:.9}` may say why"
                    ))
                }
            }
        }
    }
}

fn package_folder(test: &Test) -> &Path {
    crate::paths::folder_of(test.binary.artifact.manifest_path.as_std_path())
}

/// The last commit that changed the file at `path` in the test's package.
fn author(test: &Test, path: &str) -> Result<String> {
    let ask = |arguments: &[&str]| git::ask(package_folder(test), arguments).unwrap_or_default();
    let commit = ask(&["--literal-pathspecs", "rev-list", "--max-count=1", "HEAD", "--", path]);
    ensure!(!commit.is_empty(), "the file is in no git commit");
    let is_today = commit == ask(&["rev-parse", "HEAD"])
        && git::edited_files(package_folder(test))?.is_empty();
    ensure!(
        !is_today || ask(&["rev-parse", "--is-shallow-repository"]) != "true",
        "it is not in this shallow clone; in GitHub Actions, give actions/checkout `fetch-depth: 0`"
    );
    Ok(commit)
}
