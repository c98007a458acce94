//! `cargo pac`: build, list, run, gate, report.

use super::files::FileUses;
use super::options;
use super::output_kind::OutputKind;
use crate::against::{self, Revision};
use crate::cargo::{self, TestRunner};
use crate::exit::{self, Exit, NothingRan};
use crate::gate::{Partition, Policy, Run, Shard, TestId, TestResult, Thresholds, fingerprint};
use crate::reports::Output;
use crate::suites::RecordedSuites;
use crate::terminal;
use crate::workspace::{Selection, Session, Test, origin};
use anyhow::{Result, bail};
use pac_runtime::__protocol::{RESULT_VERSION, is_ci};
use serde_json::json;
use std::path::PathBuf;
use std::time::Duration;

/// The flags of `cargo pac` itself, and of `accept`, `review`, `suggest` and `explain`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    thresholds: Thresholds,

    #[command(flatten)]
    running: Running,

    #[command(flatten)]
    output: Output,
}

/// The flags that say how the selected tests are run.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
struct Running {
    /// Name the selected tests, and run none
    #[arg(long, conflicts_with = "results_dir")]
    list: bool,

    /// Run today's drivers on this git revision too; a difference is `changed`
    #[arg(long, value_name = "REV")]
    against: Option<String>,

    /// Use this seed in place of each test's own
    #[arg(long, value_name = "N|random", value_parser = seed)]
    seed: Option<Seed>,

    /// Finish each test in about this time, such as 10s or 2m, and print the budget that repeats the run
    #[arg(long, value_name = "TIME", value_parser = options::duration)]
    time: Option<Duration>,

    /// Search in full, even where a matching snapshot would allow a shorter run
    #[arg(long)]
    full: bool,

    /// Repeat each test this many times, and pass it when 1 - delta of them are adequate
    #[arg(long, value_name = "N")]
    trials: Option<usize>,

    /// Score the sequences in this trace file too, with each selected driver
    #[arg(long, value_name = "FILE")]
    suite: Option<PathBuf>,

    /// Score the package's ordinary tests too, from a copy of its source
    #[arg(long)]
    existing_tests: bool,

    /// What starts the tests
    #[arg(long, default_value = "cargo")]
    runner: TestRunner,

    /// Run one shard of the tests: M/N, count:M/N or hash:M/N
    #[arg(long, value_name = "SHARD")]
    partition: Option<Partition>,

    /// Keep the results here, for `cargo pac report`
    #[arg(long, value_name = "DIR")]
    results_dir: Option<PathBuf>,

    /// A name that all shards of this run share [default: the CI service's]
    #[arg(long, value_name = "ID", env = "PAC_RUN_ID")]
    run_id: Option<String>,
}

/// The value of `--seed`, which may have been drawn just now.
#[derive(Clone, Copy)]
struct Seed {
    value: u64,
    is_random: bool,
}

fn seed(text: &str) -> Result<Seed, &'static str> {
    Ok(Seed { value: options::seed(text)?, is_random: text == "random" })
}

/// What the tests are run for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Gate,
    /// Rewrite the stored files that no longer match. With `faults`, mark the faults as known too.
    Accept {
        faults: bool,
    },
    /// Ask about each change of a snapshot, and rewrite those whose changes are all accepted.
    Review,
    /// Print this many tests to add to each suite.
    Suggest(usize),
    Explain,
}

