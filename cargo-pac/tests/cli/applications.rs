//! `cargo pac init` on applications, and on the ways in which their builds are set up.

use crate::init::{bare, hurry};
use crate::project::{Project, assert_has, repository};

const DRIVER: &str = "src/pac_till.rs";
const FLAG: &str = "#[derive(Default)] pub struct Flag(bool);
    impl Flag { pub fn raise(&mut self) -> bool { !std::mem::replace(&mut self.0, true) } }";

fn till(name: &str) -> Project {
    let project = bare(name, "[dependencies]\nuuid = \"1\"\n");
    std::fs::remove_file(project.path("src/lib.rs")).unwrap();
    (project.file("src/main.rs", include_str!("till/main.rs")))
        .file("src/till.rs", include_str!("till/till.rs"))
        .file("src/money.rs", include_str!("till/money.rs"))
}

fn edit(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert_has(&text, &[old]);
    project.write(path, &text.replace(old, new));
}

#[test]
fn a_private_service_gets_a_module_that_reaches_every_method_and_notices_an_edit() {
    let project = till("application_till").measured();
    project.pac(&["init"]).exits(0).prints("application_till::till::Till     4 methods\n");
    project.pac(&["init", "Till"]).exits(0).prints("calls 4 of the 4");
    let main = [include_str!("till/main.rs"), "\n#[cfg(test)]\nmod pac_till;\n"].concat();
    assert_eq!(project.read("src/main.rs"), main);
    assert_eq!(project.read("src/till.rs"), include_str!("till/till.rs"));
    let parts = ["Money::new(price).ok()?", "require(ways > 0)?", "impl Bank for StubBank"];
    assert_has(&project.read(DRIVER), &parts);

    hurry(&project, DRIVER);
    let output = project.pac(&["--deny=warnings"]).exits(0);
    assert!(!output.stdout.contains("only one value"), "{}", output.stdout);
    // The bank's failure is drawn, and the future's error is a refusal.
    let snapshot = project.read("pac/bin-application_till/pac_till.till.snapshot");
    assert_has(&snapshot, &["= refused with `Err(\"no such sale\")`", "charge(Money("]);
    edit(&project, "src/till.rs", "self.bank.charge(total)?;", "_ = self.bank.charge(total);");
    project.pac(&[]).exits(1).prints("changed");
}

#[test]
#[ignore = "slow"]
fn an_update_adds_variants_and_methods_and_brings_back_nothing() {
    let project = till("application_update");
    project.pac(&["init", "Till"]).exits(0);
    let driver = project.read(DRIVER);
    let (start, end) = (driver.find("Op::Split").unwrap(), driver.find("Op::ChargeWill").unwrap());
    project.write(DRIVER, &[&driver[..start], &driver[end..]].concat());
    edit(&project, DRIVER, "    Split(Pick, u32),\n", "");
    edit(&project, "src/till.rs", "// MORE TENDERS", "Voucher(u8),");
    edit(&project, "src/till.rs", "// MORE METHODS", "pub(crate) fn void(&mut self, _: SaleId) {}");
    project.pac(&["init", "--update"]).exits(0).prints("Added `Tender::Voucher`, `void`");
    let updated = project.read(DRIVER);
    assert_has(&updated, &["Self::Voucher(value) => Tender::Voucher(value)", "Op::Void("]);
    assert!(!updated.contains("Op::Split"), "{updated}");
    project.pac(&["init", "--update"]).exits(0).prints("Kept");
}

#[test]
#[ignore = "slow"]
fn a_store_keeps_its_files_in_the_scratch_folder() {
    let project = till("application_store");
    project.pac(&["init", "Journal"]).exits(0).prints("Added its `mod` line to src/till.rs");
    hurry(&project, "src/till/pac_journal.rs");
    edit(&project, "src/till/pac_journal.rs", "snapshot,", "budget = 400, snapshot,");
    project.pac(&[]).exits(0);
    let snapshot = project.read("pac/bin-application_store/till.pac_journal.journal.snapshot");
    assert_has(&snapshot, &["\"Last\" = refused", "\"Last\" = ok with \"Some("]);
}

