//! A set in a sorted vector.

use super::{CollectVec, Order};
use std::borrow::Borrow;
use std::ops::Deref;

/// Stands in for a `BTreeSet`, and reads as a slice. An insertion moves the greater items, so a set that grows to
/// many thousands should be collected at once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortedSet<T>(pub(super) Vec<T>);

impl<T> SortedSet<T> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
    }
}

impl<T: Ord> SortedSet<T> {
    /// Where `item` is, or else where it belongs.
    pub(super) fn place<Q: Ord + ?Sized>(&self, item: &Q) -> Result<usize, usize>
    where
        T: Borrow<Q>,
    {
        self.0.binary_search_by(|it| it.borrow().cmp(item))
    }

    pub fn contains<Q: Ord + ?Sized>(&self, item: &Q) -> bool
    where
        T: Borrow<Q>,
    {
        self.place(item).is_ok()
    }

    /// Says whether `item` is new.
    pub fn insert(&mut self, item: T) -> bool {
        let Err(place) = self.place(&item) else { return false };
        self.0.insert(place, item);
        true
    }

    /// Says whether `item` was there.
    pub fn remove(&mut self, item: &T) -> bool {
        let Ok(place) = self.place(item) else { return false };
        self.0.remove(place);
        true
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.iter().all(|it| other.contains(it))
    }

    /// The items that are not less than `least`.
    pub fn starting_at(&self, least: &T) -> &[T] {
        &self[self.place(least).unwrap_or_else(|place| place)..]
    }

    /// The items that `other` lacks.
    pub fn difference<'s>(&'s self, other: &'s Self) -> impl Iterator<Item = &'s T> {
        self.iter().filter(|it| !other.contains(*it))
    }
}

impl<T> Default for SortedSet<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for SortedSet<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Ord> FromIterator<T> for SortedSet<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut items = items.collect_vec();
        items.order();
        items.dedup();
        Self(items)
    }
}

impl<T: Ord> Extend<T> for SortedSet<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.insert(item);
        }
    }
}

impl<T> IntoIterator for SortedSet<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'s, T> IntoIterator for &'s SortedSet<T> {
    type Item = &'s T;
    type IntoIter = std::slice::Iter<'s, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
