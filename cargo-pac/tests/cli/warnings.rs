use crate::project::Project;
use serde_json::json;

const DRIVERS: &str = r#"
#[pac_adequate]
fn stuck(door: &mut Door, op: Op) -> bool { !matches!(op, Op::Unlock) && door.apply(op) }

#[pac_adequate(allow = ["never-succeeded"])]
fn meant(door: &mut Door, op: Op) -> bool { stuck(door, op) }

#[pac_adequate(allow = "never")]
fn misspelt(door: &mut Door, op: Op) -> bool { door.apply(op) }

#[pac_adequate(learner = active)]
fn worker(door: &mut Door, op: Op) -> bool {
    if matches!((*door, op), (Door::Locked, Op::Open)) {
        _ = std::thread::spawn(|| panic!("the worker died")).join();
    }
    door.apply(op)
}
"#;

#[test]
fn a_warning_has_a_name_by_which_it_alone_is_allowed() {
    let project = Project::with_drivers("warnings", DRIVERS);
    let denying = |arguments: &[&str]| project.pac(&[arguments, &["--deny", "warnings"]].concat());
    denying(&["stuck"]).exits(1).prints("[never-succeeded]");
    denying(&["stuck", "--allow", "max-len"]).exits(1);
    denying(&["stuck", "--allow", "never-succeeded"]).exits(0);
    let result = &denying(&["meant", "--format", "json"]).exits(0).json()["results"][0];
    assert_eq!([&result["warnings"], &result["allow"]], [&json!([]), &json!(["never-succeeded"])]);
    denying(&["misspelt"]).exits(2).prints("no warning is named `never`");

    let manifest = project.read("Cargo.toml");
    let table =
        |name| format!("{manifest}\n[package.metadata.{name}]\nallow = [\"never-succeeded\"]\n");
    project.write("Cargo.toml", &table("pac"));
    denying(&["stuck"]).exits(0);
    project
        .pac(&["worker"])
        .exits(1)
        .prints("`Lock, Open` makes a thread or a task of the system panic");
    project.write("Cargo.toml", &table("cargo-pac"));
    project.pac(&[]).exits(2).complains("`metadata.cargo-pac` would be ignored");
}

#[test]
fn the_manual_names_every_warning() {
    let manual =
        std::fs::read_to_string(crate::project::repository().join("docs/warnings.md")).unwrap();
    for warning in pac_runtime::__protocol::Warning::ALL {
        assert!(manual.contains(&format!("| `{warning}` |")), "{warning}");
    }
}
