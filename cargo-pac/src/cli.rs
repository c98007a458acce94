//! The command line: which command, with which flags.

use crate::commands::{self, test::Purpose};
use crate::exit::Exit;
use crate::terminal;
use anyhow::Result;
use clap::builder::Styles;
use clap::{ColorChoice, CommandFactory, Parser};
use pac_runtime::__protocol::DEFAULT_SUGGESTIONS;
use std::ffi::OsString;

/// Have I tested this stateful code enough? Runs the adequacy tests, aggregates them, and gates.
#[derive(Parser)]
#[command(name = "cargo-pac", bin_name = "cargo pac", version)]
#[command(args_conflicts_with_subcommands = true)]
#[command(after_help = examples(&[
    ("", "run every adequacy test, and gate"),
    ("door -p my-crate", "only those with `door` in their name"),
    ("--time 10s", "finish each test in about ten seconds"),
    ("--against main", "what has changed since that revision?"),
    ("--min-bcr 0.95 --deny warnings", "a stricter gate"),
    ("--html report.html", "also write a page with state diagrams"),
]))]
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
        hide_env_values = true,
        help_heading = None
    )]
    color: ColorChoice,
}

/// The subcommands. Without one, `cargo pac` runs the tests and gates.
#[derive(clap::Subcommand)]
enum Command {
    /// Write a driver that calls all the methods of a type
    #[command(after_help = examples(&[
        ("init", "list the types that have state"),
        ("init Cache", "write tests/pac_cache.rs"),
        ("init lru::LruCache", "for a type of a dependency"),
        ("init --update", "add actions for new methods"),
    ]))]
    Init(Box<commands::init::Args>),

    /// Say in words what was learned: oddities, states, when each action succeeds, and rules that hold
    #[command(after_help = examples(&[("explain door", "one screen to check against what you meant")]))]
    #[command(mut_arg("against", |against| against.hide(true)))]
    Explain(Box<commands::test::Args>),

    /// Run the tests, and update the snapshots and baselines that differ
    #[command(after_help = examples(&[
        ("accept", "update them all"),
        ("accept --faults", "and stop failing on the faults that are there today"),
        ("accept door", "only those of tests with `door` in their name"),
    ]))]
    #[command(mut_arg("against", |against| against.hide(true)))]
    Accept {
        /// Also mark the faults that are found as known, so that the rest can be gated
        #[arg(long)]
        faults: bool,
        #[command(flatten)]
        tests: Box<commands::test::Args>,
    },

    /// Go through the changes of the snapshots one by one, and accept those that are meant
    #[command(after_help = examples(&[("review door", "only those of tests with `door` in their name")]))]
    #[command(mut_arg("against", |against| against.hide(true)))]
    Review(Box<commands::test::Args>),
    /// Print the few short tests that would add most to your own
    #[command(after_help = examples(&[("suggest door --limit 3", "three tests to paste")]))]
    #[command(mut_arg("against", |against| against.hide(true)))]
    Suggest {
        /// How many for each driver
        #[arg(long, value_name = "N", default_value_t = DEFAULT_SUGGESTIONS)]
        limit: usize,
        #[command(flatten)]
        tests: Box<commands::test::Args>,
    },

    /// Go on searching for faults and for new code, on all cores
    #[command(after_help = examples(&[
        ("fuzz --time 10m", "search with every test, and save what is found"),
        ("fuzz parser --time 8h", "only those with `parser` in their name"),
    ]))]
    Fuzz(Box<commands::fuzz::Args>),
    /// Run one sequence on a test's driver, and print it step by step
    #[command(after_help = examples(&[("replay door Lock 'Enter(7)' Open", "three steps")]))]
    Replay(commands::replay::Args),

    /// Merge the results of shards, and gate once
    #[command(after_help = examples(&[
        ("--partition 1/2 --results-dir out", "on one machine"),
        ("--partition 2/2 --results-dir out", "on another"),
        ("report out", "with the files of both"),
    ]))]
    Report(commands::report::Args),

    /// Assess any program, or a machine in a DOT file, as a black box
    #[command(after_help = examples(&[
        ("assess --actions Open,Close -- python3 door.py", "a program"),
        ("assess --model tcp.dot --save-model learned.svg", "a machine"),
        ("assess --model tcp.dot --suite tests.jsonl", "score a suite too"),
    ]))]
    Assess(Box<commands::assess::Args>),

    /// Learn a model from trace files, and score it
    #[command(after_help = examples(&[
        ("infer train.txt --test test.txt --eps 0.05", "score, and gate"),
        ("infer events.csv --folds 5 --save-model m.svg", "with no test file"),
        ("infer sparse.txt --search", "more time, more accuracy"),
    ]))]
    Infer(commands::infer::Args),

    /// Print the shortest sequences that tell two models apart
    #[command(after_help = examples(&[("diff old.dot new.dot", "exits with 1 if they differ")]))]
    Diff(commands::diff::Args),

    /// Say how many random tests it would take
    #[command(after_help = examples(&[
        ("bounds --max-states 19 --alphabet 10", "for plain error"),
        ("bounds --max-states 19 --rare-share 0.01", "for BCR too"),
    ]))]
    Bounds(commands::bounds::Args),

    /// Print completions for a shell
    #[command(after_help = examples(&[("completions zsh > ~/.zfunc/_cargo-pac", "for zsh")]))]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Each example is the arguments of `cargo pac`, and what they do.
