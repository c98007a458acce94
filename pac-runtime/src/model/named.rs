//! A machine together with its names, which is what results and files hold.

use super::{Form, Label, Machine, Paths, Reply, StateId, Symbol, Transition, Vocabulary};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Model {
    pub machine: Machine,
    pub vocabulary: Vocabulary,
}

impl Model {
    /// Keeps the reachable states, numbered breadth-first, and only the outputs that they use.
    pub fn new(machine: &Machine, vocabulary: &Vocabulary) -> Self {
        let mut machine = machine.renumbered(Paths::new(machine, StateId::START).order());
        let mut used = Vocabulary::with_actions(vocabulary.actions());
        let mut relabel =
            |old| vocabulary.reply(old).map_or(Label::UNKNOWN, |reply| used.label(&reply));
        for state in machine.states() {
            machine.set_verdict(state, relabel(machine.verdict(state)));
            for symbol in machine.symbols() {
                let Transition { target, label } = machine.step(state, symbol);
                machine.set(state, symbol, Transition { target, label: relabel(label) });
            }
        }
        Self { machine, vocabulary: used }
    }

    /// The same behaviour with the actions in order of name, so that their order in code is lost.
    pub fn sorted(&self) -> Self {
        let mut order: Vec<Symbol> = self.machine.symbols().collect();
        order.sort_by_key(|&symbol| self.vocabulary.name(symbol));
        let mut machine = self.machine.clone();
        for state in machine.states() {
            machine
                .symbols()
                .zip(&order)
                .for_each(|(new, &old)| machine.set(state, new, self.machine.step(state, old)));
        }
        Self::new(&machine, &self.vocabulary.with_other_actions(&self.vocabulary.names(&order)))
    }

    /// The DFA that accepts a sequence when this machine answers each of its steps with ok.
    pub fn acceptor(&self) -> Self {
        let old = &self.machine;
        if old.form() == Form::Sequences {
            return self.clone();
        }
        // An ok step that ends the sequence leads to `ended`.
        let (sink, ended) = (StateId::new(old.state_count()), StateId::new(old.state_count() + 1));
        let mut machine = Machine::new(Form::Sequences, old.state_count() + 2, old.action_count());
        for state in machine.states() {
            machine.set_verdict(state, if state == sink { Label::REFUSED } else { Label::OK });
            for symbol in machine.symbols() {
                let allowed = (state < sink)
                    .then(|| old.step(state, symbol))
                    .filter(|step| step.label.is_ok());
                let refusal = Transition { target: sink, label: Label::REFUSED };
                machine.set(
                    state,
                    symbol,
                    allowed.map_or(refusal, |step| Transition {
                        target: step.target.min(ended),
                        label: Label::OK,
                    }),
                );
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

/// A small file can ask for a vast table. This is above 5,000 states by 4,096 actions.
const MOST_STORED_CELLS: usize = 50_000_000;

#[derive(Serialize, Deserialize)]
struct Stored {
    form: Form,
    actions: Vec<String>,
    states: Vec<StoredState>,
}

#[derive(Serialize, Deserialize)]
struct StoredState {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    verdict: Option<Reply>,
    transitions: Vec<StoredTransition>,
}

#[derive(Serialize, Deserialize)]
struct StoredTransition {
    action: String,
    target: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reply: Option<Reply>,
}

impl From<Model> for Stored {
    fn from(model: Model) -> Self {
        let machine = &model.machine;
        let transition = |state, symbol| {
            let step = machine.step(state, symbol);
            (step != Transition::UNKNOWN).then(|| StoredTransition {
                action: model.vocabulary.name(symbol).to_owned(),
                target: (step.target != StateId::DEAD).then_some(step.target.0),
                reply: model.reply(state, symbol),
            })
        };
        let state = |state| StoredState {
            verdict: model.verdict(state),
            transitions: machine.symbols().filter_map(|symbol| transition(state, symbol)).collect(),
        };
        let actions = model.vocabulary.actions().to_vec();
        Self { form: machine.form(), actions, states: machine.states().map(state).collect() }
    }
}

impl TryFrom<Stored> for Model {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let states = stored.states.len();
        if states == 0 {
            return Err("the model has no states".to_owned());
        }
        if states.saturating_mul(stored.actions.len()) > MOST_STORED_CELLS {
            return Err(format!("the model has more than {MOST_STORED_CELLS} states × actions"));
        }
        let mut vocabulary = Vocabulary::with_actions(&stored.actions);
        let mut machine = Machine::new(stored.form, states, vocabulary.actions().len());
        for (state, row) in machine.states().zip(&stored.states) {
            if let Some(verdict) = &row.verdict {
                machine.set_verdict(state, vocabulary.label(verdict));
            }
            for StoredTransition { action, target, reply } in &row.transitions {
                let symbol = vocabulary
                    .symbol(action)
                    .ok_or_else(|| format!("the model has no action `{action}`"))?;
                if let Some(target) = target.filter(|&target| target as usize >= states) {
                    return Err(format!("the model has no state {target}"));
                }
                let label = reply.as_ref().map_or(Label::UNKNOWN, |reply| vocabulary.label(reply));
                machine.set(
                    state,
                    symbol,
                    Transition { target: target.map_or(StateId::DEAD, StateId), label },
                );
            }
        }
        Ok(Self { machine, vocabulary })
    }
}
