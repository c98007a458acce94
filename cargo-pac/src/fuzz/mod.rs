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
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};
use tally::Tally;

/// Workers share their finds this often.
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
    /// Each stretch holds it: for reading if it may run beside others, and for writing if it must run alone.
    copies: RwLock<()>,
    runs_alone: AtomicBool,
}

pub fn run(session: &Session, tests: &[Test], settings: &Settings) -> Result<Exit> {
    let campaigns = parallel::map(settings.jobs, Vec::from_iter(tests), |test| {
        Campaign::start(session, test, settings.jobs == 1)
    });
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
            let time = || {
                let left = end.saturating_duration_since(Instant::now());
                (left >= SHORTEST_STRETCH || turn < campaigns.len())
                    .then(|| stretch.min(left).max(SHORTEST_STRETCH))
            };
            if time().is_none() {
                return Ok(());
            }
            let campaign = &campaigns[turn % campaigns.len()];
            campaign.stretch(worker, seed.wrapping_add(turn as u64), &time, &bar)?;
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
    fn start(session: &'a Session, test: &'a Test, runs_alone: bool) -> Result<Self> {
        let target = session.selection.cargo.target_directory(session.metadata);
        // Several checkouts may share a target folder.
        let hash = stable_hash(&format!("{} {}", test.binary.artifact.manifest_path, test.id));
        let folder = target.join(format!("pac/fuzz/{hash:016x}"));
        let campaign = Self {
            session,
            test,
            folder,
            tally: Arc::default(),
            copies: RwLock::default(),
            runs_alone: runs_alone.into(),
        };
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
        self.check(&response)?;
        let mut result = self.session.result_of(self.test, response);
        self.session.measurement.complete(&mut result, &self.test.binary.executable, false);
        Ok(result)
    }

    /// Runs one stretch. `time` says how long that may take, once it is this worker's turn.
    ///
    /// Copies of a system may share a file, a lock or a port. So a stretch that goes wrong beside others is run again
    /// alone, and only that counts. If it does not go wrong then, the test's later stretches run alone too.
    fn stretch(
        &self,
        worker: usize,
        seed: u64,
        time: &dyn Fn() -> Option<Duration>,
        bar: &ProgressBar,
    ) -> Result<()> {
        let own = tempfile::tempdir_in(self.session.scratch.path())?;
        let search_for = |time| self.search_in(own.path(), worker, seed, time, bar);
        let mut shared = None;
        if !self.runs_alone.load(Relaxed) {
            let _beside_others = self.copies.read();
            let Some(time) = time() else { return Ok(()) };
            self.copy_corpora(own.path())?;
            let response = search_for(time)?;
            if self.trouble_in(&response).is_none() {
                return self.take_in(&response, bar);
            }
            shared = Some((response, time));
        }
        let _alone = self.copies.write();
        let Some((shared, length)) = shared else {
            let Some(time) = time() else { return Ok(()) };
            self.copy_corpora(own.path())?;
            return self.take_in(&search_for(time)?, bar);
        };
        // Another worker may have shown the same fault in the meantime.
        if self.trouble_in(&shared).is_none() {
            return self.take_in(&shared, bar);
        }
        // Once one stretch has not held up, the many that ran beside it must not each take their full time again.
        let is_doubtful = self.runs_alone.load(Relaxed);
        let length = if is_doubtful { time().unwrap_or(SHORTEST_STRETCH) } else { length };
        self.take_in(&search_for(length)?, bar)?;
        if let Some(trouble) = self.trouble_in(&shared).filter(|_| !is_doubtful) {
            self.runs_alone.store(true, Relaxed);
            let warning = format!(
                "{}: one copy searches from now on, since this did not happen again with no other running: {trouble}",
                self.test.id.name
            );
            bar.suspend(|| terminal::warn(&printable(&warning)));
        }
        Ok(())
    }

    /// A stretch works on copies of the workers' files, so that it can be run again to explain a crash.
    fn copy_corpora(&self, own: &Path) -> Result<()> {
        for file in self.folder.read_dir().into_iter().flatten().flatten() {
            if file.path().extension().is_some_and(|it| it == CORPUS) {
                fs::copy(file.path(), own.join(file.file_name()))
                    .context("could not copy a corpus")?;
            }
        }
        Ok(())
    }

    /// Has the test search from the files in the folder `own`, and keeps its sequences as the worker's corpus.
    fn search_in(
        &self,
        own: &Path,
        worker: usize,
        seed: u64,
        time: Duration,
        bar: &ProgressBar,
    ) -> Result<Response> {
        let fuzzing = Fuzzing { folder: own.to_owned(), time: Some(time) };
        let found = fuzzing.output(CORPUS);
        let request = Request {
            results: own.to_owned(),
            fuzzing: Some(fuzzing),
            restart: Restart { earlier: lock(&self.tally).fatal_faults(), ..Restart::default() },
            seed: Some(seed),
            ..self.session.request.clone()
        };
        let response = self.ask(request, bar)?;
        if found.exists() {
            write_atomically(&self.folder.join(format!("{worker}.{CORPUS}")), &read_text(&found)?)?;
        }
        Ok(response)
    }

    /// The error of a stretch, or else its first new fault.
    fn trouble_in<'r>(&self, Response { report, is_error, .. }: &'r Response) -> Option<&'r str> {
        let new = report.details.faults.iter().find(|it| lock(&self.tally).is_new(it));
        if *is_error { Some(&report.reason) } else { new.map(|it| it.reason.as_str()) }
    }

    /// Counts a stretch, and saves its new faults. Only one that ran alone has any, so no two edit the file at once.
    fn take_in(&self, response: &Response, bar: &ProgressBar) -> Result<()> {
        self.check(response)?;
        let new = lock(&self.tally).add(&response.report);
        for fault in new {
            self.session.remember(self.test, &fault.witness, bar)?;
            let news = format!("{}: {}", self.test.id.name, fault.reason);
            bar.suspend(|| terminal::status("found", &printable(&news)));
        }
        Ok(())
    }

    fn ask(&self, request: Request, bar: &ProgressBar) -> Result<Response> {
        self.session.assess(self.test, Request { trials: Some(1), ..request }, None, bar)
    }

    fn check(&self, response: &Response) -> Result<()> {
        ensure!(!response.is_error, "{}: {}", self.test.id, response.report.reason);
        Ok(())
    }
}
