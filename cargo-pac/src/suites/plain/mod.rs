//! Writes a suggestion as a test of plain calls, from the arms of a driver such as `init` writes.
//!
//! The calls are compiled and run, to learn what each returns. Only a test that then passes is given.

mod literal;
mod script;

use super::suggestion::Suggestion;
use crate::api::{Driver, Index};
use crate::existing::TestBed;
use crate::plain::Inliner;
use anyhow::Result;
use pac_runtime::__protocol::{DriverName, name_apart};
use script::{Returned, Script};

/// Each test is run this often, and a value that differs between the runs is not asserted.
const RUNS: usize = 6;
/// What a closure may answer, with `_` for its first argument. The first that compiles is taken.
const CHOICES: [&str; 3] = ["_ % 2 == 0", "*_ % 2 == 0", "true"];

/// Gives a test for each suggestion, or `None` where no test of plain calls compiles and passes.
pub fn tests(
    index: &Index,
    driver: &Driver,
    name: &DriverName,
    suggestions: &[Suggestion],
    bed: &mut TestBed,
) -> Result<Vec<Option<String>>> {
    let mut drafts: Vec<(usize, Script)> = Vec::new();
    for (nth, suggestion) in suggestions.iter().enumerate() {
        let choices = if suggestion.is_ok { &CHOICES[..] } else { &["false"] };
        for choice in choices {
            let inliner = Inliner::new(index, driver, Some(choice), Default::default());
            drafts.extend(inliner.and_then(|it| Script::of(it, suggestion)).map(|it| (nth, it)));
        }
    }
    drafts.dedup_by_key(|(nth, script)| (*nth, script.probe("")));
    let probe_name = |place: usize| format!("pac_probe_{place}");
    let mut probes: Vec<_> =
        drafts.iter().enumerate().map(|(place, it)| Some(it.1.probe(&probe_name(place)))).collect();
    bed.compile(&mut probes)?;

    let (mut tests, mut names) =
        (vec![None; suggestions.len()], vec![String::new(); suggestions.len()]);
    for (place, (nth, script)) in drafts.iter().enumerate().filter(|it| probes[it.0].is_some()) {
        let suggestion = &suggestions[*nth];
        if tests[*nth].is_some() {
            continue;
        }
        let runs = (0..RUNS).map(|_| bed.run(&probe_name(place))).collect::<Result<Vec<_>>>()?;
        if runs.iter().all(|run| run.has_passed != suggestion.panics) {
            let returned = Returned::read(runs.iter().map(|run| run.printed.as_str()));
            let own = name.test_name(&suggestion.name(&script.claim(suggestion, &returned)));
            names[*nth] = name_apart(own, &names);
            tests[*nth] = script.test(&names[*nth], &returned, suggestion.panics);
        }
    }
    bed.compile(&mut tests)?;
    for (test, name) in tests.iter_mut().zip(&names) {
        if test.is_some() && !bed.run(name)?.has_passed {
            *test = None;
        }
    }
    Ok(tests)
}
