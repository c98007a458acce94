//! How the cost of `cargo pac assess` grows with the states of a dense machine.

use crate::cost::{Cost, Ours};
use anyhow::Result;
use cargo_pac::formats::dot;
use pac_tests::generate;
use std::ffi::OsStr;
use std::fs;

const ACTIONS: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    ours: Ours,
    /// The seed of the machines
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (given, learned) = (folder.path().join("given.dot"), folder.path().join("learned.dot"));
    let mut before: Option<Cost> = None;
    for states in [500, 5_000] {
        let truth = generate::dense(states, ACTIONS, states / 2, args.seed);
        fs::write(&given, dot::write(&truth))?;
        let limit = format!("--max-states={states}");
        let flags = [&limit, "--budget=2000000", "--model"].map(OsStr::new);
        let files = [given.as_os_str(), OsStr::new("--save-model"), learned.as_os_str()];
        let (cost, report) = args.ours.run("assess", &[flags, files].concat())?;
        let model = dot::read(&learned)?;
        let exactness = if model.differences(&truth, 1).is_empty() { "exact" } else { "NOT EXACT" };
        let growth = before.replace(cost).map_or(String::new(), |it| cost.growth_from(it));
        let (Cost { seconds, mebibytes }, executions) = (cost, &report["executions"]);
        println!(
            "{states} states: {exactness}, {executions} executions, {seconds:.1} s, {mebibytes:.0} MiB{growth}"
        );
    }
    Ok(())
}
