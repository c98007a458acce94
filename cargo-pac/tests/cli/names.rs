//! Each test has files of its own, and finds those that the first release wrote.

use crate::project::{DOOR, Output, Project};
use std::fs;

fn in_ci(project: &Project) -> Output {
    Output::of(project.pac_command().env("CI", "1"))
}

fn source(driver: &str, body: &str) -> String {
    format!(
        "#![allow(non_snake_case, dead_code)]\n{DOOR}\nfn main() {{}}\n\
         #[pac_runtime::pac_adequate(snapshot)]\nfn {driver}(door: &mut Door, op: Op) -> bool {{ {body} }}\n"
    )
}

#[test]
fn a_bin_and_an_example_of_one_name_keep_their_files_apart() {
    let project =
        Project::new("names-twins").file("examples/tool.rs", &source("door", "door.apply(op)"));
    let manifest = project.read("Cargo.toml").replace("dev-dependencies", "dependencies");
    project.write("Cargo.toml", &(manifest + "\n[[example]]\nname = \"tool\"\ntest = true\n"));
    project.pac(&[]).exits(0).prints("wrote the snapshot pac/example-tool/door.snapshot");
    fs::rename(project.path("pac/example-tool"), project.path("pac/bin-tool")).unwrap();
    in_ci(&project)
        .exits(0)
        .prints("rename pac/bin-tool/door.snapshot to pac/example-tool/door.snapshot");

    fs::remove_dir_all(project.path("pac")).unwrap();
    project.write("src/bin/tool.rs", &source("door", "!door.apply(op)"));
    project.pac(&["--bin", "tool"]).exits(0);
    project.pac(&[]).exits(0).prints("wrote the snapshot pac/example-tool/door.snapshot");
    in_ci(&project).exits(0);
}

#[test]
fn a_file_under_its_former_name_is_used_where_it_lies() {
    let project =
        Project::new("names-former").file("tests/door.rs", &source("Door", "door.apply(op)"));
    project.pac(&[]).exits(0).prints("wrote the snapshot pac/test-door/Door~");
    let written = fs::read_dir(project.path("pac/test-door")).unwrap().next().unwrap().unwrap();
    fs::rename(written.path(), project.path("pac/test-door/Door.snapshot")).unwrap();
    in_ci(&project).exits(0).prints("rename pac/test-door/Door.snapshot to");
    project.write("tests/door.rs", &source("Door", "!door.apply(op)"));
    in_ci(&project).exits(1).prints("changed");
    project.pac(&["accept"]).exits(0).prints("wrote the snapshot pac/test-door/Door.snapshot");
}

#[test]
fn tests_of_any_names_keep_their_own_snapshots() {
    let main = r#"
use pac_runtime::{Action, Adequacy, harness};
fn main() -> std::process::ExitCode {
    let names = ["!92", "→", "Door", "door", "aux::con", &"long".repeat(80)].map(str::to_owned);
    harness::main(names.into_iter().zip(2u8..).map(|(name, size)| {
        let step = move |at: &mut u8, up: bool| { *at = (*at + u8::from(up)) % size; *at == 0 };
        harness::Test::new(name, Adequacy::steps(bool::all, || 0, step).max_states(size.into())).snapshot()
    }))
}"#;
    let project = Project::new("names-any").file("tests/listed.rs", main);
    let manifest = project.read("Cargo.toml").replace("\" }", "\", features = [\"harness\"] }");
    project.write("Cargo.toml", &(manifest + "\n[[test]]\nname = \"listed\"\nharness = false\n"));
    project.pac(&["!92"]).exits(0);
    project.pac(&[]).exits(0);
    assert_eq!(fs::read_dir(project.path("pac/test-listed")).unwrap().count(), 6);
    assert!(!in_ci(&project).exits(0).stdout.contains("rename"));
}
