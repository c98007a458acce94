//! `cargo pac infer`: learn a model from trace files, and score it.

use super::files::FileUses;
use super::output_kind::OutputKind;
use crate::exit::{self, Exit};
use crate::formats::model::ModelFormat;
use crate::formats::traces::{self, Dialect, Sample};
use crate::gate::share;
use crate::passive::{self, Inference, Training};
use crate::search::{self, Limits, StopReason};
use crate::terminal;
use anyhow::{Result, ensure};
use clap::ValueEnum;
use pac_engine::files::write_atomically;
use pac_engine::infer::{self, Known, Tuning};
use pac_engine::model::{MOST_ACTIONS, Machine, Model, Vocabulary};
use pac_engine::text::counted;
use std::cell::Cell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The flags of `cargo pac infer`.
#[derive(clap::Args)]
pub struct Args {
    /// The traces to learn from; - is standard input
    #[arg(value_name = "TRAIN")]
    train: PathBuf,

    /// Score the model on these traces
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,

    /// With no test file, estimate the score by cross-validation
    #[arg(long, value_name = "K", conflicts_with = "test", value_parser = clap::value_parser!(u32).range(2..=100))]
    folds: Option<u32>,

    /// Fail unless the test file shows a BCR of at least 1 - EPS
    #[arg(long, requires = "test", value_parser = share, allow_negative_numbers = true)]
    eps: Option<f64>,

    /// Each bound holds with confidence 1 - DELTA
    #[arg(long, default_value_t = 0.1, value_parser = share, allow_negative_numbers = true)]
    delta: f64,

    /// Write the model here, as .dot, .json, .mmd or .svg; may be repeated
    #[arg(long, value_name = "FILE")]
    save_model: Vec<PathBuf>,

    /// What to print on standard output: the scores, or the model itself
    #[arg(long, default_value = "human", value_parser = ["human", "json", "dot", "mermaid", "svg"])]
    format: String,

    #[command(flatten)]
    dialect: Dialect,

    #[command(flatten)]
    learning: Learning,
}

/// The flags that choose how `infer` learns its model.
#[derive(clap::Args)]
#[command(next_help_heading = "Learning")]
struct Learning {
    /// Textbook blue-fringe EDSM, without the shortcuts that may change a choice
    #[arg(long)]
    plain: bool,

    /// How many threads to use; the result is the same for any number
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: u16,

    /// Spend more time to find a better model, which pays on sparse data
    #[arg(long)]
    search: bool,

    /// Cut each search short after this many seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 120, requires = "search", value_parser = clap::value_parser!(u32).range(1..))]
    time_limit: u32,

    /// How a search ended, if any did not finish.
    #[arg(skip)]
    unfinished: Cell<Option<StopReason>>,
}

impl Learning {
    fn learn(&self, sample: &Sample, actions: usize) -> Machine {
        let tuning = Tuning { plain: self.plain, threads: self.threads.into() };
        let started = Instant::now();
        let inferred = infer::edsm_with(&sample.tree, actions, &Known::default(), tuning);
        if inferred.hurried {
            terminal::warn(
                "the traces merge so badly that the learner met its work limit; the model fits them, but may predict little else",
            );
        }
        match (self.search, self.plain) {
            (true, _) => self.improve(sample, inferred.machine, started),
            (false, true) => inferred.machine,
            (false, false) => search::improve_quickly(&sample.tree, inferred.machine),
        }
    }

    fn improve(&self, sample: &Sample, machine: Machine, started: Instant) -> Machine {
        let progress = |stage: &str, states: usize| {
            let (seconds, states) = (started.elapsed().as_secs_f64(), counted(states, "state"));
            terminal::note(&format!("{seconds:6.1} s  {states} after {stage}"));
        };
        progress("EDSM", machine.state_count());
        let time_limit =
            Duration::from_secs(self.time_limit.into()).saturating_sub(started.elapsed());
        let limits = Limits::new(time_limit, self.threads.into());
        let found = search::improve(&sample.tree, machine, &limits, &progress);
        if found.stop_reason != StopReason::Finished {
            self.unfinished.set(Some(found.stop_reason));
        }
        found.machine
    }
}

pub fn run(args: &Args) -> Result<Exit> {
    let formats =
        args.save_model.iter().map(|path| ModelFormat::of(path)).collect::<Result<Vec<_>>>()?;
    let mut files = FileUses::default().writing(OutputKind::Model, &args.save_model);
    for input in args.test.iter().chain([&args.train]) {
        files = if input.as_os_str() == "-" {
            files.reading_standard_input()
        } else {
            files.reading([input])
        };
    }
    files.check()?;
    ensure!(
        args.train.as_os_str() != "-" || args.test.as_ref() != Some(&args.train),
        "only one of the two files can be standard input"
    );

    let mut vocabulary = Vocabulary::default();
    let (sample, mut remarks) = traces::read(&args.train, &args.dialect, &mut vocabulary)?;
    // The test file is read early so that a bad one costs no time. The learner sees none of it.
    let (mut wider, mut cases) = (vocabulary.clone(), Vec::new());
    if let Some(path) = &args.test {
        let (test, more) = traces::read(path, &args.dialect, &mut wider)?;
        remarks.warnings.extend(more.warnings);
        remarks.notes.extend(more.notes);
        ensure!(
            test.tree.form() == sample.tree.form(),
            "one of the two files judges each step, and the other whole sequences"
        );
        cases.extend(test.cases_with_repeats());
    }

    remarks.warnings.extend(traces::lookalikes(&wider));

    let (actions, lacks_outcomes) = (vocabulary.actions().len(), remarks.lacks_outcomes);
    ensure!(
        !lacks_outcomes || actions <= MOST_ACTIONS,
        "a log with no outcomes may have {MOST_ACTIONS} different actions, but this has {actions}; do their names hold ids or times?"
    );
    let learn = |sample: &Sample| match lacks_outcomes {
        true => passive::directly_follows(&sample.tree, actions),
        false => args.learning.learn(sample, actions),
    };
    let machine = learn(&sample);
    let mut inference = Inference::new(&sample, &machine, remarks);
    if args.test.is_some() {
        let training =
            Training { sample: &sample, machine: &machine, vocabulary: &vocabulary, learn: &learn };
        inference.score(training, &cases, args.delta, args.eps)?;
    }
    if let Some(folds) = args.folds {
        inference.cross_validation =
            Some(passive::cross_validate(&sample, &vocabulary, folds as usize, learn)?);
    }

    inference.warnings.extend(args.learning.unfinished.get().and_then(StopReason::warning));

    let model = || Model::new(&machine, &vocabulary);
    let shown = show(&inference, &args.format, model);
    let saved = (args.save_model.iter().zip(formats))
        .map(|(path, format)| Ok(write_atomically(path, &format.write(&model())?)?));
    exit::all_of([shown].into_iter().chain(saved))?;
    Ok(Exit::gate(inference.passed != Some(false)))
}

fn show(inference: &Inference, format: &str, model: impl Fn() -> Model) -> Result<()> {
    inference.notes.iter().for_each(|note| terminal::note(&format!("note: {note}")));
    for warning in &inference.warnings {
        terminal::warn(warning);
    }
    match (format, ModelFormat::from_str(format, false)) {
        ("json", _) => terminal::emit_json(inference),
        (_, Ok(format)) => {
            terminal::note(&inference.to_string());
            terminal::emit(&format.write(&model())?)
        }
        _ => terminal::show(&inference.to_string()),
    }
}
