//! A machine together with its names, which is what results and files hold.

use super::{Form, Label, Machine, Paths, Reply, StateId, Symbol, Transition, Vocabulary};

/// A machine with the names of its actions and outputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub machine: Machine,
    pub vocabulary: Vocabulary,
}

impl Model {
    /// Keeps the reachable states, numbered breadth-first, and only the outputs that they use.
    pub fn new(machine: &Machine, vocabulary: &Vocabulary) -> Self {
        let machine = machine.renumbered(Paths::new(machine, StateId::START).order());
        let mut used = Vocabulary::with_actions(vocabulary.actions());
        let relabel =
            |old| vocabulary.reply(old).map_or(Label::UNKNOWN, |reply| used.label(&reply));
        Self { machine: machine.relabelled(relabel), vocabulary: used }
    }

    /// The DFA that accepts a sequence when this machine answers each of its steps with ok.
    pub fn acceptor(&self) -> Self {
        let old = &self.machine;
        if old.form().labels_states() {
            return self.clone();
        }
        // An ok step that ends the sequence leads to `ended`.
        let (sink, ended) = (StateId::new(old.state_count()), StateId::new(old.state_count() + 1));
        let mut machine = Machine::new(Form::Sequences, old.state_count() + 2, old.action_count());
        for state in machine.states() {
            machine.set_verdict(state, if state == sink { Label::REFUSED } else { Label::OK });
            for symbol in machine.symbols() {
                let step = if state < sink { old.step(state, symbol) } else { Transition::UNKNOWN };
                let transition = match step.label.is_ok() {
                    true => Transition { target: step.target.min(ended), label: Label::OK },
                    false => Transition { target: sink, label: Label::REFUSED },
                };
                machine.set(state, symbol, transition);
            }
        }
        Self::new(&machine, &self.vocabulary)
    }

    pub fn reply(&self, state: StateId, symbol: Symbol) -> Option<Reply> {
        self.vocabulary.reply(self.machine.step(state, symbol).label)
    }

    pub fn verdict(&self, state: StateId) -> Option<Reply> {
        self.vocabulary.reply(self.machine.verdict(state))
    }
}
