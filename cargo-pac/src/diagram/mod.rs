//! A model as a picture: choose what to show, lay it out in layers, write SVG.

mod arrows;
mod bundle;
mod captions;
mod draw;
mod layout;
mod markup;
mod order;
mod place;
mod scene;
mod slot;
#[cfg(test)]
mod tests;

pub use bundle::Marks;
pub use markup::escape;

use pac_engine::model::Model;

/// The rules that a page needs, once, for all its [`inline_svg`] diagrams.
pub const STYLE: &str = include_str!("style.css");

/// A whole SVG file.
pub fn svg(model: &Model) -> String {
    draw::draw(&scene::Scene::new(model, &Marks::default()), &format!("<style>{STYLE}</style>"))
}

/// An `<svg>` element for a page that holds [`STYLE`].
pub fn inline_svg(model: &Model, marks: &Marks) -> String {
    draw::draw(&scene::Scene::new(model, marks), "")
}
