use crate::project::Project;
use serde_json::{Value, json};

pub const KETTLE: &str = r#"digraph kettle {
    __start0 -> empty;
    empty -> full [label="fill/splash"];
    full -> hot [label="boil/whistle"];
    full -> empty [label="pour/cold"];
    hot -> empty [label="pour/tea"];
    hot -> hot [label="boil/click"];
}"#;

#[test]
fn a_model_is_assessed_and_what_is_saved_reads_back() {
    let folder = Project::empty().file("kettle.dot", KETTLE);
    let saving = ["--save-model", "learned.dot", "--save-traces", "traces.jsonl"];
    let result = folder
        .pac(&[&["assess", "--model", "kettle.dot", "--format", "json"], &saving[..]].concat())
        .exits(0)
        .json();
    assert_eq!(
        [&result["name"], &result["verdict"], &result["states"]],
        [&json!("kettle"), &json!("adequate"), &json!(3)]
    );

    let traces: Vec<Value> =
        folder.read("traces.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(json!(traces.len()), result["executions"]);
    assert!(
        traces.contains(&json!({"actions": ["fill"], "outcomes": ["ok"], "outputs": ["splash"]}))
    );
    assert!(traces.contains(&json!({"actions": ["pour"], "outcomes": ["refused"], "ended": true})));
    folder.pac(&["assess", "--model", "learned.dot"]).exits(0).prints("3 states");
}

#[test]
fn a_failed_gate_and_bad_input_have_their_own_statuses() {
    let folder = Project::empty().file("kettle.dot", KETTLE).file("bad.dot", "digraph {\n a -> }");
    let assess =
        |flags: &[&str]| folder.pac(&[&["assess", "--model", "kettle.dot"], flags].concat());
    assess(&["--max-states", "2"])
        .exits(1)
        .prints("cargo pac assess --model kettle.dot --max-states 2");
    assess(&["--trials", "3"]).exits(0).prints("3 of 3 trials");
    assess(&["--eps", "1.5"]).exits(2).complains("`eps` must be above 0 and below 1");
    assess(&["--save-traces", "./kettle.dot"]).exits(2).complains("named twice");
    assert_eq!(folder.read("kettle.dot"), KETTLE);
    folder.pac(&["assess", "--model", "bad.dot"]).exits(2).complains("bad.dot:2:");
}

#[test]
fn a_warning_can_be_denied() {
    let folder = Project::empty().file("kettle.dot", KETTLE);
    let assess =
        |flags: &[&str]| folder.pac(&[&["assess", "--model", "kettle.dot"], flags].concat());
    assess(&["--deny", "warnings"]).exits(0);
    assess(&["--max-states", "50"]).exits(0).prints("warning");
    assess(&["--max-states", "50", "--deny", "warnings"]).exits(1).prints("denied warning");
}
