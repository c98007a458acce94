//! How often each way of choosing the number of tests misses its goal for BCR.

mod simulation;

use anyhow::Result;
use pac_engine::random::Random;
use pac_engine::text::grouped;
use simulation::{Plan, simulate};
use std::num::NonZeroUsize;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value = "10000")]
    runs: NonZeroUsize,
}

pub fn run(args: &Args) -> Result<()> {
    let mut random = Random::new(0);
    println!("| rare share | bound | median tests | BCR below 0.9 | no bound |");
    println!("|---|---|---|---|---|");
    for (share, pilot) in [(0.5, 100), (0.01, 300), (8.0 / 42_410.0, 42_410)] {
        for (name, plan) in [
            ("plain".to_owned(), Plan::Plain),
            ("share given".to_owned(), Plan::GivenShare),
            (format!("pilot of {}", grouped(pilot)), Plan::Pilot { total: pilot }),
        ] {
            let found = simulate(share, plan, args.runs.get(), &mut random);
            let tests = found.median_tests.map_or("none".to_owned(), |m| grouped(m as usize));
            let (failed, refused) = (100.0 * found.failed, 100.0 * found.refused);
            println!("| {share:.5} | {name} | {tests} | {failed:.2}% | {refused:.2}% |");
        }
    }
    Ok(())
}
