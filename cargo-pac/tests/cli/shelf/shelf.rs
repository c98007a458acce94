use crate::labels::Labelled;
use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::Index;
use std::path::Path;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shelf<K, V> {
    items: BTreeMap<K, V>,
    tickets: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Ticket(usize);

pub struct Entry<'s, K, V>(&'s mut Shelf<K, V>, K);

impl<K: Ord, V> Entry<'_, K, V> {
    pub fn put(self, value: V) -> bool {
        self.0.items.insert(self.1, value).is_none()
    }
}

pub struct Batch<'s>(&'s mut usize, usize);

impl Batch<'_> {
    pub fn add(&mut self) {
        self.1 += 1;
    }

    pub fn commit(self) {
        assert!(self.1 != 2 || std::env::var_os("NO_PAIRS").is_none(), "a pair");
        *self.0 += self.1;
    }
}

pub struct Plan<K, V>(Shelf<K, V>);

impl<K, V> Plan<K, V> {
    /// # Panics
    /// Panics if `tickets` is zero.
    pub fn tickets(self, tickets: u8) -> Self {
        assert!(tickets > 0, "no tickets");
        Self(Shelf { tickets: tickets.into(), ..self.0 })
    }

    pub fn build(self) -> Shelf<K, V> {
        self.0
    }
}

impl<K: Ord + Clone, V> Shelf<K, V> {
    pub fn plan() -> Plan<K, V> {
        Plan(Self::new())
    }

    pub fn batch(&mut self) -> Batch<'_> {
        Batch(&mut self.tickets, 0)
    }

    pub fn new() -> Self {
        Self { items: BTreeMap::new(), tickets: 0 }
    }

    pub fn starting_at(tickets: usize) -> Option<Self> {
        (tickets < 9).then(|| Self { tickets, ..Self::new() })
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn insert(&mut self, key: K, value: V) -> Ticket {
        self.items.insert(key, value);
        self.tickets += 1;
        Ticket(self.tickets)
    }

    pub fn is_latest(&self, ticket: Ticket) -> bool {
        ticket.0 == self.tickets
    }

    pub fn get_mut<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.items.get_mut(key)
    }

    /// # Panics
    /// If there is no such `key`.
    pub fn take(&mut self, key: &K) -> V {
        self.items.remove(key).expect("no such key")
    }

    /// # Panics
    /// Panics if `parts` is zero.
    pub fn share(&self, parts: usize) -> usize {
        assert!(parts != 7 || std::env::var_os("UNLUCKY").is_none(), "unlucky");
        self.items.len() / parts
    }

    pub fn retain(&mut self, keep: impl FnMut(&K, &mut V) -> bool) {
        self.items.retain(keep);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&K, &V)> {
        self.items.iter()
    }

    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        Entry(self, key)
    }

    pub fn into_values(self) -> Vec<V> {
        self.items.into_values().collect()
    }

    pub async fn first(&self) -> Option<K> {
        self.items.keys().next().cloned()
    }

    pub fn save(&self, to: impl AsRef<Path>) {
        assert!(to.as_ref().starts_with(std::env::temp_dir()));
    }

    pub fn odd(&self, _: fn(*const u8)) {}

    /// # Safety
    /// Never.
    pub unsafe fn raw(&self) {}

    #[cfg(feature = "extra")]
    pub fn extra(&self) {}

    // MORE
}

impl<K, V> Labelled for Shelf<K, V> {
    fn label(&self) -> String {
        format!("{} items", self.items.len())
    }
}

impl<K: Ord, V> Extend<(K, V)> for Shelf<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, items: I) {
        self.items.extend(items);
    }
}

impl<K: Ord, V> Index<&K> for Shelf<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        &self.items[key]
    }
}

impl<K, V> Write for Shelf<K, V> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.tickets += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
