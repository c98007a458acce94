//! The HTML page in headless Chromium. `probe.js` uses it, and writes down what it saw.

use crate::project::{Output, Project};
use crate::reports::hostile_project;
use pac_engine::model::Model;
use serde_json::{Value, json};
use std::process::Command;

fn probe(project: &Project) -> Value {
    let page = project.read("r.html");
    let listener = "<script>window.errors = []; onerror = (text) => errors.push(text)</script>";
    let page = page.replacen("<body>", &format!("<body>{listener}"), 1);
    project.write("probed.html", &format!("{page}<script>{}</script>", include_str!("probe.js")));
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    let user = Command::new("id").arg("-u").output();
    // Chromium's sandbox does not start as root.
    chromium.args(user.is_ok_and(|user| user.stdout == b"0\n").then_some("--no-sandbox"));
    chromium
        .args(["--headless", "--disable-background-networking", "--window-size=1400,1000"])
        .args(["--virtual-time-budget=5000", "--dump-dom"])
        .arg(format!("--user-data-dir={}", project.path("profile").display()))
        .arg(project.path("probed.html"));
    let dom = Output::of(&mut chromium).exits(0).stdout;
    let seen = dom.rsplit_once("<output>").and_then(|(_, rest)| rest.split_once("</output>"));
    let seen: Value = seen.expect("the probe finished").0.parse().unwrap();
    for nothing in ["errors", "requests", "overlaps", "overflows"] {
        assert_eq!(seen[nothing], 0, "{nothing} in {seen}");
    }
    assert_eq!([&seen["zooms"], &seen["inspects"]], [&json!(true); 2], "{seen}");
    seen
}

/// The ok steps of `model`, with `output` from the last state.
fn dot(model: &Model, output: &str) -> String {
    let machine = &model.machine;
    let mut text = "digraph { __start0 -> s0;\n".to_owned();
    for state in machine.states() {
        let output = if state.index() + 1 == machine.state_count() { output } else { "old" };
        for symbol in machine.symbols().filter(|&symbol| machine.step(state, symbol).label.is_ok())
        {
            let (target, action) =
                (machine.step(state, symbol).target, model.vocabulary.name(symbol));
            text += &format!("s{} -> s{} [label=\"{action}/{output}\"];\n", state.0, target.0);
        }
    }
    text + "}"
}

#[test]
#[ignore = "needs Chromium"]
fn a_change_among_100_states_can_be_found_and_followed() {
    let model = pac_tests::generate::narrow(100, 8, 1);
    let folder = Project::empty().file("m.dot", &dot(&model, "old"));
    let assess = ["assess", "--model", "m.dot", "--snapshot", "m.snap", "--html", "r.html"];
    folder.pac(&assess).exits(0);
    folder.write("m.dot", &dot(&model, "new"));
    folder.pac(&assess).exits(1).prints("changed");
    let seen = probe(&folder);
    assert_eq!(seen["states"], 100);
    assert!(seen["dimmed"].as_u64() > Some(50), "{seen}");
    assert_eq!(seen["witnessShown"], true, "{seen}");
}

#[test]
#[ignore = "needs Chromium"]
fn hostile_text_runs_no_script_and_makes_no_element() {
    let project = hostile_project("hostile-page");
    project.pac(&["--html", "r.html"]).exits(1);
    let seen = probe(&project);
    assert_eq!([&seen["hacked"], &seen["showsScript"]], [false, true], "{seen}");
}
