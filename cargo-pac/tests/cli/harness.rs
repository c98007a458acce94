use crate::project::{DOOR, Project};
use serde_json::json;

/// A package whose `tests/listed.rs` hands `tests` to the harness. `door(jams)` panics if it jams.
fn project(name: &str, tests: &str) -> Project {
    let project = Project::new(name);
    let manifest = project.read("Cargo.toml").replace(" }\n", ", features = [\"harness\"] }\n");
    let targets =
        ["listed", "foreign"].map(|name| format!("[[test]]\nname = \"{name}\"\nharness = false\n"));
    let door = format!(
        "{DOOR}
        fn door(jams: bool) -> pac_runtime::Adequacy {{
            pac_runtime::Adequacy::steps(pac_runtime::Action::all, Door::default, move |door, op| {{
                assert!(!(jams && matches!((*door, op), (Door::Locked, Op::Open))), \"jammed\");
                door.apply(op)
            }})
        }}"
    );
    let listed = format!(
        "use pac_runtime::harness::{{self, Test}};\n{door}
        fn main() -> std::process::ExitCode {{ harness::main([{tests}]) }}"
    );
    let foreign = format!(
        "{door}\nfn main() {{ std::fs::write(\"started\", door(false).run().unwrap().to_string()).unwrap() }}"
    );
    project
        .file("Cargo.toml", &(manifest + &targets.concat()))
        .file("tests/listed.rs", &listed)
        .file("tests/foreign.rs", &foreign)
}

#[test]
fn listed_tests_are_gated_and_a_foreign_harness_is_never_started() {
    let tests = r#"Test::new("door (oak, 2)", door(false)).snapshot().suite("suite.jsonl"),
        Test::new("jams", door(true)).ignored(true)"#;
    let project = project("harness-gate", tests).file("suite.jsonl", r#"{"actions": ["Open"]}"#);
    let gate = project.pac(&["--format", "json"]).exits(0).json();
    let result = &gate["results"][0];
    assert_eq!([&result["name"], &result["states"]], [&json!("door (oak, 2)"), &json!(3)]);
    assert!(result["suite"]["transition_coverage"].as_f64().unwrap() > 0.0);
    assert!(project.path("pac/test-listed/door%20%28oak%2C%202%29.snapshot").exists());

    project.pac(&["--junit", "suite.jsonl"]).exits(2).complains("is not an earlier report");
    project.pac(&["jams", "--include-ignored"]).exits(1).prints("`Lock, Open` panics");
    assert!(project.read("pac/test-listed/jams.faults").contains("Lock"));
    assert!(!project.path("started").exists());

    let test =
        |flags: &[&str]| project.cargo(&[&["test", "--test", "listed", "--"], flags].concat());
    test(&[]).exits(0).prints("1 passed; 0 failed; 1 ignored");
    test(&["--ignored"]).exits(101).prints("jammed");
    test(&["--exact", "door (oak, 2)"]).exits(0).prints("1 passed");
    test(&["--exact", "door"]).exits(0).prints("0 passed");
    assert_eq!(test(&["--list", "--ignored"]).exits(0).stdout, "jams__pac_adequate: test\n");

    project.write("suite.jsonl", "{");
    test(&["oak"]).exits(101).prints("suite.jsonl:1:");
}

#[test]
fn two_tests_of_one_name_are_an_error() {
    let project =
        project("harness-twins", r#"Test::new("a", door(false)), Test::new("a", door(true))"#);
    project.pac(&[]).exits(3).complains("two tests are named `a`");
}

#[test]
fn output_is_captured_and_libtests_settings_are_followed() {
    let noisy = r#"pac_runtime::Adequacy::steps(|| vec![true, false], || { println!("noise"); false }, |on: &mut bool, to| std::mem::replace(on, to))"#;
    let project = project("harness-capture", &format!(r#"Test::new("noisy", {noisy})"#));
    let test = |flags: &[&str]| {
        let mut cargo = project.command(env!("CARGO").as_ref());
        cargo.args(["test", "--test", "listed", "--"]).args(flags).env("RUST_TEST_THREADS", "1");
        crate::project::Output::of(&mut cargo).exits(0).prints("1 passed")
    };
    assert!(!test(&[]).stdout.contains("noise"));
    // With one thread, a test's name comes before what it prints.
    test(&["--no-capture"]).prints("... noise");
    let idle = project.cargo(&["test", "--test", "listed", "--", "--test-threads=0"]);
    idle.exits(101).complains("is `0`, but must be a positive number");
}
