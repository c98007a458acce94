//! Runs a test with a journal of its steps: to replay a sequence, or to learn what killed its process.

use super::process::{self, Ending};
use super::{Session, Test};
use anyhow::{Result, anyhow, bail};
use indicatif::ProgressBar;
use pac_engine::exec::fault_news;
use pac_engine::explore::shrink::delete_steps;
use pac_engine::model::variant_of;
use pac_engine::system::Journal;
use pac_engine::text;
use pac_runtime::__protocol::{
    FaultNote, FaultSort, REQUEST_VARIABLE, Replay, Request, Response, Task,
};
use serde::de::DeserializeOwned;
use std::ffi::OsString;

/// Each try at a shorter sequence costs a process.
const MOST_SHRINKING_TRIES: usize = 150;

/// The answer that a test gave to a task, or else how its process died.
pub enum TaskResult<T> {
    Answered(T),
    /// It holds the steps that had begun, if any sequence had.
    Died(Ending, Option<Vec<String>>),
}

impl<T> TaskResult<T> {
    pub fn answer(self) -> Option<T> {
        match self {
            Self::Answered(answer) => Some(answer),
            Self::Died(..) => None,
        }
    }
}

/// What is known of why a test's process died.
pub(super) enum Crash {
    Witnessed(FaultNote),
    /// No sequence repeats it. It comes with what to do next.
    Unexplained(FaultNote, &'static str),
}

impl Session<'_> {
    /// Starts the test for one task, which says what type its answer has.
    pub fn ask<T: DeserializeOwned>(
        &self,
        test: &Test,
        task: Task,
        bar: &ProgressBar,
    ) -> Result<TaskResult<T>> {
        self.run_with_journal(test, Request { task, ..self.request.clone() }, bar)
    }

    /// As [`Self::ask`], for a task with too many steps to note. `None` if the test left no answer.
    pub fn ask_plainly<T: DeserializeOwned>(
        &self,
        test: &Test,
        task: Task,
        bar: &ProgressBar,
    ) -> Result<Option<T>> {
        let folder = tempfile::tempdir_in(self.scratch.path())?;
        let request = Request { task, results: folder.path().to_owned(), ..self.request.clone() };
        process::spawn(test, &request, bar)?;
        process::answer(test, &request)
    }

    /// Starts the test in a process of its own, which notes each step before it takes it.
    pub(super) fn run_with_journal<T: DeserializeOwned>(
        &self,
        test: &Test,
        request: Request,
        bar: &ProgressBar,
    ) -> Result<TaskResult<T>> {
        let folder = tempfile::tempdir_in(self.scratch.path())?;
        let journal = folder.path().join("journal");
        let request = Request {
            results: folder.path().to_owned(),
            journal: Some(journal.clone()),
            ..request
        };
        let ending = process::spawn(test, &request, bar)?;
        Ok(match process::answer(test, &request)? {
            Some(answer) => TaskResult::Answered(answer),
            None => TaskResult::Died(ending, Journal::last_sequence(&journal)),
        })
    }

    /// Runs one sequence, and gives its replies. A crash is its fault, and no error.
    pub fn replay(&self, test: &Test, actions: &[String]) -> Result<Replay> {
        let task = Task::Replay(actions.to_vec());
        match self.ask::<Result<Replay, String>>(test, task, &ProgressBar::hidden())? {
            TaskResult::Answered(replay) => replay.map_err(|error| anyhow!(error)),
            // The replies died with the process, so ask again for the steps before the fatal one.
            TaskResult::Died(ending, Some(begun))
                if !begun.is_empty() && begun.len() <= actions.len() =>
            {
                let mut before = self.replay(test, &begun[..begun.len() - 1])?;
                before.replies.truncate(begun.len() - 1);
                let reason = fatal(&begun, &ending);
                let fault =
                    FaultNote::new(FaultSort::Crash, ending.status.to_string(), begun, reason);
                Ok(Replay { fault: Some(fault), ..before })
            }
            TaskResult::Died(ending, _) => {
                suspect_runner(test, &ending)?;
                bail!("{}", fatal(&[], &ending))
            }
        }
    }

    /// Adds a sequence to the test's `.faults` file, and says whether that went well.
    pub fn remember(&self, test: &Test, witness: &[String], bar: &ProgressBar) -> Result<bool> {
        Ok(self.ask(test, Task::Remember(witness.to_vec()), bar)?.answer() == Some(true))
    }

