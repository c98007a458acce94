//! The systems that are no Rust function: any program, through one JSON object a line on its standard input and
//! output, and a model that is played as if it were one.

mod connection;
mod group;
mod outcomes;
mod process;
#[cfg(feature = "__tooling")]
mod simulation;
mod wire;

pub use outcomes::OutcomesOnly;
#[cfg(feature = "__tooling")]
pub use simulation::Simulation;

use crate::collections::CollectVec;
use crate::model::{Form, Reply, Symbol};
use crate::system::breach::{FailedExit, Offence, Phase};
use crate::system::{Execution, Failure, Source, System, Watch};
use crate::{Adequacy, text};
use connection::Connection;
use pac_engine::sync::lock;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// A program to assess with [`Adequacy::program`]. No shell reads its
/// command line.
///
/// It reads and writes one JSON object a line, and flushes each. It answers `{"reset": true}` with
/// `{}`, and `{"action": "Open"}` with `{"outcome": "ok", "output": "optional text"}`. The outcome
/// is `ok`, `refused` or `skipped`.
#[derive(Clone, Debug)]
#[must_use]
#[warn(missing_docs)]
pub struct Program {
    path: OsString,
    arguments: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    directory: Option<PathBuf>,
    start_timeout: Duration,
    #[doc(hidden)]
    pub observes_outputs: bool,
}

#[warn(missing_docs)]
impl Program {
    /// A name without a directory is looked up in `PATH`.
    pub fn new(path: impl Into<OsString>) -> Self {
        Self {
            path: path.into(),
            arguments: Vec::new(),
            variables: Vec::new(),
            directory: None,
            start_timeout: Duration::from_secs(10),
            observes_outputs: true,
        }
    }

    /// Adds an argument.
    pub fn arg(self, argument: impl Into<OsString>) -> Self {
        self.args([argument])
    }

    /// Adds several arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// Sets an environment variable. The others are inherited.
    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Sets the working directory.
    pub fn current_dir(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = Some(directory.into());
        self
    }

    /// How long it may take to answer its first reset. The default is 10 seconds, and it always
    /// gets at least the test's `timeout`.
    pub fn start_timeout(mut self, timeout: Duration) -> Self {
        self.start_timeout = timeout;
        self
    }

    /// Learn the outcomes, and ignore the outputs.
    pub fn outcomes_only(mut self) -> Self {
        self.observes_outputs = false;
        self
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).envs(self.variables.iter().cloned());
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        command
    }

    fn unstartable(&self, error: &std::io::Error) -> Failure {
        let place = self.directory.as_ref().map(|path| format!(" in {}", path.display()));
        let path = text::list(&[self.path.to_string_lossy()], 1);
        Failure::Unusable(format!("could not start {path}{}: {error}", place.unwrap_or_default()))
    }
}

#[warn(missing_docs)]
impl Adequacy {
    /// Any program, through the line protocol of [`Program`]. Each of [`threads`](Self::threads)
    /// runs a copy. This needs the feature `programs`, which is on by default.
    ///
    /// ```no_run
    /// use pac_runtime::{Adequacy, Program};
    ///
    /// let door = Program::new("python3").arg("door.py");
    /// let report = Adequacy::program(door, ["Open", "Close"]).run()?;
    /// assert!(report.passed(), "{report}");
    /// # Ok::<(), pac_runtime::Error>(())
    /// ```
    pub fn program(program: Program, actions: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let observes_outputs = program.observes_outputs;
        let actions = actions.into_iter().map(Into::into).collect_vec();
        let source = ProgramSource { program, actions, failed_exit: Arc::default() };
        if observes_outputs {
            Self::of(source)
        } else {
            Self::of(OutcomesOnly(Arc::new(source) as Arc<dyn Source>))
        }
    }
}

/// Starts copies of a [`Program`].
struct ProgramSource {
    program: Program,
    actions: Vec<String>,
    failed_exit: Arc<Mutex<Option<FailedExit>>>,
}

impl Source for ProgramSource {
    fn form(&self) -> Form {
        Form::Steps
    }

    fn actions(&self) -> Vec<String> {
        self.actions.clone()
    }

    fn open(&self, watch: Arc<Watch>) -> Box<dyn System> {
        let requests = watch.setup.actions.iter().map(|name| wire::request(name)).collect_vec();
        let (program, failed_exit) = (self.program.clone(), Arc::clone(&self.failed_exit));
        Box::new(Instance { program, requests, watch, ready: None, failed_exit })
    }

    fn take_failed_exit(&self) -> Option<FailedExit> {
        lock(&self.failed_exit).take()
    }
}

/// One copy of the program. It is started when needed, and again after a failure.
struct Instance {
    program: Program,
    /// By action.
    requests: Vec<String>,
    watch: Arc<Watch>,
    /// Always in its initial state.
    ready: Option<Connection>,
    /// The first of any copy.
    failed_exit: Arc<Mutex<Option<FailedExit>>>,
}

impl Instance {
    fn ask<T>(
        &self,
        connection: &mut Connection,
        request: &str,
        read: fn(&[u8]) -> Result<T, Offence>,
    ) -> Result<T, Failure> {
        let answer = connection.ask(request).and_then(read);
        answer.map_err(|offence| self.watch.breach(offence))
    }

    fn start(&self) -> Result<Connection, Failure> {
        self.watch.enter(Phase::Starting(self.program.start_timeout));
        let mut connection = Connection::open(self.program.command())
            .map_err(|error| self.program.unstartable(&error))?;
        self.watch.adopt(connection.process());
        self.ask(&mut connection, wire::RESET, wire::first_reset)?;
        Ok(connection)
    }

    /// The reset comes last, so that a surplus line or a crash in cleaning up is laid to the
    /// sequence that caused it, and answers that are out of step are never learned.
    fn play(&mut self, word: &[Symbol], replies: &mut Vec<Reply>) -> Result<(), Failure> {
        let mut connection = self.ready.take().map_or_else(|| self.start(), Ok)?;
        self.watch.enter(Phase::Running);
        for (symbol, steps) in word.iter().zip(1..) {
            self.watch.begin_step(steps);
            let reply = self.ask(&mut connection, &self.requests[symbol.index()], wire::reply)?;
            let ends = self.watch.setup.ends_sequence(&reply);
            replies.push(reply.ending(ends));
            if ends {
                break;
            }
        }
        self.watch.enter(Phase::Resetting);
        self.ask(&mut connection, wire::RESET, wire::reset)?;
        self.ready = Some(connection);
        Ok(())
    }
}

impl System for Instance {
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        let mut replies = Vec::with_capacity(word.len());
        let failure = self.play(word, &mut replies).err();
        Execution { replies, failure, ..Execution::default() }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // An abandoned copy was killed by us.
        if let Some(failed) = self.ready.take().and_then(Connection::close)
            && !self.watch.is_abandoned()
        {
            lock(&self.failed_exit).get_or_insert(failed);
        }
    }
}
