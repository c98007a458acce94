use crate::assess::KETTLE;
use crate::project::{Output, Project};
use serde_json::json;

#[test]
fn a_change_stops_the_gate_until_it_is_accepted() {
    const FILE: &str = "pac/test-door/door.snapshot";
    let project = Project::with_drivers(
        "snapshots",
        "#[pac_adequate(snapshot)] fn door(door: &mut Door, op: Op) -> bool { door.apply(op) }",
    );
    let edit = |from: &str, to: &str| {
        project.write("tests/door.rs", &project.read("tests/door.rs").replace(from, to))
    };

    Output::of(project.pac_command().env("CI", "true"))
        .exits(1)
        .prints("is missing, and CI writes none");
    assert!(!project.path(FILE).exists());
    project.pac(&[]).exits(0).prints("wrote the snapshot pac/test-door/door.snapshot");
    let before = project.read(FILE);
    Output::of(project.pac_command().env("CI", "true").args(["--seed", "7"])).exits(0);

    edit("(Door::Closed, Op::Open) =>", "(Door::Closed | Door::Locked, Op::Open) =>");
    let result = &project.pac(&["--format", "json"]).exits(1).json()["results"][0];
    assert_eq!(
        [&result["verdict"], &result["witness"]],
        [&json!("changed"), &json!(["Lock", "Open"])]
    );
    assert_eq!(result["reason"], "`Lock, Open`: was refused, now ok");
    assert_eq!(project.read(FILE), before);
    project
        .pac(&["accept"])
        .exits(0)
        .prints("wrote the snapshot")
        .prints("`Lock, Open`: was refused, now ok");
    let after = project.read(FILE);
    let changed = Vec::from_iter(after.split("\n\n").filter(|section| !before.contains(section)));
    assert!(matches!(changed[..], [section] if section.starts_with("kind \"Open\"")), "{after}");
    assert!(!project.pac(&[]).exits(0).stdout.contains("orphaned"));

    project.write("pac/test-gone/old.snapshot", &before);
    edit("(snapshot)", "");
    project
        .pac(&[])
        .exits(0)
        .prints("door.snapshot in snapshots is orphaned")
        .prints("old.snapshot in snapshots is orphaned");
}

#[test]
fn diff_gives_the_shortest_sequences_first() {
    let folder = Project::empty()
        .file("a.dot", KETTLE)
        .file("b.dot", &KETTLE.replace("pour/tea", "pour/steam").replace("pour/cold", "pour/tea"));
    folder.pac(&["diff", "a.dot", "a.dot"]).exits(0).prints("equivalent");
    let output = folder.pac(&["diff", "a.dot", "b.dot"]).exits(1);
    assert_eq!(
        output.stdout,
        "`fill, pour`: was ok: cold, now ok: tea\n`fill, boil, pour`: was ok: tea, now ok: steam\n"
    );
    folder.pac(&["diff", "a.dot", "none.dot"]).exits(2).complains("none.dot");
}
