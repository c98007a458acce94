//! A worker's own actions, by symbol. Only their names cross threads.

use super::Watch;
use crate::action::{Actions, DrawnType, Resolved, name_of};
use crate::data::Datum;
use crate::model::Symbol;
use std::collections::HashMap;
use std::fmt::Debug;

/// Where the action for one symbol comes from.
#[derive(Clone)]
enum Entry {
    Listed(usize),
    /// Built anew for each step, so that a `with` function's panic is that step's.
    Drawn(Datum),
}

/// Turns symbols into the driver's own actions, on the worker's thread.
pub(super) struct Repertoire<A> {
    listed: Vec<A>,
    /// By name, a place in `listed`.
    places: HashMap<String, usize>,
    drawn: Drawn<A>,
}

/// The part of a [`Repertoire`] that holds no action, and so can go to another thread.
pub(super) struct Drawn<A> {
    drawing: Option<DrawnType<A>>,
    entries: Vec<Option<Entry>>,
}

impl<A: Debug> Repertoire<A> {
    pub fn new(actions: &Actions<A>) -> Self {
        let (listed, drawing) = match actions.resolve() {
            Resolved::Listed(listed) => (listed, None),
            Resolved::Drawn(drawn) => (Vec::new(), Some(drawn)),
        };
        let places = listed.iter().map(|action| name_of(action)).zip(0..).collect();
        Self { listed, places, drawn: Drawn { drawing, entries: Vec::new() } }
    }

    /// The same again, on another thread. Actions that are listed have to be listed there.
    pub fn resume(drawn: Option<Drawn<A>>, actions: &Actions<A>) -> Self {
        match drawn {
            Some(drawn) => Self { listed: Vec::new(), places: HashMap::new(), drawn },
            None => Self::new(actions),
        }
    }
}

impl<A> Repertoire<A> {
    /// What [`Self::resume`] takes.
    pub fn suspend(self) -> Option<Drawn<A>> {
        Some(self.drawn).filter(|it| it.drawing.is_some())
    }

    /// `Err` is the action's name, if there is no such action.
    #[inline(always)]
    pub fn prepare(&mut self, symbol: Symbol, watch: &Watch) -> Result<(), String> {
        let Drawn { drawing, entries } = &mut self.drawn;
        if let Some(Some(_)) = entries.get(symbol.index()) {
            return Ok(());
        }
        let name = watch.setup.name(symbol);
        let entry = match drawing {
            Some(DrawnType { shape, .. }) => {
                shape.parse(&name).filter(|it| shape.admits(it)).map(Entry::Drawn)
            }
            None => self.places.get(&name).copied().map(Entry::Listed),
        };
        entries.resize(entries.len().max(symbol.index() + 1), None);
        entries[symbol.index()] = Some(entry.ok_or(name)?);
        Ok(())
    }

    /// Of a symbol that was prepared.
    pub fn action(&self, symbol: Symbol) -> A
    where
        A: Clone,
    {
        match (&self.drawn.entries[symbol.index()], &self.drawn.drawing) {
            (Some(Entry::Listed(place)), _) => self.listed[*place].clone(),
            (Some(Entry::Drawn(datum)), Some(drawing)) => (drawing.build)(datum),
            _ => unreachable!("a word is prepared before it is played"),
        }
    }
}
