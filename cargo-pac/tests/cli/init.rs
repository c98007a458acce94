//! `cargo pac init`, and the methods that a driver calls.

use crate::project::{Output, Project};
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

/// Unoptimised, a whole run would take minutes.
pub fn hurry(project: &Project, path: &str) {
    let text =
        project.read(path).replacen("snapshot,", "claim = faults, learner = active, snapshot,", 1);
    project.write(path, &text);
}

#[test]
fn a_driver_is_written_runs_and_follows_its_type() {
    let project = shelf("init_whole");
    project.pac(&["init"]).exits(0).prints("init_whole::Shelf  19 methods\n\n");
    (project.pac(&["init", "Shelf"]).exits(0))
        .prints("calls 17 of the 19 public methods of `Shelf`, and not `odd`, `save`");
    assert!(
        !project.path("pac").exists() && project.read("Cargo.toml").contains("pac-runtime = {")
    );
    let driver = project.read(DRIVER);
    for part in [
        "`save` (takes a path",
        "`raw` (unsafe)",
        "`extra` (needs the feature `extra`)",
        "from_ends(shelf.iter()",
        "use_entry(shelf.entry(",
        "polled(shelf.first())",
        "tickets.get(ticket)",
        ".fold(Shelf::plan(), set_plan)",
        "shelf.extend(",
        "shelf.write(",
        "// If there is no such `key`.",
        "shelf.len()",
    ] {
        assert!(driver.contains(part), "no `{part}` in:\n{driver}");
    }
    assert!(!driver.contains("allow("), "{driver}");
    Output::of(project.command("rustfmt".as_ref()).args(["--check", "--edition=2024", DRIVER]))
        .exits(0);

    hurry(&project, DRIVER);
    (project.pac(&["--min-api-coverage=0.88"]).exits(0))
        .prints("which the driver allows: no such key")
        .prints("api: shelf: calls 17 of the 19");
    Output::of(project.pac_command().env("UNLUCKY", "1")).exits(1).prints("`Share(7)` panics");
    fs::remove_file(project.path("pac/test-pac_shelf/shelf.faults")).unwrap();
    (Output::of(project.pac_command().env("NO_PAIRS", "1")).exits(1))
        .prints("`Batch([Add, Add, Commit])` panics");
    fs::remove_file(project.path("pac/test-pac_shelf/shelf.faults")).unwrap();

    let edited = format!("\u{feff}// Mine.\n{}", project.read(DRIVER)).replace('\n', "\r\n");
    project.write(DRIVER, &edited);
    let more = "pub fn keys(&self, _: &str) -> impl Iterator<Item = &K> { self.items.keys() }";
    project.write("src/shelf.rs", &project.read("src/shelf.rs").replace("// MORE", more));
    project
        .pac(&["--min-api-coverage=0.88"])
        .exits(1)
        .prints("and not `keys`, `odd`, `save`, but min-api");
    project.pac(&["init", "Shelf"]).exits(2).complains("exists, and is left as it is");
    project.pac(&["init", "--update"]).exits(0).prints("Added `keys`");
    let (updated, mut kept) = (project.read(DRIVER), edited.split_inclusive('\n').peekable());
    updated.split_inclusive('\n').for_each(|line| _ = kept.next_if_eq(&line));
    assert!(kept.next().is_none() && !updated.replace("\r\n", "").contains('\n'), "{updated}");
    project.pac(&["--min-api-coverage=0.88"]).exits(0).prints("does not cover `Keys(");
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
        ("Private", "is not public"),
        ("Shelf<u8>", "with no `<..>`"),
        ("Plain", "it has no public constructor"),
        ("--update", "no test of this package has a driver"),
    ] {
        project.pac(&["init", name]).exits(2).complains(cause);
        assert!(state() == before, "{name}");
    }
}

