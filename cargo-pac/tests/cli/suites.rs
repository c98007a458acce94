use crate::assess::KETTLE;
use crate::project::Project;
use serde_json::json;

const DRIVERS: &str = "
#[pac_adequate(scenarios = [[Op::Open, Op::Close], [Op::Lock, Op::Unlock, Op::Open]])]
fn steps(door: &mut Door, op: Op) -> bool { door.apply(op) }

#[pac_adequate]
fn whole(ops: &[Op]) -> bool { let mut door = Door::default(); ops.iter().all(|op| door.apply(*op)) }
";

#[test]
#[ignore = "slow"]
fn scenarios_are_scored_and_gated_and_suggestions_compile_and_pass() {
    let project = Project::with_drivers("suites", DRIVERS);
    let suite = &project.pac(&["steps", "--format", "json"]).exits(0).json()["results"][0]["suite"];
    assert_eq!([&suite["state_coverage"], &suite["tests"]], [&json!(1.0), &json!(2)]);
    assert!((suite["transition_coverage"].as_f64().unwrap() - 4.0 / 12.0).abs() < 1e-9);
    project
        .pac(&["--min-transition-coverage", "0.5"])
        .exits(1)
        .prints("exercises 0.333 of the transitions");
    project.pac(&["--min-suite-bcr", "0.8"]).exits(1).prints("but min-suite-bcr is 0.8");

    // As PowerShell redirects output.
    let saved = "\u{feff}{\"actions\": [\"Lock\", \"Lock\"]}\r\n".encode_utf16();
    std::fs::write(project.path("more.jsonl"), Vec::from_iter(saved.flat_map(u16::to_le_bytes)))
        .unwrap();
    let more = project.pac(&["steps", "--suite=more.jsonl", "--format=json"]).exits(0).json();
    assert_eq!(more["results"][0]["suite"]["tests"], 3);
    project.pac(&["--ratchet"]).exits(0).prints("wrote the baseline pac/test-door/steps.baseline");

    let suggested =
        project.pac(&["suggest", "--limit", "2"]).exits(0).prints("right or wrong").stdout;
    let weakened = project.read("tests/door.rs").replace(", [Op::Lock, Op::Unlock, Op::Open]", "");
    project.write("tests/door.rs", &format!("{weakened}\n{suggested}"));
    project
        .cargo(&["test", "--test", "door", "--", "--skip=__pac"])
        .exits(0)
        .prints(&format!("{} passed", suggested.matches("#[test]").count()));
    project.pac(&["--ratchet"]).exits(1).prints("no test runs `Lock, Unlock, Open` any more");
    project.pac(&["accept", "--ratchet"]).exits(0);
    project.pac(&["--ratchet"]).exits(0);
}

#[test]
fn a_suite_file_may_give_actions_alone() {
    let folder = Project::empty()
        .file("kettle.dot", KETTLE)
        .file("suite.jsonl", "\u{feff}{\"actions\": [\"fill\", \"pour\"]}\r\n\r\n");
    let assess = |flags: &[&str]| {
        folder
            .pac(&[&["assess", "--model", "kettle.dot", "--suite", "suite.jsonl"], flags].concat())
    };
    let suite = &assess(&["--format", "json"]).exits(0).json()["suite"];
    assert!(
        suite["bcr"].as_f64().unwrap() < 0.5 && suite["suggestions"][0][0] == "fill",
        "{suite}"
    );
    assess(&["--min-transition-coverage", "1"]).exits(1).prints("min-transition-coverage is 1");
    folder.write(
        "suite.jsonl",
        "{\"actions\": []}\n{\"actions\": [\"fill\", \"pour\"], \"outcomes\": [\"ok\"]}\n",
    );
    assess(&[]).exits(2).complains("suite.jsonl:2: there are 2 actions and 1 outcomes");
}

#[test]
#[ignore = "slow"]
fn a_run_that_asks_for_a_score_turns_on_the_feature_that_init_leaves_off() {
    let project = Project::with_drivers("light-suites", DRIVERS);
    let manifest = project.read("Cargo.toml");
    project.write("Cargo.toml", &manifest.replace("{ path", "{ default-features = false, path"));
    project.pac(&["steps"]).exits(0).prints("not scored: scoring needs pac-runtime's feature");
    project.pac(&["steps", "--min-suite-bcr", "0.8"]).exits(1).prints("but min-suite-bcr is 0.8");
    project.pac(&["suggest", "steps", "--package=light*"]).exits(0).prints("#[test]");
}
