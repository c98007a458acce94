//! Selecting and starting tests in workspaces as people have them.

use crate::project::{DOOR, Output, Project};
use serde_json::{Value, json};

pub fn driver(name: &str, options: &str) -> String {
    format!(
        "#[pac_runtime::pac_adequate({options})]\n\
         fn {name}(door: &mut Door, op: Op) -> bool {{ door.apply(op) }}\n"
    )
}

/// Packages `NAME-a` and `NAME-b`, with a test called `door` in both libraries and in a's `outer`.
pub fn two_packages(name: &str) -> Project {
    let project = Project::new(name);
    let manifest = project.read("Cargo.toml");
    let dependencies = &manifest[manifest.find("[dev-dependencies]").unwrap()..];
    let source = format!("#![cfg(test)]\n{}{DOOR}", driver("door", ""));
    for member in ["a", "b"] {
        let package = format!("[package]\nname = \"{name}-{member}\"\nedition = \"2024\"\n");
        project.write(&format!("{member}/Cargo.toml"), &(package + dependencies));
        project.write(&format!("{member}/src/lib.rs"), &source);
    }
    let root = "[workspace]\nresolver = \"3\"\nmembers = [\"a\", \"b\"]\n\n\
                [profile.dev]\ndebug = false\nincremental = false\n";
    project.file("Cargo.toml", root).file("a/tests/outer.rs", &source)
}

fn with_own_harness(project: Project) -> Project {
    let manifest = project.read("b/Cargo.toml") + "[[test]]\nname = \"own\"\nharness = false\n";
    project.file("b/Cargo.toml", &manifest).file("b/tests/own.rs", "fn main() { panic!() }")
}

/// Each test as the last letter of its package, and its target.
fn places(tests: &Value) -> Vec<String> {
    let place = |test: &Value| {
        let package = test["package"].as_str().unwrap().chars().last().unwrap();
        format!("{package} {}", test["target"].as_str().unwrap())
    };
    let mut places: Vec<String> = tests.as_array().unwrap().iter().map(place).collect();
    places.sort();
    places
}

const ALL: [&str; 3] = ["a lib", "a test/outer", "b lib"];

#[test]
#[ignore = "slow"]
fn cargos_flags_select_tests_and_a_wrong_one_exits_2() {
    let project = with_own_harness(two_packages("flags"));
    let gated =
        project.read("b/src/lib.rs").replace("cfg(test)", "cfg(all(test, feature = \"x\"))");
    project.write("b/src/lib.rs", &gated);
    project.write(
        "b/Cargo.toml",
        &(project.read("b/Cargo.toml") + "[features]\ndefault = [\"x\"]\nx = []\n"),
    );
    for (flags, expected) in [
        ("--workspace --offline", &ALL[..]),
        ("-p flags-b --locked", &ALL[2..]),
        ("--workspace --exclude flags-b", &ALL[..2]),
        ("--test outer --profile test", &ALL[1..2]),
        ("--manifest-path a/Cargo.toml --lib", &ALL[..1]),
        ("--no-default-features", &ALL[..2]),
        ("--no-default-features --features flags-b/x", &ALL[..]),
        ("--no-default-features --all-features", &ALL[..]),
        ("--partition 2/3", &ALL[1..2]),
    ] {
        let words: Vec<&str> = flags.split(' ').chain(["--list", "--format=json"]).collect();
        assert_eq!(places(&project.pac(&words).exits(0).json()["tests"]), expected, "{flags}");
    }
    project.pac(&["--list"]).exits(0).prints("door (flags-a test/outer)\n");
    for flag in ["-p", "--test", "--features", "--profile", "--target", "--manifest-path"] {
        project.pac(&[flag, "nowhere"]).exits(2).complains("nowhere");
    }
    let manifest = project.read("b/Cargo.toml") + "[dependencies]\nserde = \"99\"";
    project.file("b/Cargo.toml", &manifest).pac(&[]).exits(3).complains("the build failed");
}

