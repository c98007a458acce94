//! `--against REV`. These projects share the folder in which revisions are built, as concurrent runs do.

use crate::project::{Output, Project};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

/// A counter that refuses to go above `most`.
fn counter(most: u8) -> String {
    format!(
        "#[derive(Default)] pub struct Counter(u8);
        impl Counter {{
            pub fn up(&mut self) -> bool {{ self.0 < {most} && {{ self.0 += 1; true }} }}
            pub fn reset(&mut self) -> bool {{ std::mem::take(&mut self.0) > 0 }}
        }}\n"
    )
}

/// A driver of the `Counter` that is in scope.
fn driver(name: &str) -> String {
    format!(
        "#[derive(pac_runtime::Action, Clone, Copy, Debug)] enum Op {{ Up, Reset }}
        #[pac_runtime::pac_adequate]
        fn {name}(counter: &mut Counter, op: Op) -> bool {{
            match op {{ Op::Up => counter.up(), Op::Reset => counter.reset() }}
        }}\n"
    )
}

fn package(name: &str, version: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2024\"\n")
}

#[track_caller]
fn git(project: &Project, arguments: &str) -> String {
    let mut git = project.command(Path::new("git"));
    for setting in ["user.name=A", "user.email=a@example.com", "commit.gpgsign=false"] {
        git.args(["-c", setting]);
    }
    Output::of(git.args(arguments.split(' '))).exits(0).stdout
}

fn commit_in(project: &Project, folder: &str) {
    for command in ["init --quiet", "add --all", "commit --quiet --message=work"] {
        git(project, &format!("-C {folder} {command}"));
    }
}

pub fn commit(project: &Project) {
    commit_in(project, ".");
}

fn edit(project: &Project, path: &str, from: &str, to: &str) {
    let text = project.read(path);
    assert!(text.contains(from), "no `{from}` in {path}");
    project.write(path, &text.replace(from, to));
}

/// Each test's name, and how many `Up`s show its change. It has none if it passes.
#[track_caller]
fn assert_changes(report: &Value, expected: &[(&str, usize)]) {
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), expected.len(), "{report:#}");
    for &(name, steps) in expected {
        let result = results.iter().find(|result| result["name"] == name).expect(name);
        let (verdict, witness) = if steps == 0 {
            ("adequate", json!(null))
        } else {
            ("changed", json!(vec!["Up"; steps]))
        };
        assert_eq!(
            [&result["verdict"], &result["witness"]],
            [&json!(verdict), &witness],
            "{result:#}"
        );
        assert_eq!(result["against"]["differs"], steps > 0, "{result:#}");
    }
}

/// Counts to 2 at `HEAD~1`, which knows nothing of pac, to 3 at `HEAD`, and to 3 today.
fn history(name: &str) -> Project {
    let project = Project::new(name);
    let (manifest, lock) = (project.read("Cargo.toml"), project.read("Cargo.lock"));
    fs::remove_file(project.path("Cargo.lock")).unwrap();
    project.write("Cargo.toml", &package(name, "0.0.0"));
    project.write(".gitattributes", "src/** export-ignore\n");
    for most in [2, 3] {
        project.write("src/lib.rs", &counter(most));
        commit(&project);
    }
    let test = format!("use {name}::Counter;\n{}", driver("counts"));
    project.file("Cargo.toml", &manifest).file("Cargo.lock", &lock).file("tests/new.rs", &test)
}

#[test]
#[ignore = "slow"]
fn an_uncommitted_driver_finds_the_change_and_the_repository_is_untouched() {
    let project = history("against_history");
    project.pac(&["--list"]).exits(0);
    git(&project, "add Cargo.toml");
    let state = || {
        let listings =
            ["--no-optional-locks status --porcelain --ignored", "for-each-ref", "worktree list"];
        let files = [".git/index", "Cargo.lock"].map(|it| fs::read(project.path(it)).unwrap());
        (listings.map(|listing| git(&project, listing)), files)
    };
    let before = state();
    let report = project.pac(&["--against", "HEAD~1", "--locked", "--format=json"]).exits(1).json();
    assert_changes(&report, &[("counts", 3)]);
    assert!(report["results"][0]["reproduce"].as_str().unwrap().contains("--against 'HEAD~1'"));
    assert!(before == state());

    // The same folder, and a file of the same size.
    project.pac(&["--against", "HEAD"]).exits(0).prints("the code was compared with itself");
}

