//! The active learner beside the default, and beside AALpy's L#.

use crate::corpus::{Corpus, median};
use anyhow::{Context, Result, ensure};
use pac_engine::model::{Model, Word};
use pac_runtime::__protocol::stored_model::StoredModel;
use pac_runtime::Learner;
use pac_tests::black_box;
use pac_tests::mutants::{Mutant, caught, mutants, run_and_keep};
use std::path::{Path, PathBuf};
use std::process::Command;

/// AALpy's equivalence queries grow through these sizes until it catches as many mutants as we do.
const AALPY_TESTS: [usize; 5] = [100, 300, 1_000, 3_000, 10_000];
/// Less than this is sampling noise among 1,000 mutants.
const AS_MANY: f64 = 0.002;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    corpus: Corpus,
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// A Python that has AALpy installed
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// Seeds for AALpy, which is slow
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    aalpy_seeds: u64,
}

#[derive(Clone, Copy)]
struct Cost {
    executions: usize,
    steps: usize,
    caught: f64,
    seconds: f64,
}

fn typical(runs: &[Cost]) -> Cost {
    let mean = |of: fn(&Cost) -> f64| runs.iter().map(of).sum::<f64>() / runs.len() as f64;
    Cost {
        executions: median(runs.iter().map(|run| run.executions)),
        steps: median(runs.iter().map(|run| run.steps)),
        caught: mean(|run| run.caught),
        seconds: mean(|run| run.seconds),
    }
}

pub fn run(args: &Args) -> Result<()> {
    let mut columns =
        "| machine | adequate | least caught | executions | steps | default's executions | CPU seconds |".to_owned();
    if args.python.is_some() {
        columns += " AALpy: tests | caught | executions | steps | CPU seconds |";
    }
    println!("{columns}\n|{}", "---|".repeat(columns.matches('|').count() - 1));
    let (mut of_default, mut of_peer, mut of_peer_time) = (Vec::new(), Vec::new(), Vec::new());
    let mut of_peer_steps = Vec::new();
    for (name, truth) in args.corpus.load()? {
        let (mutants, mut adequate) = (mutants(&truth, 1_000, 0), 0);
        let ours = |seed| {
            let started = cpu_time::ProcessTime::now();
            let (report, words) =
                run_and_keep(black_box(&truth).learner(Learner::Active).seed(seed));
            adequate += u64::from(report.passed());
            Cost {
                seconds: started.elapsed().as_secs_f64(),
                executions: words.len(),
                steps: words.iter().map(Vec::len).sum(),
                caught: caught(&truth.machine, &mutants, &words),
            }
        };
        let runs: Vec<Cost> = (0..args.seeds).map(ours).collect();
        let (active, least) =
            (typical(&runs), runs.iter().map(|run| run.caught).fold(1.0, f64::min));
        let default =
            median((0..args.seeds).map(|seed| run_and_keep(black_box(&truth).seed(seed)).1.len()));
        print!(
            "| {name} | {adequate} of {} | {:.1}% | {} | {} | {default} | {:.3} |",
            args.seeds,
            100.0 * least,
            active.executions,
            active.steps,
            active.seconds
        );
        of_default.push(active.executions as f64 / default as f64);
        if let Some(python) = &args.python {
            let (tests, peer) = matched(python, &truth, &mutants, active.caught, args.aalpy_seeds)?;
            print!(
                " {tests} | {:.1}% | {} | {} | {:.2} |",
                100.0 * peer.caught,
                peer.executions,
                peer.steps,
                peer.seconds
            );
            of_peer.push(active.executions as f64 / peer.executions as f64);
            of_peer_steps.push(active.steps as f64 / peer.steps as f64);
            of_peer_time.push(active.seconds / peer.seconds);
        }
        println!();
    }
    let mean = |ratios: &[f64]| ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("\nIn the geometric mean, {:.2} of the default's executions.", mean(&of_default));
    if args.python.is_some() {
        println!(
            "{:.2} of AALpy's executions and {:.2} of its steps, in 1/{:.0} of its time.",
            mean(&of_peer),
            mean(&of_peer_steps),
            1.0 / mean(&of_peer_time)
        );
    }
    Ok(())
}

/// AALpy's cost at the least effort that catches as many, or at the most that is tried.
fn matched(
    python: &Path,
    truth: &Model,
    mutants: &[Mutant],
    goal: f64,
    seeds: u64,
) -> Result<(usize, Cost)> {
    let file = tempfile::NamedTempFile::new()?;
    serde_json::to_writer(file.as_file(), &StoredModel::from(truth))?;
    let attempt = |tests: usize, seed: u64| -> Result<Cost> {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/aalpy_lsharp.py");
        let output = Command::new(python)
            .arg(script)
            .arg(file.path())
            .args([tests.to_string(), seed.to_string()])
            .output()?;
        ensure!(
            output.status.success(),
            "AALpy failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        let mut said: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let executions: Vec<Vec<String>> = serde_json::from_value(said["executions"].take())?;
        let words: Vec<Word> =
            executions.iter().filter_map(|names| truth.vocabulary.word(names).ok()).collect();
        Ok(Cost {
            executions: words.len(),
            steps: words.iter().map(Vec::len).sum(),
            caught: caught(&truth.machine, mutants, &words),
            seconds: said["seconds"].as_f64().context("no time")?,
        })
    };
    let mut last = None;
    for tests in AALPY_TESTS {
        let cost =
            typical(&(0..seeds).map(|seed| attempt(tests, seed)).collect::<Result<Vec<_>>>()?);
        last = Some((tests, cost));
        if cost.caught >= goal - AS_MANY {
            break;
        }
    }
    last.context("no effort was tried")
}
