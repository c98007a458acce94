//! Drawn arguments and values, through files and processes.

use crate::project::{Output, Project};
use serde_json::json;

const DRIVERS: &str = r#"
use pac_runtime::{Action, Reply, pac_adequate, reply};

#[derive(Action, Clone, Debug)]
enum Op { Write(String), Read }

fn step(text: &mut String, op: Op) -> Reply {
    match op {
        Op::Write(more) => reply!(text.push_str(&more)),
        Op::Read => reply!(text.pop()),
    }
}

#[pac_adequate(claim = faults)]
fn quoted(text: &mut String, op: Op) -> Reply {
    assert!(!(matches!(op, Op::Read) && text.contains('"')), "unquoted");
    step(text, op)
}

#[pac_adequate(claim = faults)]
fn aborts(text: &mut String, op: Op) -> Reply {
    if text.len() > 9 && matches!(op, Op::Read) { std::process::abort() }
    step(text, op)
}

#[pac_adequate(claim = faults, snapshot)]
fn stamped(text: &mut String, op: Op) -> Reply {
    static SALT: std::sync::LazyLock<u64> =
        std::sync::LazyLock::new(|| std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0));
    let off = std::env::var("OFF").map_or(0, |it| it.len());
    step(text, op);
    static SET: std::sync::LazyLock<std::collections::HashSet<u8>> = std::sync::LazyLock::new(|| [1, 2].into());
    reply!((text.len() + off, std::process::id(), *SALT, Vec::from_iter(&*SET)))
}
"#;

#[test]
#[ignore = "slow"]
fn arguments_survive_the_saved_fault_replay_and_the_pasted_test() {
    let project = Project::new("data-faults").file("tests/text.rs", DRIVERS);
    let result = &project.pac(&["quoted", "--format", "json"]).exits(1).json()["results"][0];
    let write = r#"Write("\"")"#;
    assert_eq!(result["witness"], json!([write, "Read"]));
    let saved = "pac/test-text/quoted.faults";
    assert!(project.read(saved).contains(&json!(write).to_string()));
    project.pac(&["replay", "quoted", write, "Read"]).exits(1).prints("unquoted");
    project.pac(&["replay", "quoted", r#"Write("a, b")"#, "Read"]).exits(0).prints("Some('b')");

    project.write(saved, "pac faults 1\n[\"Write(\\\"x\\\\\\\"y\\\")\", \"Read\"]\n");
    project.pac(&["quoted"]).exits(1).complains(r#"`Write("x\"y"), Read` panics"#);
    project.write("tests/text.rs", &format!("{DRIVERS}{}", result["test"].as_str().unwrap()));
    project.cargo(&["test", "--test", "text", "quoted_fault"]).exits(101).prints("unquoted");

    let crash = &project.pac(&["aborts", "--format", "json"]).exits(1).json()["results"][0];
    let steps = crash["witness"].as_array().unwrap().iter().map(|step| step.as_str().unwrap());
    project.pac(&Vec::from_iter(["replay", "aborts"].into_iter().chain(steps))).exits(1);
}

#[test]
#[ignore = "slow"]
fn what_differs_between_processes_is_left_out_and_the_rest_is_pinned() {
    let project = Project::new("data-pins").file("tests/text.rs", DRIVERS);
    project.cargo(&["test", "--test", "text", "stamped"]).exits(0);
    (project.pac(&["stamped", "--deny", "warnings"]).exits(0)).prints(
        "note: stamped: left out of the values, since it differs from run to run: `Read.1`",
    );
    Output::of(project.pac_command().arg("stamped").env("OFF", "1"))
        .exits(1)
        .prints("was (0, _, _, [");
}
