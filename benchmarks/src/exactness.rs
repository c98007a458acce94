//! How often the model is exactly the truth.

use anyhow::Result;
use pac_engine::model::Model;
use pac_runtime::Adequacy;
use pac_tests::{black_box, generate, learned, ssh};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Seeds {
    #[arg(long, default_value_t = 100)]
    pub seeds: u64,
}

#[derive(Default)]
pub struct Tally {
    pub exact: u64,
    pub most_executions: usize,
    pub most_seconds: f64,
}

/// Counts the seeds on which the test is adequate and its model is the truth. A generated machine may have many
/// actions that it always refuses.
pub fn tally(seeds: &Seeds, make: impl Fn(u64) -> (Adequacy, Model)) -> Result<Tally> {
    let mut tally = Tally::default();
    for seed in 0..seeds.seeds {
        let (test, truth) = make(seed);
        let started = Instant::now();
        let report = test.seed(seed).allow("never-succeeded").run()?;
        tally.most_seconds = tally.most_seconds.max(started.elapsed().as_secs_f64());
        tally.most_executions = tally.most_executions.max(report.executions);
        tally.exact += u64::from(report.passed() && learned(&report, &truth));
    }
    Ok(tally)
}

pub fn ssh(seeds: &Seeds) -> Result<()> {
    println!("| form | exact | most executions | slowest |\n|---|---|---|---|");
    for (form, test, truth) in [
        ("step", ssh::steps(), ssh::truth()),
        ("sequence", ssh::sequences(), ssh::truth().acceptor()),
    ] {
        let Tally { exact, most_executions, most_seconds } =
            tally(seeds, |_| (test.clone(), truth.clone()))?;
        println!(
            "| {form} | {exact} of {} | {most_executions} | {most_seconds:.2} s |",
            seeds.seeds
        );
    }
    Ok(())
}

pub fn narrow(seeds: &Seeds) -> Result<()> {
    println!("| n | k | form | exact | most executions | ÷ n·k² |\n|---|---|---|---|---|---|");
    for (n, k) in [(10, 5), (40, 5), (20, 10), (10, 20), (40, 20)] {
        for form in ["step", "sequence"] {
            let Tally { exact, most_executions, .. } = tally(seeds, |seed| {
                let steps = generate::narrow(n, k, seed);
                let truth = if form == "step" { steps } else { steps.acceptor() };
                (black_box(&truth).max_states(n), truth)
            })?;
            let ratio = most_executions as f64 / (n * k * k) as f64;
            println!(
                "| {n} | {k} | {form} | {exact} of {} | {most_executions} | {ratio:.1} |",
                seeds.seeds
            );
        }
    }
    Ok(())
}
