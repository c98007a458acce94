#![cfg(unix)]

use crate::processes::{assert_all_ended, eventually};
use crate::project::{Output, Project};
use serde_json::{Value, json};
use std::process::{Command, Stdio};

/// A switch. It runs `start` first, `hit` before it answers `Hit` while on, and `reset` at a reset.
fn switch(start: &str, hit: &str, reset: &str) -> Project {
    let script = format!(
        r#"echo $$ >> pids
{start}
while read -r line; do
    case "$line$on" in
        *reset*) {reset}
            on=; echo '{{}}';;
        *On*yes) echo '{{"outcome": "refused"}}';;
        *On*) on=yes; echo '{{"outcome": "ok", "output": "click"}}';;
        *yes) {hit}
            echo '{{"outcome": "ok"}}';;
        *) echo '{{"outcome": "ok"}}';;
    esac
done
"#
    );
    Project::empty().file("switch.sh", &script)
}

fn command(folder: &Project, flags: &[&str]) -> Command {
    let mut command = folder.pac_command();
    command.args(["assess", "--actions", "On,Hit", "--format", "json"]).args(flags);
    command.args(["--", "sh", "switch.sh"]);
    command
}

fn assess(folder: &Project, flags: &[&str]) -> Output {
    Output::of(&mut command(folder, flags))
}

#[track_caller]
fn assert_fault(folder: &Project, flags: &[&str], witness: &[&str], words: &[&str]) {
    let result = assess(folder, flags).exits(1).json();
    assert_eq!(
        [&result["verdict"], &result["witness"]],
        [&json!("fault"), &json!(witness)],
        "{result}"
    );
    let reason = result["reason"].as_str().unwrap();
    assert!(words.iter().all(|word| reason.contains(word)), "{reason}");
    assert_all_ended(folder);
}

const GRANDCHILD: &str = "sleep 100 & echo $! >> pids";

#[test]
fn any_number_of_copies_gives_one_result_and_none_is_left() {
    let results = [("1", 2), ("3", 6)].map(|(threads, processes)| {
        let folder = switch(GRANDCHILD, "", "");
        let result = assess(&folder, &["--threads", threads]).exits(0).json();
        assert_eq!(folder.read("pids").lines().count(), processes);
        assert_all_ended(&folder);
        ["name", "states", "executions", "bcr_lower"].map(|key| result[key].clone())
    });
    assert_eq!(results[0], results[1]);
    assert_eq!(results[0][..2], [json!("switch"), json!(2)]);
}

