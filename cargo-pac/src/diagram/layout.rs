//! A layered layout, top down, after Sugiyama. Cards take the even rows. An edge takes a slot in
//! each row that it crosses and keeps its label in one of them, so nothing can overlap.

use super::slot::Slot;
use super::{order, place};

/// A width and a height, in pixels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

/// An edge between two different cards, and the room that its label needs.
pub struct Connector {
    pub from: usize,
    pub to: usize,
    pub label: Size,
}

/// The place of every card of a diagram, and the route of every edge.
pub struct Layout {
    /// The cards come first.
    pub slots: Vec<Slot>,
    /// For each edge its slots, top down, from card to card. The second holds the label.
    pub routes: Vec<Vec<usize>>,
    /// The top and bottom of each row.
    bands: Vec<(f64, f64)>,
    pub size: Size,
}

impl Layout {
    /// Each edge hangs from the earlier of its cards, which makes the graph acyclic.
    pub fn new(cards: &[Size], edges: &[Connector]) -> Self {
        let ends = |edge: &Connector| (edge.from.min(edge.to), edge.from.max(edge.to));
        let card = |size: &Size| Slot {
            left: size.width / 2.0,
            right: size.width / 2.0,
            height: size.height,
            is_card: true,
            ..Slot::default()
        };
        let mut slots: Vec<Slot> = cards.iter().map(card).collect();
        let mut sorted: Vec<_> = edges.iter().map(ends).collect();
        sorted.sort_unstable();
        for (upper, lower) in sorted {
            slots[lower].row = slots[lower].row.max(slots[upper].row + 2);
        }
        let routes = edges.iter().map(|edge| route(&mut slots, ends(edge), edge.label)).collect();
        let rows = order::rows(&slots);
        let width = place::across(&mut slots, &rows);
        let bands = place::down(&slots, &rows);
        let height = bands.last().map_or(0.0, |band| band.1);
        Self { slots, routes, bands, size: Size { width, height } }
    }

    pub fn band(&self, slot: usize) -> (f64, f64) {
        self.bands[self.slots[slot].row]
    }

    pub fn top(&self, slot: usize) -> f64 {
        let (top, bottom) = self.band(slot);
        (top + bottom - self.slots[slot].height) / 2.0
    }

    /// Where the edge through `next` meets `card`. Edges share a side in the order that they lie.
    pub fn port(&self, card: usize, next: usize) -> f64 {
        let slot = &self.slots[card];
        let side = if self.slots[next].row < slot.row { &slot.above } else { &slot.below };
        let before = side.iter().filter(|&&other| self.slots[other].x < self.slots[next].x).count();
        let pitch = ((2.0 * slot.left - 12.0) / side.len() as f64).min(22.0);
        slot.x + pitch * (before as f64 - (side.len() - 1) as f64 / 2.0)
    }
}

fn route(slots: &mut Vec<Slot>, (upper, lower): (usize, usize), label: Size) -> Vec<usize> {
    let mut route = vec![upper];
    for row in slots[upper].row + 1..slots[lower].row {
        let Size { width, height } = if route.len() == 1 { label } else { Size::default() };
        route.push(slots.len());
        slots.push(Slot { row, right: width, height, ..Slot::default() });
    }
    route.push(lower);
    for pair in route.windows(2) {
        slots[pair[0]].below.push(pair[1]);
        slots[pair[1]].above.push(pair[0]);
    }
    route
}
