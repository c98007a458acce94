//! The gate's decisions, on results that are made up.

use super::*;
use crate::exit::Exit;
use pac_engine::options::Options;
use pac_runtime::__protocol::{Judgement, Trials};
use pac_runtime::Verdict::{self, Adequate, Changed, Fault, Inadequate, Inconclusive};
use pac_runtime::{Action, Adequacy, Report};
use serde_json::{Value, json};
use std::path::Path;

fn result(package: &str, name: &str, verdict: Verdict, bound: f64) -> TestResult {
    let mut report = Report::new(name, &Options::default(), Judgement::new(verdict, "why", "next"));
    (report.bcr, report.bcr_lower) = (Some(1.0), Some(bound));
    TestResult::new(package, "lib", report)
}

fn good(name: &str) -> TestResult {
    result("a", name, Adequate, 0.95)
}

fn with_suite(bcr: f64, coverage: f64) -> TestResult {
    let switch = Adequacy::steps(bool::all, || false, |on, to| std::mem::replace(on, to) != to);
    let mut suite = switch.scenario(["true"]).run().unwrap().details.suite.unwrap();
    (suite.bcr_lower, suite.transition_coverage) = (bcr, coverage);
    let mut result = good("t");
    result.report.details.suite = Some(suite);
    result
}

/// These thresholds for the workspace, and none for any package.
fn policy(thresholds: Value) -> Policy {
    Policy::default().under(&serde_json::from_value(thresholds).unwrap())
}

fn judged(thresholds: Value, results: &[TestResult]) -> Summary {
    policy(thresholds).judge(results.to_vec(), Vec::new())
}

#[test]
fn each_threshold_passes_at_its_value_and_fails_just_above() {
    let results = [with_suite(0.5, 0.9)];
    for (key, value) in
        [("min_bcr", 0.95), ("min_suite_bcr", 0.5), ("min_transition_coverage", 0.9)]
    {
        assert_eq!(judged(json!({key: value}), &results).exit(), Exit::Passed, "{key}");
        let stopped = judged(json!({key: value + 1e-9}), &results);
        assert_eq!(stopped.exit(), Exit::GateFailed, "{key}");
        assert!(stopped.headline().contains(&key.replace('_', "-")), "{}", stopped.headline());
    }
    let threshold = |bcr: f64| judged(json!({"min_bcr": bcr}), &results).results[0].threshold();
    assert_eq!([0.5, 0.99].map(threshold), [0.9, 0.99]);
}

#[test]
fn a_warning_or_a_tripped_ratchet_stops_an_adequate_test() {
    let mut warned = good("t");
    warned.report.warnings.push("odd".to_owned());
    let passes = |deny: Value| judged(json!({"deny": deny}), &[warned.clone()]).passed();
    assert_eq!([json!(null), json!([]), json!(["warnings"])].map(passes), [true, true, false]);
    for holds in [true, false] {
        let mut result = with_suite(1.0, 1.0);
        let ratchet = json!({"path": "", "holds": holds, "written": false, "reason": "weaker"});
        result.report.details.suite.as_mut().unwrap().ratchet =
            serde_json::from_value(ratchet).ok();
        assert_eq!(result.passed(), holds);
    }
}

#[test]
fn the_worst_result_comes_first_and_packages_are_counted_apart() {
    let verdicts = [Adequate, Adequate, Inconclusive, Inadequate, Changed, Fault, Adequate];
    let numbered = |(n, verdict): (u8, _)| {
        result(["a", "b"][usize::from(n / 6)], &n.to_string(), verdict, 0.99 - f64::from(n) / 1e3)
    };
    let mut results: Vec<_> = (0..).zip(verdicts).map(numbered).collect();
    results[0].report.bcr_lower = None;
    let summary = Summary::new(results, vec![result("b", "off", Adequate, 1.0).id()]);
    let order: String = summary.results.iter().map(|result| result.report.name.clone()).collect();
    assert_eq!(order, "5432061");
    let [a, b] = &summary.packages[..] else { panic!("two packages") };
    assert_eq!(
        (a.tests, a.passed, a.ignored, a.weakest_bound, a.joint_confidence),
        (6, 2, 0, None, None)
    );
    assert_eq!([a.adequate, a.inconclusive, a.inadequate, a.changed, a.fault], [2, 1, 1, 1, 1]);
    assert_eq!((b.tests, b.ignored, b.weakest_bound), (1, 1, Some(0.99 - 0.006)));
    assert_eq!(summary.headline(), "failed: `5` has 1 fault (and 3 more); 3 of 7 tests passed");
}

