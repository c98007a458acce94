//! A model played as a system. The engine gets replies from it, and never sees its table.

use crate::collections::CollectVec;
use crate::model::{Form, Model, Outcome, Reply, Symbol, Word};
use crate::system::{Execution, Source, System, Watch};
use std::sync::Arc;

/// A system that answers as a model predicts.
pub struct Simulation(Arc<Model>);

/// One worker's copy of a [`Simulation`].
struct Instance {
    model: Arc<Model>,
    /// The model's symbol for each of the engine's.
    symbols: Word,
    watch: Arc<Watch>,
}

impl Simulation {
    pub fn new(model: Model) -> Self {
        Self(Arc::new(model))
    }
}

impl Source for Simulation {
    fn form(&self) -> Form {
        self.0.machine.form()
    }

    fn actions(&self) -> Vec<String> {
        self.0.vocabulary.actions().to_vec()
    }

    fn open(&self, watch: Arc<Watch>) -> Box<dyn System> {
        let symbols = self.0.vocabulary.word(&watch.setup.actions).unwrap_or_default();
        Box::new(Instance { model: Arc::clone(&self.0), symbols, watch })
    }
}

impl System for Instance {
    /// A missing transition refuses, and ends the sequence.
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        let (Model { machine, vocabulary }, setup) = (&*self.model, &self.watch.setup);
        let mut replies = Vec::with_capacity(word.len());
        let word: Word = word.iter().map(|symbol| self.symbols[symbol.index()]).collect_vec();
        for label in machine.predict(&word) {
            let reply =
                vocabulary.reply(label).unwrap_or(Reply::new(Outcome::Refused).ending(true));
            let ends =
                reply.ends() || (setup.form.answers_prefixes() && setup.ends_sequence(&reply));
            replies.push(reply.ending(ends));
            if ends {
                break;
            }
        }
        Execution { replies, ..Execution::default() }
    }
}
