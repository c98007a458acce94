//! What a diagram shows: a card for each state, and each bundle of parallel transitions as an
//! arrow, as a line on its state's card, or not at all.

use super::arrows::{self, Tree};
use super::bundle::{Bundle, Destination, Highlight, Marks, bundles_from, highlights};
use pac_engine::model::{Model, StateId};

/// Of a larger model, this many states are drawn, those nearest the start.
pub const MOST_STATES: usize = 600;

/// The box that stands for one state. It lists the transitions that get no arrow.
pub struct Card {
    pub state: StateId,
    pub name: Option<String>,
    pub highlight: Highlight,
    pub lines: Vec<Bundle>,
}

/// A bundle of transitions that is drawn as an arrow between two cards.
pub struct Arrow {
    /// Places in [`Scene::cards`].
    pub from: usize,
    pub to: usize,
    pub bundle: Bundle,
}

/// Everything that a diagram shows, before it is laid out.
pub struct Scene<'m> {
    pub model: &'m Model,
    /// Breadth-first from the start.
    pub cards: Vec<Card>,
    pub arrows: Vec<Arrow>,
    /// States past [`MOST_STATES`].
    pub left_out: usize,
}

impl<'m> Scene<'m> {
    pub fn new(model: &'m Model, marks: &Marks) -> Self {
        let machine = &model.machine;
        let sink = machine.implied_sink();
        let tree = Tree::new(machine, sink);
        let highlights = highlights(model, marks);
        let mut cards = Vec::new();
        let mut bundles = Vec::new();
        for &state in tree.order.iter().take(MOST_STATES) {
            let is_untested = marks.untested_states.contains(&state);
            cards.push(Card {
                state,
                name: marks.names.get(state.index()).cloned(),
                highlight: Highlight { is_untested, ..Highlight::default() },
                lines: vec![],
            });
            bundles.extend(bundles_from(model, state, sink, &highlights));
        }
        let mut arrows = Vec::new();
        let targets = arrows::choose(&bundles, &tree, cards.len());
        for (bundle, target) in bundles.into_iter().zip(targets) {
            let from = tree.place(bundle.from);
            let other = if let Destination::Other(to) = bundle.to { tree.place(to) } else { from };
            for place in [from, other] {
                if let Some(card) = cards.get_mut(place) {
                    card.highlight.witnesses.extend(&bundle.highlight.witnesses);
                    card.highlight.witnesses.sort_unstable();
                    card.highlight.witnesses.dedup();
                }
            }
            match target {
                Some(to) => arrows.push(Arrow { from, to, bundle }),
                None => cards[from].lines.push(bundle),
            }
        }
        Self { model, left_out: tree.order.len() - cards.len(), cards, arrows }
    }

    pub fn bundles(&self) -> impl Iterator<Item = &Bundle> {
        let lines = self.cards.iter().flat_map(|card| &card.lines);
        lines.chain(self.arrows.iter().map(|arrow| &arrow.bundle))
    }
}
