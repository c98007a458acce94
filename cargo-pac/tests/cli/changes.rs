//! A changed snapshot under `cargo pac`: the commit that wrote it, `accept` and `review`.

use crate::against::commit;
use crate::project::{Output, Project, assert_has};
use std::fs::File;

const TILL: &str = "#[derive(Default)] pub struct Till(Vec<u8>);
    #[derive(Debug)] pub struct Bill { pub total: u32, }
    impl Till {
        pub fn add(&mut self, price: u8) { self.0.push(price) }
        pub fn bill(&self) -> Bill { Bill { total: self.0.iter().map(|&it| u32::from(it)).sum(), } }
    }";

const DRIVER: &str = "use pac_runtime::{Action, Reply, pac_adequate, reply};
    #[derive(Action, Clone, Debug)] enum Op { Add(u8), Bill, }
    #[pac_adequate(snapshot, claim = faults, learner = active)]
    fn till(till: &mut changing::Till, op: Op) -> Reply {
        match op { Op::Add(price) => reply!(till.add(price)), Op::Bill => reply!(till.bill()), }
    }";

#[test]
#[ignore = "slow"]
fn the_commit_that_wrote_a_snapshot_shows_what_a_new_field_would_hide() {
    let project = Project::new("changing").file("src/lib.rs", TILL).file("tests/till.rs", DRIVER);
    project.pac(&[]).exits(0);
    let (path, first) =
        ("pac/test-till/till.snapshot", project.read("pac/test-till/till.snapshot"));

    // A new field, a new method in the driver, and a wrong total that no example is long enough to show.
    let edited = TILL.replace("u32, }", "u32, pub note: bool }").replace(
        ".sum(), } }",
        ".take(13).sum(), note: false } } pub fn clear(&mut self) { self.0.clear() }",
    );
    project.write("src/lib.rs", &edited);
    project.pac(&[]).exits(1).prints("new field `note`").prints("the file is in no git commit");
    project.write("src/lib.rs", TILL);
    commit(&project);
    project.write("src/lib.rs", &edited);
    let grown = DRIVER
        .replace("Bill, }", "Bill, Clear }")
        .replace("bill()), }", "bill()), Op::Clear => reply!(till.clear()) }");
    project.write("tests/till.rs", &grown);
    let changes = [
        "`Add(0) ×13, Add(1), Bill`: `Bill.total` was 1, now 0",
        "`Bill`: every `Bill` has a new field `note`",
    ];
    assert_has(&project.pac(&[]).exits(1).stdout, &changes);

    let review = |answers: &str| {
        project.write("answers", answers);
        Output::of(
            project.pac_command().arg("review").stdin(File::open(project.path("answers")).unwrap()),
        )
    };
    review("a\nr\n").exits(1).complains("change 2 of 2");
    assert_eq!(project.read(path), first);
    assert_has(&review("a\na\n").exits(0).stdout, &changes);
    let reviewed = project.read(path);
    assert_has(&reviewed, &["changed \"`Bill.total` was 1, now 0\"", "kind \"Clear\""]);

    project.write(path, &first);
    assert_has(&project.pac(&["accept"]).exits(0).stdout, &changes);
    assert_eq!(project.read(path), reviewed);
}
