//! Finding and shrinking planted panics, beside proptest's random `Vec` of actions.

use anyhow::Result;
use pac_runtime::Refusal;
use pac_tests::planted::Planted;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};

#[derive(clap::Args)]
pub struct Args {
    /// How many panics to plant for each row
    #[arg(long, default_value_t = 20)]
    count: u64,
}

/// The length to which proptest shrinks the panic, if it finds it in so many cases. Its shrinking is free.
fn proptest_finds(planted: &Planted, cases: usize, seed: u64) -> Option<usize> {
    let config = Config {
        cases: cases as u32,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 100_000,
        ..Config::default()
    };
    // 0 to 99 elements is what proptest gives a `Vec` by default.
    let sequences = proptest::collection::vec(0..planted.actions(), 0..100);
    let check = |actions: Vec<u32>| {
        if planted.panics(&actions) { Err(TestCaseError::fail("panic")) } else { Ok(()) }
    };
    match TestRunner::new(config).run(&sequences, check) {
        Err(TestError::Fail(_, shrunk)) => Some(shrunk.len()),
        _ => None,
    }
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| after a refusal | panic needs an earlier step | found | shortest | median executions | proptest found | proptest shortest |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (refusal, name) in [(Refusal::Continues, "continues"), (Refusal::Ends, "ends")] {
        for needs_arming in [false, true] {
            let (mut counts, mut executions) = ([0; 4], Vec::new());
            for seed in 0..args.count {
                let steps = 5 + seed as usize % 11;
                let planted = Planted::new(steps, needs_arming, refusal, seed);
                let report = planted.test().max_faults(1).run()?;
                let (ours, theirs) = (
                    report.witness.map(|witness| witness.len()),
                    proptest_finds(&planted, report.executions, seed),
                );
                let seen =
                    [ours.is_some(), ours == Some(steps), theirs.is_some(), theirs == Some(steps)];
                counts.iter_mut().zip(seen).for_each(|(count, is)| *count += u64::from(is));
                executions.push(report.executions);
            }
            let ([found, shortest, their_found, their_shortest], executions) =
                (counts, crate::corpus::median(executions));
            let arming = if needs_arming { "yes" } else { "no" };
            println!(
                "| {name} | {arming} | {found} | {shortest} | {executions} | {their_found} | {their_shortest} |"
            );
        }
    }
    Ok(())
}
