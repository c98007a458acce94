//! Running one sequence on the system under test, and surviving whatever it does.

mod action_table;
mod allowed;
mod avoidance;
pub mod breach;
mod checks;
mod constant;
mod driver;
mod experiment;
mod into_reply;
mod journal;
mod local;
mod pool;
mod repeats;
mod run;
mod setup;
mod stub;
mod transcript;
mod variation;
mod watch;

pub use allowed::{may_panic, may_panic_up_to, panics_as_documented};
pub use breach::{Breach, FailedExit, Phase};
pub use checks::{Line, When};
pub use constant::constant;
pub use driver::Driver;
pub use experiment::{Replica, constants, experiment, rerun};
pub use into_reply::IntoReply;
pub use journal::Journal;
pub use local::Local;
pub use pool::{Batch, Pool};
pub use repeats::times_before;
pub use run::Run;
pub use stub::Stub;
pub use transcript::{Answers, Transcript, Trouble};
pub use variation::Variation;
pub use watch::{Wants, Watch, WatchedProcess};

use crate::Error;
use crate::collections::Order;
use crate::coverage::Hit;
use crate::data::Shape;
use crate::laws::Checked;
use crate::model::Picked;
use crate::model::{Form, Reply, Symbol};
use crate::panics::{Panic, catch_panic};
use std::sync::Arc;

/// Makes copies of a system. Only this crosses threads, so a system need not be `Send`.
pub trait Source: Send + Sync {
    fn form(&self) -> Form;
    /// The names of its actions, in any order. That order may differ from call to call.
    fn actions(&self) -> Vec<String>;
    /// Makes the copy that the worker with this `watch` runs.
    fn open(&self, watch: Arc<Watch>) -> Box<dyn System>;
    /// What its actions may be, if their arguments are drawn. `actions` are then only samples.
    fn shape(&self) -> Option<Shape> {
        None
    }
    /// Whether its actions are a fixed list, though their arguments could be drawn.
    fn forgoes_drawing(&self) -> bool {
        false
    }
    fn may_give_values(&self) -> bool {
        false
    }
    /// Whether there is a way for the user to give it a view.
    fn can_be_viewed(&self) -> bool {
        false
    }
    /// The path of the Rust type of its actions.
    fn action_type(&self) -> Option<&'static str> {
        None
    }
    /// Says whether answers from an earlier run will do. Only a cache has any.
    fn allow_recall(&self, _is_allowed: bool) {}
    /// How a copy failed as it was shut down, if one did since the last call. Only a program can.
    fn take_failed_exit(&self) -> Option<FailedExit> {
        None
    }
}

/// The order in which the engine numbers actions, so that no result depends on how they are listed.
pub fn in_order_of_name(mut actions: Vec<String>) -> Vec<String> {
    actions.order();
    actions
}

/// The actions of `source` in order of name, and their shape if they are samples.
pub fn list_actions(source: &dyn Source) -> Result<(Vec<String>, Option<Shape>), Error> {
    let mut listed = (Vec::new(), None);
    catch_panic(&mut || listed = (in_order_of_name(source.actions()), source.shape())).map_err(
        |Panic { message, place, .. }| {
            Error::Driver(format!("listing the actions panicked at {place}: {message}"))
        },
    )?;
    Ok(listed)
}

/// Runs the user's code for a view or a law, and catches its panic. Only some executions run that code, so the
/// stubs and the world take no notice of it.
fn run_unobserved(work: &mut dyn FnMut()) -> Result<Option<Panic>, Panic> {
    stub::set_paused(true);
    let result = pac_world::unobserved(|| catch_panic(work));
    stub::set_paused(false);
    result
}

/// One copy of the system under test.
pub trait System {
    /// Runs `word` from the initial state.
    fn execute(&mut self, word: &[Symbol]) -> Execution;
}

/// What came of running one sequence.
#[derive(Clone, Debug, Default)]
pub struct Execution {
    /// One for each step that finished, or one for the whole sequence.
    pub replies: Vec<Reply>,
    pub return_types: crate::values::ReturnTypes,
    /// The arguments that the driver says it never varies.
    pub constant_arguments: Vec<&'static str>,
    /// Each with the number of steps up to it.
    pub panics: Vec<(usize, Panic)>,
    /// The laws of a state that applied.
    pub checks: Vec<Checked>,
    /// Each with the place of its step.
    pub picked: Vec<(usize, Picked)>,
    /// The last reply is for a step that was avoided, and not run.
    pub was_avoided: bool,
    /// If views were wanted, each with the number of steps before it.
    pub views: Vec<(usize, String)>,
    /// The regions of the code that it ran, if coverage was wanted.
    pub hits: Vec<Hit>,
    pub failure: Option<Failure>,
    /// A panic that the system caught itself, as an executor does for a spawned task.
    pub swallowed: Option<Panic>,
}

impl From<Failure> for Execution {
    fn from(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }
}

/// Why an execution has no replies to go by.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// No answer in time, after this many steps had begun.
    Hang {
        steps: usize,
        in_reset: bool,
    },
    /// A program died or broke the protocol, after this many steps had begun.
    Breach {
        steps: usize,
        breach: Box<Breach>,
    },
    /// A program or a worker could not be started.
    Unusable(String),
    NoSuchAction(String),
    /// The driver broke a rule.
    Misuse(String),
}
