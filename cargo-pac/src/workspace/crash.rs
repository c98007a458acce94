//! Follows a test step by step in a fresh process: to replay it, or to learn what killed it.

use super::process::{self, Ending};
use super::{Session, Test};
use anyhow::{Result, anyhow, bail};
use indicatif::ProgressBar;
use pac_engine::exec::fault_news;
use pac_engine::explore::shrink::delete_steps;
use pac_engine::options::Options;
use pac_engine::system::Journal;
use pac_engine::text;
use pac_runtime::__tooling::assess::Replay;
use pac_runtime::__tooling::protocol::{REQUEST_VARIABLE, Request, Response, Task};
use pac_runtime::__tooling::verdict::Judgement;
use pac_runtime::{Report, Verdict};
use serde::de::DeserializeOwned;
use std::ffi::OsString;

/// Each try at a shorter sequence costs a process.
const MOST_SHRINKING_TRIES: usize = 150;

enum Followed<T> {
    Answered(T),
    /// With the steps that had begun, if any sequence had.
    Died(Ending, Option<Vec<String>>),
}

impl Session<'_> {
    fn asking(&self, task: Task) -> Request {
        Request { task, ..self.request.clone() }
    }

    fn follow<T: DeserializeOwned>(
        &self,
        test: &Test,
        request: Request,
        bar: &ProgressBar,
    ) -> Result<Followed<T>> {
        let folder = tempfile::tempdir_in(std::path::absolute(self.scratch.path())?)?;
        let journal = folder.path().join("journal");
        let request = Request {
            results: folder.path().to_owned(),
            journal: Some(journal.clone()),
            ..request
        };
        let ending = process::spawn(test, &request, bar)?;
        Ok(match process::answer(test, &request)? {
            Some(answer) => Followed::Answered(answer),
            None => Followed::Died(ending, Journal::last_sequence(&journal)),
        })
    }

    pub fn replay(&self, test: &Test, actions: &[String]) -> Result<Replay> {
        match self.follow::<Result<Replay, String>>(
            test,
            self.asking(Task::Replay(actions.to_vec())),
            &ProgressBar::hidden(),
        )? {
            Followed::Answered(replay) => replay.map_err(|error| anyhow!(error)),
            // The replies died with the process, so ask again for the steps before the fatal one.
            Followed::Died(ending, Some(begun))
                if !begun.is_empty() && begun.len() <= actions.len() =>
            {
                let mut before = self.replay(test, &begun[..begun.len() - 1])?;
                before.replies.truncate(begun.len() - 1);
                Ok(Replay { fault: Some(fatal(&begun, &ending)), ..before })
            }
            Followed::Died(ending, _) => {
                suspect_runner(test, &ending)?;
                bail!("{}", fatal(&[], &ending))
            }
        }
    }

    /// The result of a test whose process left none. Run again with the same seed, it dies again.
    pub(super) fn post_mortem(
        &self,
        test: &Test,
        ending: &Ending,
        bar: &ProgressBar,
    ) -> Result<Response> {
        let options = Options { seed: self.request.seed.unwrap_or_default(), ..Options::default() };
        let again = self.follow::<Response>(test, self.asking(Task::Assess), bar)?;
        let Followed::Died(_, Some(witness)) = again else {
            if let Followed::Died(..) = again {
                suspect_runner(test, ending)?;
            }
            let (status, words) = (ending.status, last_words(ending));
            let (reason, next_step) = match finished_under_runner(test, ending) {
                Some(runner) => (
                    format!(
                        "the test ran to its end, and then its runner, `{}`, failed ({status}){words}",
                        runner.display()
                    ),
                    "run the test alone to see all that the runner prints",
                ),
                None => (
                    format!(
                        "the test's process ended ({status}) without a result that can be trusted{words}"
                    ),
                    "no one sequence does this every time; run the test alone to see all that it prints",
                ),
            };
            let mut report = Report::new(
                &test.id.name,
                &options,
                Judgement::new(Verdict::Fault, reason, next_step),
            );
            report.witness = Some(Vec::new());
            return Ok(Response::of(report));
        };
        let remember = |witness: &[String], unshrunk| -> Result<Response> {
            let next_step = "look in its last step for an abort, a stack overflow, a panic while panicking, or `process::exit`";
            let judgement = Judgement::new(Verdict::Fault, fatal(witness, ending), next_step);
            let mut report = Report::new(&test.id.name, &options, judgement);
            report.witness = Some(witness.to_vec());
            let request = self.asking(Task::Remember(Box::new(report.clone())));
            Ok(match self.follow(test, Request { unshrunk, ..request }, bar)? {
                Followed::Answered(response) => response,
                Followed::Died(..) => Response::of(report),
            })
        };
        let Response { report, is_newly_saved, .. } = remember(&witness, None)?;
        let news = format!("{}: {}", test.id.name, fault_news(&report.reason, is_newly_saved));
        process::tell(bar, &text::printable(&news));
        let shrunk =
            delete_steps(witness.clone(), MOST_SHRINKING_TRIES, |candidate| {
                match self.follow::<Result<Replay, String>>(
                    test,
                    self.asking(Task::Replay(candidate.to_vec())),
                    bar,
                ) {
                    Ok(Followed::Died(again, begun)) if again.status == ending.status => begun,
                    _ => None,
                }
            });
        remember(&shrunk, is_newly_saved.then_some(witness))
    }
}

fn finished_under_runner<'t>(test: &'t Test, ending: &Ending) -> Option<&'t OsString> {
    test.binary.launch.runner().filter(|_| ending.is_summed_up)
}

/// For a test that left no result.
fn suspect_runner(test: &Test, ending: &Ending) -> Result<()> {
    let Some(runner) = finished_under_runner(test, ending) else { return Ok(()) };
    bail!(
        "{} ran to its end and left no result. Its runner, `{}`, must pass on the variable {REQUEST_VARIABLE}, and share this machine's files",
        test.id,
        runner.display()
    )
}

fn fatal(sequence: &[String], ending: &Ending) -> String {
    format!(
        "{} ends the process ({}){}",
        text::sequence(sequence),
        ending.status,
        last_words(ending)
    )
}

fn last_words(ending: &Ending) -> String {
    if ending.output.is_empty() {
        String::new()
    } else {
        format!("; it said: {}", ending.output.join(" / "))
    }
}
