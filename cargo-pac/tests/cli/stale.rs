//! `report` passes only the files that were tested.

use crate::owed::{in_ci, with_files};
use crate::project::{Output, Project};
use std::fs;
use std::process::Command;

const SNAPSHOT: &str = "pac/test-door/first.snapshot";

fn git(project: &Project, arguments: &[&str]) {
    let mut git = Command::new("git");
    for setting in ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"] {
        git.args(["-c", setting]);
    }
    Output::of(git.args(arguments).current_dir(project.path(""))).exits(0);
}

fn commit(project: &Project, paths: &[&str]) {
    git(project, &["init", "--quiet"]);
    git(project, &[&["add"], paths].concat());
    git(project, &["commit", "--quiet", "--allow-empty", "--message", "Start"]);
}

fn report(project: &Project) -> Output {
    project.pac(&["report", "out"])
}

#[test]
fn results_do_not_outlive_an_edit_with_git_or_without() {
    let (project, source) = with_files("owed-report");
    let broken = source.replace("_ => return false", "_ => panic!()");
    for words in ["the workspace's sources changed", "`tests/door.rs` changed"] {
        project.pac(&["--results-dir", "out"]).exits(0);
        project.write("tests/door.rs", &broken);
        project.pac(&["report", "out"]).exits(1).prints(words);
        project.write("tests/door.rs", &source);
        project.write("notes.md", words);
        project.pac(&["report", "out"]).exits(0);
        commit(&project, &["Cargo.toml", "notes.md", "src", "tests", "pac"]);
    }

    // The edit that made it pass is taken back.
    project.write("tests/door.rs", &format!("{source}\n"));
    project.pac(&["--results-dir", "out"]).exits(0);
    project.write("tests/door.rs", &source);
    project.pac(&["report", "out"]).exits(1).prints("is stale");
}

#[test]
fn an_edit_that_git_ignores_still_counts() {
    let (project, source) = with_files("stale-ignored");
    fs::create_dir(project.path("inner")).unwrap();
    for name in ["Cargo.toml", "Cargo.lock", "src", "tests", "pac"] {
        fs::rename(project.path(name), project.path("inner").join(name)).unwrap();
    }
    let inside = |arguments: &[&str]| {
        Output::of(project.pac_command().current_dir(project.path("inner")).args(arguments))
    };
    project.write(".gitignore", "inner\n");
    commit(&project, &[".gitignore"]);
    inside(&["--results-dir", "../out"]).exits(0);
    inside(&["report", "../out"]).exits(0);
    project.write("inner/tests/new.rs", "");
    inside(&["report", "../out"]).exits(1).prints("sources changed");
    fs::remove_file(project.path("inner/tests/new.rs")).unwrap();

    // Only one file is ignored now, as a generated one would be.
    project.write(".gitignore", "door.rs\n");
    commit(&project, &[".gitignore", "inner"]);
    inside(&["--results-dir", "../out"]).exits(0);
    project.write("inner/tests/door.rs", &source.replace("return false", "panic!()"));
    inside(&["report", "../out"]).exits(1).prints("tests/door.rs` changed");
    report(&project).exits(1).prints("tests/door.rs` changed");
    fs::remove_file(project.path("inner/tests/door.rs")).unwrap();
    inside(&["report", "../out"]).exits(0);
}

#[test]
fn what_accept_wrote_must_still_be_there() {
    let (project, source) = with_files("stale-accept");
    let before = project.read(SNAPSHOT);
    project.write("tests/door.rs", &source.replace("(Door::Closed, Op::Open)", "(_, Op::Open)"));
    for _without_git_and_with in 0..2 {
        for shard in ["1/2", "2/2"] {
            project.pac(&["accept", "--partition", shard, "--results-dir", "out"]).exits(0);
        }
        report(&project).exits(0);
        project.write(SNAPSHOT, &before);
        report(&project).exits(1).prints("first.snapshot` changed");
        commit(&project, &["Cargo.toml", "src", "tests", "pac"]);
    }
}

#[test]
fn an_untracked_snapshot_or_baseline_must_still_be_there() {
    let (project, _) = with_files("stale-untracked");
    commit(&project, &["Cargo.toml", "src", "tests"]);
    project.pac(&["--ratchet", "--results-dir", "out"]).exits(0);
    for path in [SNAPSHOT, "pac/test-door/second.baseline"] {
        report(&project).exits(0);
        let text = project.read(path);
        fs::remove_file(project.path(path)).unwrap();
        report(&project).exits(1).prints(&format!("`{path}` changed"));
        project.write(path, &text);
    }
}

#[test]
fn shards_share_their_seed_their_suite_and_their_data() {
    let (project, _) = with_files("stale-shards");
    let project = project.file("suite.jsonl", r#"{"actions": ["Open"]}"#);
    let shard = |partition: &str, seed: Option<&str>, flags: &[&str]| {
        let mut pac = project.pac_command();
        pac.args(["--partition", partition, "--results-dir", "out"]).args(flags);
        Output::of(pac.envs(seed.map(|seed| ("PAC_SEED", seed)))).exits(0);
    };
    fs::write(project.path("data"), [0xfd]).unwrap();
    commit(&project, &["."]);
    shard("1/2", Some("7"), &[]);
    for (seed, flags, status) in [
        (None, &[][..], 1),
        (Some("8"), &[], 1),
        (Some("7"), &["--suite=suite.jsonl"], 1),
        (Some("8"), &["--seed=7"], 0),
    ] {
        shard("2/2", seed, flags);
        report(&project).exits(status);
    }

    for (partition, byte) in [("1/2", 0xfe), ("2/2", 0xff)] {
        fs::write(project.path("data"), [byte]).unwrap();
        shard(partition, None, &[]);
    }
    let out = project.path("out");
    Project::empty()
        .pac(&["report", out.to_str().unwrap()])
        .exits(1)
        .prints("differ in their uncommitted edits");
}

#[test]
fn data_that_only_the_shards_had_is_excused_in_ci_alone() {
    let (project, _) = with_files("stale-data");
    let project = project.file("data", "committed");
    commit(&project, &["."]);
    project.write("data", "set up");
    project.pac(&["--results-dir", "out"]).exits(0);
    in_ci(&project, &["--results-dir", "ci"]).exits(0);
    git(&project, &["checkout", "."]);
    report(&project).exits(1).prints("`data` changed");
    project.pac(&["report", "ci"]).exits(0).prints("ran with edits of `data`");
}
