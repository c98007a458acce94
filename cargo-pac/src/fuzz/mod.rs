//! Runs the stretches of `cargo pac fuzz`, and gathers what they find.
//!
//! Each stretch is a process of its own, which starts from all that the earlier ones left in the target folder. So
//! a crash loses little, memory stays bounded, and a run that was stopped goes on where it was.

mod tally;

use crate::exit::Exit;
use crate::gate::TestResult;
use crate::workspace::{Session, Test};
use crate::{interrupt, terminal};
use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use pac_engine::files::{read_text, write_atomically};
use pac_engine::parallel;
use pac_engine::sync::lock;
use pac_engine::text::{printable, stable_hash};
use pac_runtime::__protocol::{CORPUS, Fuzzing, Request, Response, Restart};
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tally::Tally;

/// Workers share their finds this often, and a stop loses no more than this.
const LONGEST_STRETCH: Duration = Duration::from_secs(10);
const SHORTEST_STRETCH: Duration = Duration::from_millis(200);

/// What the user asked of a run.
pub struct Settings {
    pub time: Duration,
    pub jobs: usize,
    pub seed: u64,
}

/// The search of one test.
struct Campaign<'a> {
    session: &'a Session<'a>,
    test: &'a Test,
    /// Holds a corpus for each worker, from one run to the next.
    folder: PathBuf,
    /// It is never held while a process runs, since a signal stops the thread there and then reads it.
    tally: Arc<Mutex<Tally>>,
    editing_faults: Mutex<()>,
}

pub fn run(session: &Session, tests: &[Test], settings: &Settings) -> Result<Exit> {
    let campaigns =
        parallel::map(settings.jobs, Vec::from_iter(tests), |test| Campaign::start(session, test));
    let campaigns = campaigns.into_iter().collect::<Result<Vec<_>>>()?;
    let tallies = Vec::from_iter(campaigns.iter().map(|it| Arc::clone(&it.tally)));
    interrupt::on_stop(move || {
        tallies.iter().for_each(|tally| terminal::note(&lock(tally).describe()));
        terminal::note(
            "Stopped. `cargo pac fuzz` goes on from here, and adds what was found to the corpus.",
        );
    });
    search(&campaigns, settings)?;
    let mut has_passed = true;
    for campaign in &campaigns {
        let result = campaign.gather()?;
        // A crash that no one sequence repeats is in no file, and so not in this result.
        has_passed &= result.report.passed() && !lock(&campaign.tally).has_new_faults();
        if !result.report.passed() {
            terminal::show(&format!("\n{}", crate::reports::block(&result.report)))?;
        }
        terminal::show(&format!("\n{}", lock(&campaign.tally).conclude(&result)))?;
    }
    Ok(Exit::gate(has_passed))
}

/// The workers take the tests in turn, until the time is over and each test has had a stretch.
fn search(campaigns: &[Campaign], &Settings { time, jobs, seed }: &Settings) -> Result<()> {
    let bar = ProgressBar::new_spinner().with_prefix("Fuzzing");
    terminal::animate(&bar, "{prefix:>12.cyan.bold} {spinner} {elapsed} {wide_msg}")?;
    let (end, turns) = (Instant::now() + time, AtomicUsize::new(0));
    // Even a short run has a few stretches, so that its workers can build on each other's finds.
    let stretch = (time / (3 * campaigns.len().div_ceil(jobs)) as u32).min(LONGEST_STRETCH);
    let outcomes = parallel::map(jobs, Vec::from_iter(0..jobs), |worker| {
        loop {
            let turn = turns.fetch_add(1, Relaxed);
            let left = end.saturating_duration_since(Instant::now());
            if left < SHORTEST_STRETCH && turn >= campaigns.len() {
                return Ok(());
            }
            let campaign = &campaigns[turn % campaigns.len()];
            let time = stretch.min(left).max(SHORTEST_STRETCH);
            campaign.stretch(worker, seed.wrapping_add(turn as u64), time, &bar)?;
            let mut tally = lock(&campaign.tally);
            bar.set_message(tally.describe());
            if bar.is_hidden() && tally.is_line_due() {
                terminal::status("Fuzzing", &tally.describe());
            }
        }
    });
    bar.finish_and_clear();
    outcomes.into_iter().collect()
}

impl<'a> Campaign<'a> {
    fn start(session: &'a Session, test: &'a Test) -> Result<Self> {
        let target = session.selection.cargo.target_directory(session.metadata);
        // Several checkouts may share a target folder.
        let hash = stable_hash(&format!("{} {}", test.binary.artifact.manifest_path, test.id));
        let folder = target.join(format!("pac/fuzz/{hash:016x}"));
        let campaign =
            Self { session, test, folder, tally: Arc::default(), editing_faults: Mutex::default() };
        let before = campaign.gather()?;
        *lock(&campaign.tally) = Tally::starting_from(&before);
        Ok(campaign)
    }

    /// Has the test add the workers' finds to its committed corpus, and shrink and save its faults.
    fn gather(&self) -> Result<TestResult> {
        let fuzzing = Fuzzing { folder: std::path::absolute(&self.folder)?, time: None };
        self.session.measurement.forget(&self.test.id);
        let request = Request { fuzzing: Some(fuzzing), ..self.session.request.clone() };
        let response = self.ask(request, &ProgressBar::hidden())?;
        let mut result = self.session.result_of(self.test, response);
        self.session.measurement.complete(&mut result, &self.test.binary.executable, false);
        Ok(result)
    }

    /// A stretch works on copies of the workers' files, so that it can be run again to explain a crash.
    fn stretch(&self, worker: usize, seed: u64, time: Duration, bar: &ProgressBar) -> Result<()> {
        let own = tempfile::tempdir_in(self.session.scratch.path())?;
        for file in self.folder.read_dir().into_iter().flatten().flatten() {
            if file.path().extension().is_some_and(|it| it == CORPUS) {
                fs::copy(file.path(), own.path().join(file.file_name()))
                    .context("could not copy a corpus")?;
            }
        }
        let fuzzing = Fuzzing { folder: own.path().to_owned(), time: Some(time) };
        let found = fuzzing.output(CORPUS);
        let request = Request {
            results: own.path().to_owned(),
            fuzzing: Some(fuzzing),
            restart: Restart { earlier: lock(&self.tally).fatal_faults(), ..Restart::default() },
            seed: Some(seed),
            ..self.session.request.clone()
        };
        let response = self.ask(request, bar)?;
        if found.exists() {
            write_atomically(&self.folder.join(format!("{worker}.{CORPUS}")), &read_text(&found)?)?;
        }
        let new = lock(&self.tally).add(&response.report);
        let _no_other_edit = lock(&self.editing_faults);
        for fault in new {
            self.session.remember(self.test, &fault.witness, bar)?;
            let news = format!("{}: {}", self.test.id.name, fault.reason);
            bar.suspend(|| terminal::status("found", &printable(&news)));
        }
        Ok(())
    }

    fn ask(&self, request: Request, bar: &ProgressBar) -> Result<Response> {
        let response =
            self.session.assess(self.test, Request { trials: Some(1), ..request }, None, bar)?;
        ensure!(!response.is_error, "{}: {}", self.test.id, response.report.reason);
        Ok(response)
    }
}
