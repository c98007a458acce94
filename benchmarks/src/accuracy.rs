//! How accurate `cargo pac infer` is on pairs of trace files, without and with `--search`.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// Training files. Each NAME.train needs a NAME.test beside it
    #[arg(required = true)]
    train: Vec<PathBuf>,
    /// A release build of cargo-pac
    #[arg(long, default_value = "target/release/cargo-pac")]
    cargo_pac: PathBuf,
    #[arg(long, default_value_t = 1)]
    threads: u16,
}

struct Run {
    states: u64,
    bcr: f64,
    harmonic_bcr: f64,
    seconds: f64,
    was_cut: bool,
}

fn infer(args: &Args, train: &Path, flags: &[&str]) -> Result<Run> {
    let mut command = Command::new(&args.cargo_pac);
    command.args(["pac", "infer", "--format", "json", "--threads", &args.threads.to_string()]);
    command.args(flags).arg(train).arg("--test").arg(train.with_extension("test"));
    let started = Instant::now();
    let output =
        command.output().with_context(|| format!("can't run {}", args.cargo_pac.display()))?;
    let seconds = started.elapsed().as_secs_f64();
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let result: Value = serde_json::from_slice(&output.stdout)?;
    let number = |key: &str| result[key].as_f64().with_context(|| format!("there is no {key}"));
    Ok(Run {
        states: number("states")? as u64,
        bcr: number("bcr")?,
        harmonic_bcr: number("harmonic_bcr")?,
        seconds,
        was_cut: result["warnings"].to_string().contains("time limit"),
    })
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| problem | default: states | BCR | harmonic | search: states | BCR | harmonic | seconds |"
    );
    println!("|{}", "---|".repeat(8));
    let mut problems = Vec::new();
    for train in &args.train {
        let runs = [infer(args, train, &[])?, infer(args, train, &["--search"])?];
        let [edsm, search] = runs
            .each_ref()
            .map(|run| format!("{} | {:.3} | {:.3}", run.states, run.bcr, run.harmonic_bcr));
        let name = train.file_stem().unwrap_or_default().display();
        let cut = if runs[1].was_cut { ", cut short" } else { "" };
        println!("| {name} | {edsm} | {search} | {:.1}{cut} |", runs[1].seconds);
        problems.push(runs);
    }
    println!();
    for (column, name) in ["default", "search"].into_iter().enumerate() {
        let runs = || problems.iter().map(|runs| &runs[column]);
        let solved = runs().filter(|run| run.bcr >= 0.99).count();
        let mean = runs().map(|run| run.harmonic_bcr).sum::<f64>() / problems.len() as f64;
        let all = problems.len();
        println!("{name}: BCR at least 0.99 on {solved} of {all}, mean harmonic BCR {mean:.4}");
    }
    Ok(())
}
