//! `cargo pac`: build, list, run, gate, report.

use crate::exit::{Exit, NothingRan};
use crate::gate::Summary;
use crate::reports::{self, Format};
use crate::workspace::{Selection, Session};
use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    /// Use this seed in place of each test's own
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Repeat each test this many times, and pass it when 1 - delta of them are adequate
    #[arg(long, value_name = "N")]
    trials: Option<usize>,

    /// What to print on standard output
    #[arg(long, default_value = "human")]
    format: Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut session = Session::build(&args.selection)?;
    session.request.seed = args.seed;
    session.request.trials = args.trials;
    let (ignored, tests): (Vec<_>, Vec<_>) =
        session.tests()?.into_iter().partition(|test| test.ignored);
    if tests.is_empty() {
        return Err(NothingRan(args.selection.explain_none(ignored.len())).into());
    }
    let summary =
        Summary::new(session.run(&tests)?, ignored.into_iter().map(|test| test.id).collect());
    reports::print(&summary, args.format)?;
    Ok(summary.exit())
}
