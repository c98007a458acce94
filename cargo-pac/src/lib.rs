//! The `cargo pac` command. It is a library only so that this project's benchmarks can reach
//! the bounds and the DOT format; nothing here is promised.

mod against;
pub mod bounds;
mod cache;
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

/// `Some` exit status if cargo started this process to compile a crate.
fn in_place_of_rustc(mut invocation: cargo::Invocation) -> Option<anyhow::Result<i32>> {
    existing::compile_copy(&mut invocation)
        .or_else(|| init::expand_crate(&mut invocation))
        .or_else(|| cargo::compile_marked(invocation))
}

pub fn main() -> Exit {
    let outcome = match workspace::launch::as_runner() {
        Some(noted) => noted.map(|()| Exit::Passed),
        None => match cargo::Invocation::of_this_process().and_then(in_place_of_rustc) {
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
