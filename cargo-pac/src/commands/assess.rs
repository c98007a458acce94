//! `cargo pac assess`: one system, outside any test.

use super::files::keep_apart;
use super::options::OptionFlags;
use super::subject::Subject;
use crate::exit::Exit;
use crate::formats::model::ModelFormat;
use crate::gate::{self, TestResult};
use crate::reports::Output;
use crate::terminal;
use anyhow::{Result, bail};
use pac_runtime::__private::lab::TraceWriter;
use pac_runtime::__private::store::{self, Stored};
use pac_runtime::__private::suite::{DEFAULT_SUGGESTIONS, SuiteTest};
use pac_runtime::__private::text::shell_word;
use pac_runtime::{Claim, Sampler};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,

    /// Compare behaviour with this file; a missing one is written, except in CI
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,

    /// Rewrite the snapshot and the baseline if they differ
    #[arg(long)]
    accept: bool,

    /// Keep observations here as they come, and resume from them
    #[arg(long, value_name = "FILE")]
    cache: Option<PathBuf>,

    /// Write the learned model here, as .dot, .json, .mmd or .svg
    #[arg(long, value_name = "FILE.dot")]
    save_model: Option<PathBuf>,

    /// Write every execution here, as JSON Lines
    #[arg(long, value_name = "FILE")]
    save_traces: Option<PathBuf>,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    options: OptionFlags,

    #[command(flatten)]
    suite: SuiteFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A suite of your own")]
struct SuiteFlags {
    /// Score the sequences in this trace file
    #[arg(long, value_name = "FILE")]
    suite: Option<PathBuf>,

    /// How many sequences to suggest adding
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SUGGESTIONS)]
    suggestions: usize,

    /// The suite must show at least this BCR
    #[arg(long, value_name = "RATE", value_parser = gate::share, requires = "suite")]
    min_suite_bcr: Option<f64>,

    /// The suite must exercise at least this share of the transitions
    #[arg(long, value_name = "SHARE", value_parser = gate::coverage, requires = "suite")]
    min_transition_coverage: Option<f64>,

    /// The suite must stay as strong as this file; a missing one is written, except in CI
    #[arg(long, value_name = "FILE", requires = "suite")]
    baseline: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut plan = args.subject.plan()?;
    plan.options = args.options.options();
    plan.options.validate()?;
    args.save_model.as_deref().map(ModelFormat::of).transpose()?;
    let stored = |path| Stored {
        accept: args.accept,
        accept_command: "it again with --accept",
        ..Stored::new(path)
    };
    plan.snapshot = args.snapshot.clone().map(stored);
    plan.baseline = args.suite.baseline.clone().map(stored);
    plan.suite.tests = args.suite.suite.as_deref().map_or(Ok(Vec::new()), SuiteTest::read)?;
    plan.suite.most_suggestions = args.suite.suggestions;
    if args.cache.is_some() && plan.options.trials > 1 {
        bail!("--trials repeats the whole experiment, so it can't resume from --cache");
    }
    if !plan.suite.tests.is_empty() && plan.options.sampler != Sampler::Steered {
        bail!("--suite is scored against a model of every state, which takes the default sampler");
    }
    plan.instruments.progress = Some(plan.name.clone());
    let own = [
        args.subject.model.as_ref(),
        args.snapshot.as_ref(),
        args.cache.as_ref(),
        args.suite.suite.as_ref(),
        args.suite.baseline.as_ref(),
        args.save_model.as_ref(),
        args.save_traces.as_ref(),
    ];
    keep_apart(&[&own[..], &args.output.files()].concat())?;
    for file in args.subject.program_files() {
        let saved = [Some(&file), args.save_model.as_ref(), args.save_traces.as_ref()];
        keep_apart(&[&saved[..], &args.output.files()].concat())?;
    }
    let traces = args.save_traces.as_deref().map(TraceWriter::create).transpose()?;
    plan.instruments.tap = traces.as_ref().map(TraceWriter::tap);

    let mut report = match &args.cache {
        Some(path) => plan.assess_with_cache(path, &args.subject.identity())?,
        None => plan.assess()?,
    };
    traces.map_or(Ok(()), |traces| traces.flush())?;
    report.details.reproduce = Some(command_again(plan.options.seed));
    match (&args.save_model, &report.details.model) {
        (Some(path), Some(model)) => {
            store::write_atomically(path, &ModelFormat::of(path)?.write(model)?)?
        }
        (Some(path), None) => terminal::note(&format!(
            "{} was not written: {}",
            path.display(),
            match report.claim {
                Some(claim @ (Claim::Approximate | Claim::Faults)) =>
                    format!("the claim `{claim}` has no automaton"),
                _ => "the run ended before there was a model".to_owned(),
            }
        )),
        (None, _) => {}
    }
    let SuiteFlags { min_suite_bcr, min_transition_coverage, .. } = args.suite;
    let result = TestResult {
        min_suite_bcr,
        min_transition_coverage,
        ..TestResult::new("cargo-pac", "assess", report)
    };
    args.output.publish_one(&result)?;
    Ok(Exit::gate(result.passed()))
}

fn command_again(seed: u64) -> String {
    let words = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .skip_while(|word| word == "pac");
    let line = words.map(|word| shell_word(&word)).collect::<Vec<_>>().join(" ");
    // What follows `--` is the program's own.
    let (line, program) = line.split_at(line.find(" -- ").unwrap_or(line.len()));
    format!(
        "cargo pac {}{program}",
        line.replace("--seed random", &format!("--seed {seed}"))
            .replace("--seed=random", &format!("--seed {seed}"))
    )
}
