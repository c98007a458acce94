//! The code that a test ran, the literals that it draws, its corpus, and `cargo pac fuzz`.

use crate::against::commit;
use crate::project::{Output, Project, assert_has};
use serde_json::json;
use std::collections::BTreeSet;

/// `enter` compares its code digit by digit with numbers that no literal gives, so only coverage leads in.
const SAFE: &str = "#[derive(Default)]
pub struct Safe { is_on: bool, is_open: bool }
impl Safe {
    pub fn switch(&mut self, is_on: bool) -> bool { std::mem::replace(&mut self.is_on, is_on) != is_on }
    pub fn enter(&mut self, code: &[u8]) -> bool {
        if self.is_on && digit(code, 0) == Some(3) {
            if digit(code, 1) == Some(6) {
                if digit(code, 2) == Some(9) {
                    if digit(code, 3) == Some(12) {
                        self.is_open = true;
                    }
                }
            }
        }
        self.is_open
    }
    pub fn service(&self) -> u8 {
        helper()
    }
}
fn digit(code: &[u8], at: usize) -> Option<u8> { Some(code.get(at)?.wrapping_mul(37) % 16) }
fn helper() -> u8 { 7 }
pub fn unrelated() {}
pub mod other { pub struct Safe; impl Safe { pub fn service(&self) {} } }
";

const DRIVER: &str = "use pac_runtime::{Action, pac_adequate};
#[derive(Action, Clone, Debug)]
enum Op { Switch(bool), Enter(Vec<u8>) }
#[pac_adequate(claim = faults, snapshot)]
fn safe(safe: &mut NAME::Safe, op: Op) -> bool {
    if false { safe.service(); }
    NAME::other::Safe.service();
    match op { Op::Switch(is_on) => safe.switch(is_on), Op::Enter(code) => safe.enter(&code) }
}";

const CORPUS: &str = "pac/test-safe/safe.corpus";

fn safe(name: &str) -> Project {
    Project::new(name)
        .measured()
        .file("src/lib.rs", SAFE)
        .file("tests/safe.rs", &DRIVER.replace("NAME", name))
}

#[test]
#[ignore = "slow"]
fn a_run_says_what_it_never_ran_and_keeps_the_way_to_the_rest() {
    let project = safe("coverage_whole");
    (project.pac(&["--no-coverage"]).exits(1))
        .prints("inconclusive (faults) safe: 1 of the 2 calls that can fail never succeeded")
        .prints("not measured: --no-coverage is set");

    let report =
        project.pac(&["--format=json", "--lcov=out.info", "--html=out.html"]).exits(0).json();
    let (api, code) = (&report["results"][0]["api"], &report["results"][0]["code"]);
    assert_eq!(api["uncalled"], json!(["service"]));
    let unreached =
        |function, lines| json!({ "file": "src/lib.rs", "function": function, "lines": lines });
    assert_eq!(
        code["unreached"],
        json!([unreached("Safe::service", &[17, 18, 19][..]), unreached("helper", &[22])])
    );
    assert_eq!((&code["reached"], &code["lines"]), (&json!(15), &json!(19)));
    assert_has(
        &project.read("out.info"),
        &["src/lib.rs\n", "FNDA:0,helper\n", "DA:18,0\n", "LF:19\nLH:15\n"],
    );
    assert_has(&project.read("out.html"), &["class=\"unreached\"><i>18</i>        helper()"]);
    assert!(
        project.path("").read_dir().unwrap().all(|it| !it
            .unwrap()
            .path()
            .to_string_lossy()
            .ends_with("profraw"))
    );

    // With the corpus, a run that measures nothing gets in too, and sees an edit behind the code.
    let (corpus, snapshot) = (project.read(CORPUS), project.read("pac/test-safe/safe.snapshot"));
    project.cargo(&["test"]).exits(0);
    project.pac(&["accept"]).exits(0);
    assert_eq!(
        (project.read(CORPUS), project.read("pac/test-safe/safe.snapshot")),
        (corpus, snapshot)
    );
    project
        .pac(&["--min-code-coverage=0.8"])
        .exits(1)
        .prints("(78%), but min-code-coverage is 0.8");
    project
        .pac(&["--min-code-coverage=0.1", "--no-coverage"])
        .exits(1)
        .prints("coverage was not measured");
    commit(&project);
    project.write("src/lib.rs", &SAFE.replace("Some(12)", "Some(13)").replace("{ 7 }", "{ 8 }"));
    project.pac(&["--no-coverage"]).exits(1).prints("was ok, now refused");
    project.pac(&["--against=HEAD"]).exits(1).prints("no test ran 1 changed line: src/lib.rs:22");
}

