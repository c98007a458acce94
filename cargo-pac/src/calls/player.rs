//! Runs a driver's sequences in the build that records, and reads back the calls that each makes.

use super::traces::{Call, Subject, Trace, Tracer};
use anyhow::{Result, bail};
use pac_engine::system::{Answers, Trouble, Variation};
use pac_runtime::__tooling::record::read_log;
use pac_runtime::Reply;
use std::fs::File;
use std::path::PathBuf;
use std::slice;

/// Each costs a timeout, or a new process.
const MOST_HANGS_AND_CRASHES: usize = 3;

pub type Actions = Vec<String>;

#[derive(Default)]
pub struct Played {
    pub replies: Vec<Reply>,
    pub traces: Vec<Trace>,
}

impl Played {
    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.traces.iter().flat_map(Trace::own)
    }

    /// What the step returned, or else how it went.
    pub fn said(&self, step: usize) -> String {
        self.replies.get(step).map(Reply::in_full).unwrap_or_default()
    }
}

pub struct Player {
    pub subject: Subject,
    driver: Box<dyn Answers>,
    log: PathBuf,
    hangs_and_crashes: usize,
}

impl Player {
    /// `driver` appends its calls to `log`.
    pub fn new(subject: Subject, driver: impl Answers + 'static, log: PathBuf) -> Self {
        Self { subject, driver: Box::new(driver), log, hangs_and_crashes: 0 }
    }

    /// A sequence that ends in a fault gives nothing, since what it shows is no behaviour to test for.
    pub fn play(&mut self, actions: &Actions) -> Result<Played> {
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
            return Ok(Played::default());
        }
        let mut tracer = Tracer::new(&mut self.subject);
        read_log(&self.log, &mut |event| tracer.hear(event))?;
        Ok(Played { replies: transcript.replies, traces: tracer.finish().traces })
    }

    /// Few of `actions` that still pass `test`, as the whole does.
    pub fn shrink(
        &mut self,
        mut actions: Actions,
        test: impl Fn(&Subject, &Played) -> bool,
    ) -> Result<Actions> {
        let mut width = actions.len();
        while width > 1 {
            width = width.div_ceil(2);
            for start in (0..actions.len()).step_by(width).rev() {
                let mut shorter = actions.clone();
                shorter.drain(start..actions.len().min(start + width));
                let played = self.play(&shorter)?;
                if test(&self.subject, &played) {
                    actions = shorter;
                }
            }
        }
        Ok(actions)
    }
}
