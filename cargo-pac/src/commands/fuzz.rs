//! `cargo pac fuzz`: go on searching for faults and for new code, on all cores.

use super::options;
use crate::cargo;
use crate::exit::{Exit, NothingRan};
use crate::workspace::{Selection, Session};
use crate::{fuzz, terminal};
use anyhow::{Result, bail};
use std::time::Duration;

const LONGEST_TIME: Duration = Duration::from_secs(30 * 86_400);

/// The flags of `cargo pac fuzz`.
#[derive(clap::Args)]
pub struct Args {
    /// How long to search, such as 30s, 10m or 8h; the selected tests share it
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = options::duration)]
    time: Duration,
    /// How many tests search at once [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// The seed of the first random choices
    #[arg(long, value_name = "N|random", default_value = "random", value_parser = options::seed)]
    seed: u64,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.time > LONGEST_TIME {
        bail!("`--time` must be at most 30 days");
    }
    let metadata = cargo::metadata(&args.selection.cargo)?;
    let mut selection = args.selection.clone();
    selection.cargo.optimises_engine = true;
    let mut session = Session::build(&selection, &metadata)?;
    let (tests, ignored) = session.tests()?;
    if tests.is_empty() {
        bail!(NothingRan(args.selection.explain_none(ignored.len())));
    }
    if let Some(why) = session.measurement.why_not() {
        terminal::warn(&format!(
            "the search has no coverage to guide it, and adds nothing to a corpus: {why}"
        ));
    }
    session.prepare_measurement(&tests)?;
    let jobs = args.jobs.map_or_else(pac_engine::parallel::jobs, usize::from);
    fuzz::run(&session, &tests, &fuzz::Settings { time: args.time, jobs, seed: args.seed })
}