#[test]
#[ignore = "slow"]
fn a_measured_run_tries_every_sequence_that_one_without_coverage_does() {
    let driver = r#"use pac_runtime::{Action, pac_adequate};
        use std::io::Write;
        #[derive(Action, Clone, Debug)]
        enum Op { Switch(bool), Enter(Vec<u8>) }
        #[derive(Default)]
        struct Logged(coverage_logged::Safe, String);
        impl Drop for Logged {
            fn drop(&mut self) {
                let mut log = std::fs::File::options().append(true).create(true).open("log").unwrap();
                log.write_all(format!("{}\n", self.1).as_bytes()).unwrap();
            }
        }
        #[pac_adequate(claim = faults, snapshot, allow = "never-succeeded")]
        fn safe(Logged(safe, steps): &mut Logged, op: Op) -> bool {
            *steps += &format!("{op:?}");
            match op { Op::Switch(is_on) => safe.switch(is_on), Op::Enter(code) => safe.enter(&code) }
        }"#;
    let project = safe("coverage_logged").file("tests/safe.rs", driver);
    let [_, measured, blind] = [&[][..], &[], &["--no-coverage"]].map(|flags| {
        project.write("log", "");
        project.pac(flags).exits(0);
        BTreeSet::from_iter(project.read("log").lines().map(str::to_owned))
    });
    assert!(blind.len() > 100);
    assert_eq!(blind.difference(&measured).next(), None);
}

#[test]
fn an_async_method_is_not_called_until_its_future_is_polled() {
    let door = "#[derive(Default)] pub struct Door(bool);
        impl Door {
            pub async fn turn<T>(&mut self, _key: T) -> bool { self.0 = !self.0; self.0 }
            pub async fn jam(&mut self) { self.0 = false; }
        }";
    let driver = "#[pac_runtime::pac_adequate]
        async fn door(door: &mut coverage_async::Door, key: bool) -> bool {
            drop(door.jam());
            door.turn(key).await
        }";
    let project = Project::new("coverage_async").measured().file("src/lib.rs", door);
    let report = project.file("tests/door.rs", driver).pac(&["--format=json"]).exits(0).json();
    let api = &report["results"][0]["api"];
    assert_eq!((&api["called"], &api["uncalled"]), (&json!(["turn"]), &json!(["jam"])));
}

#[test]
#[ignore = "slow"]
fn fuzzing_saves_faults_and_sequences_and_goes_on_from_them() {
    let project =
        safe("coverage_fuzz").file("src/lib.rs", &SAFE.replace("self.is_open = true", "todo!()"));
    let fuzz = || Output::of(project.pac_command().args(["fuzz", "--time=1s", "--seed=0"]));
    // How far one second gets depends on the machine, and each run goes on from the last.
    let found = (0..60)
        .map(|_| fuzz())
        .find(|it| it.status != Some(0))
        .expect("the fault is found")
        .exits(1);
    found.prints("panics at src/lib.rs:10:").prints("1 new fault; it last found something");
    assert_has(&project.read(CORPUS), &["pac corpus 1\n", "[\"Switch(true)\", \"Enter(["]);
    project.cargo(&["test"]).exits(101).prints("not yet implemented");
    fuzz().exits(1).prints("no new fault");
}

#[test]
#[ignore = "slow"]
fn fuzzing_saves_no_fault_that_takes_a_second_copy_and_needs_no_recording() {
    let driver = r#"struct Store(std::fs::File, bool);
        fn open() -> Store {
            let file = std::fs::File::create("lock").unwrap();
            file.try_lock().expect("the store is in use");
            std::thread::sleep(std::time::Duration::from_millis(1));
            Store(file, false)
        }
        #[pac_runtime::pac_adequate(init = open, recorded = Store)]
        fn store(store: &mut Store, is_on: bool) -> bool { std::mem::replace(&mut store.1, is_on) }"#;
    let project = Project::new("coverage_locked").file("tests/store.rs", driver);
    project.pac(&["fuzz", "--time=1s", "--seed=0", "--jobs=2"]).exits(0).prints("no new fault");
    assert!(!project.path("pac/test-store/store.faults").exists());
}

