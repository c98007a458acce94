//! Which tests `cargo pac` runs, what it prints, and how it exits.

use crate::project::{Output, Project};
use serde_json::{Value, json};

const PASSING: &str = "
#[pac_adequate]
fn door(door: &mut Door, op: Op) -> bool { door.apply(op) }

mod nested {
    use super::*;

    #[pac_adequate(seed = 7)]
    fn whole(ops: &[Op]) -> bool {
        let mut door = Door::default();
        ops.iter().all(|op| door.apply(*op))
    }
}
";

const TOO_BIG: &str = "
#[pac_adequate(max_states = 2)]
fn too_big(door: &mut Door, op: Op) -> bool { door.apply(op) }
";

fn results(summary: &Value) -> &[Value] {
    summary["results"].as_array().unwrap()
}

fn verdicts(summary: &Value) -> Vec<(&str, &str)> {
    let mut verdicts: Vec<_> = results(summary)
        .iter()
        .map(|result| (result["name"].as_str().unwrap(), result["verdict"].as_str().unwrap()))
        .collect();
    verdicts.sort_unstable();
    verdicts
}

#[test]
fn a_pass_exits_0_with_the_promised_fields_and_the_same_json_twice() {
    let project = Project::with_drivers("running-pass", PASSING);
    project.pac(&[]).exits(0).prints("nested::whole").prints("adequate");

    let first = project.pac(&["--format", "json"]).exits(0);
    let summary = first.json();
    assert_eq!((&summary["version"], &summary["passed"]), (&json!(1), &json!(true)));
    assert_eq!(verdicts(&summary), [("door", "adequate"), ("nested::whole", "adequate")]);
    for result in results(&summary) {
        assert_eq!(result["version"], 1);
        assert_eq!(result["states"], 3);
        assert_eq!(result["bcr"], 1.0);
        assert_eq!(result["seed"], if result["name"] == "door" { 0 } else { 7 });
        assert!((0.9..1.0).contains(&result["bcr_lower"].as_f64().unwrap()), "{result}");
        assert!(result["executions"].as_u64().unwrap() > 0);
        assert!(result["reason"].is_string());
    }
    assert_eq!(first.stdout, project.pac(&["--format", "json"]).stdout);
}

#[test]
fn a_failure_exits_1_and_heads_the_table_unless_it_is_filtered_out() {
    let project = Project::with_drivers("running-failure", &[PASSING, TOO_BIG].concat());
    let table = project.pac(&[]).exits(1).prints("--exact too_big").stdout;
    let row = |verdict: &str, name: &str| {
        let is_row = |line: &str| line.trim_start().starts_with(verdict) && line.contains(name);
        table.lines().collect::<Vec<_>>().into_iter().rposition(is_row).expect(&table)
    };
    assert!(row("inadequate", "too_big") < row("adequate", "door"), "{table}");
    assert_eq!(project.pac(&["--format", "json"]).exits(1).json()["passed"], false);

    let filtered = project.pac(&["whole", "--format", "json"]).exits(0).json();
    assert_eq!(verdicts(&filtered), [("nested::whole", "adequate")]);
    project.pac(&["window"]).exits(3).complains("no adequacy test matches `window`");
    project.pac(&["whole", "--exact"]).exits(3);
}

