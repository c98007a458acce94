//! `cargo pac init`, and the methods that a driver calls.

use crate::project::{Output, Project, assert_has};
use serde_json::json;
use std::fs;

const DRIVER: &str = "tests/pac_shelf.rs";

/// With no dependency on pac-runtime.
pub fn bare(name: &str, more: &str) -> Project {
    let project = Project::new(name);
    let manifest = project.read("Cargo.toml");
    let manifest = manifest.split("[dev-dependencies]").next().unwrap();
    project.file("Cargo.toml", &format!("{manifest}{more}"))
}

fn shelf(name: &str) -> Project {
    (bare(name, "[features]\nextra = []\n").file("src/lib.rs", include_str!("shelf/lib.rs")))
        .file("src/shelf.rs", include_str!("shelf/shelf.rs"))
}

/// Has a generated driver search briefly, for a test that is about something else.
pub fn hurry(project: &Project, path: &str) {
    let text =
        project.read(path).replacen("snapshot,", "claim = faults, learner = active, snapshot,", 1);
    project.write(path, &text);
}

#[test]
fn a_type_that_is_hidden_from_the_docs_is_listed_once() {
    let source = "#[doc(hidden)] pub use sum::Sum;
        mod sum { pub struct Sum(pub u8); impl Sum { pub fn clear(&mut self) { self.0 = 0 } } }";
    let output = bare("init_hidden", "").file("src/lib.rs", source).pac(&["init"]);
    let listed = output.exits(0).prints("init_hidden::Sum  1 method").stdout;
    assert!(!listed.contains("sum::Sum"), "{listed}");
}

#[test]
fn a_driver_is_written_runs_and_follows_its_type() {
    let project = shelf("init_whole").measured();
    project.pac(&["init"]).exits(0).prints("init_whole::Shelf  19 methods\n\n");
    (project.pac(&["init", "Shelf"]).exits(0))
        .prints("calls 18 of the 19 public methods of `Shelf`, and not `odd`");
    assert!(
        !project.path("pac").exists() && project.read("Cargo.toml").contains("pac-runtime = {")
    );
    let driver = project.read(DRIVER);
    let parts = [
        "shelf.save(scratch_file(",
        "`raw` (unsafe)",
        "`extra` (needs the feature `extra`)",
        "from_ends(shelf.iter()",
        "use_entry(shelf.entry(",
        "shelf.first().await",
        "tickets.get(ticket)",
        ".fold(Shelf::plan(), set_plan)",
        "shelf.extend(",
        "shelf.write(",
        "// If there is no such `key`.",
        "shelf.len()",
    ];
    assert_has(&driver, &parts);
    assert!(!driver.contains("allow("), "{driver}");
    Output::of(project.command("rustfmt".as_ref()).args(["--check", "--edition=2024", DRIVER]))
        .exits(0);

    hurry(&project, DRIVER);
    (project.pac(&["--min-api-coverage=0.92"]).exits(0))
        .prints("which the driver allows: no such key")
        .prints("api: shelf: calls 18 of the 19");
    Output::of(project.pac_command().env("UNLUCKY", "1")).exits(1).prints("`Share(7)` panics");
    fs::remove_file(project.path("pac/test-pac_shelf/shelf.faults")).unwrap();
    (Output::of(project.pac_command().env("NO_PAIRS", "1")).exits(1))
        .prints("`Batch([Add, Add, Commit])` panics");
    fs::remove_file(project.path("pac/test-pac_shelf/shelf.faults")).unwrap();

    let edited = format!("\u{feff}// Mine.\n{}", project.read(DRIVER)).replace('\n', "\r\n");
    project.write(DRIVER, &edited);
    let more = "pub fn keys(&self, _: &str) -> impl Iterator<Item = &K> { self.items.keys() }";
    project.write("src/shelf.rs", &project.read("src/shelf.rs").replace("// MORE", more));
    project.pac(&["--min-api-coverage=0.92"]).exits(1).prints("and not `keys`, `odd`, but min-api");
    project.pac_briefly(&[]).exits(0).prints("`Shelf` has gained `keys`, which the test never ran");
    project.pac(&["init", "Shelf"]).exits(2).complains("exists, and is left as it is");
    project.pac(&["init", "--update"]).exits(0).prints("Added `keys`");
    // Only the comment at the end, which lists what was written, is rewritten.
    let (before_record, _) = edited.rsplit_once("// Leave this list as it is").unwrap();
    let (updated, mut kept) =
        (project.read(DRIVER), before_record.split_inclusive('\n').peekable());
    updated.split_inclusive('\n').for_each(|line| _ = kept.next_if_eq(&line));
    assert!(kept.next().is_none() && !updated.replace("\r\n", "").contains('\n'), "{updated}");
    let run = project.pac(&["--min-api-coverage=0.92"]).exits(0).prints("does not cover `Keys(");
    assert!(!run.stdout.contains("has gained"), "{}", run.stdout);
    project.pac(&["init", "--update"]).exits(0).prints("Kept");
    assert_eq!(project.read(DRIVER), updated);
}

#[test]
fn a_failure_changes_nothing() {
    let project = shelf("init_failing");
    let state =
        || (project.read("Cargo.toml"), project.read("Cargo.lock"), project.path("tests").exists());
    let before = state();
    for (name, cause) in [
        ("Shelve", "did you mean `init_failing::Shelf`?"),
        ("Shelf<u8>", "with no `<..>`"),
        ("Plain", "none of its methods can be called"),
        ("--update", "no test of this package has a driver"),
    ] {
        project.pac(&["init", name]).exits(2).complains(cause);
        assert!(state() == before, "{name}");
    }
}

