//! A map in two vectors, in the order of its keys.

use super::SortedSet;
use std::borrow::Borrow;
use std::iter::Zip;
use std::{slice, vec};

/// Stands in for a `BTreeMap`. An insertion moves the entries with greater keys, so it suits up to some thousands.
#[derive(Clone, Debug, PartialEq)]
pub struct SortedMap<K, V> {
    keys: SortedSet<K>,
    values: Vec<V>,
}

type Iter<'m, K, V> = Zip<slice::Iter<'m, K>, slice::Iter<'m, V>>;

impl<K, V> SortedMap<K, V> {
    pub const fn new() -> Self {
        Self { keys: SortedSet::new(), values: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn clear(&mut self) {
        self.keys.0.clear();
        self.values.clear();
    }

    pub fn retain_keys(&mut self, keep: impl Fn(&K) -> bool) {
        let mut keys = self.keys.iter();
        self.values.retain(|_| keys.next().is_some_and(&keep));
        self.keys.retain(keep);
    }

    pub fn iter(&self) -> Iter<'_, K, V> {
        self.keys.iter().zip(&self.values)
    }

    pub fn iter_mut(&mut self) -> Zip<slice::Iter<'_, K>, slice::IterMut<'_, V>> {
        self.keys.iter().zip(&mut self.values)
    }

    pub fn keys(&self) -> slice::Iter<'_, K> {
        self.keys.iter()
    }

    pub fn values(&self) -> slice::Iter<'_, V> {
        self.values.iter()
    }

    pub fn values_mut(&mut self) -> slice::IterMut<'_, V> {
        self.values.iter_mut()
    }

    pub fn into_values(self) -> vec::IntoIter<V> {
        self.values.into_iter()
    }
}

impl<K: Ord, V> SortedMap<K, V> {
    pub fn contains_key<Q: Ord + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.keys.contains(key)
    }

    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(&self.values[self.keys.place(key).ok()?])
    }

    pub fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        Some(&mut self.values[self.keys.place(key).ok()?])
    }

    /// The entries whose keys are not less than `least`.
    pub fn starting_at<Q: Ord + ?Sized>(&self, least: &Q) -> Iter<'_, K, V>
    where
        K: Borrow<Q>,
    {
        let place = self.keys.place(least).unwrap_or_else(|place| place);
        self.keys[place..].iter().zip(&self.values[place..])
    }

    /// Gives the value that `key` had.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.keys.place(&key) {
            Ok(place) => Some(std::mem::replace(&mut self.values[place], value)),
            Err(place) => {
                self.keys.0.insert(place, key);
                self.values.insert(place, value);
                None
            }
        }
    }

    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let place = self.keys.place(&key).unwrap_or_else(|place| {
            self.values.insert(place, make());
            self.keys.0.insert(place, key);
            place
        });
        &mut self.values[place]
    }

    pub fn get_or_insert(&mut self, key: K, value: V) -> &mut V {
        self.get_or_insert_with(key, || value)
    }

    pub fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        self.get_or_insert_with(key, V::default)
    }
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Ord + Borrow<Q>, V, Q: Ord + ?Sized> std::ops::Index<&Q> for SortedMap<K, V> {
    type Output = V;

    fn index(&self, key: &Q) -> &V {
        self.get(key).expect("the map has the key")
    }
}

/// Of two entries with one key, the later is kept.
impl<K: Ord, V> FromIterator<(K, V)> for SortedMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

impl<K: Ord, V> Extend<(K, V)> for SortedMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K, V> IntoIterator for SortedMap<K, V> {
    type Item = (K, V);
    type IntoIter = Zip<vec::IntoIter<K>, vec::IntoIter<V>>;

    fn into_iter(self) -> Self::IntoIter {
        self.keys.into_iter().zip(self.values)
    }
}

impl<'m, K, V> IntoIterator for &'m SortedMap<K, V> {
    type Item = (&'m K, &'m V);
    type IntoIter = Iter<'m, K, V>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use std::collections::{BTreeMap, BTreeSet};

    #[test]
    fn maps_and_sets_agree_with_the_standard_ones() {
        let mut random = Random::new(0);
        let (mut map, mut set) = (SortedMap::new(), SortedSet::new());
        let (mut standard, mut history) = (BTreeMap::new(), Vec::new());
        for value in 0..2_000 {
            let key = random.below(24);
            assert_eq!(set.contains(&key), standard.contains_key(&key));
            match random.below(3) {
                0 => {
                    assert_eq!(set.remove(&key), standard.contains_key(&key));
                    map.retain_keys(|it| *it != key);
                    standard.remove(&key);
                }
                1 => {
                    assert_eq!(set.insert(key), !standard.contains_key(&key));
                    assert_eq!(map.insert(key, value), standard.insert(key, value));
                }
                _ => {
                    set.insert(key);
                    assert_eq!(map.get_or_insert(key, value), standard.entry(key).or_insert(value));
                }
            }
            assert!(map.iter().eq(&standard) && set.iter().eq(standard.keys()));
            assert!(map.starting_at(&key).eq(standard.range(key..)));
            assert!(set.starting_at(&key).iter().eq(standard.range(key..).map(|it| it.0)));
            history.push((key, value));
        }
        assert!(
            SortedMap::from_iter(history.clone())
                .into_iter()
                .eq(BTreeMap::from_iter(history.clone()))
        );
        map.retain_keys(|key| key % 2 == 0);
        assert!(map.into_iter().eq(standard.into_iter().filter(|it| it.0 % 2 == 0)));
        let keys = || history.iter().map(|it| it.0);
        assert!(SortedSet::from_iter(keys()).into_iter().eq(BTreeSet::from_iter(keys())));
    }
}