#[test]
fn a_key_of_the_crates_trait_is_drawn_and_an_iterator_from_a_macro_is_drained() {
    let map = "pub trait Key { fn code(&self) -> u8 { unimplemented!() } }
        impl Key for u8 { fn code(&self) -> u8 { *self } }
        pub struct Map<K>(Vec<(K, u16)>);
        pub struct Iter<'m, K>(std::slice::Iter<'m, (K, u16)>);
        macro_rules! iterator { () => { impl<'m, K> Iterator for Iter<'m, K> {
            type Item = &'m (K, u16);
            fn next(&mut self) -> Option<Self::Item> { self.0.next() } } } }
        iterator!();
        impl<K: Key> Map<K> {
            pub fn new() -> Self { Self(Vec::new()) }
            pub fn add(&mut self, key: K) { let code = key.code().into(); self.0.push((key, code)) }
            pub fn iter(&self) -> Iter<'_, K> { Iter(self.0.iter()) }
        }";
    let project = bare("init_keyed", "").file("src/lib.rs", map);
    project.pac(&["init", "Map"]).exits(0).prints("calls 3 of the 3");
    let driver = project.read("tests/pac_map.rs");
    for part in
        ["Add(u8)", "from_front(map.iter()", "map.iter().take(256).collect::<BTreeSet<_>>()"]
    {
        assert!(driver.contains(part), "no `{part}` in:\n{driver}");
    }
}

#[test]
fn a_null_index_is_a_handle_and_a_policy_may_name_the_key() {
    let set = "pub trait Policy<K> { type Given; fn key(given: Self::Given) -> K; }
        #[derive(Default)] pub struct Plain;
        impl<K> Policy<K> for Plain { type Given = K; fn key(given: K) -> K { given } }
        #[derive(Clone, Copy, Debug)] pub struct Place(usize);
        impl Place { pub fn new() -> Self { Self(0) } }
        #[derive(Default)] pub struct Set<K, P = Plain>(std::collections::HashSet<K>, P);
        impl<K: std::hash::Hash + Eq, P: Policy<K>> Set<K, P> {
            pub fn add(&mut self, key: P::Given) -> Place { self.0.insert(P::key(key)); Place(self.0.len()) }
            pub fn has(&self, place: Place, steps: i32) -> bool { place.0 as i32 + steps == 1 }
            pub fn iter(&self) -> impl Iterator<Item = &K> { self.0.iter() }
        }";
    let project = bare("init_policy", "").file("src/lib.rs", set);
    project.pac(&["init", "Set"]).exits(0);
    let driver = project.read("tests/pac_set.rs");
    for part in [
        "Add(u8)",
        "Has(Pick, #[action(range = -4096..=4096)] i32)",
        // A hash table's view is whole.
        "set.iter().collect::<BTreeSet<_>>()",
    ] {
        assert!(driver.contains(part), "no `{part}` in:\n{driver}");
    }
}

#[test]
fn a_view_is_not_cut_where_the_order_is_hidden() {
    let tags = "pub struct Tags(Box<dyn AsRef<[u64]>>);
        impl Tags {
            pub fn new() -> Self { Self(Box::new([])) }
            pub fn set(&mut self, tag: u64) { self.0 = Box::new([tag]) }
            pub fn iter(&self) -> impl Iterator<Item = &u64> { (*self.0).as_ref().iter() }
        }";
    let project = bare("init_hidden", "").file("src/lib.rs", tags);
    project.pac(&["init", "Tags"]).exits(0);
    let driver = project.read("tests/pac_tags.rs");
    assert!(driver.contains("tags.iter().collect::<BTreeSet<_>>()"), "{driver}");
}

#[test]
fn an_owner_has_the_methods_of_what_it_lends() {
    let ring = "pub struct Ring<U>(Vec<U>);
        impl<U> Ring<U> {
            pub fn push(&mut self, item: U) { self.0.push(item) }
            pub fn pop(&mut self) -> Option<U> { self.0.pop() }
            pub fn into_vec(self) -> Vec<U> { self.0 }
        }
        pub struct Owner<T>(Ring<T>);
        impl<T> Owner<T> { pub fn new() -> Self { Self(Ring(Vec::new())) } }
        impl<T> std::ops::Deref for Owner<T> { type Target = Ring<T>; fn deref(&self) -> &Ring<T> { &self.0 } }
        impl<T> std::ops::DerefMut for Owner<T> { fn deref_mut(&mut self) -> &mut Ring<T> { &mut self.0 } }";
    let project = bare("init_deref", "").file("src/lib.rs", ring);
    project.pac(&["init", "Owner"]).exits(0).prints("calls 3 of the 3");
    assert!(project.read("tests/pac_owner.rs").contains("Push(u16)"));
}

