//! Files that version 1 wrote open in every later release. The fixtures are never regenerated.

use crate::assess::KETTLE;
use crate::project::{Output, Project, repository};
use serde_json::json;

/// A folder with the kettle and a copy of each fixture.
fn folder() -> Project {
    let folder = Project::empty().file("kettle.dot", KETTLE);
    for entry in std::fs::read_dir(repository().join("tests/fixtures/v1")).unwrap() {
        let entry = entry.unwrap();
        std::fs::copy(entry.path(), folder.path("").join(entry.file_name())).unwrap();
    }
    folder
}

fn assess(folder: &Project, flags: &[&str]) -> Output {
    folder.pac(&[&["assess", "--model", "kettle.dot", "--format", "json"], flags].concat())
}

#[test]
fn snapshots_of_both_forms_still_match_and_still_catch_a_change() {
    let folder = folder();
    let steps = ["--snapshot", "steps.snapshot"];
    assert_eq!(assess(&folder, &steps).exits(0).json()["snapshot"]["status"], "matches");
    folder.write("kettle.dot", &KETTLE.replace("tea", "steam"));
    assert_eq!(assess(&folder, &steps).exits(1).json()["witness"], json!(["fill", "boil", "pour"]));
    folder.write("kettle.dot", &folder.read("sequences.dot"));
    let sequences = assess(&folder, &["--snapshot", "sequences.snapshot"]).exits(0).json();
    assert_eq!(sequences["snapshot"]["status"], "matches");
}

#[test]
fn saved_models_are_read_whole() {
    let folder = folder();
    for file in ["steps.dot", "steps.json", "steps.snapshot"] {
        folder.pac(&["diff", "kettle.dot", file]).exits(0).prints("equivalent");
    }
    folder.pac(&["diff", "sequences.dot", "sequences.json"]).exits(0).prints("equivalent");
    folder
        .write("new.json", &folder.read("steps.json").replace("\"version\": 1", "\"version\": 2"));
    folder.pac(&["diff", "kettle.dot", "new.json"]).exits(2).complains("has version 2");
}

#[test]
fn traces_are_scored_against_a_baseline_and_learned_from() {
    let folder = folder().file("weak.jsonl", r#"{"actions": ["fill"]}"#);
    let with = |suite| assess(&folder, &["--suite", suite, "--baseline", "kettle.baseline"]);
    let suite = &with("kettle.jsonl").exits(0).json()["suite"];
    assert_eq!([&suite["tests"], &suite["set_aside"]], [&json!(12), &json!([])]);
    with("weak.jsonl").exits(1).prints("than its baseline");
    folder.pac(&["infer", "kettle.jsonl"]).exits(0).prints("from 12 traces");
}

#[test]
fn a_cache_still_answers() {
    let cache = &assess(&folder(), &["--cache", "kettle.cache"]).exits(0).json()["cache"];
    assert!(cache["was_stale"] == false && cache["recalled"].as_u64() > Some(0), "{cache}");
}

#[test]
fn a_saved_fault_is_replayed() {
    let driver = "
        #[pac_adequate(budget = 4)]
        fn door(done: &mut Vec<String>, op: Op) {
            done.push(format!(\"{op:?}\"));
            assert_ne!(done, &[\"Lock\", \"Unlock\", \"Open\", \"Close\"]);
        }";
    let project = Project::with_drivers("stored-faults", driver);
    project.write("pac/test-door/door.faults", &folder().read("door.faults"));
    let result = &project.pac(&["--format", "json"]).exits(1).json()["results"][0];
    assert_eq!(result["witness"], json!(["Lock", "Unlock", "Open", "Close"]));
}
