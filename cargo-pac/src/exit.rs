//! Exit statuses. Scripts depend on their numbers.

use crate::terminal;
use anyhow::Result;
use std::fmt;
use std::process::ExitCode;

/// The status with which `cargo pac` exits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    GateFailed = 1,
    BadInput = 2,
    NothingRan = 3,
}

impl Exit {
    pub fn gate(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::GateFailed }
    }

    pub fn of(error: &anyhow::Error) -> Self {
        if error.is::<NothingRan>() { Self::NothingRan } else { Self::BadInput }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// The outcome of steps that were all tried. It shows each error but the last, which it returns.
pub fn all_of(outcomes: impl IntoIterator<Item = Result<()>>) -> Result<()> {
    let mut errors: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    let last = errors.pop();
    errors.iter().for_each(|error| terminal::error(&format!("{error:#}")));
    last.map_or(Ok(()), Err)
}

/// The build failed, or there was no adequacy test to run.
#[derive(Debug)]
pub struct NothingRan(pub String);

impl fmt::Display for NothingRan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NothingRan {}
