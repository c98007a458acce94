//! Is the lower bound above the true BCR in at most delta of runs?

use anyhow::{Result, anyhow};
use pac_runtime::__private::assess::Measured;
use pac_runtime::__private::explore::Walks;
use pac_runtime::__private::holdout::{Case, Confusion};
use pac_runtime::__private::lab::Lab;
use pac_runtime::__private::model::Model;
use pac_runtime::__private::random::Random;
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

pub fn run(args: &Args) -> Result<()> {
    // For each kind: runs, truth below the threshold, truth strictly between it and 1, bound too high.
    let mut counts = [[0u64; 4]; KINDS.len() + 1];
    for run in 0..args.runs {
        let mut random = Random::new(run);
        let (kind, states, actions) =
            (run as usize % KINDS.len(), random.between(8, 30), random.between(4, 8));
        let truth = machine(kind, states, actions, run);
        let budget = states * actions * random.between(20, 90) / 10;
        let plan = black_box(&truth).budget(budget).plan;
        let mut lab = Lab::new(plan.source.clone(), &plan.options, &plan.instruments)?;
        let measured = Measured::take(&mut lab, &mut random).map_err(|halt| anyhow!("{halt:?}"))?;

        let (model, walks) =
            (&measured.model.machine, Walks::new(&measured.model.machine, usize::MAX));
        // The truth's labels, in the numbering that the model has.
        let mut numbered = truth.machine.clone();
        for state in numbered.states() {
            for symbol in numbered.symbols() {
                let mut step = numbered.step(state, symbol);
                step.label = truth
                    .reply(state, symbol)
                    .map_or(step.label, |reply| lab.vocabulary.label(&reply));
                numbered.set(state, symbol, step);
            }
        }
        let case = |word: Vec<_>| Case { answer: numbered.predict(&word), word };
        let cases: Vec<Case> =
            (0..args.truth_draws).map(|_| case(walks.draw(&mut random))).collect();
        let confusion = Confusion::count(&cases, |case| model.predict(&case.word) == case.answer);
        // A class that even this sample lacks counts as all wrong, which can only add violations.
        let score = confusion
            .estimate(measured.metric)
            .unwrap_or(confusion.accuracy().unwrap_or(0.0) / 2.0);
        let threshold = plan.options.threshold();
        let seen = [
            true,
            score < threshold,
            (threshold..1.0).contains(&score),
            measured.score().lower > score,
        ];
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
