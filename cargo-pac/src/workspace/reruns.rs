//! Runs one test as often as it takes to report all its faults.
//!
//! A hang, a crash or an answer that varies ends a run. The test is then started again, in a new
//! process, and avoids that fault. Under `accept --faults` it is started again until no fault is new.

use super::crash::{Crash, Followed};
use super::{Session, Test, process};
use anyhow::Result;
use indicatif::ProgressBar;
use pac_engine::options::Options;
use pac_runtime::__tooling::protocol::{Request, Response, Task};
use pac_runtime::__tooling::report::FaultNote;
use pac_runtime::__tooling::verdict::{Finding, Judgement, weigh};
use pac_runtime::{Report, Verdict};
use std::time::Instant;

const MOST_RUNS: usize = 12;

impl Session<'_> {
    /// `first` is the response of a run that was made already, if there is one.
    pub(super) fn assess(
        &self,
        test: &Test,
        mut first: Option<Response>,
        bar: &ProgressBar,
    ) -> Result<Response> {
        let (mut request, started, mut accepted) =
            (self.request.clone(), Instant::now(), Vec::new());
        for run in 1.. {
            let may_go_on = run < MOST_RUNS;
            let mut response = match first
                .take()
                .map_or_else(|| self.run_once(test, &request, bar), |it| Ok(Ok(it)))?
            {
                Ok(response) => response,
                Err(Crash::Witnessed(fault)) => {
                    let can_avoid = is_avoidable(&fault, &request);
                    request.earlier_faults.push(fault);
                    if can_avoid && may_go_on {
                        continue;
                    }
                    return Ok(
                        match self.follow(
                            test,
                            Request { task: Task::Conclude, ..request.clone() },
                            bar,
                        )? {
                            Followed::Answered(response) => response,
                            Followed::Died(..) => {
                                of_faults(test, &request, request.earlier_faults.clone(), "")
                            }
                        },
                    );
                }
                Err(Crash::Unexplained(fault, next_step)) => {
                    let faults = [fault].into_iter().chain(request.earlier_faults.clone());
                    return Ok(of_faults(test, &request, faults.collect(), next_step));
                }
            };
            request.time =
                self.request.time.map(|time| time.saturating_sub(started.elapsed()).max(time / 3));
            let fatal =
                response.ended_at.clone().filter(|it| is_avoidable(it, &request) && may_go_on);
            if let Some(fault) = fatal.filter(|_| !request.accepts_faults) {
                request.earlier_faults.push(fault);
                continue;
            }
            let fixed = self.fixed_fatal_faults(test, &mut response.report, bar)?;
            let details = &response.report.details;
            let new = Vec::from_iter(details.faults.iter().filter(|it| !it.known));
            let is_saved = details.saved.is_some() || new.is_empty();
            let has_changed = !(new.is_empty() && details.fixed.is_empty());
            if request.accepts_faults && has_changed && is_saved && may_go_on {
                accepted
                    .extend(new.iter().map(|it| format!("this fault is now known: {}", it.reason)));
                accepted.extend(
                    details.fixed.iter().map(|it| {
                        format!("this fault is fixed, and no longer known: {}", it.message)
                    }),
                );
                (request.earlier_faults, request.fixed_faults) = (Vec::new(), fixed);
                continue;
            }
            accepted.into_iter().for_each(|note| response.report.note(note));
            return Ok(response);
        }
        unreachable!("each run either returns, or is not the last")
    }

    fn run_once(
        &self,
        test: &Test,
        request: &Request,
        bar: &ProgressBar,
    ) -> Result<Result<Response, Crash>> {
        // An earlier run's result must not be taken for this one's.
        let _ = std::fs::remove_file(request.result_path(&test.binary.executable, &test.id.name));
        let ending = process::spawn(test, request, bar)?;
        Ok(match process::answer::<Response>(test, request)? {
            Some(response) if ending.status.success() || !response.report.passed() => Ok(response),
            _ => Err(self.post_mortem(test, request, &ending, bar)?),
        })
    }

    /// Runs the witness of each known fatal fault in a process of its own, since the test avoids them.
    /// Moves those that are gone to the report's fixed faults, and gives them.
    fn fixed_fatal_faults(
        &self,
        test: &Test,
        report: &mut Report,
        bar: &ProgressBar,
    ) -> Result<Vec<FaultNote>> {
        let mut fixed = Vec::new();
        for fault in report.details.faults.iter().filter(|it| it.known && it.kind.is_fatal()) {
            let request = self.asking(Task::IsFixed(Box::new(fault.clone())));
            if let Followed::Answered(true) = self.follow(test, request, bar)? {
                fixed.push(fault.clone());
            }
        }
        report.details.faults.retain(|it| !fixed.contains(it));
        report.details.fixed.extend(fixed.clone());
        Ok(fixed)
    }
}

/// A fault that comes before any step, or in spite of being avoided, would only come again.
fn is_avoidable(fault: &FaultNote, request: &Request) -> bool {
    let is_again = |earlier: &FaultNote| earlier.witness == fault.witness;
    !fault.witness.is_empty() && !request.earlier_faults.iter().any(is_again)
}

/// The response of a test that can't give one itself.
fn of_faults(test: &Test, request: &Request, faults: Vec<FaultNote>, next_step: &str) -> Response {
    let options = Options { seed: request.seed.unwrap_or_default(), ..Options::default() };
    let mut report = Report::new(
        &test.id.name,
        &options,
        Judgement::new(Verdict::Inconclusive, "it was not run", ""),
    );
    weigh(&mut report, Finding::Faults { faults, next_step: next_step.to_owned() });
    Response::of(report)
}
