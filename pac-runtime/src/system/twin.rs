//! The same test in another process, perhaps of another build, which only answers sequences.
//!
//! Each question is a line of JSON on its input. Each answer is a marked line on its output, among
//! whatever libtest and the system print.

use super::{Answers, Transcript, Trouble};
use crate::Error;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

/// Holds the name of the test that is to serve.
pub const TWIN_VARIABLE: &str = "PAC_TWIN";
const MARK: &str = "\u{1}pac twin ";

type Answer = Result<Vec<Transcript>, String>;

#[derive(Clone, Debug, Default)]
pub struct TwinCommand {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub directory: Option<PathBuf>,
    /// `None` removes one.
    pub variables: BTreeMap<String, Option<String>>,
}

pub struct Twin {
    command: TwinCommand,
    process: Option<Process>,
}

struct Process(Child, BufReader<ChildStdout>);

impl Twin {
    /// It starts when it is first asked.
    pub fn new(command: TwinCommand) -> Self {
        Self { command, process: None }
    }
}

impl Answers for Twin {
    fn restart(&mut self) {
        self.process = None;
    }

    fn transcribe(&mut self, sequences: &[Vec<String>]) -> Result<Vec<Transcript>, Error> {
        let unusable = |cause: String| {
            Error::Driver(format!("{} can't answer: {cause}", self.command.program.display()))
        };
        let mut process = match self.process.take() {
            Some(process) => process,
            None => Process::start(&self.command).map_err(|error| unusable(error.to_string()))?,
        };
        if let Ok(answer) = process.ask(sequences) {
            self.process = Some(process);
            return answer.map_err(unusable);
        }
        if sequences.len() < 2 {
            return Ok(vec![Transcript { replies: Vec::new(), trouble: Some(Trouble::Crash) }]);
        }
        // One of them took the process down.
        let mut transcripts: Vec<Transcript> = Vec::new();
        for sequence in sequences.chunks(1) {
            if transcripts.last().is_none_or(|last| last.trouble.is_none()) {
                transcripts.extend(self.transcribe(sequence)?);
            }
        }
        Ok(transcripts)
    }
}

impl Process {
    fn start(
        TwinCommand { program, arguments, directory, variables }: &TwinCommand,
    ) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        if let Some(directory) = directory {
            command.current_dir(directory);
        }
        for (name, value) in variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        let mut child = command.spawn()?;
        let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut process = Self(child, BufReader::new(output));
        // So that a test which is not there is never taken for a crash.
        let greeting =
            process.ask(&[]).map_err(|_| io::Error::other("it ended before it ran the test"))?;
        greeting.map(|_| process).map_err(io::Error::other)
    }

    fn ask(&mut self, sequences: &[Vec<String>]) -> io::Result<Answer> {
        let input = self.0.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all((serde_json::to_string(sequences)? + "\n").as_bytes())?;
        for line in (&mut self.1).split(b'\n') {
            if let Some(answer) = line?.strip_prefix(MARK.as_bytes()) {
                return Ok(serde_json::from_slice(answer)?);
            }
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The twin's side, until its input ends.
pub fn serve(mut answer: impl FnMut(&[Vec<String>]) -> Answer) -> io::Result<()> {
    for line in io::stdin().lines() {
        let answer = serde_json::to_string(&answer(&serde_json::from_str::<Vec<_>>(&line?)?))?;
        // One write, so that no other thread's output comes between.
        io::stdout().write_all(format!("\n{MARK}{answer}\n").as_bytes())?;
    }
    Ok(())
}
