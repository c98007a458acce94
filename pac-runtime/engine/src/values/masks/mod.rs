//! Masks: the parts of values that are not compared, because an experiment has seen them move.
//!
//! A snapshot stores its masks, and digests of the text that they give. So the paths and that text
//! are part of the file format.

mod items;
mod learn;
mod middle;
mod place;
mod render;
mod search;
mod words;

pub use learn::{MaskLearner, Rerun};
pub use place::{Mask, Place};

use super::NamedSequence;
use crate::collections::{CollectVec, Order, SortedMap};
use crate::model::Reply;
use crate::text;
use place::{Places, add};
use render::{Ids, Renderer};

const MOST_NAMED: usize = 6;

/// The parts of returned values that are not compared, for each kind of action.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Masks {
    kinds: SortedMap<String, Places>,
    /// Whatever is in braces is sorted, with or without a mask, as in a snapshot of version 2.
    pub sorts_braces: bool,
}

impl Masks {
    /// Each masked place, with its kind of action and its path.
    pub fn places(&self) -> impl Iterator<Item = (&str, &str, &Place)> {
        (self.kinds.iter()).flat_map(|(kind, places)| {
            places.iter().map(move |(path, place)| (&**kind, &**path, place))
        })
    }

    pub fn add(&mut self, kind: &str, path: &str, place: Place) {
        add(self.kinds.get_or_default(kind.to_owned()), path, place);
    }

    /// The replies to one sequence, as they are compared.
    pub fn apply(&self, sequence: NamedSequence, replies: &[Reply]) -> Vec<Reply> {
        let (none, mut ids) = (Places::new(), Ids::default());
        let masked = |(nth, reply): (usize, &Reply)| {
            let value = reply.telling_value().unwrap_or_default();
            let places =
                (!self.kinds.is_empty()).then(|| self.kinds.get(&*sequence.kind(nth))).flatten();
            if places.is_none() && !(self.sorts_braces && value.contains('{')) {
                return reply.clone();
            }
            let mut renderer = Renderer::new(places.unwrap_or(&none), &mut ids);
            (renderer.sorts_braces, renderer.keeps_steady) = (self.sorts_braces, true);
            match renderer.value(value) {
                masked if masked.is_empty() => reply.clone(),
                masked => reply.clone().with_value(Some(masked.into())),
            }
        };
        replies.iter().enumerate().map(masked).collect_vec()
    }

    /// What a report says of the masks. It is `None` if nothing is left out.
    pub fn describe(&self) -> Option<String> {
        let name = |(kind, path, place): (&str, &str, &Place)| {
            let (path, is_word) = path.split_once('"').map_or((path, false), |(it, _)| (it, true));
            match place.mask {
                Mask::Order => format!("the order in `{kind}{path}`"),
                Mask::Rounded => format!("the last digits of `{kind}{path}`"),
                Mask::Id => format!("the digits of the id in `{kind}{path}`"),
                Mask::Whole if is_word => format!("a part of the text in `{kind}{path}`"),
                Mask::Whole if path.is_empty() && place.steady.is_empty() => {
                    format!("the whole value of `{kind}`")
                }
                Mask::Whole => format!("`{kind}{path}`"),
            }
        };
        let mut places = self.places().collect_vec();
        places.order_by_key(|it| it.2.mask != Mask::Whole);
        let mut names = places.into_iter().map(name).collect_vec();
        names.dedup();
        if names.len() > MOST_NAMED {
            let more = text::counted(names.split_off(MOST_NAMED).len(), "more place");
            names.push(more);
        }
        (!names.is_empty()).then(|| {
            format!(
                "left out of the values, since it differs from run to run: {}",
                names.join("; ")
            )
        })
    }
}

#[cfg(test)]
mod tests;
