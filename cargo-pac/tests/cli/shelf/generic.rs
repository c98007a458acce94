//! Types whose parameters, aliases and macros `init` must see through.

/// The key is of the crate's own trait, and a macro makes the iterator.
pub mod keyed {
    pub trait Key {
        fn code(&self) -> u8 {
            unimplemented!()
        }
    }
    impl Key for u8 {
        fn code(&self) -> u8 {
            *self
        }
    }
    pub struct Map<K>(Vec<(K, u16)>);
    pub struct Iter<'m, K>(std::slice::Iter<'m, (K, u16)>);
    macro_rules! iterator {
        () => {
            impl<'m, K> Iterator for Iter<'m, K> {
                type Item = &'m (K, u16);
                fn next(&mut self) -> Option<Self::Item> {
                    self.0.next()
                }
            }
        };
    }
    iterator!();
    impl<K: Key> Map<K> {
        pub fn new() -> Self {
            Self(Vec::new())
        }
        pub fn add(&mut self, key: K) {
            let code = key.code().into();
            self.0.push((key, code))
        }
        pub fn iter(&self) -> Iter<'_, K> {
            Iter(self.0.iter())
        }
    }
}

/// An associated type names the key, and an index has a null value.
pub mod policy {
    pub trait Policy<K> {
        type Given;
        fn key(given: Self::Given) -> K;
    }
    #[derive(Default)]
    pub struct Plain;
    impl<K> Policy<K> for Plain {
        type Given = K;
        fn key(given: K) -> K {
            given
        }
    }
    #[derive(Clone, Copy, Debug)]
    pub struct Place(usize);
    impl Place {
        pub fn new() -> Self {
            Self(0)
        }
    }
    #[derive(Default)]
    pub struct Set<K, P = Plain>(std::collections::HashSet<K>, P);
    impl<K: std::hash::Hash + Eq, P: Policy<K>> Set<K, P> {
        pub fn add(&mut self, key: P::Given) -> Place {
            self.0.insert(P::key(key));
            Place(self.0.len())
        }
        pub fn has(&self, place: Place, steps: i32) -> bool {
            place.0 as i32 + steps == 1
        }
        pub fn iter(&self) -> impl Iterator<Item = &K> {
            self.0.iter()
        }
    }
}

/// The methods are those of what it lends.
pub mod lent {
    pub struct Ring<U>(Vec<U>);
    impl<U> Ring<U> {
        pub fn push(&mut self, item: U) {
            self.0.push(item)
        }
        pub fn pop(&mut self) -> Option<U> {
            self.0.pop()
        }
        pub fn into_vec(self) -> Vec<U> {
            self.0
        }
    }
    pub struct Owner<T>(Ring<T>);
    impl<T> Owner<T> {
        pub fn new() -> Self {
            Self(Ring(Vec::new()))
        }
    }
    impl<T> std::ops::Deref for Owner<T> {
        type Target = Ring<T>;
        fn deref(&self) -> &Ring<T> {
            &self.0
        }
    }
    impl<T> std::ops::DerefMut for Owner<T> {
        fn deref_mut(&mut self) -> &mut Ring<T> {
            &mut self.0
        }
    }
}

/// Only the crate's trait has the bound.
pub mod ranked {
    pub trait Rank: Sized {
        fn next(self) -> Self;
    }
    #[derive(Clone, Copy, Debug, Default)]
    pub struct BySize(u8);
    impl Rank for BySize {
        fn next(self) -> Self {
            Self(self.0 | 1)
        }
    }
    pub trait Grows {
        fn new() -> Self;
        fn grow(&mut self) -> usize;
    }
    pub struct Forest<V>(Vec<V>);
    impl<V: Rank + Default> Grows for Forest<V> {
        fn new() -> Self {
            Self(Vec::new())
        }
        fn grow(&mut self) -> usize {
            self.0.push(V::default().next());
            self.0.len()
        }
    }
}

/// An alias gives a parameter.
pub mod alias {
    pub trait Store<T>: Default {
        fn put(&mut self, item: T) -> bool;
    }
    #[derive(Default)]
    pub struct First<T>(Option<T>);
    #[derive(Default)]
    pub struct Last<T>(Option<T>);
    impl<T: Default> Store<T> for First<T> {
        fn put(&mut self, it: T) -> bool {
            self.0.get_or_insert(it);
            true
        }
    }
    impl<T: Default> Store<T> for Last<T> {
        fn put(&mut self, it: T) -> bool {
            self.0.replace(it).is_some()
        }
    }
    pub struct Slot<T, S: Store<T>>(S, Option<T>);
    impl<T, S: Store<T>> Slot<T, S> {
        pub fn new() -> Self {
            Self(S::default(), None)
        }
        pub fn put(&mut self, item: T) -> bool {
            self.0.put(item)
        }
        pub fn has<U: PartialEq<T>>(&self, item: &U) -> bool {
            self.1.iter().any(|it| item == it)
        }
    }
    pub type Latest<U> = Slot<U, Last<U>>;
}

/// The items come in a hash order.
pub mod hashed {
    #[derive(Default)]
    pub struct Table<V>(Inner<V>);
    #[derive(Default)]
    struct Inner<V>(std::collections::HashMap<u8, V>);
    impl<V> Table<V> {
        pub fn put(&mut self, key: u8, value: V) {
            self.0.0.insert(key, value);
        }
        pub fn fill_to(&mut self, slot: u32) {
            self.0.0.reserve(slot as usize)
        }
        pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
            self.0.0.values_mut()
        }
    }
}