    /// The witnesses in the test's `.faults` file, known or not.
    pub fn saved_faults(&self, test: &Test) -> Result<Vec<Vec<String>>> {
        match self.ask::<Result<_, String>>(test, Task::SavedFaults, &ProgressBar::hidden())? {
            TaskResult::Answered(saved) => saved.map_err(|error| anyhow!(error)),
            TaskResult::Died(ending, _) => bail!("{}", fatal(&[], &ending)),
        }
    }

    /// The fault of a test whose process left no result for `request`. Run again with the same seed,
    /// it dies again.
    pub(super) fn post_mortem(
        &self,
        test: &Test,
        request: &Request,
        ending: &Ending,
        bar: &ProgressBar,
    ) -> Result<Crash> {
        let again = self.run_with_journal::<Response>(test, request.clone(), bar)?;
        let TaskResult::Died(_, Some(witness)) = again else {
            if let TaskResult::Died(..) = again {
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
            return Ok(Crash::Unexplained(FaultNote { reason, ..crash(&[], ending) }, next_step));
        };
        self.shrink_crash(test, request, witness, ending, bar)
    }

    /// Saves and tells the `witness` of a crash, and then makes it shorter.
    pub(super) fn shrink_crash(
        &self,
        test: &Test,
        request: &Request,
        witness: Vec<String>,
        ending: &Ending,
        bar: &ProgressBar,
    ) -> Result<Crash> {
        // In a stretch of fuzzing, another copy of the test may be to blame. `fuzz` saves what holds up alone.
        if request.fuzzing.as_ref().is_none_or(|it| it.time.is_none()) {
            let is_saved = self.remember(test, &witness, bar)?;
            let news = fault_news(&fatal(&witness, ending), &witness, is_saved);
            process::tell(bar, &text::printable(&format!("{}: {news}", test.id.name)));
        }
        let retry = |candidate: &[String]| {
            let task = Task::Replay(candidate.to_vec());
            match self.ask::<Result<Replay, String>>(test, task, bar) {
                Ok(TaskResult::Died(again, begun)) if again.status == ending.status => begun,
                _ => None,
            }
        };
        let simpler = |action: &String| -> Result<_> {
            let answer = self.ask::<Vec<String>>(test, Task::Simplify(action.clone()), bar)?;
            Ok(answer.answer().unwrap_or_default().into_iter())
        };
        let mut shrunk = delete_steps(witness, MOST_SHRINKING_TRIES, retry);
        let mut tries = 0..MOST_SHRINKING_TRIES;
        // A second crash in one kind of action keeps its own arguments, which tell the next run what else to skip.
        let is_second =
            request.restart.earlier.iter().any(|it| last_kind(&it.witness) == last_kind(&shrunk));
        for step in (0..shrunk.len().saturating_sub(is_second.into())).rev() {
            let mut actions = simpler(&shrunk[step])?;
            while let Some(action) = actions.next().filter(|_| tries.next().is_some()) {
                let mut candidate = shrunk.clone();
                candidate[step] = action;
                if retry(&candidate).as_ref() == Some(&candidate) {
                    (actions, shrunk) = (simpler(&candidate[step])?, candidate);
                }
            }
        }
        Ok(Crash::Witnessed(crash(&shrunk, ending)))
    }
}

fn last_kind(witness: &[String]) -> Option<&str> {
    witness.last().map(|it| variant_of(it))
}

fn crash(witness: &[String], ending: &Ending) -> FaultNote {
    FaultNote::new(
        FaultSort::Crash,
        crash_message(ending),
        witness.to_vec(),
        fatal(witness, ending),
    )
}

fn finished_under_runner<'t>(test: &'t Test, ending: &Ending) -> Option<&'t OsString> {
    test.binary.launch.runner().filter(|_| ending.output.is_summed_up)
}

/// Fails if a test that left no result ran to its end under a runner, which is then to blame.
fn suspect_runner(test: &Test, ending: &Ending) -> Result<()> {
    let Some(runner) = finished_under_runner(test, ending) else { return Ok(()) };
    bail!(
        "{} ran to its end and left no result. Its runner, `{}`, must pass on the variable {REQUEST_VARIABLE}, and share this machine's files",
        test.id,
        runner.display()
    )
}

/// The sentence that blames `sequence` for the end of the process.
fn fatal(sequence: &[String], ending: &Ending) -> String {
    format!("{} {}", text::sequence(sequence), crash_message(ending))
}

fn crash_message(ending: &Ending) -> String {
    format!("ends the process ({}){}", ending.status, last_words(ending))
}

fn last_words(ending: &Ending) -> String {
    let lines = &ending.output.last_lines;
    if lines.is_empty() { String::new() } else { format!("; it said: {}", lines.join(" / ")) }
}
