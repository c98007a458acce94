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
    // The flags on these two pages are those of the benchmarks, and of test binaries.
    let others = ["docs/figures.md", "docs/harness.md"];
    for (_, page) in manual().iter().filter(|(path, _)| !others.contains(&path.as_str())) {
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
    // Many fields are there only where they apply, so each driver brings out some.
    let drivers = r#"
        #[pac_adequate(snapshot, scenarios = [[Op::Open]], rules = [possible(Op::Open)], allow = "never-succeeded")]
        fn passing(door: &mut Door, op: Op) -> bool { door.apply(op) }
        #[pac_adequate(trials = 2, reference = passing)]
        fn compared(door: &mut Door, op: Op) -> pac_runtime::Reply { pac_runtime::reply!(door.apply(op).then_some(7)) }
        #[pac_adequate(max_states = 2)]
        fn too_large(door: &mut Door, op: Op) -> bool { door.apply(op) }
        #[pac_adequate]
        fn faulty(door: &mut Door, op: Op) { assert!(door.apply(op)) }
        #[pac_adequate(snapshot)]
        fn changing(door: &mut Door, op: Op) -> bool { door.apply(op) /* later */ }
        #[pac_adequate(learner = active)]
        fn drawn(total: &mut u64, more: u8) -> bool { *total += u64::from(more); *total % 1000 < 500 }"#;
    let project = Project::with_drivers("released-fields", drivers);
    project.pac(&["changing"]).exits(0);
    project
        .write("tests/door.rs", &project.read("tests/door.rs").replace("/* later */", "== false"));
    let output = project.pac(&["--format=json"]).exits(1).json();
    let results = output["results"].as_array().unwrap();

    let page = released("docs/formats.md");
    let table = page.lines().skip_while(|line| !line.starts_with("| field of a result"));
    let first_cells = table.map_while(|row| row.split('|').nth(1));
    let fields = Vec::from_iter(first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
    assert!(fields.len() > 40, "{fields:?}");
    let lost = fields.into_iter().filter(|field| results.iter().all(|it| it.get(field).is_none()));
    // These take `--against` and `assess --cache`, whose own tests read them.
    assert_eq!(Vec::from_iter(lost), ["against", "cache"]);
}

/// The tests named `stored`, here and of the engine, open and use each of them.
#[test]
#[ignore = "needs the history in git"]
fn the_stored_files_that_are_tested_are_the_releases_own() {
    let changed = git(&["diff", "--name-only", "--diff-filter=a", RELEASE, "--", "tests/fixtures"]);
    assert_eq!(changed, "");
}
