//! A worker's own actions, by symbol. Only their names cross threads.

use super::Watch;
use crate::action::Drawing;
use crate::data::Datum;
use crate::model::Symbol;
use std::collections::HashMap;

#[derive(Clone)]
enum Entry {
    Listed(usize),
    /// Built anew for each step, so that a `with` function's panic is that step's.
    Drawn(Datum),
}

pub(super) struct Repertoire<A> {
    listed: Vec<A>,
    /// By name, a place in `listed`.
    places: HashMap<String, usize>,
    drawing: Option<Drawing<A>>,
    entries: Vec<Option<Entry>>,
}

impl<A> Repertoire<A> {
    pub fn new(listed: Vec<A>, names: Vec<String>, drawing: Option<Drawing<A>>) -> Self {
        Self { listed, places: names.into_iter().zip(0..).collect(), drawing, entries: Vec::new() }
    }

    /// `Err` is the action's name, if there is no such action.
    #[inline(always)]
    pub fn prepare(&mut self, symbol: Symbol, watch: &Watch) -> Result<(), String> {
        if let Some(Some(_)) = self.entries.get(symbol.index()) {
            return Ok(());
        }
        let name = watch.roster().name(symbol);
        let entry = match &self.drawing {
            Some(Drawing { shape, .. }) => {
                shape.parse(&name).filter(|it| shape.admits(it)).map(Entry::Drawn)
            }
            None => self.places.get(&name).copied().map(Entry::Listed),
        };
        self.entries.resize(self.entries.len().max(symbol.index() + 1), None);
        self.entries[symbol.index()] = Some(entry.ok_or(name)?);
        Ok(())
    }

    /// Of a symbol that was prepared.
    pub fn action(&self, symbol: Symbol) -> A
    where
        A: Clone,
    {
        match (&self.entries[symbol.index()], &self.drawing) {
            (Some(Entry::Listed(place)), _) => self.listed[*place].clone(),
            (Some(Entry::Drawn(datum)), Some(drawing)) => drawing.build(datum),
            _ => unreachable!("a word is prepared before it is played"),
        }
    }
}
