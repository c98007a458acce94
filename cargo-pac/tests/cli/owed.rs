//! A gate must not pass once what protected it is gone.

use crate::project::{Output, Project};

const DRIVERS: &str = "
#[pac_adequate(snapshot, scenarios = [[Op::Open, Op::Close]])] /* one */
fn first(door: &mut Door, op: Op) -> bool { door.apply(op) }

#[pac_adequate(scenarios = [[Op::Lock, Op::Unlock]])]
fn second(door: &mut Door, op: Op) -> bool { door.apply(op) }
";

fn in_ci(project: &Project, arguments: &[&str]) -> Output {
    Output::of(project.pac_command().env("CI", "1").args(arguments))
}

/// Gives the source that the files were written for.
fn with_files(name: &str) -> (Project, String) {
    let project = Project::with_drivers(name, DRIVERS);
    project.pac(&["--ratchet"]).exits(0);
    let source = project.read("tests/door.rs");
    (project, source)
}

#[test]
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
fn results_do_not_outlive_an_edit_with_git_or_without() {
    let (project, source) = with_files("owed-report");
    let broken = source.replace("_ => return false", "_ => panic!()");
    let git = |arguments: &[&str]| {
        let mut git = std::process::Command::new("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ]);
        Output::of(git.args(arguments).current_dir(project.path(""))).exits(0)
    };
    for words in ["the workspace's sources changed", "`tests/door.rs` changed"] {
        project.pac(&["--results-dir", "out"]).exits(0);
        project.write("tests/door.rs", &broken);
        project.pac(&["report", "out"]).exits(1).prints(words);
        project.write("tests/door.rs", &source);
        project.write("notes.md", words);
        project.pac(&["report", "out"]).exits(0);
        git(&["init", "--quiet"]);
        git(&["add", "Cargo.toml", "notes.md", "src", "tests", "pac"]);
        git(&["commit", "--quiet", "--message", "Start"]);
    }

    // The edit that made it pass is taken back.
    project.write("tests/door.rs", &format!("{source}\n"));
    project.pac(&["--results-dir", "out"]).exits(0);
    project.write("tests/door.rs", &source);
    project.pac(&["report", "out"]).exits(1).prints("is stale");
}
