//! `cargo pac diff`: the shortest sequences that tell two models apart.

use super::options::Format;
use crate::exit::Exit;
use crate::formats::model::read;
use crate::terminal;
use anyhow::Result;
use pac_runtime::__protocol::{Difference, RESULT_VERSION};
use pac_runtime::{Reply, Verdict};
use serde_json::json;
use std::num::NonZero;
use std::path::PathBuf;

/// The flags of `cargo pac diff`.
#[derive(clap::Args)]
pub struct Args {
    /// The model before: a DOT or JSON file, or a snapshot
    #[arg(value_name = "A.dot")]
    before: PathBuf,

    /// The model after
    #[arg(value_name = "B.dot")]
    after: PathBuf,

    /// Show at most this many sequences
    #[arg(long, value_name = "N", default_value = "10")]
    limit: NonZero<usize>,

    /// What to print on standard output
    #[arg(long, default_value = "human")]
    format: Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (mut before, mut after) = (read(&args.before)?, read(&args.after)?);
    if before.machine.form() != after.machine.form() {
        terminal::note(
            "One model judges whole sequences, so only which sequences are accepted is compared.",
        );
        (before, after) = (before.acceptor(), after.acceptor());
    }
    let mut differences = Vec::new();
    for found in before.differences(&after, args.limit.get()) {
        let replies = Reply::describe_pair(Some(&found.ours), Some(&found.theirs));
        differences.push(Difference::new(found.actions, replies));
    }
    let lines: Vec<String> =
        differences.iter().map(|difference| difference.describe(Verdict::Changed)).collect();
    match args.format {
        Format::Json => terminal::emit_json(
            &json!({ "version": RESULT_VERSION, "equivalent": lines.is_empty(), "differences": differences }),
        )?,
        _ if lines.is_empty() => terminal::show("The models are equivalent.")?,
        _ => terminal::show(&lines.join("\n"))?,
    }
    Ok(Exit::gate(lines.is_empty()))
}