#[test]
fn a_bound_that_only_the_crates_trait_has_is_met() {
    let forest = "pub trait Rank: Sized { fn next(self) -> Self; }
        #[derive(Clone, Copy, Debug, Default)] pub struct BySize(u8);
        impl Rank for BySize { fn next(self) -> Self { Self(self.0 | 1) } }
        pub trait Grows { fn new() -> Self; fn grow(&mut self) -> usize; }
        pub struct Forest<V>(Vec<V>);
        impl<V: Rank + Default> Grows for Forest<V> {
            fn new() -> Self { Self(Vec::new()) }
            fn grow(&mut self) -> usize { self.0.push(V::default().next()); self.0.len() }
        }";
    let project = bare("init_ranked", "").file("src/lib.rs", forest);
    project.pac(&["init", "Forest"]).exits(0).prints("calls 2 of the 2");
}

#[test]
fn an_alias_settles_the_parameters_that_it_gives() {
    let stack = "pub trait Store<T>: Default { fn put(&mut self, item: T) -> bool; }
        #[derive(Default)] pub struct First<T>(Option<T>);
        #[derive(Default)] pub struct Last<T>(Option<T>);
        impl<T: Default> Store<T> for First<T> { fn put(&mut self, it: T) -> bool { self.0.get_or_insert(it); true } }
        impl<T: Default> Store<T> for Last<T> { fn put(&mut self, it: T) -> bool { self.0.replace(it).is_some() } }
        pub struct Slot<T, S: Store<T>>(S, Option<T>);
        impl<T, S: Store<T>> Slot<T, S> {
            pub fn new() -> Self { Self(S::default(), None) }
            pub fn put(&mut self, item: T) -> bool { self.0.put(item) }
            pub fn has<U: PartialEq<T>>(&self, item: &U) -> bool { self.1.iter().any(|it| item == it) }
        }
        pub type Latest<U> = Slot<U, Last<U>>;";
    let project = bare("init_alias", "").file("src/lib.rs", stack);
    for (name, system) in [("Latest", "Slot<u16, Last<u16>>"), ("Slot", "Slot<u16, First<u16>>")] {
        let _ = fs::remove_dir_all(project.path("tests"));
        project.pac(&["init", name]).exits(0).prints("calls 3 of the 3");
        let written = fs::read_dir(project.path("tests")).unwrap().next().unwrap().unwrap();
        let driver = fs::read_to_string(written.path()).unwrap();
        assert!(driver.contains(system), "{driver}");
    }
}

#[test]
fn items_in_a_hash_order_are_all_changed_or_none_and_a_slot_is_modest() {
    let table = "#[derive(Default)] pub struct Table<V>(Inner<V>);
        #[derive(Default)] struct Inner<V>(std::collections::HashMap<u8, V>);
        impl<V> Table<V> {
            pub fn put(&mut self, key: u8, value: V) { self.0.0.insert(key, value); }
            pub fn fill_to(&mut self, slot: u32) { self.0.0.reserve(slot as usize) }
            pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> { self.0.0.values_mut() }
        }";
    let project = bare("init_hashed", "").file("src/lib.rs", table);
    project.pac(&["init", "Table"]).exits(0);
    let driver = project.read("tests/pac_table.rs");
    assert!(driver.contains("from_front(table.values_mut().map(bump), 0)"), "{driver}");
    assert!(driver.contains("FillTo(#[action(range = 0..=4096)] u32)"), "{driver}");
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
    let project = (Project::new("init_counting").file("src/lib.rs", include_str!("shelf/lib.rs")))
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
