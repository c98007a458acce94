//! How well hidden may a state be, and still be found with default options?

use crate::exactness::Seeds;
use anyhow::Result;
use pac_engine::model::Model;
use pac_runtime::{Adequacy, Outcome};
use pac_tests::{black_box, generate, glass_box};

/// The seeds on which the hidden part was found: the model has every state, or is too large to close.
fn found(seeds: &Seeds, make: impl Fn(u64) -> Model) -> Result<String> {
    found_by(seeds, black_box, make)
}

fn found_by(
    seeds: &Seeds,
    test: impl Fn(&Model) -> Adequacy,
    make: impl Fn(u64) -> Model,
) -> Result<String> {
    let mut found = 0;
    for seed in 0..seeds.seeds {
        let truth = make(seed);
        let report = test(&truth).seed(seed).run()?;
        found += u64::from(report.states >= truth.machine.state_count().min(100));
    }
    Ok(found.to_string())
}

pub fn run(seeds: &Seeds) -> Result<()> {
    println!(
        "Found, of {} seeds.\n\n| secret steps | 2 | 3 | 4 | 5 | 6 | 7 | 8 |\n|---|---|---|---|---|---|---|---|",
        seeds.seeds
    );
    for actions in [5, 10] {
        for (outcome, each) in [(Outcome::Ok, "silently accepted"), (Outcome::Refused, "refused")] {
            let row = (2..=8)
                .map(|depth| found(seeds, |seed| generate::secret(depth, actions, outcome, seed)));
            println!(
                "| {actions} actions, {each} | {} |",
                row.collect::<Result<Vec<_>>>()?.join(" | ")
            );
        }
    }
    let tries = [3, 5, 10, 30, 60, 98, 150, 250, 1_000];
    println!(
        "\n| locks after | {} |\n|---|{}",
        tries.map(|tries| tries.to_string()).join(" | "),
        "---|".repeat(tries.len())
    );
    let row = tries.into_iter().map(|tries| found(seeds, |_| generate::lock(tries)));
    println!("| found | {} |", row.collect::<Result<Vec<_>>>()?.join(" | "));
    Ok(())
}

pub fn with_view(seeds: &Seeds) -> Result<()> {
    println!(
        "Found, of {} seeds.\n\n| view | secret of 8 | lock after 1,000 |\n|---|---|---|",
        seeds.seeds
    );
    for (view, counts) in [("the state", false), ("the state and a count of steps", true)] {
        let test = |truth: &Model| glass_box(truth, counts);
        let secret = found_by(seeds, test, |seed| generate::secret(8, 10, Outcome::Ok, seed))?;
        println!("| {view} | {secret} | {} |", found_by(seeds, test, |_| generate::lock(1_000))?);
    }
    Ok(())
}
