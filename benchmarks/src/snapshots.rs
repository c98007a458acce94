//! Do snapshots report mutants with true witnesses, and stay quiet on an unchanged system?

use crate::corpus::Corpus;
use anyhow::{Result, ensure};
use pac_runtime::Verdict;
use pac_tests::mutants::mutants;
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
        "| machine | mutants | changed, with a true witness | other seeds | false alarms |\n|---|---|---|---|---|"
    );
    let folder = tempfile::tempdir()?;
    for (name, truth) in args.corpus.load()? {
        let path = folder.path().join(&name);
        ensure!(with_snapshot(black_box(&truth), &path).run()?.passed(), "{name} is not adequate");
        let (mutants, mut reported, mut alarms) = (mutants(&truth, args.mutants, 1), 0, 0);
        for mutant in &mutants {
            let report = with_snapshot(black_box(&mutant.model), &path).run()?;
            let witness: Vec<&str> = report.witness.iter().flatten().map(String::as_str).collect();
            let is_true =
                black_box(&truth).replay(&witness) != black_box(&mutant.model).replay(&witness);
            reported += usize::from(report.verdict == Verdict::Changed && is_true);
        }
        for seed in 1..=args.seeds {
            alarms += usize::from(
                with_snapshot(black_box(&truth).seed(seed), &path).run()?.verdict
                    == Verdict::Changed,
            );
        }
        println!("| {name} | {} | {reported} | {} | {alarms} |", mutants.len(), args.seeds);
    }
    Ok(())
}
