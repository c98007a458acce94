//! What the last release documented and stored still works on today's code.
//!
//! Its files come from git, so that no edit of today's manual or fixtures can hide a break.

use crate::docs::run_examples;
use crate::project::{Output, Project, repository};
use std::collections::BTreeSet;
use std::process::Command;

const RELEASE: &str = "5aaebae";

fn git(arguments: &[&str]) -> String {
    Output::of(Command::new("git").current_dir(repository()).args(arguments)).exits(0).stdout
}

fn released(path: &str) -> String {
    git(&["show", &format!("{RELEASE}:{path}")])
}

/// Each page by its path, the README first.
fn manual() -> Vec<(String, String)> {
    let paths = git(&["ls-tree", "--name-only", RELEASE, "README.md", "docs/"]);
    let pages = paths.lines().filter(|path| path.ends_with(".md"));
    pages.map(|path| (path.to_owned(), released(path))).collect()
}

#[test]
#[ignore = "needs the history in git"]
fn the_manuals_code_passes() {
    run_examples("released-manual", &manual());
}

#[test]
#[ignore = "needs the history in git"]
fn the_manuals_commands_and_flags_are_still_there() {
    let folder = Project::empty();
    let help = |command: &str| folder.pac(&[command, "--help"]).exits(0).stdout;
    let commands = released("docs/commands.md");
    let commands = commands.lines().filter_map(|line| line.strip_prefix("| `cargo pac "));
    let commands = commands.filter_map(|rest| rest.split([' ', '`']).next());
    let mut helps = String::new();
    for command in commands.filter(|word| word.starts_with(char::is_lowercase)) {
        helps += &help(command);
        assert!(helps.contains(&format!("Usage: cargo pac {command}")), "{command}");
    }
    helps += &help("--exact");

    let flags = |text: &str| -> BTreeSet<String> {
        let words = text.split(|it: char| !it.is_ascii_lowercase() && it != '-');
        let is_flag =
            |word: &&str| word.len() > 2 && word.starts_with("--") && !word.ends_with('-');
        words.filter(is_flag).map(str::to_owned).collect()
    };
    let mut documented = BTreeSet::new();
    // The figures' flags are those of the benchmarks.
    for (_, page) in manual().iter().filter(|(path, _)| path != "docs/figures.md") {
        let pieces = page.split(['`', '\n']);
        let ours = pieces.filter(|it| it.starts_with("--") || it.contains("cargo pac "));
        documented.extend(ours.flat_map(flags));
    }
    assert!(documented.len() > 50, "{documented:?}");
    assert_eq!(Vec::from_iter(documented.difference(&flags(&helps))), [""; 0]);
}

#[test]
#[ignore = "needs the history in git"]
fn a_result_has_the_manuals_fields() {
    let driver = "#[pac_adequate] fn door(door: &mut Door, op: Op) -> bool { door.apply(op) }";
    let project = Project::with_drivers("released-fields", driver);
    let output = project.pac(&["--format=json"]).exits(0).json();
    let page = released("docs/formats.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| field of a result"));
    let first_cells = table.map_while(|row| row.split('|').nth(1));
    let fields = Vec::from_iter(first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
    assert!(fields.len() > 40, "{fields:?}");
    let lost = fields.into_iter().filter(|field| output["results"][0].get(field).is_none());
    assert_eq!(Vec::from_iter(lost), [""; 0]);
}

/// The tests named `stored`, here and of the engine, open and use each of them.
#[test]
#[ignore = "needs the history in git"]
fn the_stored_files_that_are_tested_are_the_releases_own() {
    let changed = git(&["diff", "--name-only", "--diff-filter=a", RELEASE, "--", "tests/fixtures"]);
    assert_eq!(changed, "");
}
