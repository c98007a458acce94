//! Groups a state's transitions into bundles, each of which is drawn as one thing.

use pac_engine::model::{Model, Outcome, StateId, Symbol, Transition};
use std::collections::{BTreeMap, BTreeSet};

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

/// Where a transition leads. The variants are in the order of the lines on a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    Same,
    Other(StateId),
    /// The sequence is over, or rejected for good.
    Nowhere,
}

/// Why a state or a transition is drawn in colour, if it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Highlight {
    /// The witnesses that pass here, by their place in [`Marks::witnesses`].
    pub witnesses: Vec<usize>,
    /// A witness ends here.
    pub is_last: bool,
    pub is_untested: bool,
}

impl Highlight {
    pub fn is_marked(&self) -> bool {
        *self != Self::default()
    }
}

/// Transitions that differ only in their action and output.
pub struct Bundle {
    pub from: StateId,
    pub to: Destination,
    /// Refused or skipped.
    pub fails: bool,
    pub symbols: Vec<Symbol>,
    pub highlight: Highlight,
}

/// The highlight of each transition that has one.
type Highlights = BTreeMap<(StateId, Symbol), Highlight>;

pub fn highlights(model: &Model, marks: &Marks) -> Highlights {
    let mut highlights = Highlights::new();
    for &transition in &marks.untested_transitions {
        highlights.entry(transition).or_default().is_untested = true;
    }
    for (number, witness) in marks.witnesses.iter().enumerate() {
        let mut state = StateId::START;
        for (step, name) in witness.iter().enumerate() {
            let Some(symbol) = model.vocabulary.symbol(name) else { break };
            let highlight = highlights.entry((state, symbol)).or_default();
            if highlight.witnesses.last() != Some(&number) {
                highlight.witnesses.push(number);
            }
            highlight.is_last |= step + 1 == witness.len();
            state = model.machine.step(state, symbol).target;
        }
    }
    highlights
}

/// A failure that changes the state, as in a lockout, is behaviour and stays. Other failures are
/// folded away, unless they are marked.
pub fn bundles_from(
    model: &Model,
    from: StateId,
    sink: Option<StateId>,
    highlights: &Highlights,
) -> Vec<Bundle> {
    let mut groups: BTreeMap<(Destination, bool, Highlight), Vec<Symbol>> = BTreeMap::new();
    for symbol in model.machine.symbols() {
        let step = model.machine.step(from, symbol);
        let highlight = highlights.get(&(from, symbol)).cloned().unwrap_or_default();
        let to = match step.target {
            target if target == from => Destination::Same,
            target if target == StateId::DEAD || Some(target) == sink => Destination::Nowhere,
            target => Destination::Other(target),
        };
        let fails = model.machine.outcome(step, sink) != Some(Outcome::Ok);
        let is_dull = step == Transition::UNKNOWN || fails && !matches!(to, Destination::Other(_));
        if !is_dull || highlight.is_marked() {
            groups.entry((to, fails, highlight)).or_default().push(symbol);
        }
    }
    let bundle = |((to, fails, highlight), symbols)| Bundle { from, to, fails, symbols, highlight };
    groups.into_iter().map(bundle).collect()
}
