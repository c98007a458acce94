//! Tools that turn the result of a call into something that a reply can show.

use super::{Counted, StableHasher};
use crate::collections::CollectVec;
use crate::{Reply, message, reply};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::borrow::BorrowMut;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

/// No more items are taken, since an iterator may have no end.
const MOST_ITEMS: usize = 1_000;

/// What [`Iterator::size_hint`] gives.
pub type Hint = (usize, Option<usize>);

/// Takes an item from the back for each `true` and from the front for each `false`, and then the rest.
/// After a single one the rest is dropped, so that an unfinished iterator is tried too. Gives the size
/// hints before each of these, and the items.
///
/// ```
/// let (hints, items) = pac_runtime::drive::from_ends(1..=3, &[true, false]);
/// assert_eq!((hints[0], items), ((3, Some(3)), vec![3, 1, 2]));
/// ```
pub fn from_ends<I: DoubleEndedIterator>(mut items: I, ends: &[bool]) -> (Vec<Hint>, Vec<I::Item>) {
    let (mut hints, mut taken) = (Vec::new(), Vec::new());
    for &is_back in ends {
        hints.push(items.size_hint());
        taken.extend(if is_back { items.next_back() } else { items.next() });
    }
    hints.push(items.size_hint());
    taken.extend(items.take(if ends.len() == 1 { 0 } else { MOST_ITEMS }));
    (hints, taken)
}

/// As [`from_ends`], for an iterator with one end. It takes `first` items, and then the rest.
pub fn from_front<I: Iterator>(mut items: I, first: usize) -> ([Hint; 2], Vec<I::Item>) {
    let before = items.size_hint();
    let mut taken: Vec<_> = items.by_ref().take(first).collect_vec();
    let hints = [before, items.size_hint()];
    taken.extend(items.take(if first == 1 { 0 } else { MOST_ITEMS }));
    (hints, taken)
}

/// Changes a value through its reference, and gives what it was.
pub fn bump<N: Bump>(value: &mut N) -> N::Number {
    value.bump()
}

/// What [`bump`] can change: an integer, or a [`Counted`].
pub trait Bump {
    /// Its number.
    type Number;

    /// Adds one, and gives the number that it had.
    fn bump(&mut self) -> Self::Number;
}

macro_rules! bumped {
    ($($type:ty: $number:ty),*) => {$(
        impl Bump for $type {
            type Number = $number;

            fn bump(&mut self) -> $number {
                let number: &mut $number = self.borrow_mut();
                std::mem::replace(number, number.wrapping_add(1))
            }
        }
    )*};
}
bumped!(Counted: u16, u8: u8, u16: u16, u32: u32, u64: u64, u128: u128, usize: usize);
bumped!(i8: i8, i16: i16, i32: i32, i64: i64, i128: i128, isize: isize);

/// `Debug` text that is printed as it is, without quotes.
pub struct Shown(String);

impl Debug for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Stands for a value that lacks `Debug`, by its name and its fields.
///
/// ```
/// assert_eq!(format!("{:?}", pac_runtime::drive::shown("Paid", &[&7, &"EUR"])), r#"Paid(7, "EUR")"#);
/// ```
pub fn shown(name: &str, fields: &[&dyn Debug]) -> Shown {
    let fields = fields.iter().map(|it| format!("{it:?}")).collect_vec().join(", ");
    Shown(if fields.is_empty() { name.to_owned() } else { format!("{name}({fields})") })
}

/// One reply that holds the outcome and the value of each of several calls.
pub fn joined(mut replies: Vec<Reply>, last: Reply) -> Reply {
    replies.push(last);
    // Each value is written as it is, so that a part of it can be masked by itself.
    let each =
        replies.iter().map(|it| format!("({:?}, {})", it.outcome(), it.value().unwrap_or("()")));
    reply!(format_args!("[{}]", each.collect_vec().join(", ")))
}

/// Its hash under a [`StableHasher`].
pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = StableHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Its serde form as JSON. A reply shows that as it is, without quotes.
pub fn to_json(value: &impl Serialize) -> Result<Shown, String> {
    message::encode(value).map(Shown).map_err(|error| error.to_string())
}

/// The value that is read back from its serde form as JSON.
///
/// ```
/// let stock = std::collections::BTreeMap::from([(7_u8, vec![u128::MAX])]);
/// assert_eq!(pac_runtime::drive::through_json(&stock), Ok(stock));
/// ```
pub fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> Result<T, String> {
    // The place in the text would vary with the order of a hash table.
    let cause = |error: std::io::Error| {
        error.to_string().split(" at column ").next().unwrap_or_default().to_owned()
    };
    message::encode(value).and_then(message::decode).map_err(cause)
}
