//! Runs each test in a process of its own, and accounts for every one.

use super::{Session, Test};
use crate::gate::TestResult;
use crate::terminal;
use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use pac_runtime::__private::lab::PROGRESS_PREFIX;
use pac_runtime::__private::options::Options;
use pac_runtime::__private::protocol::{self, Delivery, MARK, REQUEST_VARIABLE, Request};
use pac_runtime::__private::system::Journal;
use pac_runtime::__private::text::{self, shell_word};
use pac_runtime::__private::verdict::Judgement;
use pac_runtime::{Report, Verdict};
use std::io::{BufRead, BufReader, Read};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// How a test's process ended.
struct Ending {
    status: ExitStatus,
    /// The last lines that it printed.
    output: Vec<String>,
}

impl Session<'_> {
    pub fn run(&self, tests: &[Test]) -> Result<Vec<TestResult>> {
        let style = ProgressStyle::with_template(
            "{prefix:>12.cyan.bold} [{bar:25}] {pos}/{len} {elapsed}",
        )?;
        let bar = ProgressBar::new(tests.len() as u64)
            .with_style(style.progress_chars("=> "))
            .with_prefix("Assessing");
        bar.enable_steady_tick(Duration::from_millis(200));
        let (next, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || -> Result<Vec<TestResult>> {
            let mut results = Vec::new();
            while let Some(test) = tests.get(next.fetch_add(1, Ordering::Relaxed)) {
                let result = self.run_one(test, &bar)?;
                let count = finished.fetch_add(1, Ordering::Relaxed) + 1;
                let (verdict, style) =
                    (result.report.verdict, crate::reports::style(result.report.verdict));
                bar.suspend(|| {
                    terminal::note(&format!(
                        "{style}{verdict:>12}{style:#} [{count}/{}] {}",
                        tests.len(),
                        test.id
                    ))
                });
                bar.inc(1);
                results.push(result);
            }
            Ok(results)
        };
        let results: Result<Vec<_>> = thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs().min(tests.len())).map(|_| scope.spawn(work)).collect();
            workers
                .into_iter()
                .map(|worker| worker.join().map_err(|_| anyhow!("a test runner panicked"))?)
                .collect()
        });
        bar.finish_and_clear();
        Ok(results?.into_iter().flatten().collect())
    }

    fn run_one(&self, test: &Test, bar: &ProgressBar) -> Result<TestResult> {
        let started = Instant::now();
        let ending = spawn(test, &self.request, bar)?;
        let seconds = started.elapsed().as_secs_f64();
        let (report, is_error) = match self.delivery(test)? {
            Some(Delivery { report, .. }) if report.passed() && !ending.status.success() => {
                (self.post_mortem(test, &ending, None), false)
            }
            Some(Delivery { report, is_error, .. }) => (report, is_error),
            None => (self.post_mortem(test, &ending, self.last_sequence(test, bar)?), false),
        };
        Ok(self.result(test, report, is_error, seconds))
    }

    fn result(&self, test: &Test, mut report: Report, is_error: bool, seconds: f64) -> TestResult {
        let flags = self.selection.cargo.again(&test.id.package);
        let seed = self.request.seed.map_or(String::new(), |seed| format!(" --seed {seed}"));
        let ignored = if self.selection.include_ignored { " --include-ignored" } else { "" };
        report.details.reproduce =
            Some(format!("cargo pac {flags} --exact {}{seed}{ignored}", shell_word(&test.id.name)));
        TestResult {
            package: test.id.package.clone(),
            target: test.id.target.clone(),
            report,
            is_error,
            seconds,
        }
    }

    fn delivery(&self, test: &Test) -> Result<Option<Delivery>> {
        let json = std::fs::read_to_string(
            self.request.result_path(&test.binary.executable, &test.id.name),
        )
        .ok();
        json.map(|json| {
            protocol::parse(&json, "pac-runtime", "cargo-pac")
                .map_err(|error| anyhow!("{}: {error}", test.id))
        })
        .transpose()
    }

    /// Runs a test that left no result again, noting each step. Same seed, same crash.
    fn last_sequence(&self, test: &Test, bar: &ProgressBar) -> Result<Option<Vec<String>>> {
        let folder = tempfile::tempdir_in(std::path::absolute(self.scratch.path())?)?;
        let journal = folder.path().join("journal");
        let request = Request {
            results: folder.path().to_owned(),
            journal: Some(journal.clone()),
            ..self.request.clone()
        };
        spawn(test, &request, bar)?;
        let survived = request.result_path(&test.binary.executable, &test.id.name).exists();
        Ok(Journal::last_sequence(&journal).filter(|_| !survived))
    }

    fn post_mortem(&self, test: &Test, ending: &Ending, witness: Option<Vec<String>>) -> Report {
        let said = match ending.output.join(" / ") {
            output if output.is_empty() => output,
            output => format!("; it said: {output}"),
        };
        let judgement = match &witness {
            Some(witness) => Judgement::new(
                Verdict::Fault,
                format!("{} ends the process ({}){said}", text::sequence(witness), ending.status),
                "look in its last step for an abort, a stack overflow, a panic while panicking, or `process::exit`",
            ),
            None => Judgement::new(
                Verdict::Fault,
                format!(
                    "the test's process ended ({}) without a result that can be trusted{said}",
                    ending.status
                ),
                "no one sequence does this every time; run the test alone to see all that it prints",
            ),
        };
        let options = Options { seed: self.request.seed.unwrap_or_default(), ..Options::default() };
        let mut report = Report::new(&test.id.name, &options, judgement);
        report.witness = Some(witness.unwrap_or_default());
        report
    }
}

