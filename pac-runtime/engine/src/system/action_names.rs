//! The names of all symbols, for workers to look up. It grows as arguments are drawn.

use crate::model::Symbol;
use crate::sync::lock;
use std::sync::{Arc, Mutex};

/// The name of each symbol, shared between the executor and its workers.
#[derive(Clone, Default)]
pub struct ActionNames {
    /// Those of the model's actions, which come first.
    modelled: Arc<[String]>,
    drawn: Arc<Mutex<Vec<String>>>,
}

impl ActionNames {
    pub fn new(modelled: &[String]) -> Self {
        Self { modelled: modelled.into(), drawn: Arc::default() }
    }

    pub fn modelled(&self) -> &[String] {
        &self.modelled
    }

    /// The name of the next symbol.
    pub fn add(&self, name: String) {
        lock(&self.drawn).push(name);
    }

    pub fn name(&self, symbol: Symbol) -> String {
        match symbol.index().checked_sub(self.modelled.len()) {
            Some(nth) => lock(&self.drawn)[nth].clone(),
            None => self.modelled[symbol.index()].clone(),
        }
    }
}