pub fn run(args: &Args, purpose: Purpose) -> Result<Exit> {
    FileUses::default()
        .reading(&args.running.suite)
        .writing(OutputKind::Report, args.output.files().filter(|_| !args.running.list))
        .prepare()?;
    let Args { selection, thresholds, running, .. } = args;
    if running.against.is_some() && purpose != Purpose::Gate {
        bail!(
            "`accept`, `review`, `suggest` and `explain` are about today's code alone; run `cargo pac --against REV`"
        );
    }
    if selection.no_coverage && args.output.has_lcov() {
        bail!("--lcov writes what was measured, and --no-coverage measures nothing; leave one out");
    }
    let partition = running.partition.unwrap_or(Partition::WHOLE);
    if let Some(folder) = &running.results_dir {
        Shard::clear(folder, partition)?;
    }
    let metadata = cargo::metadata(&selection.cargo)?;
    let written = Policy::read(&metadata)?;
    let policy = written.clone().under(thresholds);
    let root = metadata.workspace_root.as_std_path();
    let revision = running.against.as_ref().map(|name| Revision::find(name, root)).transpose()?;
    let scores_suites = running.suite.is_some()
        || running.existing_tests
        || matches!(purpose, Purpose::Suggest(_))
        || policy.has_threshold_on_suites();
    let mut selection = selection.clone();
    if scores_suites {
        selection.cargo = selection.cargo.scoring_suites(&metadata);
    }
    let mut session = Session::build(&selection, &metadata)?;

    let (tests, ignored) = session.tests()?;
    if tests.is_empty() && (!running.list || ignored.is_empty()) {
        return Err(NothingRan(selection.explain_none(ignored.len())).into());
    }
    let selected = ids(&tests);
    let tests: Vec<Test> = (tests.into_iter().enumerate())
        .filter_map(|(position, test)| partition.holds(position, &test.id).then_some(test))
        .collect();
    if running.list {
        list(&ids(&tests), &ignored, args.output.is_json())?;
        return Ok(Exit::Passed);
    }

    args.fill_request(&mut session, purpose)?;
    session.request.tightening = policy.tightening(&selected);
    if running.full || session.request.explains {
        let packages = selected.iter().map(|it| it.package.clone());
        session.request.tightening.searched_in_full =
            Vec::from_iter(std::collections::BTreeSet::from_iter(packages));
    }
    let origin = running.results_dir.as_ref().map(|_| origin::origin(&metadata)).transpose()?;
    let comparison = (revision.as_ref().filter(|_| !tests.is_empty()))
        .map(|revision| against::prepare(&mut session, revision, &tests))
        .transpose()?;
    session.prepare_measurement(&tests)?;
    let recorded = RecordedSuites::record(&session, &tests)?;
    let gaps = match session.request.accept {
        true => against::find_changes_to_accept(&session, &tests)?,
        false => Vec::new(),
    };
    let (mut results, mut problems) = match running.runner {
        TestRunner::Cargo => (session.run(&tests)?, Vec::new()),
        TestRunner::Nextest => session.run_by_nextest(&tests)?,
    };
    revision.iter().try_for_each(|revision| against::confirm(revision, &results))?;
    if revision.is_none() {
        against::explain_changes(&session, &tests, &mut results);
    }
    if purpose == Purpose::Review {
        super::review::run(&mut session, &tests, &mut results)?;
    }
    results.iter_mut().filter(|_| session.request.explains).for_each(TestResult::explain);
    for (test, result) in tests.iter().zip(&mut results) {
        crate::plain::add_calls(&session, test, result);
    }
    recorded.score(&session, &policy, &mut results)?;
    if let Some(revision) = &revision {
        for file in results.iter_mut().flat_map(|it| &mut it.code).flat_map(|it| &mut it.files) {
            file.changed = revision.changed_lines(&file.path, file.counts.keys().copied())?;
        }
    }
    let mut summary = policy.judge(results, ignored.clone());
    let mut files = session.check_stored_files(&summary.results, &ignored)?;
    files.notes.extend(comparison.into_iter().flat_map(|comparison| comparison.notes).chain(gaps));
    let (is_filtered, is_ci) = (selection.filter.is_some(), is_ci());
    problems.extend(files.problems);
    if partition.count == 1 {
        summary.problems.extend(policy.missing_suites(&summary, is_filtered));
        if running.existing_tests {
            summary.problems.extend(summary.missing_recorded_score());
        }
    }
    summary.problems.extend(problems.iter().cloned());
    summary.notes.extend(files.notes.iter().cloned());
    policy.report_unused(&mut summary, &files.unused, is_ci);

    let mut kept = Ok(());
    if let Some((folder, origin)) = running.results_dir.as_ref().zip(origin) {
        // A shard's --report-only lets its own job pass, and must not open the gate for them all.
        let policy = written.under(&Thresholds { report_only: None, ..thresholds.clone() });
        let (id, flags) = (origin::run_id(running.run_id.as_deref()), args.shaping_flags());
        let against = revision.map(|revision| revision.commit);
        let run = Run { id, origin, against, flags, policy, selected, ignored, is_filtered, is_ci };
        if session.request.accept
            && is_ci
            && (session.request.accepts_faults
                || summary.results.iter().any(TestResult::wrote_a_file))
        {
            problems.push("`accept` rewrote files, so its results gate nothing".to_owned());
        }
        let (notes, unused, results) = (files.notes, files.unused, summary.results.clone());
        let stored = origin::hashes(root, &files.stored);
        kept = Shard { run, partition, problems, notes, unused, stored, results }.write(folder);
    }
    if partition.count > 1 {
        summary.is_shard = true;
        summary.notes.push(format!("this is shard {partition}; `cargo pac report` gates them all"));
    }
    let (reported, exit) = match purpose {
        Purpose::Suggest(_) if args.output.is_human() => {
            (args.output.suggest(&summary), summary.exit_by_verdicts())
        }
        Purpose::Explain => (args.output.explain(&summary), summary.exit_by_verdicts()),
        _ => (args.output.publish(&summary), summary.exit()),
    };
    exit::all_of([reported, kept]).map(|()| exit)
}

