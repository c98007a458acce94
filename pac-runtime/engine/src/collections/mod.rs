//! Sorting, sorted collections and collecting, in forms that compile quickly.
//!
//! Every user builds this crate and `pac-runtime` from source. The standard library's forms are compiled anew for each
//! element type or iterator, and together they were half of the code in that build.

mod order;
mod sorted_map;
mod sorted_set;

pub use order::Order;
pub use sorted_map::SortedMap;
pub use sorted_set::SortedSet;

/// In place of `collect`, which compiles about ten functions for each iterator.
pub trait CollectVec: IntoIterator + Sized {
    fn collect_vec(self) -> Vec<Self::Item> {
        let mut items = Vec::new();
        for item in self {
            items.push(item);
        }
        items
    }
}

impl<I: IntoIterator> CollectVec for I {}