#[test]
fn each_way_to_fail_is_named_with_the_shortest_sequence() {
    let cases: [(&str, &[&str]); 8] = [
        ("echo oh no >&2; exit 7", &["crashes at step 2", "status: 7", "`oh no`"]),
        ("kill -s KILL $$", &["crashes", "SIGKILL"]),
        ("exit 0", &["exits early"]),
        ("echo debug", &["malformed", "`debug` is not JSON"]),
        (r#"echo '{"outcome": "fine"}'"#, &["malformed", "other than"]),
        (r#"echo '{"outcome": "ok"}'"#, &["more lines than it was asked for"]),
        ("cat /dev/zero", &["too long"]),
        ("yes >&2", &["floods standard error"]),
    ];
    for (hit, words) in cases {
        assert_fault(&switch("", hit, ""), &["--threads", "2"], &["On", "Hit"], words);
    }
    let folder = switch("", "", r#"[ -z "$on" ] || exit 3"#);
    assert_fault(&folder, &[], &["On"], &["crashes at the reset after `On`"]);
}

#[test]
fn a_failure_at_the_end_of_the_input_is_one_warning() {
    let warnings = |last_line: &str, flags: &[&str]| {
        let folder = switch("ulimit -c 0", "", "");
        folder.write("switch.sh", &(folder.read("switch.sh") + last_line));
        let result = assess(&folder, flags).exits(0).json();
        let all = result["warnings"].as_array().unwrap().iter().map(Value::to_string);
        all.filter(|warning| warning.contains("at the end of its input")).collect::<Vec<_>>()
    };
    assert!(warnings("exit 0", &[]).is_empty());
    assert!(warnings("kill -s ABRT $$", &[])[0].contains("SIGABRT"));
    for flags in
        [["--threads", "2"], ["--trials", "2"], ["--cache", "c"], ["--observe", "outcomes"]]
    {
        let found = warnings("echo leaked >&2; exit 23", &flags);
        assert_eq!(found.len(), 1, "{flags:?}");
        assert!(found[0].contains("status: 23") && found[0].contains("`leaked`"), "{found:?}");
    }
}

#[test]
fn a_hang_is_a_fault_and_its_processes_are_killed() {
    let folder = switch("", &format!("{GRANDCHILD}; wait"), "");
    assert_fault(&folder, &["--timeout", "500ms"], &["On", "Hit"], &["hangs at step 2"]);
}

#[test]
fn a_hang_does_not_hide_a_fault_that_a_rule_finds() {
    let folder = switch("", "exec sleep 60", "");
    let flags = ["--timeout", "300ms", "--rule", "never(On, after = Hit)"];
    let result = assess(&folder, &flags).exits(1).json();
    let faults = result["faults"].as_array().unwrap().iter();
    let mut faults = Vec::from_iter(faults.map(|it| format!("{} {}", it["kind"], it["witness"])));
    faults.sort();
    assert_eq!(faults, [r#""hang" ["On","Hit"]"#, r#""rule" ["Hit","On"]"#]);
    assert_all_ended(&folder);
}

#[test]
fn a_crash_is_no_hang_though_a_descendant_holds_the_output_open() {
    let folder = switch(GRANDCHILD, "exit 7", "");
    assert_fault(&folder, &["--timeout", "500ms"], &["On", "Hit"], &["status: 7"]);
}

#[test]
fn silence_at_the_first_reset_suggests_flushing() {
    let flags = ["--timeout", "100ms", "--start-timeout", "500ms"];
    assert_fault(&switch("sleep 100", "", ""), &flags, &[], &["first reset", "flush"]);
}

#[test]
fn a_slow_start_steady_logging_and_untidy_lines_are_no_fault() {
    let start = r#"sleep 1.5; printf '\357\273\277'; echo() { printf '%s\r\n\r\n' "$1"; }"#;
    let folder = switch(start, "", "printf '%2000s' log >&2");
    let result = assess(&folder, &["--timeout", "500ms"]).exits(0).json();
    assert!(result["executions"].as_u64().unwrap() * 2000 > 2 << 20);
    assert_eq!(folder.read("pids").lines().count(), 1);
}

#[test]
fn no_process_outlives_a_signal() {
    for signal in ["TERM", "KILL"] {
        let folder = switch("trap '' INT TERM", &format!("{GRANDCHILD}; : > hung; wait"), "");
        let mut pac = command(&folder, &["--timeout", "1m"]).stdout(Stdio::null()).spawn().unwrap();
        eventually("the program hangs", || folder.path("hung").exists());
        Output::of(Command::new("sh").args(["-c", &format!("kill -s {signal} {}", pac.id())]))
            .exits(0);
        assert_eq!(pac.wait().unwrap().code(), None);
        assert_all_ended(&folder);
    }
}

#[test]
fn outputs_can_be_ignored_and_a_refusal_can_end_the_sequence() {
    let folder = switch("", "", "");
    let traces = |flags: &[&str]| {
        assess(&folder, &[flags, &["--action", "a, b", "--save-traces", "t.jsonl"]].concat())
            .exits(0);
        folder.read("t.jsonl")
    };
    let goes_on = |traces: &str| {
        traces.lines().any(|line| {
            let trace: Value = line.parse().unwrap();
            trace["outcomes"].as_array().unwrap().iter().rev().skip(1).any(|said| said == "refused")
        })
    };
    let plain = traces(&[]);
    assert!(plain.contains("click") && plain.contains(r#""a, b""#) && goes_on(&plain));
    let strict = traces(&["--observe", "outcomes", "--refusal", "ends"]);
    assert!(!strict.contains("click") && !goes_on(&strict));

    folder.write("kettle.dot", crate::assess::KETTLE);
    folder
        .pac(&[
            "assess",
            "--model",
            "kettle.dot",
            "--observe",
            "outcomes",
            "--save-traces",
            "t.jsonl",
        ])
        .exits(0);
    assert!(!folder.read("t.jsonl").contains("splash"));
}

#[test]
fn bad_usage_is_no_verdict() {
    let folder = switch("", "", "");
    for (line, complaint) in [
        ("--actions A -- ./missing", "could not start `./missing`"),
        ("--actions A", "say what to assess"),
        ("-- sh switch.sh", "name the program's actions"),
        ("--actions A,,B -- sh switch.sh", "stray comma"),
        ("--actions A --action A -- sh switch.sh", "named twice"),
        ("--model a.dot -- sh switch.sh", "cannot be used with"),
        ("--actions A --save-traces switch.sh -- sh switch.sh", "named twice"),
    ] {
        Output::of(folder.pac_command().arg("assess").args(line.split(' ')))
            .exits(2)
            .complains(complaint);
    }
}

#[test]
fn a_killed_run_resumes_from_its_cache_and_an_edited_program_does_not() {
    let stall = "[ -e resumed ] || [ $((hits += 1)) -lt 300 ] || { : > stalled; sleep 100; }";
    let folder = switch("hits=0", stall, "");
    let flags = ["--cache", "cache", "--timeout", "1m"];
    let mut pac = command(&folder, &flags).stdout(Stdio::null()).spawn().unwrap();
    eventually("the program stalls", || folder.path("stalled").exists());
    pac.kill().and_then(|()| pac.wait()).unwrap();
    folder.write("resumed", "");
    let [resumed, whole] = [&flags[..], &[]].map(|flags| assess(&folder, flags).exits(0).json());
    assert!(resumed["cache"]["recalled"].as_u64() > Some(0), "{resumed}");
    assert_eq!(resumed["hold_out"], whole["hold_out"]);

    folder.write("switch.sh", &folder.read("switch.sh").replace("click", "clack"));
    let edited = assess(&folder, &flags).exits(0).json();
    assert_eq!(edited["cache"], json!({"recalled": 0, "was_stale": true}));
}
