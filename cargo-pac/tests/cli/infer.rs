use crate::project::{Output, Project};
use serde_json::json;

/// Binary strings of these lengths, accepted if their count of ones is a multiple of three.
fn thirds(lengths: std::ops::RangeInclusive<u32>) -> String {
    let line = |length: u32, bits: u32| {
        let symbols: String = (0..length).map(|place| format!(" {}", bits >> place & 1)).collect();
        format!("{}{symbols}\n", if bits.count_ones().is_multiple_of(3) { '+' } else { '-' })
    };
    lengths.flat_map(|length| (0..1 << length).map(move |bits| line(length, bits))).collect()
}

#[test]
fn a_model_is_learned_scored_gated_and_written() {
    let folder = Project::empty().file("train", &thirds(0..=6)).file("test", &thirds(8..=8));
    let infer = |flags: &[&str]| folder.pac(&[&["infer", "train"], flags].concat());
    let scored = infer(&["--test", "test", "--eps", "0.1", "--format", "json"]).exits(0).json();
    assert_eq!(
        [&scored["states"], &scored["bcr"], &scored["harmonic_bcr"], &scored["overlap"]],
        [&json!(3), &json!(1.0), &json!(1.0), &json!(0)]
    );
    assert_eq!(scored["hold_out"]["true_positives"], 85);
    infer(&["--test", "test", "--eps", "0.001"]).exits(1).prints("failed");
    infer(&["--test", "train"])
        .exits(0)
        .complains("127 of 127 test traces are in the training file");
    infer(&["--folds", "5"]).exits(0).prints("BCR 1.000").prints("no guarantee");

    infer(&[
        "--save-model",
        "m.dot",
        "--save-model",
        "m.json",
        "--save-model",
        "m.mmd",
        "--save-model",
        "m.svg",
    ])
    .exits(0);
    assert!(
        folder.read("m.json").contains("\"form\": \"sequences\"")
            && folder.read("m.mmd").starts_with("flowchart")
            && folder.read("m.svg").contains("<svg")
    );
    folder.pac(&["assess", "--model", "m.dot"]).exits(0).prints("3 states");
    infer(&["--save-model", "train"]).exits(2).complains("named twice");

    let piped = folder
        .pac_command()
        .args(["infer", "-", "--format", "dot"])
        .stdin(std::fs::File::open(folder.path("train")).unwrap())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&piped.stdout), folder.read("m.dot"));
}

#[test]
fn an_action_that_only_the_test_file_has_is_refused_by_the_model() {
    let folder = Project::empty().file("train", &thirds(0..=5)).file("test", "+ 1 new\n- new\n");
    let scored = Output::of(
        folder.pac_command().args(["infer", "train", "--test", "test", "--format", "json"]),
    )
    .exits(0)
    .json();
    assert_eq!(
        scored["hold_out"],
        json!({"true_positives": 0, "false_negatives": 1, "true_negatives": 1, "false_positives": 0})
    );
}

#[test]
fn a_trace_of_a_million_steps_needs_no_stack() {
    let folder = Project::empty().file("train", &format!("+{}\n- a\n+\n", " a b".repeat(500_000)));
    folder.pac(&["infer", "train"]).exits(0).prints("2 states");
}

#[test]
fn a_search_shows_its_progress_on_standard_error() {
    let folder = Project::empty().file("train", &thirds(0..=6)).file("test", &thirds(8..=8));
    let flags = ["infer", "train", "--test", "test", "--format", "json", "--time-limit", "600"];
    let searched = folder.pac(&[&flags[..], &["--search"]].concat());
    let scored = searched.exits(0).complains("3 states after EDSM").json();
    assert_eq!([&scored["bcr"], &scored["warnings"]], [&json!(1.0), &json!([])]);
    folder.pac(&flags).exits(2).complains("--search");
}

#[test]
fn a_model_that_was_shown_no_refusal_passes_no_gate_on_them() {
    let line = |length: usize, last: &str, accepted: bool| {
        let actions = [vec!["known"; length], vec![last]].concat();
        format!("{}\n", serde_json::json!({ "actions": actions, "accepted": accepted }))
    };
    let test: String =
        (2..99).map(|it| line(it, "known", true) + &line(it, "new", false)).collect();
    let folder = Project::empty().file("train", &line(1, "known", true)).file("test", &test);
    (folder.pac(&["infer", "train", "--test", "test", "--eps", "0.1"]).exits(1))
        .complains("the training file has no refusals to learn from");
}

#[test]
fn a_model_of_one_state_passes_no_gate() {
    let traces = |lengths: std::ops::Range<usize>| -> String {
        lengths.map(|length| format!("+ {0}\n- {0}q\n", "a ".repeat(length))).collect()
    };
    let folder = Project::empty().file("train", &traces(0..9)).file("test", &traces(9..99));
    (folder.pac(&["infer", "train", "--test", "test", "--eps", "0.1"]).exits(1))
        .prints("BCR           1.000")
        .complains("the model has one state");
    folder.write("train", &(traces(0..9) + "+ b\n- b b\n"));
    (folder.pac(&["infer", "train", "--test", "test", "--eps", "0.1"]).exits(1))
        .complains("a model with no states predicts the test file as well");
    folder.write("log", "case,op,status\n1,a,ok\n1,b,ok\n");
    folder.pac(&["infer", "log"]).exits(0).complains("no refusals to learn from");
}

#[test]
fn test_traces_that_need_no_state_pass_no_gate() {
    let log = |lengths: std::ops::Range<usize>| -> String {
        let rows = lengths.map(|length| format!("{length},Go,ok\n").repeat(length));
        ["case,op,status\n".to_owned()].into_iter().chain(rows).collect()
    };
    let train = log(1..9) + "x,Other,ok\nx,Other,skipped\n";
    let odd = "y,Other,ok\ny,Other,skipped\ny,Go,ok\n";
    let folder = Project::empty().file("train", &train).file("test", &(log(9..99) + odd));
    (folder.pac(&["infer", "train", "--test", "test", "--eps", "0.1"]).exits(1))
        .prints("2 states")
        .complains("a model with no states predicts the test file as well");
}
