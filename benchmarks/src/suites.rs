//! Does a suite's score rank suites as their mutant catch does, and do the suggestions pay?

use crate::corpus::Corpus;
use crate::ranks::spearman;
use anyhow::Result;
use pac_engine::model::{Model, Word};
use pac_engine::random::Random;
use pac_tests::mutants::{Mutant, caught, mutants};
use pac_tests::suites::{happy_paths, score, steered, uniform};
use std::time::Instant;

const GOAL: f64 = 0.9;
const MOST_UNIFORM_STEPS: usize = 1_000_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    corpus: Corpus,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Print each suite's score and catch as well
    #[arg(long)]
    verbose: bool,
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| machine | Spearman | steps to 90%, suggested | uniform | ratio | 100,000 traces |\n|---|---|---|---|---|---|"
    );
    for (name, truth) in args.corpus.load()? {
        let (mutants, mut random) = (mutants(&truth, 1_000, 0), Random::new(args.seed));
        let spearman = ranking(&truth, &mutants, &mut random, args.verbose);
        let ours = steps_to_goal(&truth, &mutants, &followed(&truth, &mut random));
        let mut blind = uniform(&truth.machine, MOST_UNIFORM_STEPS, &mut random);
        let mut steps = 0;
        blind.retain(|word| {
            steps += word.len();
            steps <= MOST_UNIFORM_STEPS
        });
        let theirs = steps_to_goal(&truth, &mutants, &blind);
        let show =
            |steps: Option<usize>| steps.map_or("never".to_owned(), |steps| steps.to_string());
        let ratio = ours.zip(theirs).map_or(String::new(), |(ours, theirs)| {
            format!("1/{:.1}", theirs as f64 / ours as f64)
        });

        let large = steered(&truth.machine, 100_000, &mut random);
        let started = Instant::now();
        score(&truth, &large, 10);
        println!(
            "| {name} | {spearman:.2} | {} | {} | {ratio} | {:.1} s |",
            show(ours),
            show(theirs),
            started.elapsed().as_secs_f64()
        );
    }
    Ok(())
}

fn ranking(truth: &Model, mutants: &[Mutant], random: &mut Random, verbose: bool) -> f64 {
    let machine = &truth.machine;
    let mut suites: Vec<(&str, Vec<Word>)> = Vec::new();
    for size in [1, 3, 10, 30, 100, 300, 1_000, 3_000] {
        suites.push(("happy", happy_paths(machine, size, random)));
        suites.push(("uniform", uniform(machine, size, random)));
        suites.push(("steered", steered(machine, size, random)));
    }
    suites.extend(
        [10, 100, 1_000]
            .map(|times| ("repeated", vec![steered(machine, 1, random).concat(); times])),
    );
    let measure = |(kind, words): &(&str, Vec<Word>)| {
        let (bcr, catch) =
            (score(truth, words, 0).bcr.unwrap_or(0.0), caught(machine, mutants, words));
        if verbose {
            eprintln!("{kind:>9} {:>5}  score {bcr:.3}  caught {catch:.3}", words.len());
        }
        (bcr, catch)
    };
    let (scores, catches): (Vec<f64>, Vec<f64>) = suites.iter().map(measure).unzip();
    spearman(&scores, &catches)
}

/// Ten happy paths, and then every suggestion in order.
fn followed(truth: &Model, random: &mut Random) -> Vec<Word> {
    let start = happy_paths(&truth.machine, 10, random);
    let suggested = score(truth, &start, 5_000).suggestions;
    start
        .into_iter()
        .chain(suggested.iter().filter_map(|names| truth.vocabulary.word(names).ok()))
        .collect()
}

/// The steps in the shortest start of `words` that catches enough.
fn steps_to_goal(truth: &Model, mutants: &[Mutant], words: &[Word]) -> Option<usize> {
    let sizes: Vec<usize> = (0..=words.len()).collect();
    let needed =
        sizes.partition_point(|&size| caught(&truth.machine, mutants, &words[..size]) < GOAL);
    Some(words.get(..needed)?.iter().map(Vec::len).sum())
}
