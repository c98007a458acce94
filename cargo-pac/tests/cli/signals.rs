//! A signal ends every process of a run, and leaves nothing behind.
#![cfg(unix)]

use crate::processes::{assert_all_ended, eventually};
use crate::project::{Output, Project};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread::sleep;
use std::time::Duration;

/// `stall(stage)` does nothing unless `STALL` names the stage. Then it waits for `stall.sh`.
const STALL: &str = r#"
pub fn stall(stage: &str) {
    if std::env::var("STALL").is_ok_and(|wanted| wanted == stage) {
        let id = std::process::id().to_string();
        std::process::Command::new("sh").args(["stall.sh", &id]).status().unwrap();
    }
}
"#;

/// Notes its caller, itself, a child and a child that has no parent any more.
const FAMILY: &str = r#"
echo $1 >> pids; echo $$ >> pids
sleep 300 & echo $! >> pids
[ "$STALL" = build ] || (sleep 300 & echo $! >> pids)
: > stalled
wait
"#;

const DRIVER: &str = r#"
#[pac_adequate(timeout = 300)]
fn door(door: &mut Door, op: Op) -> bool { stall("test"); door.apply(op) }
"#;

#[derive(Clone, Copy)]
struct Signal(i32);

const HUP: Signal = Signal(1);
const INT: Signal = Signal(2);
const QUIT: Signal = Signal(3);
const TERM: Signal = Signal(15);

struct Stalled<'p> {
    project: &'p Project,
    temporary: Project,
    pac: Child,
}

impl<'p> Stalled<'p> {
    fn at(stage: &str, project: &'p Project, command: &mut Command) -> Self {
        // These tests may run with a signal ignored. A handler, unlike that, is not inherited.
        for Signal(number) in [HUP, INT, QUIT] {
            signal_hook::flag::register_conditional_default(
                number,
                Arc::new(AtomicBool::new(true)),
            )
            .unwrap();
        }
        let temporary = Project::empty();
        let _ = fs::remove_file(project.path("stalled"));
        let log = |name| File::create(project.path(name)).unwrap();
        command.env("STALL", stage).env("TMPDIR", temporary.path("")).process_group(0);
        let mut pac = command.stdout(log("stdout")).stderr(log("stderr")).spawn().unwrap();
        // No deadline, since the build waits its turn among those of all other tests.
        while !project.path("stalled").exists() {
            assert!(pac.try_wait().unwrap().is_none(), "{}", project.read("stderr"));
            sleep(Duration::from_millis(10));
        }
        Self { project, temporary, pac }
    }

    fn send(&self, Signal(number): Signal, target: &str) {
        Output::of(Command::new("sh").args(["-c", &format!("kill -{number} {target}")])).exits(0);
    }

    #[track_caller]
    fn stop(self, signal: Signal) {
        self.send(signal, &self.pac.id().to_string());
        self.assert_ended_by(signal);
    }

    /// As a terminal does it.
    #[track_caller]
    fn stop_group(self, signal: Signal) {
        self.send(signal, &format!("-{}", self.pac.id()));
        self.assert_ended_by(signal);
    }

    #[track_caller]
    fn assert_ended_by(mut self, Signal(number): Signal) {
        assert_eq!(self.pac.wait().unwrap().signal(), Some(number));
        assert_all_ended(self.project);
        let left: Vec<_> = self.temporary.path("").read_dir().unwrap().collect();
        assert!(left.is_empty(), "{left:?}");
        assert_eq!(self.project.read("stdout"), "");
        assert!(!self.project.path("pac").exists(), "the signal was saved as a fault");
    }
}

fn stalling(name: &str) -> Project {
    Project::with_drivers(name, &[STALL, DRIVER].concat()).file("stall.sh", FAMILY)
}

#[test]
#[ignore = "slow"]
fn each_signal_ends_a_test_or_a_replay_with_its_descendants() {
    let project = stalling("signals-test");
    for signal in [HUP, INT, QUIT, TERM] {
        Stalled::at("test", &project, &mut project.pac_command()).stop(signal);
        Stalled::at("test", &project, &mut project.pac_command()).stop_group(signal);
    }
    Stalled::at("test", &project, project.pac_command().args(["replay", "door", "Open"]))
        .stop(TERM);

    project.write("stall.sh", &format!("trap '' INT TERM{FAMILY}"));
    let stubborn = Stalled::at("test", &project, &mut project.pac_command());
    let scratch = stubborn.temporary.path("").read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(scratch.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    stubborn.stop(TERM);
}

#[test]
fn a_signal_ends_the_build() {
    let script = format!("{STALL} fn main() {{ stall(\"build\") }}");
    let project = stalling("signals-build").file("build.rs", &script);
    Stalled::at("build", &project, &mut project.pac_command()).stop(TERM);
}

#[test]
fn a_signal_ends_the_listing() {
    let lister = format!("{STALL} fn main() {{ println!(\"a__pac_adequate\"); stall(\"list\") }}");
    let project =
        Project::new("signals-list").file("tests/own.rs", &lister).file("stall.sh", FAMILY);
    let manifest = project.read("Cargo.toml") + "[[test]]\nname = \"own\"\nharness = false\n";
    project.write("Cargo.toml", &manifest);
    Stalled::at("list", &project, &mut project.pac_command()).stop(TERM);
}

#[test]
fn a_signal_ends_the_recording() {
    let ordinary = format!("{STALL} #[test] fn ordinary() {{ stall(\"record\") }}");
    let project = crate::recording::recorded_light("signals-record");
    let project = project.file("tests/stalling.rs", &ordinary).file("stall.sh", FAMILY);
    Stalled::at("record", &project, &mut project.pac_command()).stop(TERM);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_signal_ends_nextest_and_its_tests() {
    let project = stalling("signals-nextest");
    let stalled =
        || Stalled::at("test", &project, project.pac_command().args(["--runner", "nextest"]));
    stalled().stop(TERM);
    stalled().stop_group(INT);
}

#[test]
fn each_signal_ends_an_assessed_program() {
    let project = Project::empty().file("stall.sh", &FAMILY.replace("echo $1 >> pids;", ""));
    let flags = ["assess", "--actions", "A", "--start-timeout", "5m", "--", "sh", "stall.sh"];
    for signal in [HUP, INT, QUIT, TERM] {
        Stalled::at("start", &project, project.pac_command().args(flags)).stop(signal);
    }
}

#[test]
fn a_hangup_under_nohup_stops_nothing() {
    let waiting = ": > stalled; until [ -e resumed ]; do sleep 0.1; done; : > continued";
    let once = DRIVER.replace(
        "stall(\"test\");",
        "if !std::path::Path::new(\"resumed\").exists() { stall(\"test\") }",
    );
    let project = Project::with_drivers("signals-nohup", &[STALL, &once].concat());
    project.write("stall.sh", waiting);
    let (pac, mut nohup) = (project.pac_command(), project.command("nohup".as_ref()));
    let mut stalled = Stalled::at("test", &project, nohup.arg(pac.get_program()));
    stalled.send(HUP, &stalled.pac.id().to_string());
    project.write("resumed", "");
    eventually("the test goes on", || project.path("continued").exists());
    assert_eq!(stalled.pac.wait().unwrap().code(), Some(0));
}
