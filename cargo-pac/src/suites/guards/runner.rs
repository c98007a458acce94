//! Runs a driver's sequences in the build that records, and reads back the calls that each makes.

use super::methods::{Methods, Step};
use crate::gate::TestId;
use crate::recording::{Log, Source, Subject, Trace};
use anyhow::{Context, Result, bail};
use pac_engine::options::Options;
use pac_engine::recorder::{DRIVER_VARIABLE, LOG_VARIABLE};
use pac_engine::system::{Answers, Trouble, Variation};
use pac_runtime::__protocol::RemoteDriver;
use pac_runtime::Reply;
use std::fs::File;
use std::path::PathBuf;
use std::slice;

/// Each hang or crash costs a timeout, or a new process.
const MOST_HANGS_AND_CRASHES: usize = 3;

/// A sequence of the driver's actions, by name.
pub type Actions = Vec<String>;

/// What the driver replied to one sequence, and the calls that it made.
#[derive(Default)]
pub struct Execution {
    pub replies: Vec<Reply>,
    pub traces: Vec<Trace<Step>>,
}

impl Execution {
    pub fn calls(&self) -> impl Iterator<Item = &Step> {
        self.traces.iter().flat_map(Trace::own)
    }

    /// What the action at this index returned, or else how it went.
    pub fn reply(&self, index: usize) -> String {
        self.replies.get(index).map(Reply::in_full).unwrap_or_default()
    }
}

/// A driver in another process, whose calls on its type are recorded.
pub struct Runner {
    pub methods: Methods,
    driver: Box<dyn Answers>,
    log: PathBuf,
    hangs_and_crashes: usize,
}

impl Runner {
    /// Runs the driver of `test` in the build that recorded the ordinary tests.
    pub fn start(Source { subject, recording }: &Source, test: &TestId) -> Result<Self> {
        let binary = recording.binary(&test.target).context("it has a harness of its own")?;
        let (mut command, log) =
            (binary.launch.as_answering(&test.name)?, recording.folder.join("driver"));
        let variables =
            [(LOG_VARIABLE, log.display().to_string()), (DRIVER_VARIABLE, "1".to_owned())];
        command.variables.extend(variables.map(|(name, value)| (name.to_owned(), Some(value))));
        Ok(Self::new(subject.clone(), RemoteDriver::new(command, &Options::default()), log))
    }

    /// `driver` appends its calls to `log`.
    pub(super) fn new(subject: Subject, driver: impl Answers + 'static, log: PathBuf) -> Self {
        Self { methods: Methods::new(subject), driver: Box::new(driver), log, hangs_and_crashes: 0 }
    }

    /// A sequence that ends in a fault gives an empty execution: it shows no behaviour to test for.
    pub fn run(&mut self, actions: &Actions) -> Result<Execution> {
        File::create(&self.log)?;
        let transcript =
            self.driver.transcribe(slice::from_ref(actions))?.pop().unwrap_or_default();
        if let Some(trouble @ (Trouble::Hang(_) | Trouble::Crash)) = &transcript.trouble {
            self.driver.restart(Variation::None);
            self.hangs_and_crashes += 1;
            if self.hangs_and_crashes == MOST_HANGS_AND_CRASHES {
                bail!("its walks keep ending in {}", trouble.describe());
            }
        }
        if transcript.trouble.is_some() {
            return Ok(Execution::default());
        }
        let log = Log::read(&self.log, &self.methods.subject)?;
        Ok(Execution { replies: transcript.replies, traces: self.methods.steps(&log.traces) })
    }

    /// Deletes as many of `actions` as it can, while their execution still passes `test`.
    pub fn shrink(
        &mut self,
        mut actions: Actions,
        test: impl Fn(&Methods, &Execution) -> bool,
    ) -> Result<Actions> {
        let mut width = actions.len();
        while width > 1 {
            width = width.div_ceil(2);
            for start in (0..actions.len()).step_by(width).rev() {
                let mut shorter = actions.clone();
                shorter.drain(start..actions.len().min(start + width));
                let execution = self.run(&shorter)?;
                if test(&self.methods, &execution) {
                    actions = shorter;
                }
            }
        }
        Ok(actions)
    }
}
