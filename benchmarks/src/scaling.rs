//! How the cost of `cargo pac infer` grows with the traces of one machine.

use crate::cost::{Cost, Ours};
use anyhow::Result;
use pac_engine::model::{Form, Machine, StateId, Symbol};
use pac_engine::random::Random;
use pac_tests::generate;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    ours: Ours,
}

/// Random walks of 10 to 20 steps: an event log, or verdicts on whether the last step succeeded.
fn write(path: &Path, machine: &Machine, form: Form, traces: usize) -> Result<()> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), Random::new(1));
    if form == Form::Steps {
        writeln!(file, "trace,action,outcome")?;
    }
    for trace in 0..traces {
        let (mut state, mut outcome, mut word) = (StateId::START, true, String::new());
        for _ in 0..random.between(10, 20) {
            let action = random.below(machine.action_count());
            let step = machine.step(state, Symbol::new(action));
            (state, outcome) = (step.target, step.label.is_ok());
            match form {
                Form::Steps => {
                    writeln!(file, "{trace},{action},{}", if outcome { "ok" } else { "refused" })?
                }
                Form::Sequences => word += &format!(" {action}"),
            }
        }
        if form == Form::Sequences {
            writeln!(file, "{}{word}", if outcome { '+' } else { '-' })?;
        }
    }
    Ok(file.flush()?)
}

pub fn run(args: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("traces");
    for (form, actions) in [(Form::Sequences, 2), (Form::Steps, 10)] {
        let machine = generate::dense(50, actions, 25 * actions, 1).machine;
        println!("{form:?}, {actions} actions");
        let mut before: Option<Cost> = None;
        for traces in [10_000, 100_000, 1_000_000] {
            write(&path, &machine, form, traces)?;
            let (cost, report) = args.ours.infer(&[path.as_os_str()])?;
            let Cost { seconds, mebibytes } = cost;
            let growth = before.replace(cost).map_or(String::new(), |it| cost.growth_from(it));
            let states = &report["states"];
            println!(
                "  {traces} traces: {seconds:.3} s, {mebibytes:.1} MiB, {states} states{growth}"
            );
        }
    }
    Ok(())
}
