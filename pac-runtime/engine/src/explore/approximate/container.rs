//! Tells a container from a protocol, before any model is learned.
//!
//! Random walks see little of a protocol, so its states must be found one by one. In a container they get
//! everywhere, and the same search would cost most of the run and find nothing.

use crate::collections::CollectVec;
use crate::exec::{Executor, SuccessRate};
use crate::model::{Kind, Word};

/// A system whose arguments are data, and most of whose kinds of action mostly succeed.
pub struct Container {
    /// The actions of each kind that takes data and is not rare. The control model leaves them out from
    /// the start, and so finds a protocol among the other actions at little cost.
    pub(super) data_actions: Vec<Word>,
}

impl Container {
    /// It goes by the random walks so far.
    pub fn recognise(executor: &Executor) -> Option<Self> {
        let (rates, drawn) = (executor.success_rates(), executor.drawn.as_ref()?);
        let is_container =
            executor.has_open_sample_values() && SuccessRate::suggest_container(&rates);
        let takes_data = |actions: &Word| {
            actions.iter().any(|&it| !drawn.shape.slots(drawn.datum(it)).is_empty())
        };
        let common = Kind::all(rates.len()).filter(|it| !rates[it.index()].is_rare());
        let actions = common.map(|kind| executor.kinds.actions(kind).to_vec());
        is_container.then(|| Self { data_actions: actions.filter(takes_data).collect_vec() })
    }
}