impl Args {
    pub fn filter(&self) -> Option<&str> {
        self.selection.filter.as_deref()
    }

    /// Puts what the flags ask of each test into the session's request.
    fn fill_request(&self, session: &mut Session, purpose: Purpose) -> Result<()> {
        let (running, request) = (&self.running, &mut session.request);
        if let Some(Seed { value, is_random: true }) = running.seed {
            terminal::status("Seed", &format!("{value}; --seed {value} repeats this run"));
        }
        request.seed = running.seed.map(|seed| seed.value);
        request.accept = matches!(purpose, Purpose::Accept { .. });
        request.accepts_faults = purpose == Purpose::Accept { faults: true };
        request.time = running.time;
        request.trials = running.trials;
        request.existing_tests = running.existing_tests;
        if let Purpose::Suggest(count) = purpose {
            request.suggestions = Some(count);
        }
        // Shards' results may yet be made into a page.
        request.explains =
            purpose == Purpose::Explain || self.output.has_page() || running.results_dir.is_some();
        running.suite.iter().try_for_each(|path| session.add_suite(path))
    }

    /// The flags that all shards of a run must share, since they change the results.
    fn shaping_flags(&self) -> Vec<String> {
        let mut flags = self.selection.cargo.affecting_results();
        let seed = match self.running.seed {
            // Each shard draws its own.
            Some(Seed { is_random: true, .. }) => Some("random".to_owned()),
            Some(Seed { value, .. }) => Some(value.to_string()),
            None => std::env::var("PAC_SEED").ok().map(|seed| seed.trim().to_owned()),
        };
        flags.extend(seed.map(|seed| format!("--seed={seed}")));
        flags.extend(self.running.time.map(|time| format!("--time={time:?}")));
        flags.extend(self.running.trials.map(|trials| format!("--trials={trials}")));
        flags.extend(self.running.existing_tests.then(|| Run::EXISTING_TESTS.to_owned()));
        let suite = self.running.suite.as_deref().and_then(fingerprint);
        flags.extend(suite.map(|hash| format!("--suite={hash}")));
        flags
    }
}

fn ids(tests: &[Test]) -> Vec<TestId> {
    tests.iter().map(|test| test.id.clone()).collect()
}

fn list(tests: &[TestId], ignored: &[TestId], as_json: bool) -> Result<()> {
    if as_json {
        let all = json!({ "version": RESULT_VERSION, "tests": tests, "ignored": ignored });
        return terminal::emit_json(&all);
    }
    let ignored = ignored.iter().map(|test| format!("{test}: ignored"));
    tests.iter().map(TestId::to_string).chain(ignored).try_for_each(|line| terminal::emit(&line))
}