#[test]
#[ignore = "slow"]
fn the_drivers_of_generic_types_compile_and_call_every_method() {
    let project = bare("init_generic", "").file("src/lib.rs", include_str!("shelf/generic.rs"));
    for (name, count, part) in [
        ("Map", 3, "from_front(map.iter()"),
        ("Set", 3, "Has(Pick, "),
        ("Owner", 3, "Push(u16)"),
        ("Forest", 2, "forest.grow()"),
        ("Latest", 3, "Slot<u16, Last<u16>>"),
        ("Table", 3, "from_front(table.values_mut().map(bump), 0)"),
    ] {
        project.pac(&["init", name]).exits(0).prints(&format!("calls {count} of the {count}"));
        assert_has(&project.read(&format!("tests/pac_{}.rs", name.to_lowercase())), &[part]);
    }
}

#[test]
fn the_2015_edition_and_a_renamed_dependency_work() {
    let more = "[dependencies]\nother = { package = \"init_old_part\", path = \"part\" }\n[[test]]\nname = \"listed\"\n";
    let old = "mod a { pub trait T { fn t(&self, u8) -> u8; } pub mod b { use a::T;
        pub struct Latch(bool);
        impl Latch { pub fn new() -> Latch { Latch(false) }
            pub fn later(&self) -> impl ::std::future::Future<Output = bool> { ::std::future::ready(self.0) }
            pub fn set(&mut self, to: bool) -> Result<(), ()> { let async = try!(Ok(to)); self.0 = async; if to { Ok(()) } else { Err(()) } } }
        impl T for Latch { fn t(&self, n: u8) -> u8 { n } } } }
        pub use a::b::*;";
    let project = (bare("init_old", more).file("tests/listed.rs", "").file("part/src/lib.rs", old))
        .file("part/Cargo.toml", "[package]\nname = \"init_old_part\"\nversion = \"1.0.0\"\n");
    project.write("Cargo.toml", &project.read("Cargo.toml").replace("2024", "2015"));
    project.pac(&["init", "other::Latch"]).exits(0).prints("calls 3 of the 3");
    hurry(&project, "tests/pac_latch.rs");
    project.pac(&[]).exits(0).prints("wrote the snapshot");
    project.write("part/src/lib.rs", &old.replace("Err(())", "panic!()"));
    project.pac_briefly(&[]).exits(1).prints("   | latch.set(false);");
}

#[test]
fn a_private_type_of_a_no_std_crate_is_refused_with_the_line_to_write() {
    let source = "#![no_std]\n#[derive(Default)] struct Flag(bool); impl Flag { fn raise(&mut self) { self.0 = true } }";
    let project = bare("init_no_std", "").file("src/lib.rs", source);
    project.pac(&["init", "Flag"]).exits(2).complains("to `#![cfg_attr(not(test), no_std)]`");
    assert_eq!(project.read("src/lib.rs"), source);
}

#[test]
fn only_calls_on_the_type_count_and_init_is_a_filter_only_after_two_dashes() {
    let drivers = "use init_counting::Shelf; use pac_runtime::{Run, pac_adequate};
        #[derive(Default)] struct System { log: Vec<u8>, shelf: Option<Shelf<u8, u8>> }
        impl System { fn put(&mut self) { self.shelf.get_or_insert_with(Shelf::new).insert(1, 1); } }
        fn unused(shelf: &Shelf<u8, u8>) -> usize { shelf.share(1) }
        #[pac_adequate(claim = faults, learner = active)]
        fn initial(system: &mut System, puts: bool) {
            if puts { system.put() }
            system.log.retain(|it| usize::from(*it) < 1);
            if let Some(held) = &mut system.shelf { assert!(held.get_mut(&1).iter().len() < 2) }
            #[cfg(any())] system.shelf.as_ref().unwrap().share(1);
            match puts { #[cfg(any())] true => _ = system.shelf.as_ref().unwrap().len(), _ => {} }
            system.shelf.take().map(|it| it.into_values());
        }
        #[pac_adequate(claim = faults, learner = active)]
        fn script(run: &mut Run<bool>) {
            let shelf = Shelf::<u8, u8>::new();
            while run.next().is_some() { run.report(shelf.len() == 0) }
        }
        #[pac_adequate(claim = faults, learner = active)] fn nameless(_: &mut u8, _: bool) {}
        #[pac_adequate(claim = faults, learner = active, api = Shelf<u8, u8>)] fn named(_: &mut u8, _: bool) {}";
    let project =
        (Project::new("init_counting").measured().file("src/lib.rs", include_str!("shelf/lib.rs")))
            .file("src/shelf.rs", include_str!("shelf/shelf.rs"))
            .file("tests/hand.rs", drivers);
    let report = project.pac(&["--format=json", "--min-api-coverage=0.1"]).exits(1).json();
    let results = report["results"].as_array().unwrap();
    let found = Vec::from_iter(
        results.iter().map(|it| json!([it["name"], it["api"]["called"], it["passed"]])),
    );
    let expected = [
        json!(["named", [], false]),
        json!(["nameless", null, false]),
        json!(["initial", ["get_mut", "insert", "into_values", "new"], true]),
        json!(["script", ["len", "new"], true]),
    ];
    assert_eq!(found, expected);
    project.pac(&["--", "init"]).exits(0).prints("1 of 1");
    project.pac(&["init", "--exact"]).exits(2).complains("unexpected argument");
}
