//! The speed of the line protocol, with this binary as the program.

use anyhow::{Result, ensure};
use pac_runtime::{Adequacy, Program};
use std::io::{self, Write};
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// Be the program
    #[arg(long, hide = true)]
    serve: bool,
}

/// A counter from 0 to 9.
fn serve() -> Result<()> {
    let (mut count, mut output) = (0, io::stdout().lock());
    for line in io::stdin().lines() {
        let line = line?;
        let next = count + if line.contains("Up") { 1 } else { -1 };
        let answer;
        (count, answer) = match next {
            _ if line.contains("reset") => (0, "{}\n"),
            0..=9 => (next, "{\"outcome\": \"ok\"}\n"),
            _ => (count, "{\"outcome\": \"refused\"}\n"),
        };
        output.write_all(answer.as_bytes())?;
    }
    Ok(())
}

pub fn run(args: &Args) -> Result<()> {
    if args.serve {
        return serve();
    }
    let program = Program::new(std::env::current_exe()?).args(["protocol", "--serve"]);
    println!("| threads | steps | median steps a second | slowest |\n|---|---|---|---|");
    for threads in [1, 2] {
        let (mut steps, mut rates) = (0, Vec::new());
        for _ in 0..5 {
            let began = Instant::now();
            let report =
                Adequacy::program(program.clone(), ["Up", "Down"]).threads(threads).run()?;
            ensure!(report.passed(), "{report}");
            steps = report.details.steps;
            rates.push((steps as f64 / began.elapsed().as_secs_f64()) as usize);
        }
        let slowest = rates.iter().min().copied().unwrap_or_default();
        println!("| {threads} | {steps} | {} | {slowest} |", crate::corpus::median(rates));
    }
    Ok(())
}
