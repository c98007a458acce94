//! Has a few packages of a build compiled with a flag of ours, and leaves the rest as they are.
//!
//! Stable cargo can't give a flag to one package. But it can give one a profile setting, and it then keeps that
//! package's files apart from those of a plain build. So each such package gets a number of codegen units that no
//! one uses, and this program stands in front of rustc and turns that number into the flag.

use super::wrapper::{Invocation, WRAPPER_VARIABLE, Wrapper, exit_status};
use anyhow::Result;
use std::collections::BTreeSet;
use std::env;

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
    pub wrapper: Wrapper,
}

/// Finds the errors of one target, and makes no program of it. Unlike `cargo check`, it uses the dependencies as a
/// test has them, so that those are compiled only once.
#[derive(Clone, Copy)]
pub enum Checker {
    Rustc,
    Clippy,
}

impl Checker {
    /// The flag by which the wrapper knows the target to check. `cargo rustc` gives it to no other.
    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::Rustc => "--cfg=__pac_check",
            Self::Clippy => "--cfg=__pac_lint",
        }
    }

    fn run(self, mut invocation: Invocation) -> Result<i32> {
        invocation
            .arguments
            .retain(|it| it != self.flag() && !it.to_string_lossy().starts_with("--emit="));
        invocation.arguments.push("--emit=dep-info,metadata".into());
        if let Self::Clippy = self {
            invocation.rustc = "clippy-driver".into();
            invocation.arguments.push("--cap-lints=warn".into());
        }
        exit_status(&mut invocation.command())
    }
}

impl Mark {
    /// The profile setting that stands for the mark. Cargo passes it to rustc in just these words.
    pub(super) fn setting(self) -> &'static str {
        match self {
            Self::Instrumented => "codegen-units=251",
            Self::OfRevision => "codegen-units=241",
        }
    }
}

/// `Some` exit status if a [`Wrapper`] has put this process in rustc's place.
pub fn compile_marked(invocation: Invocation) -> Option<Result<i32>> {
    env::var_os(WRAPPER_VARIABLE)?;
    let mut checkers = [Checker::Rustc, Checker::Clippy].into_iter();
    Some(match checkers.find(|it| invocation.has(&[it.flag()])) {
        Some(checker) => checker.run(invocation),
        None => flagged(invocation).run(),
    })
}

/// Turns the marks into flags. A build script or a program is never instrumented, since it would leave its counts wherever it is run.
fn flagged(mut invocation: Invocation) -> Invocation {
    let is_test = invocation.has(&["--cfg", "test"]) || invocation.has(&["--test"]);
    let is_library = invocation.values("--crate-type").any(|it| it == "lib" || it == "rlib");
    if invocation.has(&["-C", Mark::OfRevision.setting()]) {
        invocation.arguments.push("--cap-lints=warn".into());
    }
    let mark = invocation.arguments.iter_mut().find(|it| **it == *Mark::Instrumented.setting());
    if let Some(mark) = mark.filter(|_| is_test || is_library) {
        *mark = "instrument-coverage".into();
    }
    invocation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_libraries_and_tests_of_a_marked_package_are_flagged() {
        let is_instrumented = |line: &str| {
            let line = line.replace("MARK", Mark::Instrumented.setting());
            let arguments = line.split(' ').map(Into::into).collect();
            flagged(Invocation { rustc: "rustc".into(), arguments }).has(&["instrument-coverage"])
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