fn examples(rows: &[(&str, &str)]) -> String {
    let width = rows.iter().map(|(arguments, _)| arguments.len()).max().unwrap_or(0);
    let row =
        |(arguments, effect): &(_, _)| format!("\n  cargo pac {arguments:width$}  # {effect}");
    let heading = *Styles::default().get_header();
    format!("{heading}Examples:{heading:#}{}", rows.iter().map(row).collect::<String>())
}

fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "cargo-pac", &mut script);
    terminal::emit(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}

pub fn parse() -> Cli {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // Cargo passes the subcommand's name on; a direct call does not.
    if arguments.get(1).is_some_and(|first| first == "pac") {
        arguments.remove(1);
    }
    try_parse(arguments).unwrap_or_else(|error| error.exit())
}

/// After a flag, clap takes the name of a command for a filter.
fn try_parse(arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let (cli, mut command) = (Cli::try_parse_from(&arguments)?, Cli::command());
    let is_meant = arguments.iter().any(|it| it == "--" || it == "--exact");
    match cli.test.filter().filter(|it| !is_meant && command.find_subcommand(it).is_some()) {
        Some(name) => Err(command.error(
            clap::error::ErrorKind::ArgumentConflict,
            format!("write the command before its flags, as in `cargo pac {name} --workspace`; as a filter, `{name}` goes after `--`"),
        )),
        None => Ok(cli),
    }
}

impl Cli {
    pub fn run(self) -> Result<Exit> {
        terminal::choose_color(self.color);
        let Some(command) = self.command else {
            return commands::test::run(&self.test, Purpose::Gate);
        };
        match command {
            Command::Init(args) => commands::init::run(&args),
            Command::Explain(args) => commands::test::run(&args, Purpose::Explain),
            Command::Accept { faults, tests } => {
                commands::test::run(&tests, Purpose::Accept { faults })
            }
            Command::Review(args) => commands::test::run(&args, Purpose::Review),
            Command::Suggest { limit, tests } => {
                commands::test::run(&tests, Purpose::Suggest(limit))
            }
            Command::Fuzz(args) => commands::fuzz::run(&args),
            Command::Replay(args) => commands::replay::run(&args),
            Command::Report(args) => commands::report::run(&args),
            Command::Assess(args) => commands::assess::run(&args),
            Command::Infer(args) => commands::infer::run(&args),
            Command::Diff(args) => commands::diff::run(&args),
            Command::Bounds(args) => commands::bounds::run(&args),
            Command::Completions { shell } => completions(shell),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_after_a_flag_is_not_taken_for_a_filter() {
        let parses = |line: &str| try_parse(line.split(' ').map(OsString::from).collect()).is_ok();
        assert!(!parses("pac --workspace accept") && !parses("pac -p shop explain"));
        assert!(parses("pac accept --workspace") && parses("pac --workspace -- accept"));
        assert!(parses("pac --workspace acceptor") && parses("pac --lib --exact accept"));
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        let root = Cli::command();
        root.clone().debug_assert();
        for command in root.get_subcommands().chain([&root]) {
            let help = command.get_after_help().expect("examples").to_string();
            for line in help.lines().skip(1) {
                let words = line.split_whitespace().skip(1);
                let words = words.take_while(|word| !["#", ">"].contains(word));
                assert!(Cli::try_parse_from(words).is_ok(), "{line}");
            }
        }
    }
}
