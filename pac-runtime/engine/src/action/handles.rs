//! Keys, tokens and guards that one call returns and a later one takes.

use super::Action;
use super::fields::samples;
use super::standard::drawn;
use crate::data::{Datum, Numbers, Shape, Unit, Variant};

/// An argument that names one of the [`Handles`]. `Pick(0)` is the oldest, and the count wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pick(pub usize);

drawn! {
    impl[] Pick = {
        let place = Shape::Number(Numbers::new(Unit::Pick, 0, i128::from(u32::MAX)));
        Shape::Choice(vec![Variant::new(&["Pick(", ")"], vec![place])])
    }, |datum| Self(usize::build(&datum.parts()[0]));
}

/// What earlier calls returned, for later actions to [`Pick`] from. A handle stays until it is
/// [taken](Self::take), so stale ones are tried too.
///
/// ```
/// use pac_runtime::{Handles, Pick};
///
/// let mut keys = Handles::new();
/// assert_eq!(keys.get(Pick(0)), None);
/// assert_eq!([keys.add('a'), keys.add('b')], [Pick(0), Pick(1)]);
/// assert_eq!(keys.get(Pick(3)), Some(&'b'));
/// assert_eq!(keys.take(Pick(0)), Some('a'));
/// assert_eq!(keys.len(), 1);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handles<T>(Vec<T>);

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Handles<T> {
    /// None yet.
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// Returns its pick, which is the same for a reference whose handles are of another type.
    pub fn add(&mut self, handle: T) -> Pick {
        self.0.push(handle);
        Pick(self.0.len() - 1)
    }

    fn place(&self, Pick(nth): Pick) -> Option<usize> {
        nth.checked_rem(self.0.len())
    }

    /// `None` only if there are none.
    pub fn get(&self, pick: Pick) -> Option<&T> {
        self.place(pick).map(|place| &self.0[place])
    }

    /// As [`get`](Self::get).
    pub fn get_mut(&mut self, pick: Pick) -> Option<&mut T> {
        self.place(pick).map(|place| &mut self.0[place])
    }

    /// Removes it, for a call that consumes it or to drop a guard. Later ones move up.
    pub fn take(&mut self, pick: Pick) -> Option<T> {
        self.place(pick).map(|place| self.0.remove(place))
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }
}