#[test]
fn equal_names_stay_apart_from_a_subfolder_with_spaces_and_twice_at_once() {
    let inner = with_own_harness(two_packages("spaces"));
    let project = Project::empty().file(".git/HEAD", "");
    std::fs::rename(inner.path(""), project.path("my code")).unwrap();
    let run = || {
        let mut command = project.pac_command();
        command.current_dir(project.path("my code/a/src"));
        Output::of(command.args(["--workspace", "--format=json"])).exits(0).json()
    };
    let (first, second) = std::thread::scope(|scope| {
        let other = scope.spawn(run);
        (run(), other.join().unwrap())
    });
    assert_eq!(first, second);
    assert_eq!(places(&first["results"]), ALL);
    let result = &first["results"][0];
    assert_eq!((&result["file"], &result["line"]), (&json!("my code/a/src/lib.rs"), &json!(2)));
}

#[test]
fn a_random_seed_is_printed_and_repeats_the_run() {
    let project = Project::with_drivers("random-seed", &driver("door", ""));
    let random = project.pac(&["--seed=random", "--format=json"]).exits(0);
    let seed = random.json()["results"][0]["seed"].to_string();
    let again = project.pac(&["--seed", &seed, "--format=json"]);
    assert_eq!(random.complains(&format!("--seed {seed}")).stdout, again.stdout);
}

/// A project whose tests cargo starts through this shell script.
#[cfg(unix)]
fn with_runner(name: &str, script: &str) -> Project {
    let project = Project::with_drivers(name, &driver("door", "")).file("runner.sh", script);
    let version = project.cargo(&["-vV"]).stdout;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
    project.file(".cargo/config.toml", &format!("[target.{host}]\nrunner = \"sh runner.sh\"\n"))
}

#[cfg(unix)]
#[test]
fn a_configured_runner_starts_the_tests_even_when_our_own_path_has_spaces() {
    let project = with_runner("runner", "echo \"$@\" >> started\nexec \"$@\"");
    let (usual, moved) = (project.pac_command(), project.path("my tools/cargo-pac"));
    project.write("my tools/.keep", "");
    // By another process: a file that this one has open for writing can't be run.
    Output::of(std::process::Command::new("cp").arg(usual.get_program()).arg(&moved)).exits(0);
    let mut command = std::process::Command::new(moved);
    for (name, value) in usual.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Output::of(command.current_dir(project.path(""))).exits(0);
    assert!(project.read("started").contains("--exact door__pac_adequate"));
}

