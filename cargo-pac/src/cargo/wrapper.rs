//! Puts this program between cargo and rustc, where it can change how one crate is compiled.

use super::Config;
use anyhow::{Context, Result};
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

/// Set while this program stands in front of rustc. It holds the user's own wrapper, if any.
pub const WRAPPER_VARIABLE: &str = "__PAC_WRAPPER";

/// This program, and the one that the user has in front of rustc.
#[derive(Clone)]
pub struct Wrapper {
    ours: PathBuf,
    users: PathBuf,
}

impl Wrapper {
    pub fn new() -> Result<Self> {
        let users = Config::load()?.rustc_wrapper().unwrap_or_default();
        Ok(Self { ours: env::current_exe()?, users })
    }

    /// Has `cargo` start this program in place of rustc.
    pub fn install(&self, cargo: &mut Command) {
        let path = toml::Value::from(&*self.ours.to_string_lossy());
        cargo.args(["--config", &format!("build.rustc-wrapper={path}")]);
        cargo.env(WRAPPER_VARIABLE, &self.users);
        // These would overrule the setting.
        cargo.env_remove("RUSTC_WRAPPER").env_remove("CARGO_BUILD_RUSTC_WRAPPER");
    }
}

/// The command that cargo meant to run when it started this process.
pub struct Invocation {
    pub rustc: OsString,
    pub arguments: Vec<OsString>,
}

impl Invocation {
    /// `None` for `cargo pac` itself. A test that nextest starts has our variables too, and may run that.
    pub fn of_this_process() -> Option<Self> {
        let mut arguments = env::args_os().skip(1);
        let rustc = arguments.next().filter(|first| first != "pac")?;
        Some(Self { rustc, arguments: arguments.collect() })
    }

    /// Whether it has these words in a row.
    pub fn has(&self, words: &[&str]) -> bool {
        self.arguments.windows(words.len()).any(|it| it == words)
    }

    /// The word after each `flag`.
    pub fn values(&self, flag: &str) -> impl Iterator<Item = &OsStr> {
        self.arguments.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &*pair[1])
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.rustc);
        command.args(&self.arguments);
        command
    }

    /// Runs it through the user's own wrapper, if there is one, and gives its exit status.
    pub fn run(&self) -> Result<i32> {
        let Some(wrapper) = env::var_os(WRAPPER_VARIABLE).filter(|it| !it.is_empty()) else {
            return exit_status(&mut self.command());
        };
        exit_status(Command::new(wrapper).arg(&self.rustc).args(&self.arguments))
    }
}

pub fn exit_status(rustc: &mut Command) -> Result<i32> {
    Ok(rustc.status().context("could not run rustc")?.code().unwrap_or(1))
}
