//! The CPU time and peak memory of a process.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub mebibytes: f64,
}

impl Cost {
    pub fn growth_from(self, before: Self) -> String {
        let (time, memory) = (self.seconds / before.seconds, self.mebibytes / before.mebibytes);
        format!("; time x{time:.1}, memory x{memory:.1}")
    }
}

/// Runs `command` in `folder`, and returns its cost and standard output. GNU time gives the memory.
/// Bash gives the time, since GNU time rounds to 10 ms.
pub fn measure(command: &[&OsStr], folder: &Path) -> Result<(Cost, Vec<u8>)> {
    let script = r#"TIMEFORMAT='%3U %3S'; time command time -f %M "$@""#;
    let mut bash = Command::new("bash");
    bash.args(["-c", script, "measure"]).args(command).env("LC_ALL", "C").current_dir(folder);
    let output = bash.output().context("this benchmark needs bash and GNU time")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {errors}");
    let mut figures = errors.split_whitespace().rev().map(str::parse::<f64>);
    let mut next = || figures.next().and_then(Result::ok).context("time printed no figures");
    let (seconds, mebibytes) = (next()? + next()?, next()? / 1024.0);
    Ok((Cost { seconds, mebibytes }, output.stdout))
}

#[derive(clap::Args)]
pub struct Ours {
    /// A release build of cargo-pac
    #[arg(long, default_value = "target/release/cargo-pac")]
    cargo_pac: PathBuf,
    /// Runs of cargo-pac, of which the one with the median time counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

impl Ours {
    pub fn infer(&self, arguments: &[&OsStr]) -> Result<(Cost, Value)> {
        self.run("infer", arguments)
    }

    /// Runs a command of `cargo pac`, and returns its cost and its report.
    pub fn run(&self, command: &str, arguments: &[&OsStr]) -> Result<(Cost, Value)> {
        let fixed = ["pac", command, "--format", "json"].map(OsStr::new);
        let command = [&[self.cargo_pac.as_os_str()], &fixed[..], arguments].concat();
        let run = |_| measure(&command, Path::new("."));
        let mut runs = (0..self.rounds).map(run).collect::<Result<Vec<_>>>()?;
        runs.sort_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds));
        let (cost, report) = &runs[runs.len() / 2];
        Ok((*cost, serde_json::from_slice(report)?))
    }
}
