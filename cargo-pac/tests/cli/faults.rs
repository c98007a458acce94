use crate::project::{Output, Project};
use serde_json::{Value, json};

const DRIVERS: &str = r#"
fn relock(door: &mut Door, op: Op, fault: fn()) -> bool {
    if matches!((*door, op), (Door::Locked, Op::Lock)) { fault() }
    door.apply(op)
}
#[allow(unconditional_recursion)]
fn recurse() { let frame = [0u8; 512]; recurse(); std::hint::black_box(frame); }

#[pac_adequate] fn fine(door: &mut Door, op: Op) -> bool { door.apply(op) }
#[pac_adequate] fn panics(door: &mut Door, op: Op) -> bool { relock(door, op, || panic!("jammed")) }
#[pac_adequate] fn aborts(door: &mut Door, op: Op) -> bool { relock(door, op, || std::process::abort()) }
#[pac_adequate] fn exits(door: &mut Door, op: Op) -> bool { relock(door, op, || std::process::exit(0)) }
#[pac_adequate] fn overflows(door: &mut Door, op: Op) -> bool { relock(door, op, recurse) }
#[test] fn ordinary() { panic!("not ours") }
"#;

#[test]
fn a_failed_check_of_unsafe_code_is_quoted() {
    let driver = "#[pac_adequate]
        fn door(_: &mut Door, _: Op) -> bool { unsafe { *Vec::<bool>::new().get_unchecked(0) } }";
    (Project::with_drivers("unchecked", driver).pac(&[]).exits(1))
        .prints("it said: unsafe precondition(s) violated: slice::get_unchecked");
}

#[test]
fn faults_are_named_saved_replayed_and_pasteable() {
    let project = Project::with_drivers("faults", DRIVERS);
    let all = (project.pac(&["--format", "json"]).exits(1))
        .complains("found panics: a fault was just found and saved")
        .complains("found aborts: a fault was just found and saved")
        .json();
    let result = |name: &str| -> &Value {
        all["results"].as_array().unwrap().iter().find(|result| result["name"] == name).unwrap()
    };
    assert_eq!(result("fine")["verdict"], "adequate");
    for name in ["panics", "aborts", "exits", "overflows"] {
        assert_eq!(
            (&result(name)["verdict"], &result(name)["witness"]),
            (&json!("fault"), &json!(["Lock", "Lock"])),
            "{name}"
        );
        assert!(
            project
                .read(&format!("pac/test-door/{name}.faults"))
                .ends_with("pac faults 1\n[\"Lock\", \"Lock\"]\n")
        );
    }
    assert!(result("overflows")["reason"].as_str().unwrap().contains("overflowed its stack"));
    project.cargo(&["test", "exits"]).exits(101).complains("called `process::exit`");

    project
        .pac(&["replay", "fine", "Lock,", "Open"])
        .exits(0)
        .prints("  1  Lock  ok\n  2  Open  refused");
    project
        .pac(&["replay", "aborts", "Lock", "Lock", "Open"])
        .exits(1)
        .prints("Lock  ok\n  2  Lock  fault\n  3  Open  not run");
    project.pac(&["replay", "panics", "Lock", "Lock"]).exits(1).prints("jammed");
    project.pac(&["replay", "fine", "Slam"]).exits(2).complains("there is no action `Slam`");

    let plain = project
        .cargo(&["test", "--test", "door", "--", "panics", "ordinary"])
        .exits(101)
        .prints("not ours");
    assert_eq!(plain.stdout.matches("jammed").count(), 1, "{}", plain.stdout);
    project.write(
        "tests/door.rs",
        &format!(
            "{}\n{}",
            project.read("tests/door.rs"),
            result("panics")["test"].as_str().unwrap()
        ),
    );
    project.cargo(&["test", "--test", "door", "panics_fault"]).exits(101).prints("jammed");

    // With a budget of one, only a replay can find it.
    project.write(
        "tests/door.rs",
        &project
            .read("tests/door.rs")
            .replace("#[pac_adequate] fn panics", "#[pac_adequate(budget = 1)] fn panics"),
    );
    project.pac(&["panics"]).exits(1).prints("jammed");
    project.write("pac/test-door/fine.faults", "\u{feff}pac faults 1\r\n\r\n\t[\"Shut\"]\r\n");
    project
        .pac(&["fine"])
        .exits(2)
        .prints("fine.faults:3: there is no action `Shut`; was it renamed or removed?");
}

#[test]
fn the_arguments_of_a_crash_are_shrunk() {
    let driver = "#[pac_runtime::pac_adequate(claim = faults)]
        fn gauge(last: &mut u32, level: u32) -> bool {
            if *last >= 900 && level % 2 == 1 { std::process::abort() }
            std::mem::replace(last, level) < level
        }";
    let project = Project::new("crash-arguments").file("src/lib.rs", driver);
    let report = project.pac(&["--format=json"]).exits(1).json();
    assert_eq!(report["results"][0]["witness"], serde_json::json!(["900", "1"]));
}