#[cfg(unix)]
#[test]
fn another_protocol_on_either_side_is_named_and_exits_2() {
    let newer = r#"sed 's/"protocol":[0-9]*/"protocol":99/'"#;
    let in_request = format!("export PAC_REQUEST=$(echo \"$PAC_REQUEST\" | {newer})\nexec \"$@\"");
    let project = with_runner("protocols", &in_request);
    project.pac(&[]).exits(2).complains("are incompatible (protocols 99 and");

    let in_answer = format!(
        r#""$@" || exit
        [ -n "$PAC_REQUEST" ] || exit 0
        for file in "$(echo "$PAC_REQUEST" | sed 's/.*"results":"\([^"]*\)".*/\1/')"/*.json; do
            {newer} "$file" > answer && mv answer "$file"
        done"#
    );
    project.write("runner.sh", &in_answer);
    project.pac(&[]).exits(2).complains("pac-runtime").complains("(protocols 99 and");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_gives_the_same_results_and_its_configuration_fakes_no_pass() {
    let config = "[profile.default]\nretries = 3\nfail-fast = true\ndefault-filter = \"none()\"\n";
    let project = with_own_harness(two_packages("nextest")).file(".config/nextest.toml", config);
    let by_nextest = ["--runner=nextest", "--format=json"];
    assert_eq!(project.pac(&by_nextest).exits(0).stdout, project.pac(&["--format=json"]).stdout);

    let crashes = r#"
        #[pac_runtime::pac_adequate]
        fn aborts(door: &mut Door, op: Op) -> bool {
            if let (Door::Locked, Op::Open) = (*door, op) { std::process::abort() }
            door.apply(op)
        }

        #[pac_runtime::pac_adequate]
        fn flaky(door: &mut Door, op: Op) -> bool {
            if std::fs::File::create_new("tried").is_ok() { std::process::abort() }
            door.apply(op)
        }
    "#;
    project.write("b/src/lib.rs", &(project.read("b/src/lib.rs") + crashes));
    let summary = project.pac(&by_nextest).exits(1).json();
    assert_eq!(summary["total"]["tests"], 5);
    assert_eq!(summary["results"][0]["witness"], json!(["Lock", "Open"]));
    assert!(summary["problems"][0].as_str().unwrap().starts_with("flaky"), "{summary}");
}

#[cfg(unix)]
#[test]
fn a_runner_is_found_through_an_include_and_under_a_condition() {
    let project = with_runner("included-runner", "echo \"$@\" >> started\nexec \"$@\"")
        .file(
            ".cargo/config.toml",
            r#"include = [{ path = "absent.toml", optional = true }, "more.toml"]"#,
        )
        .file(
            ".cargo/more.toml",
            "[target.'cfg(all(unix, debug_assertions))']\nrunner = ['sh', 'runner.sh']",
        );
    project.pac(&[]).exits(0);
    assert!(project.read("started").contains("--exact door__pac_adequate"));
}

#[cfg(unix)]
#[test]
fn a_runner_that_clears_the_environment_is_named_and_is_no_fault() {
    let project = with_runner("clearing-runner", "exec env -i \"$@\"");
    project.pac(&[]).exits(2).complains("Its runner, `sh`, must pass on the variable PAC_REQUEST");
    project.pac(&["replay", "door", "Open"]).complains("must pass on the variable PAC_REQUEST");
}

/// As valgrind does after a leak.
#[cfg(unix)]
const FAILS_AFTERWARDS: &str = "\"$@\"\ncase \"$*\" in *--list*) ;; *) exit 9 ;; esac";

#[cfg(unix)]
#[test]
fn a_runner_that_fails_after_a_pass_fails_the_test_with_its_status() {
    let project = with_runner("strict-runner", FAILS_AFTERWARDS);
    project.pac(&[]).exits(1).prints("its runner, `sh`, failed (exit status: 9)");
}

#[cfg(unix)]
#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_uses_a_runner_that_it_would_not_find_itself() {
    let project =
        with_runner("nextest-runner", FAILS_AFTERWARDS).file("with space.sh", FAILS_AFTERWARDS);
    for script in ["runner.sh", "with space.sh"] {
        let config = format!("[target.'cfg(debug_assertions)']\nrunner = ['sh', '{script}']");
        project.write(".cargo/config.toml", &config);
        project.pac(&["--runner=nextest"]).exits(1).prints("nextest failed a test after");
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"))]
#[test]
fn a_runner_may_load_the_test_into_its_own_process() {
    let project = with_runner("loading-runner", "exec /lib64/ld-linux-x86-64.so.2 \"$@\"");
    project.pac(&[]).exits(0).prints("passed: 1 test found no faults");
}

#[test]
fn a_profile_may_name_a_measured_package_with_its_version() {
    let flag = "#[derive(Default)] pub struct Flag(bool);
        impl Flag { pub fn set(&mut self, to: bool) -> bool { std::mem::replace(&mut self.0, to) } }";
    let driver =
        "#[pac_adequate] fn flag(flag: &mut own_profile::Flag, to: bool) -> bool { flag.set(to) }";
    let project = Project::with_drivers("own-profile", driver).file("src/lib.rs", flag).measured();
    let own = "[profile.test.package]\n'own-profile@0.0.0'.opt-level = 1\n";
    let manifest = project.read("Cargo.toml");
    project.write("Cargo.toml", &format!("{manifest}{own}"));
    project.pac(&["--min-code-coverage=1"]).exits(0);
    project.write("Cargo.toml", &manifest);
    project.write(".cargo/config.toml", own);
    project.pac(&["--min-code-coverage=1"]).exits(0);
}

#[test]
fn the_lines_of_an_assertion_are_shown_without_escapes() {
    let driver = "#[pac_adequate] fn door(_: &mut Door, _: Op) { assert_eq!(1, 2) }";
    Project::with_drivers("assertion", driver)
        .pac(&[])
        .exits(1)
        .prints("failed / left: 1 / right: 2");
}
