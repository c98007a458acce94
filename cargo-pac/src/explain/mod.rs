//! Says in words what a run learned, from its model and from the walks that the test sent along.

mod clauses;
mod conditions;
mod facts;
mod graph;
mod observations;
mod oddities;
mod offers;
mod sentences;
mod states;

use graph::StepGraph;
use observations::Observations;
use pac_engine::model::Model;
use pac_runtime::__protocol::{Offer, WitnessStep, stored_model};
use pac_runtime::Report;
use serde::{Deserialize, Serialize};

/// What one run learned, in words. `cargo pac explain` and the HTML page show it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Explanation {
    pub oddities: Vec<String>,
    /// By state of the model.
    pub states: Vec<String>,
    /// When each action succeeds.
    pub actions: Vec<String>,
    /// Rules that hold, as the attribute or `--rule` takes them.
    pub offers: Vec<String>,
    /// The laws that the attribute has as an `offer`.
    pub laws: Vec<Offer>,
    /// The random walks that guards and offers rest on, where there is no closed model.
    pub walks: usize,
    /// The driver is not in Rust.
    pub is_program: bool,
    pub has_view: bool,
    pub witness: Vec<WitnessStep>,
    /// The model that all this is about, if the result has none.
    #[serde(skip_serializing_if = "Option::is_none", with = "stored_model")]
    pub sketch: Option<Model>,
}

/// Takes the sample runs out of `report`.
pub fn explain(report: &mut Report) -> Explanation {
    let sample_runs = report.details.sample_runs.take().unwrap_or_default();
    let details = &report.details;
    let is_closed = details.reach.as_ref().is_some_and(|reach| reach.closed);
    let model = details.model.as_ref().filter(|_| is_closed).or(sample_runs.sketch.as_ref());
    let (walks, action_type) =
        (Observations::new(&sample_runs), sample_runs.action_type.as_deref());
    let mut graph = model.map_or_else(
        || StepGraph::of_walks(&walks, action_type),
        |it| StepGraph::of_model(it, action_type),
    );
    // What lies past `max_len` may be a way out of a trap, or break a rule.
    graph.is_whole &= details.reach.as_ref().is_none_or(|reach| reach.max_len.is_none());
    let states = model.map_or(Vec::new(), |model| states::names(model, &walks));
    let mut offers = offers::find(&graph);
    offers.retain(|offer| details.rules.iter().all(|own| own.rule != *offer));
    Explanation {
        oddities: oddities::find(&graph, model, &walks),
        actions: match model {
            Some(model) => sentences::of_model(model, &states, &walks),
            None => sentences::of_walks(&walks),
        },
        walks: if model.is_some() { 0 } else { sample_runs.walks.len() },
        is_program: action_type.is_none(),
        has_view: !sample_runs.views.is_empty(),
        states,
        offers,
        laws: sample_runs.offers,
        witness: sample_runs.witness,
        sketch: sample_runs.sketch,
    }
}