#[test]
#[ignore = "slow"]
fn a_hang_and_a_crash_hide_no_other_fault_and_all_can_be_accepted() {
    let source = |on_close: &str| {
        format!(
            r#"#[pac_adequate(snapshot, timeout = "400ms")]
            fn door(door: &mut Door, op: Op) -> bool {{
                match (*door, op) {{
                    (Door::Closed, Op::Close) => {on_close},
                    (Door::Open, Op::Unlock) => loop {{ std::thread::park() }},
                    (Door::Locked, Op::Lock) => panic!("jammed"),
                    _ => door.apply(op),
                }}
            }}"#
        )
    };
    let [aborts, panics, refuses] =
        ["std::process::abort()", r#"panic!("shut")"#, "false"].map(source);
    let project = Project::with_drivers("every-fault", &aborts);
    let faults = |arguments: &[&str], status| {
        let all = project.pac(&[arguments, &["--format", "json"]].concat()).exits(status).json();
        let faults = all["results"][0]["faults"].as_array().unwrap().iter();
        let mut faults = Vec::from_iter(
            faults.map(|it| format!("{} {} {}", it["kind"], it["witness"], it["known"])),
        );
        faults.sort();
        faults
    };
    let expected = |known: bool| {
        [r#""crash" ["Close"]"#, r#""hang" ["Open","Unlock"]"#, r#""panic" ["Lock","Lock"]"#]
            .map(|it| format!("{it} {known}"))
    };
    assert_eq!(faults(&["accept"], 1), expected(false));
    assert_eq!(faults(&["accept", "--faults"], 0), expected(true));
    let file = project.read("pac/test-door/door.faults");
    assert!(
        file.contains("pac faults 2\n")
            && file.contains(r#"known panic "jammed" at "tests/door.rs:"#),
        "{file}"
    );
    assert!(project.path("pac/test-door/door.snapshot").exists());
    project.cargo(&["test", "--test", "door"]).exits(0);

    let before = project.read("tests/door.rs");
    project.write("tests/door.rs", &before.replace(&aborts, &panics));
    project.pac(&[]).exits(1).prints("`Close` panics");
    project.write("tests/door.rs", &before.replace(&aborts, &refuses));
    project
        .pac(&[])
        .exits(1)
        .prints("changed")
        .prints("2 known faults")
        .prints("the known crash at `Close` no longer happens");
    assert_eq!(faults(&["accept", "--faults"], 0), expected(true)[1..]);
}

#[test]
fn a_hang_that_outlasts_the_time_limit_is_still_reported() {
    let driver = r#"#[pac_adequate(timeout = "1s")] fn door(door: &mut Door, op: Op) -> bool {
        if let Op::Lock = op { loop { std::thread::park() } }
        door.apply(op)
    }"#;
    Project::with_drivers("timed-hang", driver)
        .pac(&["--time=2s"])
        .exits(1)
        .prints("`Lock`: no answer in 1s");
}

#[test]
fn hangs_at_large_arguments_leave_the_small_ones_tested() {
    let driver = r#"#[derive(pac_runtime::Action, Clone, Debug)]
        enum Call { Feed(u16), Rest }
        #[pac_adequate(timeout = "400ms", claim = faults)]
        fn feeds(_: &mut (), call: Call) -> bool {
            match call {
                Call::Feed(1_000..) => loop { std::thread::park() },
                Call::Feed(3) if std::env::var_os("JAMS").is_some() => panic!("jammed"),
                _ => true,
            }
        }"#;
    let project = Project::with_drivers("large-hangs", driver);
    project.pac(&["accept", "--faults"]).exits(0).prints("known fault");
    let jams = Output::of(project.pac_command().env("JAMS", "1"));
    jams.exits(1).prints("`Feed(3)` panics");
}

#[test]
#[ignore = "slow"]
fn a_time_limit_gives_a_budget_that_repeats_the_run_or_says_that_it_was_too_short() {
    let driver = "#[pac_adequate(seed = 0)] fn door(door: &mut Door, op: Op) -> bool {
        std::thread::sleep(std::time::Duration::from_micros(200));
        door.apply(op)
    }";
    let project = Project::with_drivers("time-limit", driver);
    project.pac(&["--time", "1ms"]).exits(1).prints("inconclusive").prints("a longer `--time`");
    let result = |arguments: &[&str]| {
        project.pac(&[arguments, &["--format", "json"]].concat()).json()["results"][0].take()
    };
    let timed = result(&["--time", "3s"]);
    let budget = format!("budget = {}", timed["time"]["budget"].as_u64().unwrap());
    project.write("tests/door.rs", &project.read("tests/door.rs").replace("seed = 0", &budget));
    let again = result(&[]);
    // A busy machine may stop the first run by the clock, and the result then says so.
    let is_repeated =
        ["verdict", "executions", "steps", "bcr_lower"].iter().all(|it| timed[it] == again[it]);
    assert!(is_repeated || timed["time"]["is_cut"] == true, "{timed}\n{again}");
}
