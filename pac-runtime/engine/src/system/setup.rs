//! What all the workers of a pool share.

use super::Journal;
use super::avoidance::Avoidance;
use crate::coverage::Meter;
use crate::model::{Form, Outcome, Reply, Symbol};
use crate::options::{Options, Refusal};
use crate::sync::lock;
use std::sync::{Arc, Mutex};

/// The settings by which workers run sequences, and the name of each symbol in those sequences.
pub struct Setup {
    pub form: Form,
    /// The names of the model's actions, which have the first symbols.
    pub actions: Vec<String>,
    /// The names of the later symbols. More are added as arguments are drawn.
    pub drawn: Mutex<Vec<String>>,
    pub expected_panics: Vec<String>,
    pub has_runtime: bool,
    pub avoidance: Avoidance,
    pub journal: Option<Journal>,
    pub meter: Option<Arc<Meter>>,
    refusal: Refusal,
}

impl Setup {
    pub fn new(
        form: Form,
        actions: &[String],
        options: &Options,
        journal: Option<Journal>,
    ) -> Self {
        Self {
            form,
            actions: actions.to_vec(),
            drawn: Mutex::default(),
            expected_panics: options.expected_panics.clone(),
            has_runtime: options.has_runtime,
            avoidance: Avoidance::new(&options.avoided),
            journal,
            meter: options.meter.clone(),
            refusal: options.refusal,
        }
    }

    pub fn name(&self, symbol: Symbol) -> String {
        match symbol.index().checked_sub(self.actions.len()) {
            Some(nth) => lock(&self.drawn)[nth].clone(),
            None => self.actions[symbol.index()].clone(),
        }
    }

    /// Whether a step with this reply ends its sequence, as a refused one does under `refusal = ends`.
    pub fn ends_sequence(&self, reply: &Reply) -> bool {
        matches!((self.refusal, reply.outcome()), (Refusal::Ends, Outcome::Refused))
    }
}