#[test]
#[ignore = "slow"]
fn shards_must_be_against_one_commit() {
    let project = history("against_shards");
    let shard = |shard, revision| {
        project.pac(&["--against", revision, "--partition", shard, "--results-dir", "out"])
    };
    shard("1/2", "HEAD~1").exits(1);
    assert!(!shard("2/2", "HEAD").exits(0).stderr.contains("Building"));
    project.pac(&["report", "out"]).exits(1).prints("differ in their --against");
    shard("2/2", "HEAD^").exits(0);
    project.pac(&["report", "out"]).exits(1).prints("`Up, Up, Up`");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_compares_too() {
    let project = history("against_nextest");
    let output = project.pac(&["--against=HEAD~1", "--runner=nextest", "--format=json"]);
    assert_changes(&output.exits(1).json(), &[("counts", 3)]);
}

#[test]
fn a_revision_that_is_not_there_is_explained_before_any_build() {
    let refused = |project: &Project, arguments: &[&str], why| {
        assert!(!project.pac(arguments).exits(2).complains(why).stderr.contains("Compiling"));
    };
    refused(&Project::new("against_none"), &["--against=main"], "needs a git repository");

    let project = history("against_unknown");
    for name in ["nowhere", "--all", "HEAD~1..HEAD", "^HEAD", "HEAD:src", ""] {
        refused(&project, &[&format!("--against={name}")], "unknown revision");
    }
    for command in ["accept", "suggest"] {
        refused(&project, &[command, "--against=HEAD"], "today's code alone");
    }
    git(&project, "update-ref refs/remotes/origin/far HEAD");
    refused(&project, &["--against=far"], "did you mean `origin/far`?");
    commit(&project);
    git(&project, "clone --quiet --depth=1 --no-local . shallow");
    refused(
        &project,
        &["--against=HEAD~1", "--manifest-path=shallow/Cargo.toml"],
        "git fetch --unshallow",
    );
}

#[test]
#[ignore = "slow"]
fn drivers_inside_the_code_are_grafted_and_only_the_selected_must_compile() {
    let source = |most, tests: &str| format!("#![deny(warnings)]\n{}{tests}", counter(most));
    let old_driver = driver("inline").replace("counter.up()", "true");
    let project = Project::new("against_inside")
        .file(
            "src/lib.rs",
            &source(2, &format!("#[cfg(test)] mod tests {{ use super::*; {old_driver} }}")),
        )
        .file("src/main.rs", &format!("{}fn main() {{}}", counter(1)));
    commit(&project);

    let tests = format!(
        "impl Counter {{ pub fn is_new(&self) -> bool {{ true }} }}
        #[cfg(test)] mod tests {{
            use super::*;
            {}
            fn helper() -> bool {{ Counter::default().is_new() }}
            #[test] fn ordinary() {{ assert!(helper()) }}
        }}
        #[cfg(all(test, feature = \"new\"))] mod apart;
        #[cfg(test)] mod modern {{ use super::*; {} }}",
        driver("inline"),
        driver("counts").replace("counter.up()", "counter.is_new() && counter.up()")
    );
    project.write("src/lib.rs", &source(3, &tests));
    project.write("src/apart.rs", &format!("use crate::Counter; {}", driver("in_file")));
    let bare = format!("#[cfg(test)] use pac_runtime::Action; {}", driver("in_bin"));
    let bare = bare.replace("#[derive(pac_runtime::", "#[cfg(test)] #[derive(");
    let bare = bare.replace("#[pac_runtime", "#[cfg(test)] #[pac_runtime");
    project.write("src/main.rs", &format!("{}fn main() {{}} {bare}", counter(3)));
    project.write("Cargo.toml", &(project.read("Cargo.toml") + "[features]\nnew = []\n"));

    let output = project.pac(&["in", "--against=HEAD", "--features=new", "--format=json"]);
    let expected = [("tests::inline", 3), ("apart::in_file", 3), ("in_bin", 2)];
    assert_changes(&output.exits(1).json(), &expected);
    (project.pac(&["--against=HEAD", "--lib", "--features=new"]).exits(2))
        .complains("the driver `modern::counts` of against_inside (lib) does not compile at `HEAD`")
        .complains("no method named `is_new`")
        .complains("API that is new");

    project.write("src/included.rs", &driver("counts"));
    project.write(
        "src/lib.rs",
        &source(3, "#[cfg(test)] mod a { use super::*; include!(\"included.rs\"); }"),
    );
    project.pac(&["--against=HEAD", "--lib"]).exits(1).prints("changed");
    let hidden = "macro_rules! hide { ($it:item) => { $it } } hide! { #[cfg(test)] mod apart; }";
    project.write("src/lib.rs", &source(3, hidden));
    project.pac(&["--against=HEAD", "--lib"]).exits(2).complains("apart.rs holds a driver");
}