#[test]
#[ignore = "slow"]
fn a_library_beside_a_program_is_read_and_an_unusable_argument_is_named() {
    let library = "#[derive(Default)] pub struct Limits(u8);
        #[derive(Default)] pub struct Meter(u8);
        impl Meter { pub fn tick(&mut self, limits: Limits) -> bool { self.0 ^= 1; self.0 > limits.0 } }";
    let project = bare("application_both", "").file("src/lib.rs", library);
    project.write("src/main.rs", "fn main() { application_both::Meter::default(); }");
    for name in ["first", "second"] {
        let program = "struct Flag(bool); impl Flag { pub fn raise(&mut self) { self.0 = true } } fn main() {}";
        project.write(&format!("src/bin/{name}.rs"), program);
    }
    let listed = project.pac(&["init"]).exits(0).stdout;
    assert_has(&listed, &["application_both::Meter", "first::Flag", "second::Flag"]);
    std::fs::remove_dir_all(project.path("src/bin")).unwrap();
    project.pac(&["init", "Meter"]).exits(0).prints("`limits`");
    assert_has(&project.read("tests/pac_meter.rs"), &["// Only one value is tried for `limits`."]);
    hurry(&project, "tests/pac_meter.rs");
    project.pac(&[]).exits(0).prints("only one value was tried for `limits`");
}

#[test]
#[ignore = "slow"]
fn the_runtime_may_be_renamed_and_inherited_from_the_workspace() {
    let path = serde_json::Value::from(repository().join("pac-runtime").to_str().unwrap());
    let entry =
        format!("[workspace.dependencies]\npac = {{ package = \"pac-runtime\", path = {path} }}\n");
    let project = bare("application_renamed", &entry).file("src/lib.rs", FLAG);
    project.pac(&["init", "Flag"]).exits(0);
    assert_has(&project.read("Cargo.toml"), &["[dev-dependencies]\npac.workspace = true"]);
    project.pac(&[]).exits(0).prints("adequate");
}

#[test]
#[ignore = "slow"]
fn a_cfg_from_rustflags_counts_and_a_build_dependency_does_not() {
    let project = bare("application_flags", "[build-dependencies]\ntool = { path = \"tool\" }\n")
        .file("tool/Cargo.toml", "[package]\nname = \"tool\"\nversion = \"1.0.0\"\n")
        .file("tool/src/lib.rs", FLAG)
        .file("build.rs", "fn main() { println!(\"cargo::rustc-check-cfg=cfg(fast)\") }");
    project.pac(&["init", "Flag"]).exits(2).complains("has a type `Flag`");
    project.write(
        "src/lib.rs",
        &format!("{FLAG} #[cfg(fast)] impl Flag {{ pub fn spin(&self) {{}} }}"),
    );
    project.pac(&["init", "Flag"]).exits(0).prints("calls 1 of the 1");
    // Other flags would have the runtime built again, so this package does without it.
    let flags = "build.rustflags = [\"--cfg=fast\"]\n";
    let lone = Project::empty()
        .file("Cargo.toml", "[package]\nname = \"lone\"\nedition = \"2024\"\n[workspace]\n")
        .file("src/lib.rs", &project.read("src/lib.rs"))
        .file(".cargo/config.toml", flags);
    let mut list = lone.pac_command();
    list.arg("init").env_remove("RUSTFLAGS").env("CARGO_TARGET_DIR", lone.path("target"));
    crate::project::Output::of(&mut list).exits(0).prints("lone::Flag  2 methods");
}

#[test]
#[ignore = "slow"]
fn a_driver_names_only_the_feature_that_it_needs() {
    let source = format!("#[cfg(feature = \"flag\")] pub mod flag {{ {FLAG} }}");
    let project = bare("application_features", "[features]\nflag = []\nother = []\n");
    project.write("src/lib.rs", &source);
    for flag in ["--features=application_features/flag", "--all-features"] {
        project.pac(&["init", "Flag", flag]).exits(0);
        let driver = project.read("tests/pac_flag.rs");
        assert!(
            driver.contains("#![cfg(feature = \"flag\")]") && !driver.contains("other"),
            "{driver}"
        );
        std::fs::remove_file(project.path("tests/pac_flag.rs")).unwrap();
    }
}