#[test]
fn ordinary_ignored_and_should_panic_tests_stay_out_of_the_gate() {
    let others = "
        #[test]
        fn ordinary() { std::fs::write(\"ordinary-ran\", \"\").unwrap(); }

        #[pac_adequate(max_states = 2)]
        #[ignore = \"too small\"]
        fn later(door: &mut Door, op: Op) -> bool { door.apply(op) }

        #[pac_adequate(max_states = 2)]
        #[should_panic]
        fn known_bad(door: &mut Door, op: Op) -> bool { door.apply(op) }
    ";
    let project = Project::with_drivers("running-others", &[PASSING, others].concat());
    let table = project.pac(&[]).exits(0).prints("later").prints("ignored").stdout;
    assert!(!table.contains("known_bad"), "{table}");
    project.pac(&["later"]).exits(3).complains("--include-ignored");
    project.pac(&["known_bad"]).exits(3);

    let all = project.pac(&["--include-ignored", "--format", "json"]).exits(1).json();
    assert_eq!(
        verdicts(&all),
        [("door", "adequate"), ("later", "inadequate"), ("nested::whole", "adequate")]
    );
    assert!(!project.path("ordinary-ran").exists());
}

#[test]
fn a_test_that_leaves_no_result_is_never_a_pass() {
    let silent = "
        #[pac_adequate]
        fn exits(door: &mut Door, op: Op) -> bool {
            if let (Door::Locked, Op::Open) = (*door, op) { std::process::exit(0) }
            door.apply(op)
        }

        #[test]
        fn hollow__pac_adequate() {}
    ";
    let project = Project::with_drivers("running-silent", silent);
    let summary = project.pac(&["--format", "json"]).exits(1).json();
    assert_eq!(verdicts(&summary), [("exits", "fault"), ("hollow", "fault")]);
    let exits = results(&summary).iter().find(|result| result["name"] == "exits").unwrap();
    assert_eq!(exits["witness"].as_array().unwrap().last().unwrap(), "Open");
}

#[test]
fn a_panic_before_any_sequence_is_quoted_with_or_without_a_backtrace() {
    let empty = "
        #[derive(pac_runtime::Action, Clone, Debug)]
        struct Knock(#[action(values = 0..0)] u8);

        #[pac_adequate]
        fn knocks(_: &mut Door, Knock(times): Knock) -> bool { times > 0 }
    ";
    let project = Project::with_drivers("running-backtrace", empty);
    let reasons = ["0", "1", "full"].map(|backtrace| {
        let mut command = project.pac_command();
        let run = Output::of(command.args(["--format", "json"]).env("RUST_BACKTRACE", backtrace));
        let (text, place) = (run.stdout + &run.stderr, "in `Knock` is empty");
        assert!(run.status != Some(0) && text.contains(place), "{text}");
        text.lines().find(|line| line.contains(place)).map(str::to_owned)
    });
    assert!(reasons.iter().all(|reason| *reason == reasons[0]), "{reasons:?}");
}

#[test]
fn no_test_and_a_failed_build_exit_3() {
    let project = Project::new("running-nothing");
    project.pac(&[]).exits(3).complains("no adequacy test found");
    project.write("src/lib.rs", &(project.read("src/lib.rs") + "compile_error!(\"unfinished\");"));
    project.pac(&[]).exits(3).complains("unfinished").complains("the build failed");
}

#[test]
fn bad_usage_exits_2() {
    let folder = Project::empty();
    folder.pac(&["--no-such-flag"]).exits(2).complains("--no-such-flag");
    folder.pac(&[]).exits(2).complains("Cargo.toml");
}

#[test]
fn adequacy_tests_are_ordinary_tests_under_cargo_test() {
    let project = Project::with_drivers("running-cargo-test", &[PASSING, TOO_BIG].concat());
    let run = project.cargo(&["test", "--test", "door"]);
    run.exits(101).prints("2 passed; 1 failed").prints("inadequate");
}

#[test]
fn a_strict_2021_library_may_hold_drivers_under_a_renamed_runtime() {
    let library = "
        #![deny(warnings)]
        #![forbid(unused, nonstandard_style, unsafe_code, rust_2018_idioms, unreachable_pub)]
        mod r#type {
            #[pac::pac_adequate(crate = pac)]
            async fn r#loop(bit: &mut bool, to: bool) -> bool { std::mem::replace(bit, to) != to }
        }
    ";
    let project = Project::new("running-strict").file("src/lib.rs", library);
    let manifest = project.read("Cargo.toml").replace("\"2024\"", "\"2021\"").replace(
        "[dev-dependencies]\npac-runtime = {",
        "[dependencies]\npac = { package = \"pac-runtime\",",
    );
    // An integration test makes cargo build the library without its tests too.
    let project = project.file("Cargo.toml", &manifest).file("tests/empty.rs", "");
    let summary = project.pac(&["--format", "json"]).exits(0).json();
    assert_eq!(verdicts(&summary), [("r#type::loop", "adequate")]);
}

#[test]
fn a_driver_that_the_test_harness_cannot_run_does_not_build() {
    let above =
        "#[test]\n#[pac_adequate]\nfn door(door: &mut Door, op: Op) -> bool { door.apply(op) }";
    let project = Project::with_drivers("running-test-above", above);
    project.pac(&[]).exits(3).complains("functions used as tests can not have any arguments");
}

#[test]
fn completions_offer_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Project::empty().pac(&["completions", shell]).exits(0).prints("suggest").prints("min-bcr");
    }
}

/// serde_json's `PartialEq<Value>` for numbers would make the empty array's type ambiguous.
#[test]
fn linking_the_runtime_does_not_break_type_inference() {
    let test = "#[test] fn inferred() { assert_eq!(&Vec::<u8>::new(), &[]); }";
    let project = Project::with_drivers("inference", &format!("{PASSING}{test}"));
    project.cargo(&["test", "inferred"]).exits(0).prints("1 passed");
}

#[test]
fn a_test_gives_the_same_result_and_snapshot_on_any_number_of_cores() {
    let driver = "
        #[derive(pac_runtime::Action, Clone, Debug)]
        enum Edit { Insert(u8), Remove(u8), Process }

        #[pac_adequate(snapshot, sandbox, learner = active)]
        fn set(set: &mut std::collections::BTreeSet<u8>, edit: Edit) -> Option<u32> {
            match edit {
                Edit::Insert(key) => set.insert(key).then_some(set.len() as u32),
                Edit::Remove(key) => set.take(&key).map(u32::from),
                Edit::Process => Some(std::process::id()),
            }
        }";
    let project = Project::with_drivers("cores", driver);
    let [one, four] = ["1", "4"].map(|cores| {
        let mut command = project.pac_command();
        command.arg("--format=json").env("RUST_TEST_THREADS", cores);
        let result = crate::project::Output::of(&mut command).exits(0).json()["results"][0].take();
        let snapshot = project.read("pac/test-door/set.snapshot");
        std::fs::remove_dir_all(project.path("pac")).unwrap();
        (result, snapshot)
    });
    assert_eq!(one.0["claim"], "approximate");
    assert_eq!(one, four);
}
