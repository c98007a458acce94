//! Thresholds, aggregates, and the merging of shards.

use crate::project::{Output, Project, repository};
use crate::workspaces::{driver, two_packages};
use serde_json::{Value, json};

fn each(summary: &Value, field: &str) -> Value {
    let mut results = summary["results"].as_array().unwrap().clone();
    results.sort_by_key(|result| ["package", "target", "name"].map(|key| result[key].to_string()));
    results.iter().map(|result| result[field].clone()).collect()
}

fn append(project: &Project, path: &str, text: &str) {
    project.write(path, &(project.read(path) + text));
}

#[test]
#[ignore = "slow"]
fn a_flag_beats_the_package_which_beats_the_workspace_and_none_loosens_a_test() {
    let project = two_packages("gate-precedence");
    append(&project, "Cargo.toml", "[workspace.metadata.pac]\nmin-bcr = 0.95\n");
    append(&project, "b/Cargo.toml", "[package.metadata.pac]\nmin-bcr = 0.92\n");
    let run = |flags: &[&str]| project.pac(&[flags, &["--format=json"]].concat()).exits(0).json();
    assert_eq!(each(&run(&[]), "threshold"), json!([0.95, 0.95, 0.92]));
    assert_eq!(each(&run(&["--min-bcr=0.5"]), "threshold"), json!([0.9, 0.9, 0.9]));

    // The default hold-out is too small to show this much, so it must have grown.
    assert!(run(&[])["total"]["weakest_bound"].as_f64().unwrap() < 0.999);
    let strict = run(&["--min-bcr=0.999"]);
    let bounds: Vec<f64> = serde_json::from_value(each(&strict, "bcr_lower")).unwrap();
    let weakest = bounds.into_iter().reduce(f64::min).unwrap();
    assert!(weakest >= 0.999);
    assert_eq!(strict["total"]["weakest_bound"], weakest);
    assert_eq!(strict["total"]["joint_confidence"], 0.7);
    assert_eq!([&strict["packages"][0]["tests"], &strict["packages"][1]["tests"]], [2, 1]);

    let joint = run(&["--suite-delta=0.03"]);
    assert_eq!(each(&joint, "delta"), json!([0.01, 0.01, 0.01]));
    assert_eq!(joint["total"]["joint_confidence"], 0.97);

    append(&project, "b/Cargo.toml", "min_bcr = 0.9\n");
    project.pac(&[]).exits(2).complains("b/Cargo.toml").complains("did you mean `min-bcr`?");
}

#[test]
fn denied_warnings_fail_and_report_only_says_so_but_exits_0() {
    let drivers = [driver("roomy", "max_states = 50"), driver("broken", "eps = 3.5 * 2.0")];
    let project = Project::with_drivers("gate-deny", &drivers.concat());
    project.pac(&["roomy"]).exits(0).prints("warning");
    project.pac(&["roomy", "--deny", "warnings"]).exits(1).prints("denied warning");

    let table = "[package.metadata.pac]\ndeny = [\"warnings\"]\nreport-only = true\n";
    append(&project, "Cargo.toml", table);
    project.pac(&["roomy"]).exits(0).prints("would have failed");
    assert_eq!(project.pac(&["roomy", "--format=json"]).exits(0).json()["passed"], false);
    project.pac(&["roomy", "--report-only=false"]).exits(1);
    project.pac(&["broken", "--min-bcr=0.95"]).exits(2).prints("`eps` must be");
    project.pac(&["absent"]).exits(3);
}

#[test]
#[ignore = "slow"]
fn shards_merge_to_the_unsharded_result_unless_one_is_missing_doubled_or_stale() {
    let project = two_packages("gate-shards");
    let shard = |partition: &str, folder: &str, flags: &[&str]| {
        let common = ["--suite-delta=0.06", "--partition", partition, "--results-dir", folder];
        project.pac(&[&common, flags].concat()).exits(0)
    };
    // Three tests, so the last shard is empty.
    for index in 1..=4 {
        shard(&format!("count:{index}/4"), &format!("all/{index}"), &["--report-only"]);
    }
    let whole = project.pac(&["--suite-delta=0.06", "--format=json"]).exits(0).stdout;
    assert_eq!(project.pac(&["report", "all", "--format=json"]).exits(0).stdout, whole);

    let fails = |last: &[&str], why: &str| {
        project.pac(&[&["report", "all/1", "all/2", "all/3"], last].concat()).exits(1).prints(why);
    };
    fails(&[], "shard 4/4 is missing");
    fails(&["all/4", "all/1"], "shard 1/4 is there twice");
    fails(&["all/4", "--min-bcr=0.99999"], "but min-bcr is 0.99999");
    fails(&["all/4", "--suite-delta=0.01"], "hold together with 94% confidence");
    for (partition, flags, why) in [
        ("4/4", &["--run-id=7"][..], "their run id"),
        ("4/4", &["--lib"], "the selected tests"),
        ("4/4", &["--seed=1"], "seed"),
        ("4/4", &["--min-bcr=0.91"], "their thresholds"),
        ("hash:4/4", &[], "their --partition"),
    ] {
        shard(partition, "other", flags);
        fails(&["other"], why);
    }
    shard("5/5", "all/4", &[]);
    fails(&["all/4"], "their --partition");
    append(&project, "a/src/lib.rs", "// edited");
    shard("4/4", "other", &[]);
    fails(&["other"], "their source files");

    append(&project, "a/src/lib.rs", "\nunfinished");
    project.pac(&["--partition=1/4", "--results-dir=all/1"]).exits(3);
    fails(&[], "shard 1/4 is missing");
}

fn fixture() -> String {
    std::fs::read_to_string(repository().join("tests/fixtures/v1/pac-results-1-of-1.json")).unwrap()
}

fn report_on(text: &str, flags: &[&str]) -> Output {
    let folder = Project::empty().file("results/pac-results-1-of-1.json", text);
    folder.pac(&[&["report", "results"], flags].concat())
}

#[test]
fn a_version_1_results_file_is_read_without_a_workspace() {
    let summary = report_on(&fixture(), &["--format=json"]).exits(0).json();
    assert_eq!(each(&summary, "name"), json!(["door"]));
    assert_eq!(each(&summary, "states"), json!([3]));
    assert_eq!(each(&summary, "threshold"), json!([0.95]));
    report_on(&fixture(), &["--run-id=42"]).exits(1).prints("from run 41, and this is 42");
}

#[test]
fn a_damaged_or_newer_results_file_never_passes() {
    let text = fixture();
    report_on(&text[..text.len() / 2], &["--report-only"]).exits(2).complains("is corrupt");
    let with = |field: &str, value: Value| {
        let mut shard: Value = serde_json::from_str(&text).unwrap();
        shard[field] = value;
        report_on(&shard.to_string(), &[])
    };
    with("version", json!(2)).exits(2).complains("has version 2");
    with("partition", json!("1/0")).exits(2).complains("is corrupt");
    with("results", json!([])).exits(1).prints("no result for `door");
    Project::empty().pac(&["report", "."]).exits(2).complains("no results file in .");
}
