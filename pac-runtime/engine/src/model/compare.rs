//! The shortest sequences on which two models differ.

use super::{Label, Model, Reply, StateId, Symbol};
use crate::collections::CollectVec;
use std::collections::HashSet;

/// A sequence whose last step two models answer differently, with both answers.
#[derive(Clone, Debug, PartialEq)]
pub struct Disagreement {
    pub actions: Vec<String>,
    pub ours: Reply,
    pub theirs: Reply,
}

/// A state of each model, reached from the pair at the place `before` by `action`.
struct Pair {
    states: (StateId, StateId),
    before: usize,
    action: usize,
}

impl Model {
    /// What a step's `label` means to a user of the model: what it lacks, it refuses.
    fn meaning(&self, label: Label) -> Reply {
        self.vocabulary.reply(label).unwrap_or(self.machine.form().dead_end())
    }

    /// Up to `most` disagreements, shortest first, one for each pair of states and action. Actions
    /// are matched by name. The models must be of one form.
    pub fn differences(&self, other: &Self, most: usize) -> Vec<Disagreement> {
        let mut both = self.vocabulary.clone();
        for name in other.vocabulary.actions() {
            both.add_action(name);
        }
        let symbols: Vec<[Option<Symbol>; 2]> = both
            .actions()
            .iter()
            .map(|name| [self, other].map(|model| model.vocabulary.symbol(name)))
            .collect_vec();
        let step = |model: &Self, state, symbol: Option<Symbol>| {
            symbol.map_or(super::Transition::UNKNOWN, |s| model.machine.step(state, s))
        };

        let mut found = Vec::new();
        let [ours, theirs] =
            [self, other].map(|model| model.meaning(model.machine.verdict(StateId::START)));
        if ours != theirs {
            found.push(Disagreement { actions: Vec::new(), ours, theirs });
        }
        let mut pairs =
            vec![Pair { states: (StateId::START, StateId::START), before: 0, action: 0 }];
        let mut seen = HashSet::from([pairs[0].states]);
        let mut at = 0;
        while at < pairs.len() && found.len() < most {
            let (our_state, their_state) = pairs[at].states;
            for (action, &[our_symbol, their_symbol]) in symbols.iter().enumerate() {
                let (left, right) =
                    (step(self, our_state, our_symbol), step(other, their_state, their_symbol));
                let (ours, theirs) = (self.meaning(left.label), other.meaning(right.label));
                if ours != theirs {
                    let path = std::iter::successors(Some(at), |&entry| Some(pairs[entry].before))
                        .take_while(|&entry| entry != 0);
                    let mut word: Vec<Symbol> = [action]
                        .into_iter()
                        .chain(path.map(|entry| pairs[entry].action))
                        .map(Symbol::new)
                        .collect_vec();
                    word.reverse();
                    found.push(Disagreement { actions: both.names(&word), ours, theirs });
                } else if !ours.ends() && seen.insert((left.target, right.target)) {
                    pairs.push(Pair { states: (left.target, right.target), before: at, action });
                }
            }
            at += 1;
        }
        found.truncate(most);
        found
    }
}
