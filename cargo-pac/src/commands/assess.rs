//! `cargo pac assess`: one system, outside any test.

use super::files::FileUses;
use super::options::OptionFlags;
use super::output_kind::OutputKind;
use super::saved_traces::SavedTraces;
use super::system::SystemFlags;
use crate::cache::Cache;
use crate::exit::{self, Exit};
use crate::formats::{self, model::ModelFormat};
use crate::gate::{self, Denial, Summary, TestResult};
use crate::reports::Output;
use crate::restarts::Restarts;
use crate::terminal;
use anyhow::{Result, bail};
use pac_engine::files;
use pac_engine::text::shell_word;
use pac_runtime::__protocol::{DEFAULT_SUGGESTIONS, SuiteTest};
use pac_runtime::__tooling::{Plan, store::Stored};
use pac_runtime::{Claim, Report, Sampler};
use std::path::{Path, PathBuf};

/// The flags of `cargo pac assess`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    system: SystemFlags,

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

    /// Write every sequence here, as JSON Lines
    #[arg(long, value_name = "FILE")]
    save_traces: Option<PathBuf>,

    /// Say in words what was learned, in place of the report
    #[arg(long)]
    explain: bool,

    /// Fail if there is any of these
    #[arg(long, value_name = "WHAT")]
    deny: Vec<Denial>,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    options: OptionFlags,

    #[command(flatten)]
    suite: SuiteFlags,
}

/// The flags that have `assess` score a suite of the user's sequences too.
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
    FileUses::default()
        .reading(args.system.files().chain(args.suite.suite.clone()))
        .storing([&args.snapshot, &args.suite.baseline, &args.cache].into_iter().flatten())
        .writing(OutputKind::Model, &args.save_model)
        .writing(OutputKind::Traces, &args.save_traces)
        .writing(OutputKind::Report, args.output.files())
        .prepare()?;
    let mut plan = args.system.plan()?;
    plan.options = args.options.options();
    plan.options.validate()?;
    args.save_model.as_deref().map(ModelFormat::of).transpose()?;
    let stored = |path| Stored {
        accept: args.accept,
        accept_command: "it again with --accept",
        ..Stored::new(path)
    };
    plan.snapshot = args.snapshot.clone().map(stored);
    plan.suite.baseline = args.suite.baseline.clone().map(stored);
    let read_suite = |path| SuiteTest::parse(&formats::text::read(path)?, path);
    plan.suite.tests = args.suite.suite.as_deref().map_or(Ok(Vec::new()), read_suite)?;
    plan.suite.most_suggestions = args.suite.suggestions;
    if args.cache.is_some() && plan.options.trials > 1 {
        bail!("--trials repeats the whole experiment, so it can't resume from --cache");
    }
    if !plan.suite.tests.is_empty() && plan.options.sampler != Sampler::Steered {
        bail!("--suite is scored against a model of every state, which takes the default sampler");
    }
    plan.explains = args.explain || args.output.has_page();
    plan.instruments.progress = Some(plan.name.clone());
    let traces = args.save_traces.as_deref().map(SavedTraces::new);
    plan.instruments.tap = traces.as_ref().map(SavedTraces::tap);
    let open_cache = |path| Cache::open(&plan, path, &args.system.identity());
    let cache = args.cache.as_deref().map(open_cache).transpose()?;

    let mut report = assess_past_fatal_faults(&mut plan, |plan| {
        cache.as_ref().map_or_else(|| plan.assess(), |cache| cache.assess(plan))
    })?;
    report.details.reproduce = Some(command_again(plan.options.seed));
    let SuiteFlags { min_suite_bcr, min_transition_coverage, .. } = args.suite;
    let mut result = TestResult {
        min_suite_bcr,
        min_transition_coverage,
        denies_warnings: args.deny.contains(&Denial::Warnings),
        ..TestResult::new("cargo-pac", "assess", report)
    };
    if plan.explains {
        result.explain();
    }
    let summary = Summary::of_standalone(result.clone());
    exit::all_of([
        if args.explain { args.output.explain(&summary) } else { args.output.publish(&summary) },
        args.save_model.as_deref().map_or(Ok(()), |path| save_model(path, &result.report)),
        traces.map_or(Ok(()), SavedTraces::finish),
        cache.map_or(Ok(()), |cache| Ok(cache.written()?)),
    ])?;
    Ok(Exit::gate(result.passed()))
}

/// A run ends at a hang, a crash or an answer that varies. The next one avoids that fault, and reports it too.
fn assess_past_fatal_faults(
    plan: &mut Plan,
    assess: impl Fn(&Plan) -> Result<Report, pac_runtime::Error>,
) -> Result<Report> {
    let mut restarts = Restarts::new(false, plan.options.time);
    loop {
        let report = assess(plan)?;
        let fatal = report.details.ended_at.clone();
        restarts.count(fatal.as_ref());
        match fatal.filter(|it| restarts.may_go_past(it, &plan.restart.earlier)) {
            Some(fault) => plan.restart.earlier.push(fault),
            None => return Ok(report),
        }
        plan.options.time = restarts.time_left();
    }
}

fn save_model(path: &Path, report: &Report) -> Result<()> {
    let why_not = match (&report.details.model, report.claim) {
        (Some(model), _) => {
            return Ok(files::write_atomically(path, &ModelFormat::of(path)?.write(model)?)?);
        }
        (None, Some(claim @ (Claim::Approximate | Claim::Faults))) => {
            format!("the claim `{claim}` has no automaton")
        }
        (None, _) => "the run ended before there was a model".to_owned(),
    };
    terminal::note(&format!("{} was not written: {why_not}", path.display()));
    Ok(())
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
