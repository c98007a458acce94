//! Learns from cargo how a test binary must be started.
//!
//! Cargo gives a test its working directory, its environment and its library path. To get exactly
//! those, we name ourselves as cargo's runner, and note what we were started with. Each test can
//! then have a process of its own, so that a crash takes no other test with it.
//!
//! An environment holds secrets, so the notes come back through cargo's standard output, and are
//! never on disk.

use crate::cargo::{self, CargoFlags, Config, TestRunner};
use crate::interrupt::{self, Interruptible};
use crate::terminal;
use anyhow::{Context, Result};
use pac_runtime::__protocol as protocol;
use pac_runtime::__protocol::RemoteCommand;
use serde::{Deserialize, Serialize};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The variables that say where a package is.
pub const PLACES: [&str; 3] = ["CARGO_MANIFEST_DIR", "CARGO_MANIFEST_PATH", "PWD"];
const RUNNER_ARGUMENT: &str = "__note-launch";
/// Starts a note's line, which sets it apart from whatever a wrapper around cargo prints.
const NOTE_PREFIX: &str = "pac-launch ";

/// The folder and the environment that cargo gave one test binary.
#[derive(Clone, Serialize, Deserialize)]
struct Environment {
    executable_name: OsString,
    directory: OsString,
    environment: Vec<(OsString, OsString)>,
}

/// `Some` if cargo started this process as its runner.
pub fn as_runner() -> Option<Result<()>> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|first| first == RUNNER_ARGUMENT)?;
    let executable_name = Path::new(&arguments.next()?).file_name()?.to_owned();
    let note = || {
        let (directory, environment) = (env::current_dir()?.into(), env::vars_os().collect());
        let json = serde_json::to_string(&Environment { executable_name, directory, environment })?;
        terminal::emit(&format!("\n{NOTE_PREFIX}{json}"))
    };
    Some(note())
}

/// A link to `program` from `folder`, if its own path holds a space and links can be made.
fn without_spaces(program: PathBuf, folder: &Path) -> PathBuf {
    #[cfg(unix)]
    if program.to_string_lossy().contains(char::is_whitespace)
        && let link = folder.join("cargo-pac")
        && std::os::unix::fs::symlink(&program, &link).is_ok()
    {
        return link;
    }
    #[cfg(not(unix))]
    let _ = folder;
    program
}

/// How cargo starts each test binary of one build.
pub struct Launches {
    notes: Vec<Environment>,
    /// The target's, and then the host's.
    platforms: Vec<Platform>,
}

/// A target that tests are built for, and the user's runner for it, which may be empty.
struct Platform {
    triple: String,
    runner: Vec<OsString>,
}

impl Launches {
    /// Has cargo start each test binary that `flags` select, with this program as its runner.
    pub fn note(flags: &CargoFlags, folder: &Path) -> Result<Self> {
        let configured = Config::load()?;
        let mut platforms = Vec::new();
        for target in configured.targets(flags.target.as_deref())? {
            let triple = cargo::triple(&target).to_owned();
            platforms.push(Platform { triple, runner: configured.runner(&target)? });
        }

        let us = without_spaces(env::current_exe()?, folder).into_os_string();
        let mut cargo = cargo::test_command(flags, TestRunner::Cargo);
        for Platform { triple, .. } in &platforms {
            cargo::impose_runner(&mut cargo, triple, &[us.clone(), RUNNER_ARGUMENT.into()])?;
        }
        let output =
            cargo.arg("--quiet").read_output().context("cargo could not start the tests")?;
        let notes = output
            .lines()
            .filter_map(|line| line.strip_prefix(NOTE_PREFIX))
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()
            .context("could not learn how cargo starts the tests")?;
        Ok(Self { notes, platforms })
    }

    pub fn of(&self, executable: &Path) -> Result<Launch> {
        let is_its = |noted: &&Environment| executable.file_name() == Some(&noted.executable_name);
        let mut noted = self.notes.iter().rfind(is_its).cloned().with_context(|| {
            format!("cargo built {} but did not start it", executable.display())
        })?;
        let runners = self.platforms.iter().map(|it| cargo::runner_variable(&it.triple));
        let ours = Vec::from_iter(runners.chain([cargo::WRAPPER_VARIABLE.to_owned()]));
        noted.environment.retain(|(name, _)| !ours.iter().any(|it| name == it.as_str()));
        // Cargo puts what it builds for a named target in a folder of that name.
        let is_its = |it: &&Platform| executable.iter().any(|folder| *folder == *it.triple);
        let platform = self.platforms.iter().find(is_its).or(self.platforms.last());
        let runner = platform.map_or(&[][..], |it| &it.runner);
        Ok(Launch { words: [runner, &[executable.into()]].concat(), noted })
    }
}

/// All that it takes to start one test binary as cargo would.
pub struct Launch {
    words: Vec<OsString>,
    noted: Environment,
}

impl Launch {
    /// The user's own runner, such as an emulator, if there is one.
    pub fn runner(&self) -> Option<&OsString> {
        self.words.first().filter(|_| self.words.len() > 1)
    }

    /// How a test that was started as `today` can start this binary, with the file name of its own.
    pub fn as_remote_of(&self, today: &Launch) -> Result<(String, RemoteCommand)> {
        Ok((utf8(&today.noted.executable_name)?, self.remote(&today.noted.environment)?))
    }

    /// Starts an adequacy test that only answers sequences.
    pub fn as_answering(&self, test: &str) -> Result<RemoteCommand> {
        Ok(protocol::answering(test, self.remote(&Vec::from_iter(env::vars_os()))?))
    }

    /// The command for a process that has the `inherited` variables already.
    fn remote(&self, inherited: &[(OsString, OsString)]) -> Result<RemoteCommand> {
        let variables = (self.noted.environment.iter())
            .filter(|variable| !inherited.contains(variable))
            .map(|(name, value)| Ok((utf8(name)?, Some(utf8(value)?))));
        Ok(RemoteCommand {
            program: utf8(&self.words[0])?.into(),
            arguments: self.words[1..].iter().map(utf8).collect::<Result<_>>()?,
            directory: Some(utf8(&self.noted.directory)?.into()),
            variables: variables.collect::<Result<_>>()?,
        })
    }

    /// As if the package were where `moved` puts it, and cargo had been started without `unset`.
    pub fn relocate(&mut self, moved: impl Fn(&Path) -> PathBuf, unset: &[&str]) {
        let Environment { directory, environment, .. } = &mut self.noted;
        *directory = moved(Path::new(directory)).into();
        environment.retain(|(name, _)| !unset.iter().any(|it| name == it));
        for (_, value) in
            environment.iter_mut().filter(|it| PLACES.iter().any(|name| it.0 == *name))
        {
            *value = moved(Path::new(value)).into();
        }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).current_dir(&self.noted.directory).stdin(Stdio::null());
        command.envs(self.noted.environment.iter().map(|(name, value)| (name, value)));
        interrupt::mark(&mut command);
        command
    }
}

fn utf8(word: &OsString) -> Result<String> {
    word.to_str().map(str::to_owned).with_context(|| format!("{word:?} is not UTF-8"))
}
