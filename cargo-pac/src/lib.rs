//! The `cargo pac` command. It is a library only so that this project's benchmarks can reach
//! the bounds and the DOT format; nothing here is promised.

mod against;
pub mod bounds;
mod cargo;
mod cli;
mod commands;
mod coverage;
mod diagram;
mod existing;
mod exit;
mod explain;
pub mod formats;
mod fuzz;
mod gate;
mod git;
mod init;
mod interrupt;
mod parallel;
mod passive;
mod paths;
mod plain;
mod recording;
mod reports;
mod restarts;
mod rustfmt;
mod search;
mod source_copy;
mod suites;
mod terminal;
mod tokens;
mod workspace;

use exit::Exit;
use pac_codegen::{api, source};

pub fn main() -> Exit {
    let outcome = match workspace::launch::as_runner() {
        Some(noted) => noted.map(|()| Exit::Passed),
        None => match existing::as_compiler()
            .or_else(init::as_expander)
            .or_else(cargo::as_rustc_wrapper)
        {
            Some(compiled) => compiled.map(|status| std::process::exit(status)),
            None => cli::parse().run(),
        },
    };
    interrupt::stop_if_signalled();
    outcome.unwrap_or_else(|error| {
        terminal::error(&format!("{error:#}"));
        Exit::of(&error)
    })
}
