//! What `cargo pac` adds to the time of `cargo test`, in a generated workspace.

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Args {
    /// A release build of cargo-pac
    #[arg(long, default_value = "target/release/cargo-pac")]
    cargo_pac: PathBuf,
    #[arg(long, default_value_t = 20)]
    packages: usize,
    /// Adequacy tests in each package
    #[arg(long, default_value_t = 10)]
    tests: usize,
    /// Timed runs of each command, after one that builds
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

/// Bounded stacks of 3 to 12 states. Their steps cost nothing, which makes overhead show most.
fn library(tests: usize) -> String {
    let driver = |number: usize| {
        format!(
            "#[pac_runtime::pac_adequate]\n\
             fn stack_{number}(size: &mut u8, op: Op) -> bool {{ step(size, op, {}) }}\n",
            2 + number % 10
        )
    };
    let shared = "#![cfg(test)]
        #[derive(pac_runtime::Action, Clone, Copy, Debug)]
        enum Op { Push, Pop, Peek, Clear }
        fn step(size: &mut u8, op: Op, most: u8) -> bool {
            match op {
                Op::Push if *size < most => *size += 1,
                Op::Pop if *size > 0 => *size -= 1,
                Op::Peek if *size > 0 => {}
                Op::Clear => *size = 0,
                _ => return false,
            }
            true
        }\n";
    shared.to_owned() + &(0..tests).map(driver).collect::<String>()
}

fn generate(root: &Path, repository: &Path, args: &Args) -> Result<()> {
    let runtime = serde_json::to_string(&repository.join("pac-runtime"))?;
    for number in 0..args.packages {
        let folder = root.join(format!("crates/p{number}"));
        fs::create_dir_all(folder.join("src"))?;
        let manifest = format!(
            "[package]\nname = \"p{number}\"\nedition = \"2024\"\n\n\
             [dev-dependencies]\npac-runtime = {{ path = {runtime} }}\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::write(folder.join("src/lib.rs"), library(args.tests))?;
    }
    let manifest = "[workspace]\nresolver = \"3\"\nmembers = [\"crates/*\"]\n";
    fs::write(root.join("Cargo.toml"), manifest)?;
    fs::copy(repository.join("Cargo.lock"), root.join("Cargo.lock"))?;
    Ok(())
}

/// Its standard output, and the seconds that it took.
fn timed(command: &mut Command) -> Result<(String, f64)> {
    let started = Instant::now();
    let output = command.output()?;
    let seconds = started.elapsed().as_secs_f64();
    ensure!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok((String::from_utf8(output.stdout)?, seconds))
}

pub fn run(args: &Args) -> Result<()> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no repository")?;
    let binary = args.cargo_pac.canonicalize().context("build cargo-pac first")?;
    let root = tempfile::tempdir()?;
    generate(root.path(), repository, args)?;
    let mut commands =
        [(Path::new(env!("CARGO")), ["test", "--tests"]), (&binary, ["pac", "--format=json"])].map(
            |(program, arguments)| {
                let mut command = Command::new(program);
                command.args(arguments).current_dir(&root).env("CARGO", env!("CARGO"));
                command
            },
        );
    let (mut ratios, expected) = (Vec::new(), args.packages * args.tests);
    println!("| cargo test | cargo pac | results |\n|---|---|---|");
    for round in 0..=args.rounds {
        let ((_, plain), (json, gated)) = (timed(&mut commands[0])?, timed(&mut commands[1])?);
        let adequate = &serde_json::from_str::<Value>(&json)?["total"]["adequate"];
        ensure!(*adequate == expected, "{adequate} of {expected} tests were adequate");
        if round > 0 {
            println!("| {plain:.2} s | {gated:.2} s | {adequate} |");
            ratios.push(gated / plain);
        }
    }
    ratios.sort_by(f64::total_cmp);
    println!("\nmedian overhead: {:+.1}%", (ratios[ratios.len() / 2] - 1.0) * 100.0);
    Ok(())
}
