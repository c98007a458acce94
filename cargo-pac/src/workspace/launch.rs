//! Learns from cargo how a test binary must be started.
//!
//! Cargo gives a test its working directory, its environment and its library path. To get exactly
//! those, we name ourselves as cargo's runner, and note what we were started with. Each test can
//! then have a process of its own, so that a crash takes no other test with it.
//!
//! An environment holds secrets, so the notes come back through cargo's standard output, and are
//! never on disk.

use super::selection::CargoFlags;
use crate::interrupt::{self, Interruptible};
use crate::terminal;
use anyhow::{Context, Result, bail};
use cargo_config2::Config;
use pac_runtime::__private::protocol::{self, Twin};
use pac_runtime::__private::twin::TwinCommand;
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

#[derive(Clone, Serialize, Deserialize)]
struct Noted {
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
        let json = serde_json::to_string(&Noted { executable_name, directory, environment })?;
        terminal::emit(&format!("\n{NOTE_PREFIX}{json}"))
    };
    Some(note())
}

/// A link to `program` from `folder`, if its own path holds a space and links can be made.
fn without_spaces(program: PathBuf, folder: &Path) -> PathBuf {
    #[cfg(unix)]
    if program.to_string_lossy().contains(char::is_whitespace)
        && let Ok(link) = std::path::absolute(folder.join("cargo-pac"))
        && std::os::unix::fs::symlink(&program, &link).is_ok()
    {
        return link;
    }
    #[cfg(not(unix))]
    let _ = folder;
    program
}

pub struct Launches {
    notes: Vec<Noted>,
    runner_variable: String,
    /// The user's own runner, such as an emulator, with its arguments.
    runner: Vec<OsString>,
}

impl Launches {
    pub fn note(flags: &CargoFlags, folder: &Path) -> Result<Self> {
        let config = Config::load().context("could not read cargo's configuration")?;
        let targets = config.build_target_for_config(flags.target.as_deref())?;
        let [target] = &targets[..] else {
            bail!("`build.target` names several targets; choose one with --target")
        };
        let runner =
            config.runner(target)?.map(|runner| [vec![runner.path.into()], runner.args].concat());
        let runner_variable = format!(
            "CARGO_TARGET_{}_RUNNER",
            target.triple().to_uppercase().replace(['-', '.'], "_")
        );

        let us = without_spaces(env::current_exe()?, folder).to_string_lossy().into_owned();
        let mut cargo = flags.command(&["test", "--quiet"], "--profile");
        if us.contains(char::is_whitespace) {
            // Cargo splits the variable at spaces. The variable is still better where it will do,
            // since `--config` can't replace a runner that is configured as a string.
            let value = serde_json::to_string(&[us.as_str(), RUNNER_ARGUMENT])?;
            cargo
                .arg("--config")
                .arg(format!("target.\"{}\".runner={value}", target.triple()))
                .env_remove(&runner_variable);
        } else {
            cargo.env(&runner_variable, format!("{us} {RUNNER_ARGUMENT}"));
        }
        let output = cargo.stdin(Stdio::null()).stderr(Stdio::piped()).capture()?;
        if !output.status.success() {
            bail!(
                "cargo could not start the tests:\n{}",
                String::from_utf8_lossy(&output.stderr).trim_end()
            );
        }
        let notes = String::from_utf8_lossy(&output.stdout)
            .lines()
            .filter_map(|line| line.strip_prefix(NOTE_PREFIX))
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()
            .context("could not learn how cargo starts the tests")?;
        Ok(Self { notes, runner_variable, runner: runner.unwrap_or_default() })
    }

    pub fn of(&self, executable: &Path) -> Result<Launch> {
        let is_its = |noted: &&Noted| executable.file_name() == Some(&noted.executable_name);
        let mut noted = self.notes.iter().rfind(is_its).cloned().with_context(|| {
            format!("cargo built {} but did not start it", executable.display())
        })?;
        noted.environment.retain(|(name, _)| *name != *self.runner_variable);
        Ok(Launch { words: [&self.runner[..], &[executable.into()]].concat(), noted })
    }
}

pub struct Launch {
    words: Vec<OsString>,
    noted: Noted,
}

impl Launch {
    /// How a test that was started as `today` says can start this binary.
    pub fn as_twin_of(&self, today: &Launch) -> Result<Twin> {
        let text = |word: &OsString| {
            word.to_str().map(str::to_owned).with_context(|| format!("{word:?} is not UTF-8"))
        };
        let variables = (self.noted.environment.iter())
            .filter(|variable| !today.noted.environment.contains(variable))
            .map(|(name, value)| Ok((text(name)?, text(value)?)));
        Ok(Twin {
            of: text(&today.noted.executable_name)?,
            program: text(&self.words[0])?.into(),
            arguments: self.words[1..].iter().map(text).collect::<Result<_>>()?,
            directory: text(&self.noted.directory)?.into(),
            variables: variables.collect::<Result<_>>()?,
        })
    }

    /// As if the package were where `moved` puts it, and cargo had been started without `unset`.
    pub fn relocate(&mut self, moved: impl Fn(&Path) -> PathBuf, unset: &[&str]) {
        let Noted { directory, environment, .. } = &mut self.noted;
        *directory = moved(Path::new(directory)).into();
        environment.retain(|(name, _)| !unset.iter().any(|it| name == it));
        for (_, value) in
            environment.iter_mut().filter(|it| PLACES.iter().any(|name| it.0 == *name))
        {
            *value = moved(Path::new(value)).into();
        }
    }

    /// Starts an adequacy test that only answers sequences.
    pub fn answering(&self, test: &str) -> TwinCommand {
        let text = |word: &OsString| Some(word.to_str()?.to_owned());
        let environment = self.noted.environment.iter();
        let command = TwinCommand {
            program: self.words[0].clone().into(),
            arguments: self.words[1..].iter().filter_map(text).collect(),
            directory: Some(self.noted.directory.clone().into()),
            variables: environment
                .filter_map(|it| Some((text(&it.0)?, Some(text(&it.1)?))))
                .collect(),
        };
        protocol::answering(test, command)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).current_dir(&self.noted.directory).stdin(Stdio::null());
        command.envs(self.noted.environment.iter().map(|(name, value)| (name, value)));
        interrupt::mark(&mut command);
        command
    }
}