#[test]
fn the_headline_counts_what_a_threshold_stopped_and_what_else_failed() {
    let results = [good("t"), good("u"), good("v"), result("a", "w", Adequate, 0.99)];
    assert!(judged(json!({}), &results).headline().starts_with("passed: 4 tests found no faults"));
    let mut summary = judged(json!({"min_bcr": 0.96, "report_only": true}), &results);
    summary.problems.extend(["one", "two"].map(str::to_owned));
    assert_eq!(
        summary.headline(),
        "would have failed (report only): one (and 4 more); 1 of 4 tests passed"
    );
    assert_eq!((summary.passed(), summary.exit()), (false, Exit::Passed));
    summary.results[0].is_error = true;
    assert_eq!(summary.exit(), Exit::BadInput);
}

#[test]
fn without_thresholds_a_test_that_could_not_run_is_still_bad_input() {
    let mut summary = judged(json!({"min_bcr": 0.99}), &[good("t")]);
    assert_eq!((summary.exit(), summary.exit_by_verdicts()), (Exit::GateFailed, Exit::Passed));
    summary.results[0].report.verdict = Inconclusive;
    assert_eq!(summary.exit_by_verdicts(), Exit::GateFailed);
    summary.results[0].is_error = true;
    assert_eq!(summary.exit_by_verdicts(), Exit::BadInput);
}

#[test]
fn only_a_shard_may_be_empty() {
    let mut summary = judged(json!({}), &[]);
    assert_eq!(summary.headline(), "failed: no adequacy test ran");
    summary.is_shard = true;
    assert!(summary.passed());
}

#[test]
fn bounds_hold_together_by_the_union_bound_over_tests_and_trials() {
    let mut results = [good("t"), good("u")];
    results[1].report.details.trials = Some(Trials {
        count: 3,
        adequate: 3,
        share: 1.0,
        lower: 0.0,
        upper: 1.0,
        shown_seed: None,
        weakest: None,
    });
    assert_eq!(judged(json!({}), &results).total.joint_confidence, Some(0.6));
    assert!(judged(json!({"suite_delta": 0.4}), &results).passed());
    assert!(judged(json!({"suite_delta": 0.399}), &results).headline().contains("60% confidence"));
    results[0].report.bcr_lower = None;
    assert!(judged(json!({"suite_delta": 0.4}), &results).headline().contains("gives none"));
    results[0].report.verdict = Fault;
    assert_eq!(judged(json!({"suite_delta": 0.4}), &results).problems, [""; 0]);
}

#[test]
fn tests_are_told_their_share_of_the_thresholds() {
    let written = json!({
        "workspace": {"suite_delta": 0.1},
        "packages": {"a": {"min_bcr": 0.99, "ratchet": true}, "b": {"ratchet": false}},
    });
    let policy: Policy = serde_json::from_value(written).unwrap();
    let told = policy.tightening(&[good("t").id(), result("b", "t", Adequate, 1.0).id()]);
    assert_eq!((told.delta, told.ratcheted), (Some(0.05), vec!["a".to_owned()]));
    assert_eq!(Vec::from_iter(told.min_bcr), [("a".to_owned(), 0.99)]);
}

#[test]
fn a_threshold_on_suites_needs_a_suite() {
    let is_missing = |thresholds: &Value, results: &[TestResult]| {
        policy(thresholds.clone()).missing_suites(&judged(json!({}), results), false).is_some()
    };
    let suite = with_suite(1.0, 1.0);
    for wanted in [
        json!({"min_suite_bcr": 0.5}),
        json!({"min_transition_coverage": 0.5}),
        json!({"ratchet": true}),
    ] {
        assert!(is_missing(&wanted, &[good("t")]), "{wanted}");
        assert!(!is_missing(&wanted, &[good("u"), suite.clone()]), "{wanted}");
        assert!(!is_missing(&wanted, &[result("a", "t", Fault, 0.0)]), "{wanted}");
    }
    assert!(!is_missing(&json!({"ratchet": false}), &[good("t")]));
}

/// Shard `index` of three, in a run of the tests `1`, `2` and `3`.
fn shard(index: usize) -> Shard {
    let run = Run {
        id: Some("run".to_owned()),
        origin: Origin { commit: Some("commit".to_owned()), ..Origin::default() },
        against: None,
        flags: Vec::new(),
        policy: Policy::default(),
        selected: ["1", "2", "3"].map(|name| good(name).id()).to_vec(),
        ignored: Vec::new(),
        is_filtered: false,
        is_ci: false,
    };
    let (partition, results) =
        (format!("{index}/3").parse().unwrap(), vec![good(&index.to_string())]);
    let (problems, notes, unused, stored) = Default::default();
    Shard { run, partition, problems, notes, unused, stored, results }
}

