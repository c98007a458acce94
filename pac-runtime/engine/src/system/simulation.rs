//! A model played as a system. The engine gets replies from it, and never sees its table.

use super::{Execution, Source, System, Watch};
use crate::model::{Form, Model, Outcome, Reply, Symbol, Word};
use crate::options::Refusal;
use std::sync::Arc;

/// A system that answers as a model predicts.
#[derive(Clone)]
pub struct Simulation {
    model: Arc<Model>,
    refusal: Refusal,
    /// The model's symbol for each of the engine's.
    symbols: Word,
}

impl Simulation {
    pub fn new(model: Model) -> Self {
        Self { model: Arc::new(model), refusal: Refusal::default(), symbols: Word::new() }
    }
}

impl Source for Simulation {
    fn form(&self) -> Form {
        self.model.machine.form()
    }

    fn actions(&self) -> Vec<String> {
        self.model.vocabulary.actions().to_vec()
    }

    fn open(&self, actions: &[String], refusal: Refusal, _: Arc<Watch>) -> Box<dyn System> {
        let symbols = self.model.vocabulary.word(actions).unwrap_or_default();
        Box::new(Self { refusal, symbols, ..self.clone() })
    }
}

impl System for Simulation {
    /// A missing transition refuses, and ends the sequence.
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        let stops_at_refusal = self.refusal == Refusal::Ends && self.form().answers_prefixes();
        let mut replies = Vec::with_capacity(word.len());
        let word: Word = word.iter().map(|symbol| self.symbols[symbol.index()]).collect();
        for label in self.model.machine.predict(&word) {
            let reply = self
                .model
                .vocabulary
                .reply(label)
                .unwrap_or(Reply::new(Outcome::Refused).ending(true));
            let ends = reply.ends() || (stops_at_refusal && label.is_refused());
            replies.push(reply.ending(ends));
            if ends {
                break;
            }
        }
        Execution { replies, ..Execution::default() }
    }
}
