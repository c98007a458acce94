//! What a diagram shows: a card for each state, and each bundle of parallel transitions as an
//! arrow, as a line on its state's card, or not at all.

use super::arrows::{self, Tree};
use super::{MOST_STATES, Marks};
use pac_engine::model::{Model, Outcome, StateId, Symbol, Transition};
use std::collections::BTreeMap;

/// In the order of the lines on a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    Same,
    Other(StateId),
    /// The sequence is over, or rejected for good.
    Nowhere,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tint {
    /// The witnesses that pass here, by their place in [`Marks::witnesses`].
    pub witnesses: Vec<usize>,
    /// A witness ends here.
    pub is_last: bool,
    pub is_untested: bool,
}

/// Transitions that differ only in their action and output.
pub struct Bundle {
    pub from: StateId,
    pub to: Destination,
    /// Refused or skipped.
    pub fails: bool,
    pub symbols: Vec<Symbol>,
    pub tint: Tint,
}

pub struct Card {
    pub state: StateId,
    pub name: Option<String>,
    pub tint: Tint,
    pub lines: Vec<Bundle>,
}

pub struct Arrow {
    /// Places in [`Scene::cards`].
    pub from: usize,
    pub to: usize,
    pub bundle: Bundle,
}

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
        let tints = tints(model, marks);
        let mut cards = Vec::new();
        let mut bundles = Vec::new();
        for &state in tree.order.iter().take(MOST_STATES) {
            let is_untested = marks.untested_states.contains(&state);
            cards.push(Card {
                state,
                name: marks.names.get(state.index()).cloned(),
                tint: Tint { is_untested, ..Tint::default() },
                lines: vec![],
            });
            bundles.extend(bundles_from(model, state, sink, &tints));
        }
        let mut arrows = Vec::new();
        let targets = arrows::choose(&bundles, &tree, cards.len());
        for (bundle, target) in bundles.into_iter().zip(targets) {
            let from = tree.place(bundle.from);
            let other = if let Destination::Other(to) = bundle.to { tree.place(to) } else { from };
            for place in [from, other] {
                if let Some(card) = cards.get_mut(place) {
                    card.tint.witnesses.extend(&bundle.tint.witnesses);
                    card.tint.witnesses.sort_unstable();
                    card.tint.witnesses.dedup();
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

type Tints = BTreeMap<(StateId, Symbol), Tint>;

fn tints(model: &Model, marks: &Marks) -> Tints {
    let mut tints = Tints::new();
    for &transition in &marks.untested_transitions {
        tints.entry(transition).or_default().is_untested = true;
    }
    for (number, witness) in marks.witnesses.iter().enumerate() {
        let mut state = StateId::START;
        for (step, name) in witness.iter().enumerate() {
            let Some(symbol) = model.vocabulary.symbol(name) else { break };
            let tint = tints.entry((state, symbol)).or_default();
            if tint.witnesses.last() != Some(&number) {
                tint.witnesses.push(number);
            }
            tint.is_last |= step + 1 == witness.len();
            state = model.machine.step(state, symbol).target;
        }
    }
    tints
}

/// A failure that changes the state, as in a lockout, is behaviour and stays. Other failures are
/// folded away, unless they are marked.
fn bundles_from(model: &Model, from: StateId, sink: Option<StateId>, tints: &Tints) -> Vec<Bundle> {
    let mut groups: BTreeMap<(Destination, bool, Tint), Vec<Symbol>> = BTreeMap::new();
    for symbol in model.machine.symbols() {
        let step = model.machine.step(from, symbol);
        let tint = tints.get(&(from, symbol)).cloned().unwrap_or_default();
        let to = match step.target {
            target if target == from => Destination::Same,
            target if target == StateId::DEAD || Some(target) == sink => Destination::Nowhere,
            target => Destination::Other(target),
        };
        let fails = model.machine.outcome(step, sink) != Some(Outcome::Ok);
        let is_dull = step == Transition::UNKNOWN || fails && !matches!(to, Destination::Other(_));
        if !is_dull || tint != Tint::default() {
            groups.entry((to, fails, tint)).or_default().push(symbol);
        }
    }
    let bundle = |((to, fails, tint), symbols)| Bundle { from, to, fails, symbols, tint };
    groups.into_iter().map(bundle).collect()
}
