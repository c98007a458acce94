//! What `init` does about files, clocks and random numbers, and the sandbox under both runners.

use crate::init::{bare, hurry};
use crate::project::{Output, Project, assert_has};
use std::process::Command;

const NOTES: &str = r#"
    use std::time::{Duration, Instant};
    fn wipe(name: &str) -> std::io::Result<()> {
        // Whatever a driver passes, only this project's own file is at stake.
        assert!(name.len() < usize::MAX);
        std::fs::remove_file(concat!(env!("CARGO_MANIFEST_DIR"), "/precious"))
    }
    #[derive(Default)] pub struct Notes(Option<Instant>);
    impl Notes {
        pub fn touch(&mut self) { self.0 = Some(Instant::now()) }
        pub fn is_fresh(&self) -> bool { self.0.is_some_and(|it| it.elapsed() < Duration::from_secs(60)) }
        pub fn route(&self, path: &str) -> usize { path.len() }
        pub fn pause(&self, length: Duration) { std::thread::sleep(length) }
        pub fn forget(&mut self, name: &str) -> std::io::Result<()> { wipe(name) }
        pub fn die(&self) -> ! { unreachable!() }
    }"#;

#[test]
fn init_leaves_out_what_could_do_harm_and_controls_the_clock() {
    let project = bare("world_notes", "").file("src/lib.rs", NOTES).file("precious", "kept");
    project.pac(&["init", "Notes"]).exits(0).prints("and not `die`, `forget`");
    let parts = [
        "snapshot, sandbox, clock = simulated,",
        "`forget` (reaches the file system)",
        "`die` (never returns)",
        "notes.route(&path)",
        "AdvanceClock(TimeStep)",
    ];
    assert_has(&project.read("tests/pac_notes.rs"), &parts);
    hurry(&project, "tests/pac_notes.rs");
    project.pac(&[]).exits(0);
    project.write("src/lib.rs", &NOTES.replace("(60)", "(120)"));
    project.pac(&[]).exits(1).prints("changed");
    assert!(!project.read("Cargo.toml").contains("seeded-random"));
}

#[test]
fn an_update_adds_the_sandbox_and_both_runners_enforce_it() {
    let driver = "use pac_runtime::{Action, Reply, pac_adequate, reply};
        use world_update::Notes;
        #[derive(Action, Clone, Debug)]
        enum Op { Touch, IsFresh, Forget }
        #[pac_adequate(claim = faults, learner = active, allow = \"never-succeeded\")]
        fn notes(notes: &mut Notes, op: Op) -> Reply {
            match op {
                Op::Touch => reply!(notes.touch()),
                Op::IsFresh => reply!(notes.is_fresh()),
                Op::Forget => reply!(notes.forget(\"\")),
            }
        }";
    let project =
        Project::new("world_update").file("src/lib.rs", NOTES).file("tests/old.rs", driver);
    project.write("precious", "kept");
    project
        .pac(&["init", "--update"])
        .exits(0)
        .prints("`sandbox`, `clock = simulated` to the attribute");
    assert_has(
        &project.read("tests/old.rs"),
        &["(sandbox, clock = simulated, claim", "AdvanceClock(TimeStep)"],
    );
    project.pac(&["init", "--update"]).exits(0).prints("Kept");
    let output = project.pac(&[]).exits(0);
    project.cargo(&["test"]).exits(0);
    assert!(project.path("precious").exists() || output.stdout.contains("[no-sandbox]"));
}

#[test]
fn a_sandbox_that_cannot_be_enforced_is_announced_before_the_first_call() {
    // As on an old kernel, Landlock's first system call fails with ENOSYS.
    const WITHOUT_LANDLOCK: &str = "import ctypes, os, struct, sys
rules = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50026), (6, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *rule) for rule in rules))
libc, long = ctypes.CDLL(None), ctypes.c_ulong
assert libc.prctl(38, long(1), long(0), long(0), long(0)) == 0
assert libc.prctl(22, long(2), struct.pack('HP', len(rules), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])";
    let flag = "#[derive(Default)] pub struct Flag(bool);
        impl Flag { pub fn raise(&mut self) -> bool { !std::mem::replace(&mut self.0, true) } }";
    let project = bare("world_unenforced", "").file("src/lib.rs", flag);
    let run = |arguments: &[&str]| {
        let mut python: Command = project.command("python3".as_ref());
        python.args(["-c", WITHOUT_LANDLOCK, env!("CARGO_BIN_EXE_cargo-pac"), "pac"]);
        Output::of(python.args(arguments)).exits(0).complains("the sandbox can't be enforced here")
    };
    run(&["init", "Flag"]);
    run(&[]).prints("[no-sandbox]");
}

