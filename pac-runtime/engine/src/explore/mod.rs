//! Chooses what to execute. However an explorer does that, the hold-out's bounds stay valid.
//!
//! The `README.md` beside this file has the method.

mod blind;
mod close;
mod data;
mod effort;
mod follow;
mod hunt;
mod recover;
pub mod shrink;
mod survey;
mod walks;

pub use blind::Blind;
pub use close::{Closer, Closure, Depth, Growth, Size, Stage};
pub use data::{Drawer, Walker};
pub use effort::Effort;
pub use follow::follow_view;
pub use hunt::{Hunter, varied_walks};
pub use recover::Rescuer;
pub use survey::{Survey, Surveyor};
pub use walks::{LONG_WALK, Walks};

use crate::holdout::{Exam, Look};
use crate::lab::{Halt, Lab};
use crate::model::Machine;

/// Each explorer decides how much to execute, and leaves in the budget what its exam will take.
pub trait Explorer {
    /// `delta` is what the exam may spend. Only a fault or an error halts: a limit is a finding.
    fn explore(&mut self, lab: &mut Lab, delta: f64) -> Result<Proposal, Halt>;

    /// Hears how its exam went, and says whether exploring further could do better.
    fn can_improve(&mut self, _: &Lab, _: &Look) -> bool {
        false
    }
}

pub struct Proposal {
    pub findings: Findings,
    /// `None` if there is nothing worth scoring.
    pub exam: Option<Exam>,
}

pub enum Findings {
    Hunted { is_finished: bool },
    Sampled(Sampled),
    Closure(Box<Closure>),
    Survey(Survey),
}

/// A model that was inferred from blind samples.
pub struct Sampled {
    pub machine: Machine,
    /// A rejecting sink included.
    pub proven_states: usize,
    pub has_too_many_outputs: bool,
}

/// Whether `result` is of work that got to its end. Running out of budget is no halt here.
fn finished(result: Result<(), Halt>) -> Result<bool, Halt> {
    match result {
        Ok(()) => Ok(true),
        Err(Halt::Budget) => Ok(false),
        Err(halt) => Err(halt),
    }
}