/// As many as `cargo test` would run at once.
fn jobs() -> usize {
    let asked = std::env::var("RUST_TEST_THREADS").ok().and_then(|threads| threads.parse().ok());
    asked.or(thread::available_parallelism().ok()).map_or(1, std::num::NonZero::get)
}

fn spawn(test: &Test, request: &Request, bar: &ProgressBar) -> Result<Ending> {
    let (reader, writer) = std::io::pipe()?;
    let mut command = test.binary.launch.command();
    command.args(["--exact", &format!("{}{MARK}", test.id.name), "--include-ignored", "--quiet"]);
    command
        .env(REQUEST_VARIABLE, serde_json::to_string(request)?)
        .stdout(writer.try_clone()?)
        .stderr(writer);
    let mut child = command.spawn().with_context(|| format!("could not start {}", test.id))?;
    drop(command);
    let (sender, receiver) = mpsc::channel();
    let bar = bar.clone();
    thread::spawn(move || sender.send(follow(reader, &bar)));
    let status = child.wait()?;
    // A process that the test started may keep the pipe open for ever.
    Ok(Ending {
        status,
        output: receiver.recv_timeout(Duration::from_millis(500)).unwrap_or_default(),
    })
}

/// Passes progress lines on, and keeps the last few others that are not libtest's own.
fn follow(output: impl Read, bar: &ProgressBar) -> Vec<String> {
    const KEPT_LINES: usize = 4;
    const LONGEST_LINE: u64 = 1_000;
    const LIBTEST: [&str; 6] =
        ["running 1 test", "test result:", "failures:", "---- ", "note: run with", "test "];
    let (mut output, mut bytes, mut kept) = (BufReader::new(output), Vec::new(), Vec::new());
    while output
        .by_ref()
        .take(LONGEST_LINE)
        .read_until(b'\n', &mut bytes)
        .is_ok_and(|count| count > 0)
    {
        let line = text::printable(String::from_utf8_lossy(&bytes).trim()).into_owned();
        bytes.clear();
        if let Some(progress) = line.strip_prefix(PROGRESS_PREFIX) {
            bar.suspend(|| terminal::note(&format!("{:>12} {progress}", "slow")));
        } else if line.len() > 1
            && !line.contains(MARK)
            && !is_backtrace(&line)
            && !LIBTEST.iter().any(|start| line.starts_with(start))
        {
            kept.push(without_thread_id(&line));
            kept.drain(..kept.len().saturating_sub(KEPT_LINES));
        }
    }
    kept
}

/// Under `RUST_BACKTRACE`, frames would push the panic's message out of the lines that are kept.
fn is_backtrace(line: &str) -> bool {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    line == "stack backtrace:"
        || line.starts_with("note: Some details are omitted")
        || line.split_once(": ").is_some_and(|(frame, _)| is_number(frame))
        || line.starts_with("at ") && line.rsplit(':').next().is_some_and(is_number)
}

/// The standard library prints "thread 'name' (1234) has ...", and the id differs on each run.
fn without_thread_id(line: &str) -> String {
    let parts = line
        .strip_prefix("thread '")
        .and_then(|rest| rest.split_once("' ("))
        .and_then(|(name, rest)| Some((name, rest.split_once(')')?.1)));
    parts.map_or(line.to_owned(), |(name, rest)| format!("thread '{name}'{rest}"))
}