#[test]
#[ignore = "slow"]
fn init_prefers_a_clock_trait_and_adds_the_features_that_a_driver_needs() {
    let source = "use std::time::Duration;
        pub trait Clock { fn now_ms(&self) -> u64; }
        pub struct Real;
        impl Clock for Real { fn now_ms(&self) -> u64 { std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() } }
        pub struct Gate<C: Clock = Real>(C, u64);
        impl Gate { pub fn new() -> Self { Self(Real, 0) } }
        impl<C: Clock> Gate<C> {
            pub fn with_clock(clock: C) -> Self { Self(clock, 0) }
            pub fn pass(&mut self) -> bool { let now = self.0.now_ms(); now >= self.1 && { self.1 = now + 500; true } }
        }
        async fn nap(length: Duration) { tokio::time::sleep(length).await }
        #[derive(Default)] pub struct Slow(u8);
        impl Slow { pub async fn next(&mut self) -> u8 { nap(Duration::from_secs(9)).await; self.0 ^= 1; self.0 } }
        #[derive(Default)] pub struct Ids(Vec<uuid::Uuid>);
        impl Ids { pub fn add(&mut self) { self.0.push(uuid::Uuid::new_v4()) } }";
    let more = "[dependencies]\ntokio = { version = \"1\", features = [\"time\"] }\n\
                uuid = { version = \"1\", features = [\"v4\"] }\n";
    let project = bare("world_features", more).file("src/lib.rs", source);
    project.pac(&["init", "Gate"]).exits(0);
    let parts = [
        "clock = manual",
        "impl Clock for TestClock",
        ".as_millis() as u64",
        "`new` (only for the real",
    ];
    assert_has(&project.read("tests/pac_gate.rs"), &parts);
    project.pac(&["init", "Slow"]).exits(0).prints("the features `rt`, `test-util` of tokio");
    hurry(&project, "tests/pac_gate.rs");
    project.write(
        "tests/pac_slow.rs",
        &project.read("tests/pac_slow.rs").replacen("snapshot,", "snapshot, learner = active,", 1),
    );
    project.pac(&[]).exits(0);
    assert_has(&project.read("pac/test-pac_slow/slow.snapshot"), &["run \"Next\" = ok with \"1\""]);

    let seeded = "#[pac_runtime::pac_adequate(random = seeded)] fn seeded(_: &mut u8, _: bool) {}";
    project.write("tests/seeded.rs", seeded);
    assert_has(&project.pac(&["seeded"]).exits(2).stdout, &["--features seeded-random"]);
    project.pac(&["init", "Ids"]).exits(0).prints("the feature `seeded-random` of pac-runtime");
    assert_has(&project.read("tests/pac_ids.rs"), &["random = seeded"]);
}

/// It has a clock of its own, as a simulator does, so the C library counts as one that can't be hooked.
const UNHOOKED: &str = r#"
#[unsafe(no_mangle)]
extern "C" fn clock_gettime(clock: i64, time: *mut u8) -> i32 {
    unsafe extern "C" { fn syscall(number: i64, ...) -> i64; }
    unsafe { syscall(if cfg!(target_arch = "x86_64") { 228 } else { 113 }, clock, time) as i32 }
}

#[pac_adequate] fn fine(door: &mut Door, op: Op) -> bool { door.apply(op) }
#[pac_adequate] fn exits(door: &mut Door, op: Op) -> bool { door.apply(op) || { println!("leaving"); std::process::exit(0) } }
#[pac_adequate] fn spawns(door: &mut Door, op: Op) -> bool { door.apply(op) || std::thread::spawn(|| panic!("lost")).join().is_ok() }
"#;

#[test]
fn without_hooks_plain_cargo_test_still_notices_an_exit_and_a_threads_panic() {
    Project::with_drivers("unhooked", UNHOOKED)
        .cargo(&["test", "--test", "door"])
        .exits(101)
        .prints("leaving\nthe test's process ended before it had a result (exit status: 0)")
        .prints("lost")
        .prints("1 passed; 2 failed");
}