#[test]
#[ignore = "slow"]
fn the_literals_of_a_dependency_are_drawn_and_its_lines_are_counted() {
    let vault = "#[derive(Default)] pub struct Vault<T>(T, bool);
        impl<T> Vault<T> {
            pub fn unlock(&mut self, key: u32) -> bool { self.1 = key == 481_516; self.1 }
            pub fn take(&self, phrase: &str) -> bool { self.1 && phrase == \"made-up phrase\" && todo!() }
            pub fn unused(&self) {}
        }";
    let driver = "#[derive(pac_runtime::Action, Clone, Debug)] enum Op { Unlock(u32), Take(String) }
        #[pac_runtime::pac_adequate(learner = active)]
        fn vault(vault: &mut coverage_vault::Vault<u8>, op: Op) -> bool {
            match op { Op::Unlock(key) => vault.unlock(key), Op::Take(phrase) => vault.take(&phrase) }
        }";
    let library = Project::empty()
        .file("src/lib.rs", vault)
        .file("Cargo.toml", "[package]\nname = \"coverage_vault\"\nedition = \"2024\"\n");
    let wrapping = driver
        .replace("vault: &mut coverage_vault::Vault<u8>", "Fixture(vault): &mut Fixture")
        + "#[derive(Default)] struct Fixture(coverage_vault::Vault<u8>);";
    let project = Project::new("coverage_literals").measured().file("tests/vault.rs", driver);
    let path = toml::Value::from(library.path("").to_str().unwrap());
    project.write(
        "Cargo.toml",
        &format!("{}coverage_vault.path = {path}\n", project.read("Cargo.toml")),
    );
    project.cargo(&["test"]).exits(101).prints("`Unlock(481516), Take(\"made-up phrase\")` panics");
    let code = &project.pac(&["--format=json"]).exits(1).json()["results"][0]["code"];
    assert_eq!(
        (&code["reached"], &code["unreached"][0]["function"]),
        (&json!(2), &json!("Vault::unused"))
    );
    std::fs::remove_dir_all(project.path("pac")).unwrap();
    project.write("tests/vault.rs", &wrapping);
    project.cargo(&["test"]).exits(101).prints("`Unlock(481516), Take(\"made-up phrase\")` panics");
}

#[test]
#[ignore = "slow"]
fn methods_behind_deref_mut_count_as_called_and_the_code_of_tests_does_not_count() {
    let till = "#[derive(Default)] pub struct Till(bool);
        impl Till {
            pub fn turn(&mut self) -> bool { self.0 = !self.0; self.0 }
            pub fn empty(&mut self) {}
        }";
    let shop = "pub use coverage_till::Till;
        pub trait Gateway { fn charge(&self) -> bool; }
        pub struct Shop(pub Till, pub Box<dyn Gateway>);
        impl Shop { pub fn pay(&mut self) -> bool { self.1.charge() } }
        impl std::ops::Deref for Shop {
            type Target = Till;
            fn deref(&self) -> &Self::Target { &self.0 }
        }
        impl std::ops::DerefMut for Shop { fn deref_mut(&mut self) -> &mut Self::Target { &mut self.0 } }";
    let driver = "struct Stub;
        impl coverage_shop::Gateway for Stub { fn charge(&self) -> bool { true } }
        struct Shop;
        impl Shop { fn empty(&self) {} }
        #[pac_runtime::pac_adequate(init = || coverage_shop::Shop(Default::default(), Box::new(Stub)))]
        fn shop(shop: &mut coverage_shop::Shop, pays: bool) -> bool {
            Shop.empty();
            if pays { shop.pay() } else { shop.turn() }
        }";
    let library = Project::empty()
        .file("src/lib.rs", till)
        .file("Cargo.toml", "[package]\nname = \"coverage_till\"\nedition = \"2024\"\n");
    let project = Project::new("coverage_shop").measured().file("src/lib.rs", shop);
    let path = toml::Value::from(library.path("").to_str().unwrap());
    let manifest =
        format!("{}[dependencies]\ncoverage_till.path = {path}\n", project.read("Cargo.toml"));
    let project = project.file("Cargo.toml", &manifest).file("tests/shop.rs", driver);
    let report = project.pac(&["--format=json", "--lcov=out.info"]).exits(0).json();
    let api = &report["results"][0]["api"];
    assert_eq!((&api["called"], &api["uncalled"]), (&json!(["pay", "turn"]), &json!(["empty"])));
    assert_eq!(project.read("out.info").matches("SF:").count(), 1);
}
