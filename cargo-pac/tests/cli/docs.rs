//! The manual's code compiles and passes, its links lead somewhere, and its workflows install this version.
//! `.ci/tutorial` runs the tutorial's commands.

use crate::project::{Output, Project, repository};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::Value;
use std::fs;

/// Each page by its path in the repository, the README first.
fn pages() -> Vec<(String, String)> {
    let docs = fs::read_dir(repository().join("docs")).unwrap();
    let docs = docs.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let paths = ["README.md", "ARCHITECTURE.md", "CHANGELOG.md"].map(String::from).into_iter();
    let read = |path: String| (path.clone(), fs::read_to_string(repository().join(path)).unwrap());
    paths.chain(docs).filter(|path| path.ends_with(".md")).map(read).collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let events: Vec<Event> = Parser::new(page).collect();
    let block = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))), Event::Text(code)] => {
            (**name == *language).then(|| code.to_string())
        }
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

/// A block that starts with `use` stands alone. Any other goes on from the one before it, and the
/// first of a page from the README's door.
fn modules(page: &str) -> Vec<String> {
    let mut modules: Vec<String> = Vec::new();
    for block in blocks(page, "rust") {
        match modules.last_mut() {
            _ if block.starts_with("use ") => modules.push(block),
            Some(module) => module.push_str(&block),
            None => modules.push(format!("use crate::*;\n{block}")),
        }
    }
    modules
}

/// Runs the Rust of all `pages` as the tests of a package `name`, and asserts that each passes.
pub fn run_examples(name: &str, pages: &[(String, String)]) -> Output {
    let mut source = modules(&pages[0].1).concat();
    for (path, page) in &pages[1..] {
        let stem = path.replace(['/', '-', '.'], "_");
        for (number, module) in modules(page).iter().enumerate() {
            source += &format!("mod {stem}_{number} {{\n{module}}}\n");
        }
    }
    let path = |folder| Value::from(repository().join(folder).to_str().unwrap());
    let more = format!(
        ", features = [\"harness\"] }}\npac-examples = {{ path = {} }}\n\
         tokio = {{ version = \"1\", features = [\"test-util\"] }}\n[features]\npac = []\n",
        path("examples/basics")
    );
    let project = Project::new(name).file("tests/manual.rs", &source);
    project.write("Cargo.toml", &project.read("Cargo.toml").replace(" }\n", &more));
    let output = project.cargo(&["test", "--features=pac", "--", "--show-output"]).exits(0);
    let tests = source.matches("pac_adequate(").count()
        + source.matches("pac_adequate]").count()
        + source.matches("#[test]").count();
    output.prints(&format!("{tests} passed"))
}

#[test]
fn the_code_passes() {
    run_examples("manual", &pages());
}

#[test]
fn each_workflow_installs_this_version() {
    let workflows = Vec::from_iter(pages().iter().flat_map(|it| blocks(&it.1, "yaml"))).concat();
    let installs = Vec::from_iter(workflows.lines().filter(|it| it.contains("cargo install")));
    let version = concat!("--version ", env!("CARGO_PKG_VERSION"), " ");
    assert!(!installs.is_empty() && installs.iter().all(|it| it.contains(version)), "{installs:?}");
}

#[test]
fn every_link_within_the_repository_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        let path = repository().join(path);
        for event in Parser::new_ext(&page, pulldown_cmark::Options::ENABLE_TABLES) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, part) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_part = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == part)
            };
            let is_there = target.exists()
                && (part.is_empty() || fs::read_to_string(target).is_ok_and(has_part));
            assert!(is_there || dest_url.starts_with("https:"), "{}: {dest_url}", path.display());
        }
    }
}

/// The row of ARCHITECTURE.md's table for `name` that each module is in.
fn rows_of(name: &str) -> std::collections::BTreeMap<String, usize> {
    let text = std::fs::read_to_string(repository().join("ARCHITECTURE.md")).unwrap();
    let section = text.split("\n## ").find(|it| it.starts_with(&format!("`{name}`"))).unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` |"));
    let rows = cells
        .enumerate()
        .flat_map(|(row, (cell, _))| cell.split("`, `").map(move |it| (it.to_owned(), row)));
    rows.collect()
}

fn source_under(path: &std::path::Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|it| source_under(&it.unwrap().path())).collect(),
        Err(_) if path.ends_with("tests.rs") => String::new(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn the_architecture_lists_every_module_and_imports_point_up_its_tables() {
    for (name, folder, is_layered) in [
        ("pac-engine", "pac-runtime/engine/src", true),
        ("pac-runtime", "pac-runtime/src", true),
        ("pac-codegen", "cargo-pac/codegen/src", true),
        ("cargo-pac", "cargo-pac/src", false),
    ] {
        let (rows, mut count) = (rows_of(name), 0);
        for path in repository().join(folder).read_dir().unwrap().map(|it| it.unwrap().path()) {
            let module = path.file_stem().unwrap().to_str().unwrap();
            if ["lib", "main"].contains(&module) {
                continue;
            }
            count += 1;
            let (row, source) = (rows.get(module).expect(module), source_under(&path));
            for (lower, _) in rows.iter().filter(|(_, other)| is_layered && *other > row) {
                assert!(
                    !source.contains(&format!("\nuse crate::{lower}::")),
                    "{module} imports {lower}"
                );
            }
        }
        assert_eq!(count, rows.len(), "a module of {name} is gone");
    }
}
