//! Do snapshots report mutants with true witnesses, and stay quiet on an unchanged system?

use crate::corpus::Corpus;
use anyhow::{Result, ensure};
use pac_engine::model::Model;
use pac_runtime::Verdict;
use pac_tests::mutants::{mutants, with_hidden_states};
use pac_tests::{black_box, with_snapshot};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    corpus: Corpus,
    /// Mutants of each machine
    #[arg(long, default_value_t = 100)]
    mutants: usize,
    /// Other seeds on each unchanged machine
    #[arg(long, default_value_t = 100)]
    seeds: u64,
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "Of {} mutants, those `changed` with a true witness; of {} other seeds, those that fail.\n\n\
         | machine | lines | writing ÷ the run | one transition | two more states | false alarms |\n|---|---|---|---|---|---|",
        args.mutants, args.seeds
    );
    let folder = tempfile::tempdir()?;
    for (name, truth) in args.corpus.load()? {
        let path = folder.path().join(&name);
        let written = with_snapshot(black_box(&truth), &path).run()?;
        ensure!(written.passed(), "{name} is not adequate");
        let cost = written.executions as f64 / black_box(&truth).run()?.executions as f64 - 1.0;
        let lines = std::fs::read_to_string(&path)?.lines().count();
        let reported = |mutants: Vec<Model>| {
            mutants.iter().try_fold(0, |count, mutant| -> Result<usize> {
                let report = with_snapshot(black_box(mutant), &path).run()?;
                let witness: Vec<&str> =
                    report.witness.iter().flatten().map(String::as_str).collect();
                let is_true =
                    black_box(&truth).replay(&witness) != black_box(mutant).replay(&witness);
                Ok(count + usize::from(report.verdict == Verdict::Changed && is_true))
            })
        };
        let plain =
            reported(mutants(&truth, args.mutants, 1).into_iter().map(|it| it.model).collect())?;
        let hidden = reported(with_hidden_states(&truth, args.mutants, 1))?;
        let mut alarms = 0;
        for seed in 1..=args.seeds {
            alarms +=
                usize::from(!with_snapshot(black_box(&truth).seed(seed), &path).run()?.passed());
        }
        println!("| {name} | {lines} | {cost:.2} | {plain} | {hidden} | {alarms} |");
    }
    Ok(())
}
