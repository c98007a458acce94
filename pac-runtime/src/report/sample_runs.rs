//! What `cargo pac` needs to say in words what was learned. It has no say in a verdict.

use crate::model::{Model, Outcome};
use serde::{Deserialize, Serialize};

/// Executions, with their views, from which `cargo pac explain` describes the system.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SampleRuns {
    /// The path of the actions' type, for a driver in Rust.
    pub action_type: Option<String>,
    /// The source of the view's expression, or of each part of its tuple.
    pub view_names: Vec<String>,
    /// Each different action and view, for the walks to refer to.
    pub actions: Vec<String>,
    pub views: Vec<String>,
    pub walks: Vec<SampleRun>,
    /// In any execution, and not only in these.
    pub never_succeeded: Vec<String>,
    /// One of them ended in what would have been a fault.
    pub trouble: Option<Vec<String>>,
    /// The laws that are on offer, and that applied.
    pub offers: Vec<super::Offer>,
    /// The witness, step by step.
    pub witness: Vec<WitnessStep>,
    /// The part of a large system that closes. It knows nothing of the other actions.
    #[serde(default, with = "crate::store::model")]
    pub control_model: Option<Model>,
    /// A closed model that was learned, without the deeper checks, after a rule was broken.
    #[serde(default, with = "crate::store::model")]
    pub sketch: Option<Model>,
}

/// One execution. Its actions and views are places in the lists of [`SampleRuns`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SampleRun {
    pub actions: Vec<u32>,
    pub outcomes: Vec<Outcome>,
    /// Before each step, and after the last.
    pub views: Vec<Option<u32>>,
}

/// One step of a witness, as today's code answers it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WitnessStep {
    pub action: String,
    /// With its value. `None` for a step that got no reply.
    pub reply: Option<String>,
    /// After the step.
    pub view: Option<String>,
}
