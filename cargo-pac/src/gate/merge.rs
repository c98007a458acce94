//! Joins shards into one summary. Each selected test must have exactly one result, from this run.

use super::{ExpectedRun, Shard, Summary, TestId, TestResult, Thresholds};
use anyhow::{Result, bail};
use pac_engine::text::{list, printable};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// Gates the shards in `folders` as one run. `flags` overrule the thresholds that they ran with.
pub fn merge(folders: &[PathBuf], expected: &ExpectedRun, flags: &Thresholds) -> Result<Summary> {
    let (mut shards, mut problems, mut empty) = (Vec::new(), Vec::new(), Vec::new());
    for folder in folders {
        let paths = Shard::find(folder, 0)?;
        empty.extend(paths.is_empty().then(|| format!("no results file in {}", folder.display())));
        for path in paths {
            shards.push((path.display().to_string(), Shard::read(&path)?));
        }
    }
    let stored = stored_files(&shards);
    let difference = |one: &Shard, other: &Shard| difference(one, other, &stored);
    // The run to report on is the one that the most shards belong to.
    let support = |shard: &Shard| {
        let siblings = shards.iter().filter(|(_, other)| difference(shard, other).is_none());
        (expected.mismatch(shard).is_none(), siblings.count())
    };
    let Some((first_path, first)) = shards.iter().rev().max_by_key(|(_, shard)| support(shard))
    else {
        bail!("{}; `cargo pac --results-dir DIR` writes one", empty.join("; "))
    };

    let (mut seen, mut results, mut notes) = (BTreeMap::new(), Vec::new(), BTreeSet::new());
    let (mut unused, mut is_ci) = (BTreeSet::new(), expected.is_ci);
    for (path, shard) in &shards {
        let partition = shard.partition;
        if let Some(mismatch) = expected.mismatch(shard) {
            problems.push(format!("{path} is stale: {mismatch}"));
        } else if let Some(what) = difference(first, shard) {
            problems.push(format!("{path} and {first_path} differ in {what}, so one is stale"));
        } else if let Some(earlier) = seen.insert(partition.index, path) {
            problems.push(format!("shard {partition} is there twice: {earlier} and {path}"));
        } else {
            let drift = expected.drift(shard, &stored);
            problems.extend(drift.problem.map(|edit| format!("{path} is stale: {edit}")));
            notes.extend(drift.note);
            let (owed, mismatched) = owed_results(shard);
            results.extend(owed);
            let all = mismatched.iter().chain(&shard.problems);
            problems.extend(all.map(|problem| format!("shard {partition}: {problem}")));
            notes.extend(shard.notes.iter().map(|note| printable(note).into_owned()));
            unused.extend(&shard.unused);
            is_ci |= shard.run.is_ci;
        }
    }
    let count = first.partition.count;
    let missing = (1..=count).filter(|index| !seen.contains_key(index));
    problems.extend(missing.map(|index| format!("shard {index}/{count} is missing")));
    problems.extend(empty);

    let policy = first.run.policy.clone().under(flags);
    let mut summary = policy.judge(results, first.run.ignored.clone());
    summary.problems.splice(..0, problems.iter().map(|problem| printable(problem).into_owned()));
    summary.problems.extend(policy.missing_suites(&summary, first.run.is_filtered));
    if first.run.has_existing_tests() {
        summary.problems.extend(summary.missing_recorded_score());
    }
    policy.report_unused(&mut summary, unused, is_ci);
    summary.notes.extend(notes);
    if first.run.is_filtered {
        summary.notes.push("the shards ran under a filter, so tests may be left out".to_owned());
    }
    Ok(summary)
}

/// The snapshots and baselines that the shards used, by their paths in the repository. One shard
/// may write its own before the next starts, so each is held only against the shard that used it.
fn stored_files(shards: &[(String, Shard)]) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for (_, Shard { run, stored, .. }) in shards {
        paths.extend(stored.keys().map(|path| run.origin.in_repository(path)));
    }
    paths
}

/// The first thing that shows two shards to be of different runs.
fn difference(one: &Shard, other: &Shard, stored: &BTreeSet<String>) -> Option<&'static str> {
    let (a, b) = (&one.run, &other.run);
    let edited = b.origin.edits.as_ref().map(|edits| a.origin.differences(edits, stored));
    let sameness = [
        (a.id == b.id, "their run id"),
        (a.origin.commit == b.origin.commit, "their commit"),
        (a.origin.sources == b.origin.sources, "their source files"),
        (edited.is_none_or(|paths| paths.is_empty()), "their uncommitted edits"),
        (one.partition.is_sibling_of(other.partition), "their --partition"),
        (a.against == b.against, "their --against"),
        (a.selected == b.selected && a.ignored == b.ignored, "the selected tests"),
        (a.flags == b.flags, "their features, profile, target, seed, trials or suite"),
        (a.policy == b.policy, "their thresholds"),
    ];
    sameness.into_iter().find(|(is_same, _)| !is_same).map(|(_, what)| what)
}

/// The results that the shard owes, and what is wrong with its set of results.
fn owed_results(shard: &Shard) -> (Vec<TestResult>, Vec<String>) {
    let mut owed: BTreeSet<&TestId> = (shard.run.selected.iter().enumerate())
        .filter_map(|(position, test)| shard.partition.holds(position, test).then_some(test))
        .collect();
    let (results, extra): (Vec<_>, Vec<_>) =
        shard.results.iter().cloned().partition(|result| owed.remove(&result.id()));
    let lacking: Vec<String> = owed.iter().map(ToString::to_string).collect();
    let extra: Vec<String> = extra.iter().map(|result| result.id().to_string()).collect();
    let problems = [("no result for", lacking), ("a result too many for", extra)]
        .into_iter()
        .filter(|(_, tests)| !tests.is_empty())
        .map(|(what, tests)| format!("{what} {}", list(&tests, 3)));
    (results, problems.collect())
}
