//! The report that users get by default: a line for a pass, and a diagnostic for a failure.

use crate::project::Project;

const DRIVERS: &str = "
    #[pac_adequate]
    fn door(door: &mut Door, op: Op) -> bool { door.apply(op) }

    #[pac_adequate(snapshot)]
    fn lamp(on: &mut bool, to: bool) -> bool { std::mem::replace(on, to) != to }

    #[pac_adequate]
    fn jammed(door: &mut Door, op: Op) -> bool {
        assert!(!matches!((*door, op), (Door::Locked, Op::Open)), \"the bolt is bent\");
        door.apply(op)
    }";

#[test]
fn a_pass_takes_a_line_and_a_failure_is_told_once() {
    let project = Project::with_drivers("brief", DRIVERS);
    let failed = (project.pac_briefly(&[]).exits(1))
        .prints("fault jammed: this sequence panics: the bolt is bent\n  --> tests/door.rs:")
        .prints("   | Lock\n   | Open\n")
        .prints("note: wrote the snapshot pac/test-door/lamp.snapshot")
        .prints("failed: `jammed` has 1 fault; 2 of 3 tests passed");
    assert_eq!(failed.stdout.matches("the bolt is bent").count(), 1, "{}", failed.stdout);

    project.pac_briefly(&["accept", "--faults"]).exits(0).prints("known: jammed: ");
    let passed = project.pac_briefly(&[]).exits(0).stdout;
    let lines = Vec::from_iter(passed.lines());
    assert!(lines.len() <= 8 && lines.iter().all(|it| it.len() <= 120), "{passed}");
    assert!(lines[..3].iter().all(|it| it.starts_with("adequate  ") && it.contains("BCR 1.000")));
    assert!(passed.contains("passed: 3 tests found no new faults in "), "{passed}");
    assert!(passed.contains("; 1 had a snapshot to compare, and found no changes"), "{passed}");

    let source = project.read("tests/door.rs");
    project.write("tests/door.rs", &source.replace("!= to", "== to"));
    (project.pac_briefly(&["lamp"]).exits(1))
        .prints("changed lamp: the last of these calls ")
        .prints("= help: if that is meant, run `cargo pac accept`");
}
