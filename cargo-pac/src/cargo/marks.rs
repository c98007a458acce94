//! Has a few packages of a build compiled with a flag of ours, and leaves the rest as they are.
//!
//! Stable cargo can't give a flag to one package. But it can give one a profile setting, and it then keeps that
//! package's files apart from those of a plain build. So each such package gets a number of codegen units that no
//! one uses, and this program stands in front of rustc and turns that number into the flag.

use super::Config;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

/// Set while this program stands in front of rustc. It holds the user's own wrapper, if any.
pub const WRAPPER_VARIABLE: &str = "__PAC_WRAPPER";

/// What a package is marked for.
#[derive(Clone, Copy)]
pub enum Mark {
    /// It counts how often its code runs.
    Instrumented,
    /// It is of another revision, which cargo would else take for today's. No lint is an error in it, since it was
    /// written for another compiler, and for other tests.
    OfRevision,
}

/// The marked packages of a build, by name.
#[derive(Clone)]
pub(super) struct Marking {
    pub mark: Mark,
    pub packages: BTreeSet<String>,
    /// This program, and the one that the user has in front of rustc.
    pub wrapper: PathBuf,
    pub own_wrapper: PathBuf,
}

impl Mark {
    /// Cargo passes it to rustc in just these words.
    pub(super) fn setting(self) -> &'static str {
        match self {
            Self::Instrumented => "codegen-units=251",
            Self::OfRevision => "codegen-units=241",
        }
    }
}

impl Marking {
    pub fn new(mark: Mark, packages: BTreeSet<String>) -> Result<Self> {
        let own_wrapper = Config::load()?.rustc_wrapper().unwrap_or_default();
        Ok(Self { mark, packages, wrapper: env::current_exe()?, own_wrapper })
    }
}

/// `Some` exit status if cargo started this process in rustc's place.
pub fn as_rustc_wrapper() -> Option<Result<i32>> {
    let own_wrapper = env::var_os(WRAPPER_VARIABLE)?;
    let words = Vec::from_iter(env::args_os().skip(1));
    // A test that nextest starts has the variable too, and may run `cargo pac`.
    words.first().filter(|first| *first != "pac")?;
    let mut words = Some(own_wrapper).filter(|it| !it.is_empty()).into_iter().chain(flagged(words));
    let status = Command::new(words.next()?).args(words).status().context("could not run rustc");
    Some(status.map(|it| it.code().unwrap_or(1)))
}

/// A build script or a program is never instrumented, since it would leave its counts wherever it is run.
fn flagged(mut words: Vec<OsString>) -> Vec<OsString> {
    let has = |pair: [&str; 2]| words.windows(2).any(|it| it == pair);
    let is_test = has(["--cfg", "test"]) || words.iter().any(|it| it == "--test");
    let is_measured = is_test || has(["--crate-type", "lib"]) || has(["--crate-type", "rlib"]);
    if has(["-C", Mark::OfRevision.setting()]) {
        words.push("--cap-lints=warn".into());
    }
    if let Some(mark) =
        words.iter_mut().find(|it| **it == *Mark::Instrumented.setting()).filter(|_| is_measured)
    {
        *mark = "instrument-coverage".into();
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_libraries_and_tests_of_a_marked_package_are_flagged() {
        let is_instrumented = |line: &str| {
            let words = line
                .replace("MARK", Mark::Instrumented.setting())
                .split(' ')
                .map(OsString::from)
                .collect();
            flagged(words).iter().any(|it| it == "instrument-coverage")
        };
        assert!(
            ["--crate-type lib -C MARK", "--test -C MARK", "--crate-type bin --cfg test -C MARK"]
                .into_iter()
                .all(is_instrumented)
        );
        assert!(
            !["--crate-type bin -C MARK", "--crate-type lib -C codegen-units=1", "-vV"]
                .into_iter()
                .any(is_instrumented)
        );
    }
}
