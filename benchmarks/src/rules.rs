//! Are mutants that break a rule found, and with the shortest witness?

use crate::corpus::{Corpus, median};
use anyhow::Result;
use pac_runtime::{Adequacy, Verdict};
use pac_tests::black_box;
use pac_tests::laws::lawbreakers;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    corpus: Corpus,
    #[arg(long, default_value_t = 100)]
    mutants: usize,
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| machine | mutants | found | shortest witness | median executions | the original, under all their rules |"
    );
    println!("|---|---|---|---|---|---|");
    for (name, truth) in args.corpus.load()? {
        let mutants = lawbreakers(&truth, args.mutants, 0);
        let (mut found, mut shortest, mut executions) = (0, 0, vec![]);
        for (seed, (mutant, law)) in (0..).zip(&mutants) {
            let report = black_box(mutant).rule(law.text(&truth)).seed(seed).max_faults(1).run()?;
            if report.verdict != Verdict::Fault {
                eprintln!("missed: {report}");
            }
            found += usize::from(report.verdict == Verdict::Fault);
            shortest += usize::from(
                report.witness.map(|it| it.len()) == law.shortest_breach(&mutant.machine),
            );
            executions.push(report.executions);
        }
        let rules = mutants.iter().map(|(_, law)| law.text(&truth));
        let original = rules.fold(black_box(&truth), Adequacy::rule).run()?;
        let executions = if mutants.is_empty() { 0 } else { median(executions) };
        println!(
            "| {name} | {} | {found} | {shortest} | {executions} | {} |",
            mutants.len(),
            original.verdict
        );
    }
    Ok(())
}
