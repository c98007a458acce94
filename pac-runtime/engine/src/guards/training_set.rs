//! The walks that guards are learned from.

use crate::model::{Case, Kinds, Label, Machine};
use std::sync::Arc;

/// A walk, of which the steps from `from` on were drawn at random.
pub struct Walk {
    pub case: Case,
    pub from: usize,
}

/// The walks to learn guards from, with what exploration has found out about the system.
pub struct TrainingSet<'l> {
    pub walks: &'l [Walk],
    pub kinds: Arc<Kinds>,
    /// By action: its steps are to be predicted.
    pub is_scored: &'l [bool],
    /// By kind: it seldom succeeds, so a success says where the system is.
    pub is_picky: &'l [bool],
    pub control_model: &'l Machine,
    /// As much of the whole system as was learned before closing was given up.
    pub partial: &'l Machine,
    /// About how many steps to learn from, over all kinds. All the work of learning follows this.
    pub steps: usize,
    /// The walks are not drawn as those to predict are. They have other arguments, and may be far longer.
    pub is_foreign: bool,
    /// How many kinds are learned at once. The guards are the same for any number.
    pub cores: usize,
}

impl TrainingSet<'_> {
    pub const USUAL_STEPS: usize = 24_000;
}

/// A reply class, with the steps of one kind of action that got it.
pub(super) type ClassRows = (Label, Vec<Row>);

/// A step to learn from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Row {
    pub walk: usize,
    pub step: usize,
}
