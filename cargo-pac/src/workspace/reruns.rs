//! Runs one test as often as it takes to report all its faults.
//!
//! A hang, a crash or an answer that varies ends a run. The test is then started again, in a new
//! process, and avoids that fault. Under `accept --faults` it is started again until no fault is new.

use super::crash::{Crash, TaskResult};
use super::{Session, Test, process};
use crate::restarts::Restarts;
use anyhow::Result;
use indicatif::ProgressBar;
use pac_engine::options::Options;
use pac_runtime::__protocol::{
    Extent, FaultNote, FaultSort, Finding, Judgement, Request, Response, Restart, Task, weigh,
};
use pac_runtime::{Report, Verdict};

impl Session<'_> {
    /// `first` is the response of a run that was made already, if there is one.
    pub fn assess(
        &self,
        test: &Test,
        mut request: Request,
        mut first: Option<Response>,
        bar: &ProgressBar,
    ) -> Result<Response> {
        let mut restarts = Restarts::new(request.accepts_faults, self.request.time);
        let mut accepted = Vec::new();
        loop {
            let ran = match first.take() {
                Some(response) => Ok(response),
                None => self.run_once(test, &request, bar)?,
            };
            if let Ok(response) = &ran {
                self.measurement.collect(&test.id, response.process);
            }
            let fatal = match &ran {
                Ok(response) => response.ended_at.clone(),
                Err(Crash::Witnessed(fault)) => Some(fault.clone()),
                Err(Crash::Unexplained(..)) => None,
            };
            restarts.count(fatal.as_ref());
            request.time = restarts.time_left();
            let is_accepted = request.accepts_faults && ran.is_ok();
            if let Some(fault) = fatal
                .filter(|it| !is_accepted && restarts.may_go_past(it, &request.restart.earlier))
            {
                request.restart.earlier.push(fault);
                continue;
            }
            let mut response = match ran {
                Ok(response) => response,
                Err(crash) => return self.conclude_after(crash, test, request, bar),
            };
            // The steps that were skipped for such a fault may now go wrong in another way.
            let fixed = self.fixed_fatal_faults(test, &response.report, bar)?;
            if fixed.iter().any(|it| !request.restart.fixed.contains(it)) {
                request.restart.fixed.extend(fixed);
                continue;
            }
            let changes = changes_to_accept(&response.report);
            if !request.accepts_faults || changes.is_empty() || restarts.are_spent() {
                accepted.into_iter().for_each(|note| response.report.note(note));
                return Ok(response);
            }
            accepted.extend(changes);
            request.restart = Restart::default();
        }
    }

    /// The response of a test that is not searched again. Its dead processes saved the other faults
    /// that they found, so those sequences are replayed.
    fn conclude_after(
        &self,
        crash: Crash,
        test: &Test,
        mut request: Request,
        bar: &ProgressBar,
    ) -> Result<Response> {
        let (fault, mut next_step) = match crash {
            Crash::Witnessed(fault) => {
                request.restart.earlier.push(fault);
                (None, String::new())
            }
            Crash::Unexplained(fault, next_step) => (Some(fault), next_step.to_owned()),
        };
        let options = Options { seed: request.seed.unwrap_or_default(), ..Options::default() };
        let unrun = Judgement::new(Verdict::Inconclusive, "it was not run", "");
        let mut response = Response::of(Report::new(&test.id.name, &options, unrun));
        response.report.details.faults.clone_from(&request.restart.earlier);
        for extent in [Extent::Saved, Extent::SavedUnshrunk] {
            let restart = Restart { extent, ..request.restart.clone() };
            let request = Request { restart, time: None, ..request.clone() };
            if let Some(answer) = self.run_with_journal(test, request, bar)?.answer() {
                response = answer;
                break;
            }
        }
        let Report { details, verdict, .. } = &mut response.report;
        if *verdict == Verdict::Fault {
            next_step = details.next_step.take().unwrap_or_default();
        }
        let mut faults = std::mem::take(&mut details.faults);
        let unknown = faults.partition_point(|it| !it.known);
        faults.splice(unknown..unknown, fault);
        weigh(&mut response.report, Finding::Faults { faults, next_step });
        Ok(response)
    }

    fn run_once(
        &self,
        test: &Test,
        request: &Request,
        bar: &ProgressBar,
    ) -> Result<Result<Response, Crash>> {
        // One crash is seldom alone, and a journal from the start saves running each search twice.
        // But with a journal, a stretch of fuzzing takes several times as long.
        let has_crashed = request.restart.earlier.iter().any(|it| it.kind == FaultSort::Crash);
        if has_crashed && request.fuzzing.is_none() {
            match self.run_with_journal(test, request.clone(), bar)? {
                TaskResult::Answered(response) => return Ok(Ok(response)),
                TaskResult::Died(ending, Some(witness)) => {
                    return self.shrink_crash(test, request, witness, &ending, bar).map(Err);
                }
                TaskResult::Died(_, None) => {}
            }
        }
        // An earlier run's result must not be taken for this one's.
        let _ = std::fs::remove_file(request.result_path(&test.binary.executable, &test.id.name));
        let ending = process::spawn(test, request, bar)?;
        Ok(match process::answer::<Response>(test, request)? {
            Some(response) if ending.status.success() || !response.report.passed() => Ok(response),
            _ => Err(self.post_mortem(test, request, &ending, bar)?),
        })
    }

    /// Runs the witness of each known fatal fault in a process of its own, since the test avoids them.
    /// Gives those that are gone.
    fn fixed_fatal_faults(
        &self,
        test: &Test,
        report: &Report,
        bar: &ProgressBar,
    ) -> Result<Vec<FaultNote>> {
        let mut fixed = Vec::new();
        for fault in report.details.faults.iter().filter(|it| it.known && it.kind.is_fatal()) {
            if self.ask(test, Task::IsFixed(Box::new(fault.clone())), bar)?.answer() == Some(true) {
                fixed.push(fault.clone());
            }
        }
        Ok(fixed)
    }
}

/// What a run under `accept --faults` has written to the test's file, in words.
fn changes_to_accept(Report { details, .. }: &Report) -> Vec<String> {
    let new = details.faults.iter().filter(|it| !it.known && details.saved.is_some());
    let new = new.map(|it| format!("this fault is now known: {}", it.reason));
    let fixed = details
        .fixed
        .iter()
        .map(|it| format!("this fault is fixed, and no longer known: {}", it.message));
    new.chain(fixed).collect()
}
