//! Is the lower bound above the true BCR in at most delta of runs?

use anyhow::{Result, anyhow};
use pac_engine::exec::Executor;
use pac_engine::explore::Effort;
use pac_engine::holdout::{HoldOut, HoldOutResult};
use pac_engine::model::Model;
use pac_engine::random::Random;
use pac_runtime::__tooling::Pipeline;
use pac_runtime::Adequacy;
use pac_tests::{black_box, generate};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 2_000)]
    runs: u64,
    /// Independent draws from which each run's true score is taken
    #[arg(long, default_value_t = 50_000)]
    truth_draws: usize,
}

const KINDS: [&str; 5] = [
    "narrow, step form",
    "narrow, sequence form",
    "dense, often refuses",
    "dense, one refusal",
    "dense, never refuses",
];

fn machine(kind: usize, states: usize, actions: usize, seed: u64) -> Model {
    match kind {
        0 => generate::narrow(states, actions, seed),
        1 => generate::narrow(states, actions, seed).acceptor(),
        _ => generate::dense(states, actions, [states, 1, 0][kind - 2], seed),
    }
}

/// A test's last hold-out, and a far larger hold-out from the same distribution.
pub struct Truth {
    pub look: HoldOutResult,
    pub fresh: HoldOut,
}

impl Truth {
    /// `None` if the test gave no score.
    pub fn of(Adequacy { plan }: &Adequacy, draws: usize) -> Result<Option<Self>> {
        let mut executor = Executor::new(plan.source.clone(), &plan.options, &plan.instruments)?;
        let measured = Pipeline::new(&executor, Effort::of(&plan.options))
            .measure(&mut executor, plan.options.claim);
        let Some(look) = measured.map_err(|stop| anyhow!("{stop:?}"))?.look else {
            return Ok(None);
        };
        let mut random = Random::new(!plan.options.seed);
        let fresh = executor.beside_budget(|executor| {
            look.hold_out_plan.distribution.hold_out(executor, draws, &mut random)
        });
        Ok(Some(Self { fresh: fresh.map_err(|stop| anyhow!("{stop:?}"))?, look }))
    }
}

pub fn run(args: &Args) -> Result<()> {
    // For each kind: runs, truth below the threshold, truth strictly between it and 1, bound too high.
    let mut counts = [[0u64; 4]; KINDS.len() + 1];
    for run in 0..args.runs {
        let mut random = Random::new(run);
        let (kind, states, actions) =
            (run as usize % KINDS.len(), random.between(8, 30), random.between(4, 8));
        let truth = machine(kind, states, actions, run);
        let budget = states * actions * random.between(20, 90) / 10;
        let test = black_box(&truth).budget(budget).seed(run);
        let Some(Truth { look, fresh }) = Truth::of(&test, args.truth_draws)? else { continue };
        let confusion = fresh.confusion(&*look.hold_out_plan.predictor);
        // A class that even this sample lacks counts as all wrong, which can only add violations.
        let score = confusion
            .estimate(look.hold_out_plan.metric)
            .unwrap_or(confusion.accuracy().unwrap_or(0.0) / 2.0);
        let threshold = test.plan.options.threshold();
        let seen =
            [true, score < threshold, (threshold..1.0).contains(&score), look.score.lower > score];
        for row in [kind, KINDS.len()] {
            counts[row].iter_mut().zip(seen).for_each(|(count, is)| *count += u64::from(is));
        }
    }
    println!(
        "| machines | runs | truth below 0.9 | truth from 0.9 to under 1 | bound above the truth |\n|---|---|---|---|---|"
    );
    for (kind, [runs, below, between, violations]) in KINDS.into_iter().chain(["all"]).zip(counts) {
        println!(
            "| {kind} | {runs} | {below} | {between} | {violations} ({:.1}%) |",
            100.0 * violations as f64 / runs as f64
        );
    }
    Ok(())
}
