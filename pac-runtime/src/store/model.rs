//! A model, as results and files hold it. As a module, it serves `#[serde(with)]` on an `Option<Model>`.

use crate::collections::CollectVec;
use crate::model::{Form, Label, Machine, Model, Reply, StateId, Transition, Vocabulary};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A small file can ask for a vast table. This is above 5,000 states by 4,096 actions.
const MOST_STORED_CELLS: usize = 50_000_000;

/// The JSON form of a model.
#[derive(Serialize, Deserialize)]
pub struct StoredModel {
    form: Form,
    actions: Vec<String>,
    states: Vec<StoredState>,
}

/// One state of a [`StoredModel`].
#[derive(Serialize, Deserialize)]
struct StoredState {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    verdict: Option<Reply>,
    transitions: Vec<StoredTransition>,
}

/// One transition of a [`StoredState`].
#[derive(Serialize, Deserialize)]
struct StoredTransition {
    action: String,
    target: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reply: Option<Reply>,
}

impl From<&Model> for StoredModel {
    fn from(model: &Model) -> Self {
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
            transitions: machine
                .symbols()
                .filter_map(|symbol| transition(state, symbol))
                .collect_vec(),
        };
        let actions = model.vocabulary.actions().to_vec();
        Self { form: machine.form(), actions, states: machine.states().map(state).collect_vec() }
    }
}

impl TryFrom<StoredModel> for Model {
    type Error = String;

    fn try_from(stored: StoredModel) -> Result<Self, String> {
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

pub fn serialize<S: Serializer>(model: &Option<Model>, to: S) -> Result<S::Ok, S::Error> {
    model.as_ref().map(StoredModel::from).serialize(to)
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Model>, D::Error> {
    let stored = Option::<StoredModel>::deserialize(from)?;
    stored.map(Model::try_from).transpose().map_err(de::Error::custom)
}
