//! Does `adequate` predict fault detection?

use crate::corpus::{Corpus, median};
use anyhow::Result;
use pac_runtime::{Report, Sampler};
use pac_tests::black_box;
use pac_tests::mutants::{caught, mutants, run_and_keep, triples_taken};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    corpus: Corpus,
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Use the paper's sampler in place of the default
    #[arg(long)]
    paper: bool,
}

struct Trial {
    report: Report,
    caught: f64,
    triples: f64,
    seconds: f64,
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| machine | states | found | adequate | least caught | mean caught | least of the triples | median executions | most | median steps | slowest |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|---|");
    let mut all = Vec::new();
    for (name, truth) in args.corpus.load()? {
        let mutants = mutants(&truth, 1_000, 0);
        let trial = |seed| {
            let test = black_box(&truth).seed(seed).sampler(if args.paper {
                Sampler::Paper
            } else {
                Sampler::Steered
            });
            let started = Instant::now();
            let (report, executions) = run_and_keep(test);
            Trial {
                seconds: started.elapsed().as_secs_f64(),
                caught: caught(&truth.machine, &mutants, &executions),
                triples: triples_taken(&truth.machine, &executions),
                report,
            }
        };
        let trials: Vec<Trial> = (0..args.seeds).map(trial).collect();
        let found = || trials.iter().map(|trial| trial.report.states);
        let found = match (found().min().unwrap_or(0), found().max().unwrap_or(0)) {
            (fewest, most) if fewest == most => most.to_string(),
            (fewest, most) => format!("{fewest}–{most}"),
        };
        println!("| {name} | {} | {found} | {}", truth.machine.state_count(), figures(&trials));
        all.extend(trials);
    }
    println!("| all | | | {}", figures(&all));
    Ok(())
}

fn figures(trials: &[Trial]) -> String {
    let executions = || trials.iter().map(|trial| trial.report.executions);
    format!(
        "{} of {} | {:.1}% | {:.1}% | {:.1}% | {} | {} | {} | {:.2} s |",
        trials.iter().filter(|trial| trial.report.passed()).count(),
        trials.len(),
        100.0 * trials.iter().map(|trial| trial.caught).fold(1.0, f64::min),
        100.0 * trials.iter().map(|trial| trial.caught).sum::<f64>() / trials.len() as f64,
        100.0 * trials.iter().map(|trial| trial.triples).fold(1.0, f64::min),
        median(executions()),
        executions().max().unwrap_or(0),
        median(trials.iter().map(|trial| trial.report.details.steps)),
        trials.iter().map(|trial| trial.seconds).fold(0.0, f64::max),
    )
}
