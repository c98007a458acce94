//! The unit that the steps of the layout order and place.

/// A card, or a place that an edge passes through.
#[derive(Default)]
pub struct Slot {
    pub row: usize,
    /// The room that it needs on each side of `x`.
    pub left: f64,
    pub right: f64,
    pub height: f64,
    pub is_card: bool,
    pub above: Vec<usize>,
    pub below: Vec<usize>,
    pub x: f64,
}
