//! A gate must not pass once what protected it is gone.

use crate::project::{Output, Project};

const DRIVERS: &str = "
#[pac_adequate(snapshot, scenarios = [[Op::Open, Op::Close]])] /* one */
fn first(door: &mut Door, op: Op) -> bool { door.apply(op) }

#[pac_adequate(scenarios = [[Op::Lock, Op::Unlock]])]
fn second(door: &mut Door, op: Op) -> bool { door.apply(op) }
";

pub fn in_ci(project: &Project, arguments: &[&str]) -> Output {
    Output::of(project.pac_command().env("CI", "1").args(arguments))
}

/// Gives the source that the files were written for.
pub fn with_files(name: &str) -> (Project, String) {
    let project = Project::with_drivers(name, DRIVERS);
    project.pac(&["--ratchet"]).exits(0);
    let source = project.read("tests/door.rs");
    (project, source)
}

#[test]
#[ignore = "slow"]
fn each_committed_file_is_owed_a_result() {
    let (project, source) = with_files("owed-files");
    in_ci(&project, &["--ratchet", "--deny", "warnings"]).exits(0);
    for (from, to, why) in [
        ("/* one */", "#[ignore]", "`first` is ignored"),
        ("/* one */", "#[cfg(false)]", "no test of this build has its name"),
        ("/* one */", "#[should_panic]", "no test of this build has its name"),
        ("(snapshot, ", "(", "`first` no longer has `snapshot`"),
    ] {
        project.write("tests/door.rs", &source.replace(from, to));
        in_ci(&project, &[])
            .exits(1)
            .prints("first.snapshot in owed-files is orphaned")
            .prints(why);
    }
    project.pac(&[]).exits(0).prints("which fails the gate in CI");
    project.pac(&["--deny", "warnings"]).exits(1);
    in_ci(&project, &["--allow", "unused-file"]).exits(0);
    in_ci(&project, &["second"]).exits(0);

    for shard in ["1/2", "2/2"] {
        in_ci(&project, &["--partition", shard, "--results-dir", "out", "--report-only"]).exits(0);
    }
    project.pac(&["report", "out"]).exits(1).prints("no longer has `snapshot`");
}

#[test]
fn a_target_that_is_gone_or_not_built_owes_its_files_unless_it_is_not_selected() {
    let (project, _) = with_files("owed-targets");
    let gated =
        "\n[features]\nextra = []\n\n[[test]]\nname = \"extra\"\nrequired-features = [\"extra\"]\n";
    project.write("Cargo.toml", &(project.read("Cargo.toml") + gated));
    project.write("tests/extra.rs", "");
    for file in ["pac/test-extra/old.faults", "pac/test-gone/old.baseline"] {
        project.write(file, "");
        in_ci(&project, &[]).exits(1).prints(file);
        in_ci(&project, &["--test", "door"]).exits(0);
    }
}

#[test]
fn a_test_that_has_lost_its_suite_is_not_covered_by_anothers() {
    let (project, source) = with_files("owed-suites");
    let strict = ["--ratchet", "--deny", "warnings", "--min-transition-coverage", "0.1"];
    let without = |options| source.replace("scenarios = [[Op::Lock, Op::Unlock]]", options);
    project.write("tests/door.rs", &without(""));
    std::fs::remove_file(project.path("pac/test-door/second.baseline")).unwrap();
    in_ci(&project, &strict).exits(1).prints("it has no suite").prints("[no-suite]");
    project.pac(&["second", "--min-suite-bcr", "0.1"]).exits(1).prints("no test has one");
    project.pac(&["second", "--ratchet", "--results-dir", "out"]).exits(0);
    project.pac(&["report", "out"]).exits(0);
    project.write("tests/door.rs", &without("allow = \"no-suite\""));
    in_ci(&project, &strict).exits(0);
}

#[test]
fn ci_accepts_no_change_unseen() {
    let (project, source) = with_files("owed-accept");
    let before = project.read("pac/test-door/first.snapshot");
    let changed = source.replace("(Door::Closed, Op::Open)", "(_, Op::Open)");
    project.write("tests/door.rs", &changed);
    Output::of(project.pac_command().env("CI", "1").env("PAC_ACCEPT", "1"))
        .exits(1)
        .prints("changed");
    assert_eq!(project.read("pac/test-door/first.snapshot"), before);
    in_ci(&project, &["accept", "--results-dir", "out"]).exits(0);
    project.pac(&["report", "out"]).exits(1).prints("`accept` rewrote files");
}

#[test]
fn a_ratchet_that_the_tests_ran_without_is_not_met() {
    let (project, source) = with_files("owed-ratchet");
    in_ci(&project, &["--deny", "warnings", "--results-dir", "out"])
        .exits(0)
        .prints("note: the baseline pac/test-door/first.baseline in owed-ratchet was not checked");
    project.pac(&["report", "out"]).exits(0).prints("was not checked");
    project.pac(&["report", "out", "--ratchet"]).exits(1).prints("run the tests with --ratchet");

    // With no suite left, only the file shows what is owed.
    project.write("tests/door.rs", &source.replace("scenarios = [[Op::Lock, Op::Unlock]]", ""));
    in_ci(&project, &["second", "--results-dir", "out"]).exits(0);
    project.pac(&["report", "out"]).exits(0).prints("note: the shards ran under a filter");
    project.pac(&["report", "out", "--ratchet"]).exits(1).prints("second.baseline");
}

#[test]
fn a_filter_finds_an_orphan_under_a_hashed_name() {
    let drivers = "
        #[allow(non_snake_case)]
        mod m {
            use super::*;
            #[pac_adequate(snapshot)] /* big */
            fn Big(door: &mut Door, op: Op) -> bool { door.apply(op) }
            #[pac_adequate]
            fn small(door: &mut Door, op: Op) -> bool { door.apply(op) }
        }";
    let project = Project::with_drivers("owed-hashed", drivers);
    project.pac(&[]).exits(0);
    let source = project.read("tests/door.rs");
    project.write("tests/door.rs", &source.replace("/* big */", "#[cfg(false)]"));
    in_ci(&project, &["m::"]).exits(1).prints("m-Big~");
    in_ci(&project, &["m::small"]).exits(0);
}

#[test]
fn a_file_where_no_test_looks_gets_a_note() {
    let (project, _) = with_files("owed-misplaced");
    let misplaced = ["pac/x.snapshot", "pac/test-door/old/first.snapshot"];
    for path in misplaced.iter().chain(&["pac/inner/Cargo.toml", "pac/inner/pac/lib/y.snapshot"]) {
        project.write(path, "");
    }
    let output = in_ci(&project, &["--ratchet"]).exits(0);
    assert!(!output.stdout.contains("y.snapshot"), "{}", output.stdout);
    for path in misplaced {
        let note = format!("note: the snapshot {path} in owed-misplaced was not checked");
        assert!(output.stdout.contains(&note), "{}", output.stdout);
    }
}
