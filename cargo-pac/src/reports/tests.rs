use super::content::CAVEAT;
use super::{github, html, junit, markdown, verbose};
use crate::formats::dot;
use crate::gate::{Summary, TestResult};
use pac_runtime::__tooling::Simulation;
use pac_runtime::{Adequacy, Verdict};
use std::path::Path;

/// `count` results of a ring of 19 states.
fn summary(count: usize, change: impl Fn(&mut TestResult)) -> Summary {
    let edge = |n| format!("s{n} -> s{} [label=\"step{}/out{n}\"];", (n + 1) % 19, n % 3);
    let text = format!("digraph {{ __start0 -> s0; {} }}", (0..19).map(edge).collect::<String>());
    let ring = dot::parse(&text, Path::new("ring.dot")).unwrap();
    let report = Adequacy::of(Simulation::new(ring)).run().unwrap();
    let result = |number| {
        let mut result = TestResult::new("package", "lib", report.clone());
        result.report.name = format!("a,b::test{number}");
        change(&mut result);
        result
    };
    Summary::new((0..count).map(result).collect(), Vec::new())
}

#[test]
fn ten_annotations_show_and_the_last_counts_the_rest() {
    let mut summary = summary(30, |result| result.report.verdict = Verdict::Inadequate);
    let text = github::annotations(&summary);
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!(lines.len(), 10);
    assert!(lines[1].starts_with("::error title=a%2Cb%3A%3Atest0 (package lib)::inadequate: "));
    assert!(lines[9].contains("and 22 more"));
    summary.report_only = true;
    assert!(github::annotations(&summary).lines().all(|line| line.starts_with("::warning ")));
}

#[test]
fn thresholds_problems_and_notes_reach_every_format() {
    let mut summary = summary(1, |result| result.min_bcr = Some(0.9999));
    summary.problems.push("shard 2 is missing".to_owned());
    summary.notes.push("a snapshot is orphaned".to_owned());
    let junit = junit::render(&summary).unwrap();
    assert_eq!(junit.matches("<failure").count(), 2);
    let markdown = markdown::render(&summary, usize::MAX);
    for text in [junit, markdown, github::annotations(&summary), html::render(&summary).unwrap()] {
        for part in ["min-bcr is 0.9999", "shard 2 is missing", "a snapshot is orphaned"] {
            assert!(text.contains(part), "no `{part}` in {text}");
        }
    }
}

#[test]
fn each_package_gets_its_weakest_bound_in_every_format() {
    let mut results = summary(3, |_| {}).results;
    (results[0].package, results[0].report.bcr_lower) = ("other".to_owned(), Some(0.95));
    let summary = Summary::new(results, Vec::new());
    let markdown = markdown::render(&summary, usize::MAX).replace('\\', "");
    let [junit, html] = [junit::render(&summary), html::render(&summary)].map(Result::unwrap);
    for text in [verbose::render(&summary), junit, markdown, html] {
        for part in ["other: 1 of 1 pass, weakest bound 0.950", "package: 2 of 2 pass", CAVEAT] {
            assert!(text.contains(part), "no `{part}` in {text}");
        }
    }
}

#[test]
fn a_run_of_no_tests_is_not_green_in_junit() {
    assert!(junit::render(&Summary::new(Vec::new(), Vec::new())).unwrap().contains("<failure"));
}

#[test]
fn markdown_is_cut_between_parts_and_keeps_the_decision() {
    let text = markdown::render(&summary(20, |_| {}), 4000);
    assert!(text.len() <= 4000 && text.contains("20 of 20") && text.contains("did not fit"));
    assert_eq!(text.matches("<details").count(), text.matches("</details>").count());
}

#[test]
fn a_page_of_200_tests_keeps_every_diagram_and_opens_one() {
    let page = html::render(&summary(200, |_| {})).unwrap();
    assert_eq!(page.matches(r#"class="pac-diagram""#).count(), 200);
    assert_eq!(page.matches(" open>").count(), 1);
    assert!(page.len() < 4 << 20, "{}", page.len());
}

#[test]
fn a_long_annotation_keeps_its_command_to_rerun() {
    let summary = summary(1, |result| {
        (result.report.verdict, result.report.reason) = (Verdict::Fault, "é".repeat(9_000));
        result.report.details.reproduce = Some("cargo pac --exact ring".to_owned());
    });
    let text = github::annotations(&summary);
    let decoded = |line: &str| line.splitn(3, "::").last().unwrap().replace("%0A", "\n");
    for message in text.lines().map(decoded) {
        assert!(message.replace("%25", "%").chars().count() <= 4_096);
    }
    let message = decoded(text.lines().last().unwrap());
    assert!(
        message.contains("éé…") && message.contains("\nrerun: cargo pac --exact ring"),
        "{message}"
    );
}

#[test]
fn a_path_in_markdown_is_no_emoji() {
    let summary = summary(1, |result| result.report.name = "a::door::b".to_owned());
    assert!(markdown::render(&summary, usize::MAX).contains("| `a::door::b` |"));
}
