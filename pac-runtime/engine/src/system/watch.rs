//! What a worker shares with the thread that watches it.

use super::breach::{Breach, Offence, Phase};
use super::setup::Setup;
use super::{Execution, Failure};
use crate::laws::Checking;
use crate::model::Symbol;
use crate::sync::lock;
use pac_world::World;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// What an execution gives beside its replies. Each takes time to format.
#[derive(Clone, Copy, Default)]
pub struct Wants {
    pub views: bool,
    /// No view is taken before this many steps have run.
    pub unviewed_steps: usize,
    pub values: bool,
    pub laws: Checking,
    /// Views and laws run the same code, and only now and then. So neither goes with this.
    pub coverage: bool,
}

impl Wants {
    /// Only the replies.
    pub const REPLIES: Self = Self {
        views: false,
        unviewed_steps: 0,
        values: false,
        laws: Checking::Nothing,
        coverage: false,
    };
    pub const COVERAGE: Self = Self { coverage: true, ..Self::REPLIES };
    pub const VIEWS: Self = Self { views: true, ..Self::REPLIES };
    pub const VALUES: Self = Self { values: true, ..Self::REPLIES };
    pub const ALL: Self = Self { views: true, ..Self::VALUES };
}

/// The program that a worker talks to, as the thread that waits for that worker needs it.
pub trait WatchedProcess: Send + Sync {
    /// `None` while it runs.
    fn status(&self) -> Option<ExitStatus>;
    fn kill(&self);
    /// Ends it, and gives the last lines of its standard error.
    fn last_words(&self) -> Vec<String>;
}

/// The state of one worker. The worker writes it, and the thread that waits for the worker reads it.
pub struct Watch {
    pub(super) finished: Mutex<Vec<Execution>>,
    steps_begun: AtomicUsize,
    phase: Mutex<Phase>,
    abandoned: AtomicBool,
    wants: Mutex<Wants>,
    pub setup: Arc<Setup>,
    world: World,
    process: Mutex<Option<Arc<dyn WatchedProcess>>>,
}

impl Watch {
    pub(super) fn new(setup: Arc<Setup>, world: World) -> Self {
        let (finished, steps_begun, phase, abandoned, wants, process) = Default::default();
        Self { finished, steps_begun, phase, abandoned, wants, setup, world, process }
    }

    /// The world in which the worker runs a driver.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// `steps` counts the one that is about to run.
    pub fn begin_step(&self, steps: usize) {
        self.steps_begun.store(steps, Relaxed);
        if let Some(journal) = &self.setup.journal {
            // Without the note, a crash is still a fault; it only lacks its witness.
            let _ = journal.begin_step(steps);
        }
    }

    pub(super) fn begin(&self, word: &[Symbol]) {
        self.steps_begun.store(0, Relaxed);
        if let Some(journal) = &self.setup.journal {
            let _ = journal.begin(word, |it| self.setup.name(it));
        }
    }

    pub(super) fn steps_begun(&self) -> usize {
        self.steps_begun.load(Relaxed)
    }

    pub(super) fn want(&self, wants: Wants) {
        *lock(&self.wants) = wants;
    }

    pub fn wants(&self) -> Wants {
        *lock(&self.wants)
    }

    pub fn enter(&self, phase: Phase) {
        *lock(&self.phase) = phase;
    }

    /// How long a program may take to start, if it is starting.
    pub(super) fn start_timeout(&self) -> Option<Duration> {
        match *lock(&self.phase) {
            Phase::Starting(timeout) => Some(timeout),
            Phase::Running | Phase::Resetting => None,
        }
    }

    /// Has `process` killed when the worker is abandoned.
    pub fn adopt(&self, process: Arc<dyn WatchedProcess>) {
        *lock(&self.process) = Some(process);
        if self.is_abandoned() {
            self.abandon();
        }
    }

    pub fn is_abandoned(&self) -> bool {
        self.abandoned.load(Relaxed)
    }

    /// A thread can't be killed, and is left to end with our process. A program can.
    pub(super) fn abandon(&self) {
        self.abandoned.store(true, Relaxed);
        if let Some(process) = &*lock(&self.process) {
            process.kill();
        }
        self.world.close();
    }

    /// Ends the program, and records where it was.
    pub fn breach(&self, offence: Offence) -> Failure {
        let (steps, phase) = (self.steps_begun.load(Relaxed), *lock(&self.phase));
        let process = lock(&self.process).clone();
        let log = process.map(|process| process.last_words()).unwrap_or_default();
        Failure::Breach {
            steps,
            breach: Box::new(Breach { offence, phase, log, is_elusive: false }),
        }
    }

    /// What it means that nothing has finished in this time.
    pub(super) fn silence(&self, waited: Duration) -> Failure {
        // A descendant can keep a dead program's output open.
        let status = lock(&self.process).as_ref().and_then(|process| process.status());
        let phase = *lock(&self.phase);
        match (status, phase) {
            (Some(status), _) => self.breach(Offence::Exit(status)),
            (None, Phase::Starting(_)) => self.breach(Offence::NeverReady(waited)),
            (None, _) => Failure::Hang {
                steps: self.steps_begun.load(Relaxed),
                in_reset: phase == Phase::Resetting,
            },
        }
    }
}
