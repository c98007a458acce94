//! A model as a picture: choose what to show, lay it out in layers, write SVG.

mod arrows;
mod captions;
mod draw;
mod layout;
mod markup;
mod order;
mod place;
mod scene;
#[cfg(test)]
mod tests;

pub use markup::escape;

use pac_engine::model::{Model, StateId, Symbol};
use std::collections::BTreeSet;

/// Of a larger model, this many states are drawn, those nearest the start.
pub const MOST_STATES: usize = 600;

/// The rules that a page needs, once, for all its [`inline_svg`] diagrams.
pub const STYLE: &str = include_str!("style.css");

/// What to colour, and what to call states.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// Sequences of action names. Each is followed from the start for as long as the model can.
    pub witnesses: Vec<Vec<String>>,
    pub untested_transitions: BTreeSet<(StateId, Symbol)>,
    pub untested_states: BTreeSet<StateId>,
    /// By state, if they have any.
    pub names: Vec<String>,
}

/// A whole SVG file.
pub fn svg(model: &Model, marks: &Marks) -> String {
    draw::draw(&scene::Scene::new(model, marks), &format!("<style>{STYLE}</style>"))
}

/// An `<svg>` element for a page that holds [`STYLE`].
pub fn inline_svg(model: &Model, marks: &Marks) -> String {
    draw::draw(&scene::Scene::new(model, marks), "")
}
