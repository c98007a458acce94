//! Learns from cargo how a test binary must be started.
//!
//! Cargo gives a test its working directory, its environment and its library path. To get exactly
//! those, we name ourselves as cargo's runner, and note what we were started with. Each test can
//! then have a process of its own, so that a crash takes no other test with it.

use super::selection::CargoFlags;
use anyhow::{Context, Result, bail};
use cargo_config2::Config;
use pac_runtime::__private::text::stable_hash;
use serde::{Deserialize, Serialize};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const RUNNER_ARGUMENT: &str = "__note-launch";
const FOLDER_VARIABLE: &str = "PAC_LAUNCH_FOLDER";

#[derive(Serialize, Deserialize)]
struct Noted {
    directory: OsString,
    environment: Vec<(OsString, OsString)>,
}

fn note_path(folder: &Path, executable: &Path) -> PathBuf {
    let name = executable.file_name().unwrap_or_default().to_string_lossy();
    folder.join(format!("launch-{:016x}.json", stable_hash(&name)))
}

/// `Some` if cargo started this process as its runner.
pub fn as_runner() -> Option<Result<()>> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|first| first == RUNNER_ARGUMENT)?;
    let path = note_path(Path::new(&env::var_os(FOLDER_VARIABLE)?), Path::new(&arguments.next()?));
    let note = || {
        let noted =
            Noted { directory: env::current_dir()?.into(), environment: env::vars_os().collect() };
        Ok(std::fs::write(&path, serde_json::to_vec(&noted)?)?)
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
    folder: PathBuf,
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
        let output = cargo
            .env(FOLDER_VARIABLE, std::path::absolute(folder)?)
            .stdin(Stdio::null())
            .output()?;
        if !output.status.success() {
            bail!(
                "cargo could not start the tests:\n{}",
                String::from_utf8_lossy(&output.stderr).trim_end()
            );
        }
        Ok(Self { folder: folder.to_owned(), runner_variable, runner: runner.unwrap_or_default() })
    }

    pub fn of(&self, executable: &Path) -> Result<Launch> {
        let json = std::fs::read(note_path(&self.folder, executable)).with_context(|| {
            format!("cargo built {} but did not start it", executable.display())
        })?;
        let mut noted: Noted = serde_json::from_slice(&json)?;
        noted
            .environment
            .retain(|(name, _)| name != FOLDER_VARIABLE && *name != *self.runner_variable);
        Ok(Launch { words: [&self.runner[..], &[executable.into()]].concat(), noted })
    }
}

pub struct Launch {
    words: Vec<OsString>,
    noted: Noted,
}

impl Launch {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).current_dir(&self.noted.directory).stdin(Stdio::null());
        command.envs(self.noted.environment.iter().map(|(name, value)| (name, value)));
        command
    }
}
