//! The same test in another process, perhaps of another build, which only answers sequences.
//!
//! Each question is a line of JSON on its input. Each answer is a marked line on its output, among
//! whatever libtest and the system print.

use crate::collections::CollectVec;
use crate::model::Reply;
use crate::options::Options;
use crate::system::{Answers, Transcript, Trouble, Variation};
use crate::{Error, message};
use pac_world::Scratch;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

/// Holds the name of the test that is to serve.
pub const REMOTE_VARIABLE: &str = "PAC_TWIN";
/// Holds its [`Conditions`].
const CONDITIONS_VARIABLE: &str = "PAC_TWIN_CONDITIONS";
const MARK: &str = "\u{1}pac twin ";

type Answer = Result<Vec<Transcript>, String>;

/// A [`Transcript`] on its way.
type Sent = (Vec<Reply>, Option<SentTrouble>);

#[derive(Serialize, Deserialize)]
struct SentTrouble(#[serde(with = "TroubleForm")] Trouble);

/// The JSON form of a [`Trouble`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "Trouble")]
enum TroubleForm {
    Panic(String),
    Hang(usize),
    Crash,
    NoSuchAction(String),
    Other(String),
}

/// The JSON form of a [`Variation`].
#[derive(Serialize, Deserialize)]
#[serde(remote = "Variation")]
enum VariationForm {
    None,
    Surroundings(u32),
    SameHashKeys(u32),
    Seed(u32),
}

/// The seed, the variation, and the witnesses to avoid.
#[derive(Serialize, Deserialize)]
struct Conditions(u64, #[serde(with = "VariationForm")] Variation, Vec<Vec<String>>);

/// How to start a [`RemoteDriver`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RemoteCommand {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub directory: Option<PathBuf>,
    /// `None` removes one.
    pub variables: BTreeMap<String, Option<String>>,
}

/// A test's driver in another process.
pub struct RemoteDriver {
    command: RemoteCommand,
    options: Options,
    variation: Variation,
    process: Option<Process>,
}

/// The other process, while it runs.
struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
    /// Its temporary folder. We remove it, since the process is killed.
    _temporary: Scratch,
}

impl RemoteDriver {
    /// It starts when it is first asked.
    pub fn new(command: RemoteCommand, options: &Options) -> Self {
        Self { command, options: options.clone(), variation: Variation::None, process: None }
    }

    fn start(&self) -> io::Result<Process> {
        let RemoteCommand { program, arguments, directory, variables } = &self.command;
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
        let Options { seed, avoided, scratch_parent, .. } = &self.options;
        command.env(
            CONDITIONS_VARIABLE,
            message::encode(&Conditions(*seed, self.variation, avoided.clone()))?,
        );
        let temporary = Scratch::new(scratch_parent.as_deref())?;
        command.envs(["TMPDIR", "TMP"].map(|name| (name, temporary.path())));
        let mut child = command.envs(self.variation.variables()).spawn()?;
        let output = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let mut process = Process { child, output, _temporary: temporary };
        // So that a test which is not there is never taken for a crash.
        let greeting =
            process.ask(&[]).map_err(|_| io::Error::other("it ended before it ran the test"))?;
        greeting.map(|_| process).map_err(io::Error::other)
    }
}

/// The remote driver's side: the options and the variation under which it is to run.
pub fn conditions(own: &Options) -> Option<(Options, Variation)> {
    let Conditions(seed, variation, avoided) =
        message::decode(std::env::var(CONDITIONS_VARIABLE).ok()?).ok()?;
    Some((Options { seed, avoided, ..own.clone() }, variation))
}

impl Answers for RemoteDriver {
    fn restart(&mut self, variation: Variation) {
        (self.process, self.variation) = (None, variation);
    }

    fn transcribe(&mut self, sequences: &[Vec<String>]) -> Result<Vec<Transcript>, Error> {
        let unusable = |cause: String| {
            Error::Driver(format!("{} can't answer: {cause}", self.command.program.display()))
        };
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start().map_err(|error| unusable(error.to_string()))?,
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
            if transcripts.last().is_none_or(|last| !last.ends_batch()) {
                transcripts.extend(self.transcribe(sequence)?);
            }
        }
        Ok(transcripts)
    }
}

impl Process {
    fn ask(&mut self, sequences: &[Vec<String>]) -> io::Result<Answer> {
        let input = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all((message::encode(&sequences)? + "\n").as_bytes())?;
        for line in (&mut self.output).split(b'\n') {
            if let Some(answer) = line?.strip_prefix(MARK.as_bytes()) {
                let sent: Result<Vec<Sent>, String> = message::decode(answer)?;
                let received = |(replies, trouble): Sent| Transcript {
                    replies,
                    trouble: trouble.map(|it| it.0),
                };
                return Ok(sent.map(|all| all.into_iter().map(received).collect_vec()));
            }
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The remote driver's side, until its input ends.
pub fn serve(mut answer: impl FnMut(&[Vec<String>]) -> Answer) -> io::Result<()> {
    let sent = |it: Transcript| -> Sent { (it.replies, it.trouble.map(SentTrouble)) };
    for line in io::stdin().lines() {
        let answer = answer(&message::decode::<Vec<_>>(line?)?);
        let answer = message::encode(&answer.map(|all| all.into_iter().map(sent).collect_vec()))?;
        // One write, so that no other thread's output comes between.
        io::stdout().write_all(format!("\n{MARK}{answer}\n").as_bytes())?;
    }
    Ok(())
}
