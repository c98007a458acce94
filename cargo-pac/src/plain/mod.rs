//! Writes a suggestion as a test of plain calls, from the arms of a driver such as `init` writes.
//!
//! The calls are compiled and run, to learn what each returns. Only a test that then passes is given.

mod arms;
mod literal;
mod script;
mod substitute;

use crate::api::{Driver, Index};
use crate::calls::Suggestion;
use anyhow::Result;
use arms::Arms;
use pac_runtime::__tooling::paste::DriverName;
use pac_runtime::__tooling::suite::name_apart;
use script::{Script, Seen};

/// A value that differs between these is not asserted.
const RUNS: usize = 6;
/// What a closure may answer, with `_` for its first argument. The first that compiles is taken.
const CHOICES: [&str; 3] = ["_ % 2 == 0", "*_ % 2 == 0", "true"];

/// Where tests are tried.
pub trait Bench {
    /// Takes out those that don't compile, and tidies the others.
    fn compile(&mut self, tests: &mut [Option<String>]) -> Result<()>;
    /// One of those that were compiled last.
    fn run(&self, name: &str) -> Result<Ran>;
}

pub struct Ran {
    pub has_passed: bool,
    pub printed: String,
}

/// One for each suggestion.
pub fn tests(
    index: &Index,
    driver: &Driver,
    name: &DriverName,
    suggestions: &[Suggestion],
    bench: &mut dyn Bench,
) -> Result<Vec<Option<String>>> {
    let mut drafts: Vec<(usize, Script)> = Vec::new();
    for (nth, suggestion) in suggestions.iter().enumerate() {
        let choices = if suggestion.is_ok { &CHOICES[..] } else { &["false"] };
        drafts.extend(
            choices
                .iter()
                .filter_map(|it| Some((nth, Arms::script(index, driver, suggestion, it)?))),
        );
    }
    drafts.dedup_by_key(|(nth, script)| (*nth, script.probe("")));
    let probe_name = |place: usize| format!("pac_probe_{place}");
    let mut probes: Vec<_> =
        drafts.iter().enumerate().map(|(place, it)| Some(it.1.probe(&probe_name(place)))).collect();
    bench.compile(&mut probes)?;

    let (mut tests, mut names) =
        (vec![None; suggestions.len()], vec![String::new(); suggestions.len()]);
    for (place, (nth, script)) in drafts.iter().enumerate().filter(|it| probes[it.0].is_some()) {
        let suggestion = &suggestions[*nth];
        if tests[*nth].is_some() {
            continue;
        }
        let runs = (0..RUNS).map(|_| bench.run(&probe_name(place))).collect::<Result<Vec<_>>>()?;
        if runs.iter().all(|run| run.has_passed != suggestion.panics) {
            let seen = Seen::steady(runs.iter().map(|run| run.printed.as_str()));
            let own = name.test_name(&suggestion.name(&script.claim(suggestion, &seen)));
            names[*nth] = name_apart(own, &names);
            tests[*nth] = script.test(&names[*nth], &seen, suggestion.panics);
        }
    }
    bench.compile(&mut tests)?;
    for (test, name) in tests.iter_mut().zip(&names) {
        if test.is_some() && !bench.run(name)?.has_passed {
            *test = None;
        }
    }
    Ok(tests)
}
