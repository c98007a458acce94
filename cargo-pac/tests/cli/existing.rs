//! `--existing-tests`: ordinary tests are scored, with no edit to anything.

use crate::project::{Output, Project};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FLAG: &str = "--existing-tests";

fn shapes(name: &str) -> Project {
    let named = |text: &str| text.replace("shapes", name);
    let library = format!("\u{feff}{}", include_str!("existing/lib.rs").replace('\n', "\r\n"));
    (Project::new(name).file("src/lib.rs", &library))
        .file(
            "tests/ordinary.rs",
            &named(include_str!("existing/ordinary.rs")).replace('\n', "\r\n"),
        )
        .file("tests/drivers.rs", &named(include_str!("existing/drivers.rs")))
}

fn files(project: &Project) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths =
        walkdir::WalkDir::new(project.path("")).into_iter().map(|it| it.unwrap().into_path());
    paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect()
}

fn suite<'r>(report: &'r Value, driver: &str) -> &'r Value {
    &report["results"].as_array().unwrap().iter().find(|it| it["name"] == driver).unwrap()["suite"]
}

#[test]
#[ignore = "slow"]
fn each_shape_is_scored_or_named_and_the_tree_is_left_alone() {
    let main = "fn main() { std::process::exit(size_of::<existing_shapes::Latch>() as i32) }";
    let project = shapes("existing_shapes").file("src/main.rs", main);
    project.pac(&["--list"]).exits(0);
    let before = files(&project);
    let report = project.pac(&[FLAG, "--format=json"]).exits(0).json();
    assert!(files(&project) == before);

    let table = suite(&report, "table");
    assert_eq!([&table["calls"], &table["calls_used"]], [10, 10], "{table}");
    let gaps = [
        "no test calls `get_mut`",
        "`pop` is never refused",
        "no test calls `insert`, `remove` on a key that was already removed",
    ];
    assert_eq!(table["gaps"].as_array().unwrap()[..3], gaps);
    assert!(table["bcr_upper"].as_f64().unwrap() < 0.7, "{table}");
    assert!(report.to_string().contains("calls of `new` are not recorded"), "{report}");

    assert!(report.to_string().contains("1 recorded test failed: `fails_only_in"), "{report}");
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("projects/debug/existing_shapes");
    Output::of(&mut project.command(&program)).exits(1);

    let channel = suite(&report, "channel");
    // With a trace for each side, nothing would tell when `receive` succeeds, and it would score 0.5.
    assert!(channel["bcr_lower"].as_f64().unwrap() > 0.55, "{channel}");
    // Only `wait` is left out, which the driver never calls.
    assert_eq!([&channel["calls"], &channel["calls_used"]], [65, 64], "{channel}");
    let latch = suite(&report, "latch");
    assert_eq!(
        [&latch["model"], &latch["transition_coverage"]],
        [&json!("automaton"), &json!(0.25)]
    );
    assert_eq!(latch["gaps"][0], "no test calls `Flip(true)`");
    assert!(suite(&report, "light")["unscored"].as_str().unwrap().contains("is an enum"));
    project.pac(&[FLAG, "light"]).exits(1).prints("--existing-tests gave no score");
}

#[test]
#[ignore = "slow"]
fn suggestions_are_plain_calls_that_pass_and_fill_the_gaps() {
    let project = shapes("existing_suggested");
    let printed = project.pac(&["suggest", FLAG, "table"]).exits(0).stdout;
    for part in [
        "fn table_get_mut_returns_some() {\n    let mut table: Table<u8> = Table::new();",
        "), Some(&mut ",
        "    assert!(table.insert(",
        "fn table_pop_returns_none() {",
        "fn table_remove_returns_none_on_a_key_already_removed() {",
    ] {
        assert!(printed.contains(part), "no `{part}` in:\n{printed}");
    }
    assert!(!printed.contains("replay"), "{printed}");
    let drivers = project.read("tests/drivers.rs");
    project.write("tests/drivers.rs", &format!("#![deny(warnings)]\n{drivers}\n{printed}"));
    let passed = format!("{} passed", printed.matches("#[test]").count());
    project.cargo(&["test", "--test=drivers", "returns"]).exits(0).prints(&passed);
    let report = project.pac(&[FLAG, "table", "--format=json"]).exits(0).json();
    let gaps = suite(&report, "table")["gaps"].to_string();
    assert!(!gaps.contains("`pop` is never") && !gaps.contains("already removed"), "{gaps}");
}

#[test]
#[ignore = "slow"]
fn tests_that_differ_from_run_to_run_earn_no_score() {
    let random = "#[test] fn random() {
        let mut table = existing_random::Table::new();
        for key in std::collections::HashSet::from([1u8, 2]) { table.insert(key, 0); }
    }";
    (shapes("existing_random").file("tests/ordinary.rs", random))
        .pac(&[FLAG, "table", "--min-transition-coverage=0"])
        .exits(1)
        .prints("not scored: on average 0% of a test's calls can be learned from")
        .prints("left out 2 in tests that race or draw at random (`random (test/ordinary)`)");
}
