//! A worker's own actions, by symbol. Only their names cross threads.

use super::setup::Setup;
use crate::action::{Actions, DrawnType, Resolved, name_of};
use crate::collections::CollectVec;
use crate::data::Datum;
use crate::model::Symbol;
use std::collections::HashMap;
use std::fmt::Debug;

/// Turns symbols into the driver's own actions, on the worker's thread.
pub(super) enum ActionTable<A> {
    /// By symbol. It is `None` for a name that this thread's list lacks.
    Listed(Vec<Option<A>>),
    Drawn(ParsedActions<A>),
}

/// The drawn actions whose names have been read so far. It holds no `A`, and so can go to another
/// thread. An action is built anew for each step, so that a `with` function's panic is that step's.
pub(super) struct ParsedActions<A> {
    drawn: DrawnType<A>,
    /// By symbol.
    data: Vec<Option<Datum>>,
}

impl<A: Debug> ActionTable<A> {
    pub fn new(actions: &Actions<A>, setup: &Setup) -> Self {
        match actions.resolve() {
            Resolved::Listed(listed) => {
                let mut by_name: HashMap<String, A> =
                    listed.into_iter().map(|action| (name_of(&action), action)).collect();
                Self::Listed(setup.actions.iter().map(|name| by_name.remove(name)).collect_vec())
            }
            Resolved::Drawn(drawn) => Self::Drawn(ParsedActions { drawn, data: Vec::new() }),
        }
    }
}

impl<A> ActionTable<A> {
    /// The part that another thread can go on with. Listed actions have to be listed there.
    pub fn into_parsed(self) -> Option<ParsedActions<A>> {
        if let Self::Drawn(parsed) = self { Some(parsed) } else { None }
    }

    /// Makes ready for [`Self::action`]. False if the driver has no such action.
    #[inline(always)]
    pub fn prepare(&mut self, symbol: Symbol, setup: &Setup) -> bool {
        match self {
            Self::Listed(actions) => matches!(actions.get(symbol.index()), Some(Some(_))),
            Self::Drawn(ParsedActions { drawn: DrawnType { shape, .. }, data }) => {
                if !matches!(data.get(symbol.index()), Some(Some(_))) {
                    data.resize(data.len().max(symbol.index() + 1), None);
                    data[symbol.index()] =
                        shape.parse(&setup.name(symbol)).filter(|it| shape.admits(it));
                }
                data[symbol.index()].is_some()
            }
        }
    }

    pub fn action(&self, symbol: Symbol) -> A
    where
        A: Clone,
    {
        let action = match self {
            Self::Listed(actions) => actions[symbol.index()].clone(),
            Self::Drawn(ParsedActions { drawn, data }) => {
                data[symbol.index()].as_ref().map(drawn.build)
            }
        };
        action.expect("a word is prepared before it is played")
    }
}
