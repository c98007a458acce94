//! The command line: which command, with which flags.

use crate::commands::{self, test::Purpose};
use crate::exit::Exit;
use crate::terminal;
use anyhow::Result;
use clap::{ColorChoice, Parser};

/// Have I tested this stateful code enough? Runs the adequacy tests, aggregates them, and gates.
#[derive(Parser)]
#[command(name = "cargo-pac", bin_name = "cargo pac", version)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    test: commands::test::Args,

    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        env = "CARGO_TERM_COLOR",
        default_value = "auto",
        hide_env_values = true
    )]
    color: ColorChoice,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Learn a model from trace files, and score it
    Infer(commands::infer::Args),
    /// Print the few short tests that would add most to your own
    Suggest {
        /// How many for each driver
        #[arg(long, value_name = "N", default_value_t = 5)]
        limit: usize,
        #[command(flatten)]
        tests: commands::test::Args,
    },
    /// Run the tests, and update the snapshots and baselines that differ
    Accept(Box<commands::test::Args>),
    /// The shortest sequences that tell two models apart
    Diff(commands::diff::Args),
    /// Run one sequence on a test's driver, and print it step by step
    Replay(commands::replay::Args),
    /// Merge the results of shards, and gate once
    Report(commands::report::Args),
    /// How many random tests will it take?
    Bounds(commands::bounds::Args),
    /// Assess a machine in a DOT file, as a black box
    Assess(commands::assess::Args),
}

pub fn parse() -> Cli {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Cargo passes the subcommand's name on; a direct call does not.
    if arguments.get(1).is_some_and(|first| first == "pac") {
        arguments.remove(1);
    }
    Cli::parse_from(arguments)
}

impl Cli {
    pub fn run(self) -> Result<Exit> {
        terminal::choose_color(self.color);
        match self.command {
            Some(Command::Bounds(args)) => commands::bounds::run(&args),
            Some(Command::Report(args)) => commands::report::run(&args),
            None => commands::test::run(&self.test, Purpose::Gate),
            Some(Command::Suggest { limit, tests }) => {
                commands::test::run(&tests, Purpose::Suggest(limit))
            }
            Some(Command::Accept(args)) => commands::test::run(&args, Purpose::Accept),
            Some(Command::Infer(args)) => commands::infer::run(&args),
            Some(Command::Diff(args)) => commands::diff::run(&args),
            Some(Command::Replay(args)) => commands::replay::run(&args),
            Some(Command::Assess(args)) => commands::assess::run(&args),
        }
    }
}