#[test]
#[ignore = "slow"]
fn two_versions_of_a_dependency_are_compared_by_lock_file_or_by_pin() {
    let project = Project::new("against_versions").file(
        ".cargo/config.toml",
        "[registries.shelf]\nindex = 'file:///shelf'\n\
         [source.shelf]\nregistry = 'file:///shelf'\nreplace-with = 'folder'\n\
         [source.folder]\ndirectory = 'shelf'\n",
    );
    let publish = |name: &str, version: &str, most| {
        let write =
            |file, text: &str| project.write(&format!("shelf/{name}-{version}/{file}"), text);
        write("Cargo.toml", &format!("{}[features]\nonly_{most} = []", package(name, version)));
        write("src/lib.rs", &counter(most));
        write(".cargo-checksum.json", r#"{"files": {}}"#);
    };
    let more = "locked = { version = '1', registry = 'shelf' }\n\
        pinned = { version = '=1.0.0', registry = 'shelf' }\n\
        [[test]]\nname = 'cases'\npath = 'main.rs'\n";
    project.write("Cargo.toml", &(project.read("Cargo.toml") + more));
    project.write("main.rs", "mod by_lock;");
    project.write("by_lock/mod.rs", "");
    publish("locked", "1.0.0", 1);
    publish("pinned", "1.0.0", 2);
    project.cargo(&["update", "--workspace"]).exits(0);
    commit(&project);

    publish("locked", "1.0.1", 3);
    publish("pinned", "1.0.1", 3);
    edit(&project, "Cargo.toml", "'=1.0.0'", "'=1.0.1', features = ['only_3']");
    project.cargo(&["update", "locked", "pinned"]).exits(0);
    fs::remove_dir_all(project.path("by_lock")).unwrap();
    project.write("main.rs", "mod by_lock; mod by_pin;");
    project.write("by_lock.rs", &format!("use locked::Counter; {}", driver("counts")));
    project.write("by_pin.rs", &format!("use pinned::Counter; {}", driver("counts")));
    edit(&project, ".cargo/config.toml", "[source.folder]", "[source.folder] # edited");
    let output = project.pac(&["--against=HEAD", "--format=json"]).exits(1);
    let report = output.prints("both sides are built under today's").json();
    assert_changes(&report, &[("by_lock::counts", 2), ("by_pin::counts", 3)]);
}

#[test]
#[ignore = "slow"]
fn the_old_side_gets_old_code_by_every_road_or_says_that_it_does_not() {
    let project = Project::new("against_roads");
    let library = |folder: &str, name: &str, dependencies: &str, source: &str| {
        let manifest = format!("{}[dependencies]\n{dependencies}", package(name, "0.0.0"));
        project.write(&format!("{folder}/Cargo.toml"), &manifest);
        project.write(&format!("{folder}/src/lib.rs"), source);
    };
    let absolute = json!(project.path("repository/absolute"));
    let dependencies = format!(
        "absolute = {{ path = {absolute} }}\nsub = {{ path = '../../sub' }}\noutside = {{ path = '../../../outside' }}\n"
    );
    let profile = "[profile.dev]\ndebug = false\nincremental = false\n";
    let manifest = project.read("Cargo.toml").replace("[workspace]", "").replace(profile, "");
    let manifest = manifest + &dependencies;
    let root = format!("[workspace]\nmembers = ['*/']\nresolver = '3'\n{profile}");
    fs::remove_file(project.path("Cargo.toml")).unwrap();
    project.write("repository/rust/Cargo.toml", &root);
    project.write("repository/rust/Cargo.lock", &project.read("Cargo.lock"));
    project.write("repository/rust/before/Cargo.toml", &manifest);
    project.write("repository/rust/before/src/lib.rs", "pub mod shared;");
    let count_to = |folder: &str, most| {
        project.write(&format!("repository/rust/{folder}/src/shared.rs"), &counter(most));
        library("repository/absolute", "absolute", "", &counter(most));
        library("repository/sub", "sub", "", &counter(most));
        library("outside", "outside", "", &counter(most));
        commit_in(&project, "repository/sub");
    };
    count_to("before", 1);
    commit_in(&project, "repository");

    git(&project, "-C repository/rust mv before after");
    count_to("after", 2);
    let test = |name| format!("mod by_{name} {{ use {name}::Counter; {} }}", driver("counts"));
    let tests = ["absolute", "sub", "outside", "helper"].map(test).concat();
    let shared = format!(
        "#[path = \"../src/shared.rs\"] mod shared; use shared::Counter; {}",
        driver("shared_file")
    );
    project.write("repository/rust/after/tests/roads.rs", &(tests + &shared));
    project
        .write("repository/rust/after/Cargo.toml", &(manifest + "helper = { path = '../helper' }"));
    let offered = "[workspace.dependencies]\nabsolute = { path = '../absolute' }\n";
    project.write("repository/rust/Cargo.toml", &format!("{root}{offered}"));
    library(
        "repository/rust/helper",
        "helper",
        "absolute.workspace = true",
        "pub use absolute::*;",
    );

    let pac = |more: &[&str]| {
        project.pac(
            &[&["--against=HEAD", "--manifest-path=repository/rust/Cargo.toml"], more].concat(),
        )
    };
    let output =
        pac(&["--format=json"]).exits(1).prints("both sides use today's `helper`, `outside`");
    let expected = [
        ("by_absolute::counts", 2),
        ("by_sub::counts", 2),
        ("by_helper::counts", 2),
        ("shared_file", 2),
        ("by_outside::counts", 0),
    ];
    assert_changes(&output.json(), &expected);

    let inside = json!(project.path("repository/absolute/src/lib.rs"));
    library("outside", "outside", "", &format!("include!({inside});"));
    pac(&[]).exits(2).complains("`outside` is built from today's");

    fs::remove_dir_all(project.path("repository/sub/.git")).unwrap();
    pac(&[]).exits(2).complains("lacks that revision's commit of the submodule `sub`");

    let with_runtime = project.read("repository/rust/after/Cargo.toml");
    let runtime = with_runtime.lines().find(|line| line.starts_with("pac-runtime")).unwrap();
    let dependencies = format!("absolute.workspace = true\n{runtime}");
    library(
        "repository/rust/helper",
        "helper",
        &dependencies,
        &format!("pub use absolute::*; {}", driver("counts")),
    );
    pac(&["-p", "helper"]).exits(2).complains("the package `helper` did not exist at `HEAD`");
}

#[test]
#[cfg(unix)]
#[ignore = "slow"]
fn an_absolute_link_leads_to_the_old_file_and_nothing_is_written_through_it() {
    let project = Project::new("against_link").file("code/lib.rs", &counter(1));
    fs::remove_dir_all(project.path("src")).unwrap();
    std::os::unix::fs::symlink(project.path("code"), project.path("src")).unwrap();
    commit(&project);
    let today =
        format!("{}#[cfg(test)] mod tests {{ use super::*; {} }}", counter(2), driver("counts"));
    project.write("code/lib.rs", &today);
    let report = project.pac(&["--against=HEAD", "--format=json"]).exits(1).json();
    assert_changes(&report, &[("tests::counts", 2)]);
    assert_eq!(project.read("code/lib.rs"), today);
}

#[test]
#[ignore = "slow"]
fn a_crash_has_its_steps_a_new_disorder_is_a_change_and_no_snapshot_pins_either() {
    let library = |is_old: bool| {
        format!(
            "pub fn step(count: &mut u8) {{ *count = count.saturating_add(1); if {is_old} && *count == 3 {{ std::process::abort() }} }}
            pub fn keys() -> Vec<u8> {{
                if {is_old} {{ Vec::from_iter(0..9) }} else {{ Vec::from_iter(std::collections::HashSet::<u8>::from_iter(0..9)) }}
            }}
            pub fn home() -> &'static str {{ env!(\"CARGO_MANIFEST_DIR\") }}"
        )
    };
    let drivers = "use against_odd::*; use pac_runtime::{Reply, pac_adequate, reply};
        #[pac_adequate(claim = faults, learner = active, snapshot)] fn crashed(count: &mut u8, _: ()) { step(count) }
        #[pac_adequate(claim = faults, learner = active)] fn ordered(_: &mut (), _: ()) -> Reply { reply!(keys()) }
        #[pac_adequate(claim = faults, learner = active)] fn placed(_: &mut (), _: ()) -> Reply { reply!(home()) }";
    let project = Project::new("against_odd")
        .file("src/lib.rs", &library(true))
        .file("tests/odd.rs", drivers);
    commit(&project);
    project.write("src/lib.rs", &library(false));
    let report = project.pac(&["--against=HEAD", "--format=json"]).exits(1).json();
    let results = report["results"].as_array().unwrap().iter();
    let found = Vec::from_iter(results.map(|it| json!([it["verdict"], it["witness"]])));
    assert_eq!(
        found,
        [
            json!(["changed", ["()", "()", "()"]]),
            json!(["changed", ["()"]]),
            json!(["unscored", null])
        ]
    );
    assert!(!project.path("pac").exists());
}
