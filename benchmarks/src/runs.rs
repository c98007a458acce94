//! What does a generated driver cost on its first run, and on a later one whose snapshot matches?
//!
//! A driver that shows a fault has it marked as known, so that it gets a snapshot.

use crate::cost::measure;
use crate::first_try::{Case, Cases, Scratch};
use anyhow::{Context, Result};
use serde_json::Value;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::Command;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cases: Cases,
    /// A build of an earlier cargo-pac, whose steps are counted too
    #[arg(long)]
    released: Option<PathBuf>,
}

/// The verdict and the steps of the one test that `command` runs.
fn steps(mut command: Command) -> Result<(String, u64)> {
    let summary: Value = serde_json::from_slice(&command.arg("--format=json").output()?.stdout)?;
    let result = &summary["results"][0];
    let verdict = result["verdict"].as_str().context("the run gave no result")?;
    Ok((verdict.to_owned(), result["steps"].as_u64().unwrap_or(0)))
}

/// The CPU time of the test under plain `cargo test`, once it is built.
fn plain_seconds(scratch: &Scratch) -> Result<f64> {
    let mut target = OsString::from("--target-dir=");
    target.push(scratch.target_folder()?);
    let test = [OsStr::new("cargo"), OsStr::new("test"), OsStr::new("--tests"), &target];
    measure(&[&test[..], &[OsStr::new("--no-run")]].concat(), &scratch.folder)?;
    Ok(measure(&test, &scratch.folder)?.0.seconds)
}

fn row(args: &Args, case: &Case) -> Result<String> {
    let scratch = Scratch::new(&args.cases, case, &case.fixed)?;
    let (verdict, first) = steps(scratch.first_run(&[])?)?;
    if verdict == "fault" {
        scratch.pac()?.args(["accept", "--faults"]).output()?;
    }
    let (later_verdict, later) = steps(scratch.pac()?)?;
    let seconds = plain_seconds(&scratch).map_or("failed".to_owned(), |it| format!("{it:.1}"));
    let mut row = format!("{first} ({verdict}) | {later} ({later_verdict}) | {seconds} |");
    if let Some(cases) = args.released.as_ref().map(|it| args.cases.released(it)) {
        let (verdict, steps) = steps(Scratch::new(&cases, case, &case.fixed)?.first_run(&[])?)?;
        row += &format!(" {steps} ({verdict}) |");
    }
    Ok(row)
}

pub fn run(args: &Args) -> Result<()> {
    let released = if args.released.is_some() { " the release's steps |" } else { "" };
    println!("| type | first run's steps | later steps | CPU seconds of `cargo test` |{released}");
    for case in args.cases.read()? {
        let row = row(args, &case).unwrap_or_else(|error| format!("{error:#}"));
        println!("| {} | {row}", case.type_path);
    }
    Ok(())
}
