//! Behaviour kept in a committed file, and compared with what the system does now.
//!
//! It has two parts, and either may be missing. An automaton holds outcomes and outputs, where the
//! model closed. Pins hold the answers to fixed walks, values included, and need no model.
//!
//! The `README.md` beside this file has the method.

mod automaton;
mod file;
mod pins;
mod pool;

pub use automaton::Automaton;
pub(crate) use pins::Findings;
pub use pins::Pins;
pub use pool::Pool;

use crate::exec::Executor;
use crate::model::{Form, Model};
use crate::options::{Learner, Options, Sampler};
use crate::report::Difference;
use crate::values::Aspect;

/// The version of the compiler that built this test.
pub const RUSTC: &str = env!("PAC_RUSTC");

/// The contents of a snapshot file.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    pub version: Version,
    /// The version of the compiler under which it was last written. Older formats do not say.
    pub rustc: Option<String>,
    pub form: Form,
    /// The `max_len` under which it was taken.
    pub depth: Option<usize>,
    /// The search that chose its sequences.
    pub search: Search,
    /// The search of the code as it was last accepted. It is never the greater of the two.
    pub last_search: Search,
    pub actions: Pool,
    pub automaton: Option<Automaton>,
    pub pins: Option<Pins>,
    /// Its text has a secret of this environment, as only one before version 3 can.
    pub holds_secret: bool,
}

/// The version of a snapshot's format. Older files are compared as they were when they were
/// written.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Version {
    /// It has only an automaton.
    First,
    /// Each walk has one digest, and the order of what is in braces never counts.
    Second,
    /// Each kind of action has lines of its own.
    Third,
}

impl Version {
    pub const LATEST: Self = Self::Third;
}

/// How hard a run searches, from the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Search {
    /// It has a `budget`, `--time` or another `sampler`. The file has no number, since `--time` gives another on each machine.
    Limited,
    /// It has `learner = active`.
    Active,
    #[default]
    Full,
}

impl Search {
    pub(crate) fn of(executor: &Executor) -> Self {
        let Options { budget, time, sampler, learner, .. } = executor.options;
        let is_limited = budget.is_some() || time.is_some() || *sampler != Sampler::Steered;
        match learner {
            // Listed actions are never rechecked, and their checks are made outside the budget.
            _ if is_limited && executor.drawn.is_some() => Self::Limited,
            Learner::Active => Self::Active,
            _ => Self::Full,
        }
    }

    /// Its word in a file.
    fn name(self) -> &'static str {
        match self {
            Self::Limited => "limited",
            Self::Active => "active",
            Self::Full => "full",
        }
    }
}

/// How the system now differs from its snapshot.
#[derive(Default)]
pub struct Comparison {
    /// One for each distinct change.
    pub changes: Vec<Difference>,
    /// The automaton only inferred the old answers of its changes, so it may have been wrong all along.
    pub is_inferred: bool,
    pub has_changed_pins: bool,
    pub added: Vec<String>,
    /// Old and new names of actions that behave alike.
    pub renamed: Vec<(String, String)>,
    /// Sequences that differed only in what varies from run to run.
    pub unsteady: usize,
    /// The kinds that changed on one branch while an action was added on another. Nothing is pinned of
    /// their answers after that action.
    pub unpinned: Vec<String>,
    /// The file has a value where the system now gives a secret, as only one before version 3 can.
    pub holds_secret: bool,
}

impl Comparison {
    /// Adds the changes of the pins to those of the automaton, which has the shortest sequence to each new outcome.
    pub fn add_changed_pins(&mut self, mut changes: Vec<Difference>) {
        let is_told = |change: &Difference| {
            let has_told = |it: &Difference| {
                (it.variant(), &it.expected, &it.observed)
                    == (change.variant(), &change.expected, &change.observed)
            };
            change.aspect == Some(Aspect::Outcome) && !self.changes.is_empty()
                || self.changes.iter().any(has_told)
        };
        changes.retain(|it| !is_told(it));
        self.is_inferred &= changes.is_empty();
        self.changes.extend(changes);
    }
}

impl Snapshot {
    pub fn model(&self) -> Option<&Model> {
        self.automaton.as_ref().map(|automaton| &automaton.model)
    }
}
