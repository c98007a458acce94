//! The claims, in the gate, in shards and in each report.

use crate::project::Project;
use crate::workspaces::driver;
use serde_json::{Value, json};

/// Drivers of an unbounded stack, each with these options.
fn stacks(tests: &[(&str, &str)]) -> String {
    let stack = |(name, options): &(&str, &str)| {
        format!(
            "#[pac_runtime::pac_adequate({options})]
            fn {name}(stack: &mut Vec<()>, pushes: bool) -> bool {{
                if pushes {{ stack.push(()); true }} else {{ stack.pop().is_some() }}
            }}\n"
        )
    };
    tests.iter().map(stack).collect()
}

fn of<'s>(summary: &'s Value, name: &str) -> &'s Value {
    summary["results"].as_array().unwrap().iter().find(|result| result["name"] == name).unwrap()
}

#[test]
fn every_report_names_the_claim_and_the_gate_can_refuse_the_weaker_ones() {
    let tests =
        stacks(&[("large", "learner = active"), ("hunted", "claim = faults, learner = active")]);
    let project = Project::with_drivers("claims", &(driver("small", "") + &tests));
    let files =
        ["--html", "r.html", "--markdown", "r.md", "--junit", "r.xml", "--results-dir", "out"];
    project
        .pac(&files)
        .exits(0)
        .prints("`claim = faults` leaves 1 test without a score")
        .prints("adequate  approximate  large")
        .prints("approximate: the system has too many states");
    assert!(project.read("r.md").contains("adequate (approximate) | large"));
    assert!(project.read("r.xml").contains(r#"<property name="claim" value="faults"/>"#));
    assert!(project.read("r.html").contains(r#"<span class="claim">approximate</span>"#));

    let merged =
        |flags: &[&str]| project.pac(&[&["report", "out", "--format=json"], flags].concat());
    let summary = merged(&[]).exits(0).json();
    let names = ["small", "large", "hunted"];
    assert_eq!(names.map(|name| &of(&summary, name)["claim"]), ["closed", "approximate", "faults"]);
    assert!(of(&summary, "large")["novelty_upper"].as_f64().is_some_and(|upper| upper <= 0.1));
    assert_eq!(of(&summary, "hunted")["bcr"], json!(null));
    for (flag, passes) in [
        ("--claim=closed", [true, false, false]),
        ("--claim=approximate", [true, true, false]),
        ("--min-bcr=0.5", [true, true, false]),
        ("--min-transition-coverage=0", [true, true, false]),
    ] {
        let summary = merged(&[flag]).exits(1).json();
        assert_eq!(names.map(|name| &of(&summary, name)["passed"]), passes, "{flag}");
    }
    merged(&["--suite-delta=0.9"]).exits(1).prints("the claim of hunted");
    project
        .pac(&["report", "out", "--claim=closed"])
        .exits(1)
        .prints("^ fails despite its score: its claim");

    project.write(
        "Cargo.toml",
        &(project.read("Cargo.toml") + "[package.metadata.pac]\nclaim = \"closed\"\n"),
    );
    project.pac(&["large"]).exits(1).prints("too many to list");
    project.pac(&["small"]).exits(0);
}

#[test]
fn a_suite_that_can_not_be_scored_meets_no_threshold() {
    let tests = stacks(&[("large", "learner = active, scenarios = [[true, false]]")]);
    let project = Project::with_drivers(
        "claims-suite",
        &(driver("small", "scenarios = [[Op::Open]]") + &tests),
    );
    project.pac(&[]).exits(0);
    for flag in ["--min-transition-coverage=0", "--ratchet"] {
        project
            .pac(&[flag])
            .exits(1)
            .prints("its suite can't be scored, since the system has too many states");
    }
}

#[test]
fn assess_makes_each_claim_and_a_result_of_version_1_has_the_closed_one() {
    let edge = |depth: u32| {
        let pop = if depth == 0 { "refused" } else { "ok" };
        format!(
            "s{depth} -> s{} [label=\"push / ok\"]; s{depth} -> s{} [label=\"pop / {pop}\"];\n",
            (depth + 1).min(300),
            depth.saturating_sub(1)
        )
    };
    let edges: String = (0..=300).map(edge).collect();
    let folder =
        Project::empty().file("stack.dot", &format!("digraph {{ __start0 -> s0;\n{edges}}}"));
    let assess = |flags: &[&str]| {
        folder.pac(&[&["assess", "--model", "stack.dot", "--learner", "active"], flags].concat())
    };
    assess(&["--save-model", "m.dot"])
        .exits(0)
        .prints("adequate (approximate)")
        .complains("no automaton");
    assess(&["--claim", "closed"]).exits(1).prints("inadequate (closed)");
    assess(&["--claim", "faults"]).exits(0).prints("unscored (faults)");

    let old = crate::project::repository().join("tests/fixtures/v1/pac-results-1-of-1.json");
    let summary =
        folder.pac(&["report", old.to_str().unwrap(), "--claim=closed", "--format=json"]).json();
    assert_eq!(summary["results"][0]["claim"], "closed", "{summary}");
}
