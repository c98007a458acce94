use super::graft::graft;
use super::prune::{ErrorSite, STAND_IN, prune};
use crate::against::syntax::Module;
use std::fs;
use tempfile::TempDir;

/// A crate whose root is the first of these files.
fn read(files: &[(&str, &str)]) -> Module {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    crate::against::reader::read_crate(&folder.path().join(files[0].0)).unwrap()
}

fn squeezed(text: &str) -> String {
    text.replace("#[cfg(test)]", "T").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `T` stands for one or more `#[cfg(test)]`.
fn grafted(today: &str, old: &str) -> String {
    let source = |text: &str| read(&[("lib.rs", &text.replace("T ", "#[cfg(test)] "))]);
    match graft(&source(today), &source(old)) {
        Ok(files) => squeezed(&files.into_values().collect::<String>()).replace("T T", "T"),
        Err(error) => error.to_string(),
    }
}

#[test]
fn test_items_cross_and_no_others() {
    assert_eq!(
        grafted(
            "fn f() { 2 } fn new() {} T mod tests { today!(); } impl A { fn g() { 2 } T fn peek() {} }",
            "fn f() { 1 } T mod tests { old!(); } impl A { fn g() { 1 } T fn peek() { 1 } }"
        ),
        "fn f() { 1 } impl A { fn g() { 1 } } T mod tests { today!(); } T impl A { T fn peek() {} }"
    );
}

#[test]
fn code_that_a_feature_also_turns_on_is_not_test_code() {
    let today = "#[cfg(any(test, feature = \"x\"))] fn f() { 2 } #[cfg(not(test))] fn g() {} #[cfg(all(unix, test))] fn h() {}";
    assert_eq!(grafted(today, "fn f() { 1 }"), "fn f() { 1 } T #[cfg(all(unix, test))] fn h() {}");
}

#[test]
fn a_bare_driver_brings_its_actions_and_imports() {
    assert_eq!(
        grafted(
            "use pac_runtime::{Action, pac_adequate}; use new::{Result, Unused}; fn f() -> Result {}
             #[derive(Action)] enum Op { A } #[pac_adequate] fn d(op: Op) -> Result {}",
            "fn f() -> Result { 1 }"
        ),
        "fn f() -> Result { 1 } T #[derive(Action)] enum Op { A } T #[pac_adequate] fn d(op: Op) -> Result {} \
         T use pac_runtime::Action; T use pac_runtime::pac_adequate;"
    );
}

#[test]
fn actions_that_the_code_itself_takes_stay_old() {
    let source =
        |variants| format!("#[derive(Action)] enum Op {{ {variants} }} fn apply(op: Op) {{}}");
    assert_eq!(grafted(&source("A, B"), &source("A")), source("A"));
}

#[test]
fn a_new_module_brings_only_its_tests() {
    assert_eq!(
        grafted(
            "mod new { use super::*; struct Door; T mod tests {} } mod plain { struct B; }",
            ""
        ),
        "T mod new { T use super::*; T mod tests {} }"
    );
}

#[test]
fn an_old_mock_stays_and_old_tests_go() {
    assert_eq!(
        grafted("fn f() {}", "T struct Mock; T impl Mock {} T mod gone { #[test] fn t() {} }"),
        "T struct Mock; T impl Mock {}"
    );
}

#[test]
fn a_macro_comes_before_its_uses_and_a_byte_order_mark_shifts_nothing() {
    assert_eq!(
        grafted("\u{feff}/* é */ T macro_rules! m { () => {} } mod a;", "#![no_std] mod a;"),
        "#![no_std] T macro_rules! m { () => {} } mod a;"
    );
}

#[test]
fn a_driver_within_a_macro_of_the_code_is_refused() {
    let error = grafted("\ncfg_if! { fn f() { 2 } #[pac_adequate] fn d() {} }", "");
    assert!(error.contains("lib.rs:2: it is part of an item that is not test code"), "{error}");
}

#[test]
fn a_module_is_found_in_whichever_file_it_had() {
    let today = read(&[("lib.rs", "mod a;"), ("a.rs", "fn f() { 2 } #[test] fn t() {}")]);
    let old = read(&[("lib.rs", "mod a;"), ("a/mod.rs", "fn f() { 1 }")]);
    let files = graft(&today, &old).unwrap();
    let (_, text) = files.iter().find(|(file, _)| file.ends_with("a/mod.rs")).unwrap();
    assert_eq!(squeezed(text), "fn f() { 1 } T #[test] fn t() {}");
}

#[test]
fn files_belong_to_what_brings_them_in() {
    let root =
        "#[path = \"lib.rs\"] mod again; mod marked; const A: &str = include_str!(\"a.txt\");
        #[cfg(test)] mod tests { mod inner; const B: &str = include_str!(\"b.txt\"); }";
    let module = read(&[("lib.rs", root), ("marked.rs", "#![cfg(test)]"), ("tests/inner.rs", "")]);
    let names = |of_tests| -> Vec<_> {
        module.files(of_tests).iter().map(|it| it.file_name().unwrap().to_owned()).collect()
    };
    assert_eq!(names(false), ["a.txt", "lib.rs"]);
    assert_eq!(names(true), ["b.txt", "marked.rs", "inner.rs"]);
}

/// Each `bad` is blamed, with this code.
fn pruned(source: &str, is_all_test: bool, code: &str) -> String {
    let blame = |(at, _)| ErrorSite { at, code: code.to_owned() };
    let sites: Vec<_> = source.match_indices("bad").map(blame).collect();
    let parameters = format!("const {STAND_IN}: char, const {STAND_IN}_EITHER: char");
    squeezed(&prune(&read(&[("lib.rs", source)]), is_all_test, &sites)).replace(&parameters, "..")
}

#[test]
fn what_is_pruned_keeps_its_name() {
    assert_eq!(
        pruned(
            "use a::{b::{self, bad}, c as d}; pub fn f() { bad() } struct S(bad); m!(bad);",
            true,
            ""
        ),
        "use {a::b, a::c as d}; T pub fn f<..>() {} T enum S<..> {}"
    );
}

#[test]
fn the_code_under_test_and_a_working_trait_are_never_pruned() {
    for (source, is_all_test) in
        [("fn f() { bad() }", false), ("impl Drop for A { fn drop(&mut self) { bad() } }", true)]
    {
        assert_eq!(pruned(source, is_all_test, "E0425"), source);
    }
    assert_eq!(pruned("impl Drop for bad {}", true, "E0425"), "");
}
