//! What `cargo pac assess` is pointed at: a machine in a file, or a program.

use super::options::duration;
use crate::formats::dot;
use anyhow::{Result, bail};
use pac_engine::text;
use pac_runtime::__tooling::{OutcomesOnly, Plan, Simulation};
use pac_runtime::{Adequacy, Program};
use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// The flags that say which system `assess` is to run.
#[derive(clap::Args)]
pub struct SystemFlags {
    /// A machine in a DOT file; it is only ever executed, never inspected
    #[arg(long, value_name = "FILE.dot", conflicts_with_all = ["actions", "action", "start_timeout", "command"])]
    model: Option<PathBuf>,

    /// The program's actions
    #[arg(long, value_name = "A,B,C", value_delimiter = ',')]
    actions: Vec<String>,

    /// One more action, taken as it is, commas too; may be repeated
    #[arg(long, value_name = "NAME")]
    action: Vec<String>,

    /// What the model must predict
    #[arg(long, value_enum, default_value = "outputs")]
    observe: Observe,

    /// How long the program may take to answer its first reset [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    start_timeout: Option<Duration>,

    /// A program and its arguments; it answers one JSON object a line
    #[arg(last = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

/// How much of each reply the model must predict.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Observe {
    /// Each step's outcome and its output
    Outputs,
    /// Only whether a step was ok, refused or skipped
    Outcomes,
}

impl SystemFlags {
    pub fn plan(&self) -> Result<Plan> {
        let stem =
            |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut plan = match (&self.model, self.command.split_first()) {
            (Some(path), _) => {
                Plan { name: stem(path), ..Plan::new(Simulation::new(dot::read(path)?)) }
            }
            (None, Some((path, arguments))) => {
                let mut program = Program::new(path).args(arguments);
                if let Some(timeout) = self.start_timeout {
                    program = program.start_timeout(timeout);
                }
                // `python3 door.py` is better known as `door`.
                let name = self.program_files().next().unwrap_or_else(|| path.into());
                Adequacy::program(program, self.names()?).name(stem(&name)).plan
            }
            (None, None) => {
                bail!(
                    "say what to assess: `--model FILE.dot`, or `--actions A,B,C -- PROGRAM ARGS…`"
                )
            }
        };
        if self.observe == Observe::Outcomes {
            plan.source = Arc::new(OutcomesOnly(plan.source));
        }
        Ok(plan)
    }

    /// The words of the program's command line that name files, the arguments first.
    fn program_files(&self) -> impl Iterator<Item = PathBuf> {
        let words = self.command.iter().skip(1).chain(self.command.first());
        words.map(PathBuf::from).filter(|path| path.is_file())
    }

    /// The files that the system is known to be made of, or to be given.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let flag_values = (self.command.iter().skip(1))
            .filter_map(|word| Some(PathBuf::from(word.to_str()?.split_once('=')?.1)));
        let folders: Vec<_> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let on_path = (self.command.first()).and_then(|name| {
            folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file())
        });
        let more = flag_values.filter(|path| path.is_file()).chain(on_path);
        self.program_files().chain(more).chain(self.model.clone())
    }

    /// Text that changes when the system is known to have: its command line, and its code. Other
    /// files that it names may be logs or databases, which change on every run.
    pub fn identity(&self) -> String {
        const SCRIPTS: [&str; 9] = ["py", "js", "mjs", "ts", "rb", "sh", "pl", "lua", "jar"];
        let is_code = |path: &PathBuf| {
            self.command.first().is_some_and(|program| path == program)
                || path
                    .extension()
                    .is_some_and(|extension| SCRIPTS.iter().any(|script| extension == *script))
        };
        let hash = |path: PathBuf| {
            std::fs::read(path)
                .map(|bytes| text::stable_hash(&bytes.escape_ascii().to_string()))
                .ok()
        };
        let code: Vec<_> =
            self.program_files().filter(is_code).chain(self.model.clone()).map(hash).collect();
        format!("{:?} {:?} {code:?}", self.command, self.observe)
    }

    fn names(&self) -> Result<Vec<&str>> {
        let listed = self.actions.iter().map(|name| name.trim());
        let names: Vec<&str> = listed.chain(self.action.iter().map(String::as_str)).collect();
        if names.is_empty() {
            bail!("name the program's actions, with `--actions A,B,C`");
        }
        if names.contains(&"") {
            bail!("an action has no name; is there a stray comma in `--actions`?");
        }
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(**name)) {
            bail!("the action `{}` is named twice", text::printable(name));
        }
        Ok(names)
    }
}
