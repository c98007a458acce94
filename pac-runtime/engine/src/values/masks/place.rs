//! The kinds of mask, and the masked places in the values of one kind of action.

use crate::collections::{SortedMap, SortedSet};

/// How much of one part of a value is left out. A later variant leaves out more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mask {
    /// The items of a collection, or the words of a string, are compared, but not their order.
    Order,
    /// A float whose last digits vary, as those of a sum do with the order of its terms. Nine digits are compared.
    Rounded,
    /// A random id. It is written `#1`, `#2` and so on in the order in which a sequence first shows
    /// it, so that equal ids stay equal.
    Id,
    /// It is written `_`.
    Whole,
}

impl Mask {
    /// Whether the text itself is left out, and not only the order of its parts.
    pub(super) fn hides_text(self) -> bool {
        self != Self::Order
    }
}

/// One masked part of the values of one kind of action.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub mask: Mask,
    /// Texts that stood here and never moved, such as `0` among timestamps. They are still compared.
    /// So is this place in any string whose opening is among them, such as `"total …"`.
    pub steady: SortedSet<String>,
}

/// The masked places of one kind of action, by their paths into its values, such as `.Ok.items[]`.
pub(super) type Places = SortedMap<String, Place>;

/// Adds a mask, and removes the masks that it covers. Returns false if `path` has such a mask already.
pub(super) fn add(places: &mut Places, path: &str, place: Place) -> bool {
    if places.get(path).is_some_and(|known| known.mask >= place.mask) {
        return false;
    }
    // What was seen to move inside a part that is left out is a matter of chance, and would make files differ.
    let is_inside =
        |other: &str| other.strip_prefix(path).is_some_and(|it| it.starts_with(['.', '[', '"']));
    if place.mask.hides_text() {
        places.retain_keys(|other| !is_inside(other));
    }
    // A middle replaces a narrower one, and the masks that were tried on the string's words before it.
    if let Some((string, _)) = path.split_once("\"words ") {
        let start = format!("{string}\"");
        let is_tried =
            |it: &str| it.starts_with("words ") || (place.mask.hides_text() && it != "uuid\"");
        places.retain_keys(|other| !other.strip_prefix(&start).is_some_and(is_tried));
    }
    places.insert(path.to_owned(), place);
    true
}

impl From<Mask> for Place {
    fn from(mask: Mask) -> Self {
        Self { mask, steady: SortedSet::new() }
    }
}