fn merged(shards: &[Shard], commit: &str) -> Summary {
    let folder = tempfile::tempdir().unwrap();
    for (place, shard) in shards.iter().enumerate() {
        shard.write(&folder.path().join(place.to_string())).unwrap();
    }
    let expected = ExpectedRun { commit: Some(commit.to_owned()), ..ExpectedRun::default() };
    merge(&[folder.path().to_owned()], &expected, &Thresholds::default()).unwrap()
}

#[test]
fn shards_pass_only_when_they_are_complete_and_of_one_run() {
    let whole = || [1, 2, 3].map(shard);
    assert!(merged(&whole(), "commit").headline().starts_with("passed: 3 tests"));
    assert!(merged(&whole(), "other").headline().contains("is stale"));
    assert_eq!(merged(&whole()[..2], "commit").problems, ["shard 3/3 is missing"]);
    assert!(merged(&[1, 2, 3, 3].map(shard), "commit").headline().contains("there twice"));
    type Damage = fn(&mut Shard);
    let damages: [(Damage, &str); 11] = [
        (|shard| shard.run.id = None, "their run id"),
        (|shard| shard.run.origin.commit = None, "their commit"),
        (|shard| shard.run.origin.sources.push('x'), "their source files"),
        (|shard| shard.partition = "hash:1/3".parse().unwrap(), "their --partition"),
        (|shard| shard.run.selected.truncate(1), "the selected tests"),
        (|shard| shard.run.ignored.push(good("4").id()), "the selected tests"),
        (|shard| shard.run.flags.push("--seed=1".to_owned()), "their features"),
        (|shard| shard.run.policy = policy(json!({"min_bcr": 0.5})), "their thresholds"),
        (|shard| shard.results.clear(), "no result for `1"),
        (|shard| shard.results.push(good("2")), "a result too many for `2"),
        (|shard| shard.problems.push("lost".to_owned()), "shard 1/3: lost"),
    ];
    for (damage, words) in damages {
        let mut shards = whole();
        damage(&mut shards[0]);
        let summary = merged(&shards, "commit");
        assert!(summary.headline().contains(words), "{}", summary.headline());
        assert!(summary.results.len() >= 2, "the odd one out must be the one that is dropped");
    }
}

#[test]
fn shards_of_existing_tests_need_a_score_among_them() {
    let mut shards = [1, 2, 3].map(shard);
    shards.iter_mut().for_each(|shard| shard.run.flags.push(Run::EXISTING_TESTS.to_owned()));
    assert_eq!(merged(&shards, "commit").problems, ["--existing-tests gave no score"]);

    let mut suite = with_suite(1.0, 1.0).report.details.suite.unwrap();
    suite.calls_used = 1;
    shards[1].results[0].report.details.suite = Some(suite);
    assert_eq!(merged(&shards, "commit").problems, [""; 0]);
}

#[test]
fn results_are_found_three_folders_down_and_cleared_before_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let (near, far) = (folder.path().join("a/b/c"), folder.path().join("a/b/c/d"));
    for place in [&near, &far] {
        shard(1).write(place).unwrap();
    }
    for other in ["notes.json", "pac-results-1-of-3.txt"] {
        std::fs::write(near.join(other), "").unwrap();
    }
    let found = |path: &Path| Shard::find(path, 0).unwrap();
    assert_eq!(found(folder.path()), [near.join("pac-results-1-of-3.json")]);
    assert_eq!(found(&near.join("notes.json")).len(), 1);
    for _ in 0..2 {
        Shard::clear(&near, shard(1).partition).unwrap();
        assert_eq!(found(folder.path()).len(), 0);
    }
}

#[test]
fn an_old_result_that_cannot_be_removed_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("pac-results-1-of-3.json")).unwrap();
    assert!(Shard::clear(folder.path(), shard(1).partition).is_err());
}

#[test]
fn only_a_lone_package_speaks_for_its_workspace() {
    let read = |names: &[&str]| {
        let package = |name: &&str| {
            json!({
                "name": name, "id": name, "version": "0.0.0", "manifest_path": "Cargo.toml",
                "dependencies": [], "targets": [], "features": {},
                "metadata": {"pac": {"report-only": true}},
            })
        };
        let metadata = json!({
            "packages": names.iter().map(package).collect::<Vec<_>>(), "workspace_members": names,
            "workspace_root": "", "target_directory": "", "version": 1,
        });
        Policy::read(&serde_json::from_value(metadata).unwrap())
    };
    assert!(read(&["a"]).unwrap().judge(Vec::new(), Vec::new()).report_only);
    assert!(read(&["a", "b"]).is_err());
}
