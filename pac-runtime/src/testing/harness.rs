//! Adequacy tests that are listed at run time: one for each configuration, program or trace file.
//!
//! It needs the `harness` feature, and a `[[test]]` target with `harness = false`. Its tests run
//! under `cargo test`, nextest and `cargo pac`, as those of the attribute do.
//!
//! ```no_run
//! use pac_runtime::harness::{self, Test};
//! use pac_runtime::{Adequacy, Program};
//!
//! fn main() -> std::process::ExitCode {
//!     harness::main(["oak", "steel"].map(|kind| {
//!         let door = Program::new("python3").args(["door.py", kind]);
//!         Test::new(format!("door::{kind}"), Adequacy::program(door, ["Open", "Close"]))
//!     }))
//! }
//! ```

#![warn(missing_docs)]

use super::own_process::{Ended, RESULT_VARIABLE, run_apart};
use super::protocol::{MARK, REQUEST_VARIABLE};
use super::site::{self, Site};
use crate::collections::CollectVec;
use crate::remote::REMOTE_VARIABLE;
use crate::{Adequacy, text};
use libtest_mimic::{Arguments, Trial};
use std::collections::HashSet;
use std::env;
use std::ffi::OsString;
use std::num::NonZero;
use std::panic::Location;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

/// What libtest exits with when it fails.
const FAILURE: u8 = 101;

/// An [`Adequacy`] with a name.
#[derive(Debug)]
#[must_use = "nothing is tested until this is passed to `harness::main`"]
pub struct Test {
    name: String,
    adequacy: Adequacy,
    ignored: bool,
    suites: Vec<PathBuf>,
    place: &'static Location<'static>,
}

impl Test {
    /// The name also names the test's saved faults and its snapshot, so keep it stable.
    #[track_caller]
    pub fn new(name: impl Into<String>, adequacy: Adequacy) -> Self {
        let place = Location::caller();
        Self { name: name.into(), adequacy, ignored: false, suites: Vec::new(), place }
    }

    /// If true, it runs only under `--ignored` or `--include-ignored`.
    pub fn ignored(mut self, ignored: bool) -> Self {
        self.ignored = ignored;
        self
    }

    /// Scores the sequences in this trace file as the test's suite. Several files make one suite.
    pub fn suite(mut self, traces: impl Into<PathBuf>) -> Self {
        self.suites.push(traces.into());
        self
    }

    /// Compares behaviour with a file under `pac/`, as the attribute's `snapshot` does.
    pub fn snapshot(mut self) -> Self {
        self.adequacy.plan.wants_snapshot = true;
        self
    }

    /// `names` are those of all the tests.
    fn site(&self, names: &[String]) -> Result<Site, String> {
        let from_cargo = |name| {
            env::var_os(name).ok_or(format!("{name} is not set; run this test through cargo"))
        };
        let binary = site::binary();
        let stem = binary.file_stem().unwrap_or_default().to_string_lossy();
        // Cargo names a test binary CRATE-HASH.
        let krate = stem.rsplit_once('-').map_or(&*stem, |(krate, _)| krate);
        let manifest_dir = PathBuf::from(from_cargo("CARGO_MANIFEST_DIR")?);
        Ok(Site {
            package: from_cargo("CARGO_PKG_NAME")?.to_string_lossy().into_owned(),
            files: site::files(&manifest_dir, "test", krate, &self.name).among(names),
            manifest_dir,
            name: self.name.clone(),
            source: None,
            place: Some((self.place.file().to_owned(), self.place.line())),
            gated: true,
        })
    }

    fn trial(self, names: Arc<[String]>, output: Output) -> Trial {
        let (name, ignored) = (marked(&self.name), self.ignored);
        let run = move || {
            if output == Output::Captured {
                // Output can be captured only from another process.
                let Ended { result, printed } = run_apart(&self.name)?;
                return Ok(result.map(drop).map_err(|text| printed + &text)?);
            }
            let text = super::run(&self.site(&names)?, self.adequacy, &self.suites)?;
            if output == Output::Shown {
                println!("{text}");
            }
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(ignored)
    }
}

/// What becomes of all that a test prints.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    Shown,
    /// It is shown only if the test fails.
    Captured,
    /// Whoever started this process reads it.
    Piped,
}

/// Lists or runs `tests`, as the command line says. Return its result from your `main`.
///
/// It fails, and runs nothing, if two tests share a name, or if a name is empty, starts with `-`,
/// has a space at either end or holds a control character.
#[must_use = "return this from `main`, or a failed test will pass"]
pub fn main(tests: impl IntoIterator<Item = Test>) -> ExitCode {
    let respelt = |it: OsString| if it == "--no-capture" { "--nocapture".into() } else { it };
    let mut arguments = Arguments::from_iter(env::args_os().map(respelt));
    let tests: Vec<Test> = tests.into_iter().collect_vec();
    if let Err(error) = check_names(&tests).and_then(|()| settle_threads(&mut arguments)) {
        eprintln!("error: {error}");
        return ExitCode::from(FAILURE);
    }
    if arguments.exact {
        for name in arguments.filter.iter_mut().chain(&mut arguments.skip) {
            *name = marked(name.strip_suffix(MARK).unwrap_or(name));
        }
    }
    let is_set = |name| env::var_os(name).is_some_and(|value| value != "0");
    let output = if [RESULT_VARIABLE, REQUEST_VARIABLE, REMOTE_VARIABLE].into_iter().any(is_set) {
        Output::Piped
    } else if arguments.nocapture || arguments.show_output || is_set("RUST_TEST_NOCAPTURE") {
        Output::Shown
    } else {
        Output::Captured
    };
    let names: Arc<[String]> = tests.iter().map(|test| test.name.clone()).collect();
    let trials = tests.into_iter().map(|test| test.trial(Arc::clone(&names), output)).collect_vec();
    libtest_mimic::run(&arguments, trials).exit_code()
}

/// libtest-mimic reads no variable, and with no thread would wait for ever.
fn settle_threads(arguments: &mut Arguments) -> Result<(), String> {
    let asked = arguments.test_threads.map(|it| it.to_string());
    if let Some(text) = asked.or_else(|| env::var("RUST_TEST_THREADS").ok()) {
        let threads: NonZero<usize> = text.parse().map_err(|_| {
            format!(
                "--test-threads or RUST_TEST_THREADS is `{text}`, but must be a positive number"
            )
        })?;
        arguments.test_threads = Some(threads.get());
    }
    Ok(())
}

fn marked(name: &str) -> String {
    // `cargo pac` looks for the mark in the binary's bytes, so the optimiser must leave it whole.
    format!("{name}{}", std::hint::black_box(MARK))
}

fn check_names(tests: &[Test]) -> Result<(), String> {
    let mut seen = HashSet::new();
    for Test { name, place, .. } in tests {
        let shown = text::printable(name);
        if name.is_empty() || name.starts_with('-') || name.trim() != name || shown != **name {
            return Err(format!(
                "{place}: `{shown}` can't name a test: a name must not be empty, start with `-`, have a space at either end or hold a control character"
            ));
        }
        if !seen.insert(name) {
            return Err(format!("{place}: two tests are named `{shown}`"));
        }
    }
    Ok(())
}
