//! Keys, tokens and guards that one call returns and a later one takes.

use super::Action;
use super::fields::samples;
use super::standard::{drawn, part};
use crate::data::{Datum, Numbers, Shape, Unit, Variant};
use crate::model::{Picked, PickedBy};
use std::any::type_name;
use std::fmt;

/// An argument that names one of the [`Handles`]. `Pick(0)` is the oldest, and the count wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pick(pub usize);

/// An argument that is one of the [`Handles`], or a new value. It suits ids that are plain numbers or
/// strings, of which a caller may also make one up.
///
/// ```
/// use pac_runtime::{Handles, PickOr};
///
/// let mut ids = Handles::new();
/// ids.add(1_000);
/// assert_eq!([PickOr::Pick(0), PickOr::New(7)].map(|id| id.among(&ids)), [Some(1_000), Some(7)]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PickOr<T> {
    /// The handle that a [`Pick`] of this number names.
    Pick(usize),
    /// This value.
    New(T),
}

impl<T> PickOr<T> {
    /// With `make` applied to a new value.
    pub fn map<U>(self, make: impl FnOnce(T) -> U) -> PickOr<U> {
        match self {
            Self::Pick(nth) => PickOr::Pick(nth),
            Self::New(value) => PickOr::New(make(value)),
        }
    }

    /// `None` if it is a pick, and there are no handles.
    #[track_caller]
    pub fn among(self, handles: &Handles<T>) -> Option<T>
    where
        T: Clone + PartialEq + fmt::Debug,
    {
        let (by, value) = match self {
            Self::Pick(nth) => {
                (PickedBy::Number(nth), handles.all[nth.checked_rem(handles.len())?].clone())
            }
            Self::New(value) => (PickedBy::Value, value),
        };
        let serial =
            handles.all.iter().position(|it| *it == value).map(|place| handles.serials[place]);
        let ty = type_name::<T>();
        Picked::note(by, ty, Picked::serial_of(ty, format!("{value:?}"), serial));
        Some(value)
    }
}

/// Whether `shape` is that of a [`Pick`] or of a [`PickOr`].
pub(crate) fn picks(shape: &Shape) -> bool {
    matches!(shape, Shape::Choice(variants) if variants.first().is_some_and(|it| it.pieces == PICK))
}

const PICK: &[&str] = &["Pick(", ")"];

fn pick() -> Variant {
    let place = Shape::Number(Numbers::new(Unit::Pick, 0, i128::from(u32::MAX)));
    Variant::new(PICK, vec![place])
}

drawn! {
    impl[] Pick = Shape::Choice(vec![pick()]), |datum| Self(part(datum, 0));
    impl[A: Action] PickOr<A> = Shape::Choice(vec![pick(), Variant::new(&["New(", ")"], vec![A::shape()])]),
        |datum| match datum.index() {
            0 => Self::Pick(part(datum, 0)),
            _ => Self::New(part(datum, 0)),
        };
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
#[derive(Clone, Eq)]
pub struct Handles<T> {
    all: Vec<T>,
    /// The serial number of each handle. It stays the same when earlier handles are taken.
    serials: Vec<usize>,
}

impl<T: fmt::Debug> fmt::Debug for Handles<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handles").field(&self.all).finish()
    }
}

impl<T: PartialEq> PartialEq for Handles<T> {
    fn eq(&self, other: &Self) -> bool {
        self.all == other.all
    }
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Handles<T> {
    /// None yet.
    pub fn new() -> Self {
        Self { all: Vec::new(), serials: Vec::new() }
    }

    /// Returns its pick, which is the same for a reference whose handles are of another type.
    #[track_caller]
    pub fn add(&mut self, handle: T) -> Pick {
        let ty = type_name::<T>();
        let serial = Picked::next_serial(ty);
        Picked::note(PickedBy::Adding, ty, serial);
        self.all.push(handle);
        self.serials.push(serial);
        Pick(self.all.len() - 1)
    }

    /// The pick of the oldest equal handle, or else that of [`add`](Self::add). It suits a call that may return an id
    /// which was given out before, since the pick then tells which one that is.
    ///
    /// ```
    /// use pac_runtime::{Handles, Pick};
    ///
    /// let mut ids = Handles::new();
    /// assert_eq!([70, 80, 70].map(|id| ids.find_or_add(id)), [Pick(0), Pick(1), Pick(0)]);
    /// assert_eq!(ids.len(), 2);
    /// ```
    #[track_caller]
    pub fn find_or_add(&mut self, handle: T) -> Pick
    where
        T: PartialEq,
    {
        let Some(place) = self.all.iter().position(|it| *it == handle) else {
            return self.add(handle);
        };
        Picked::note(PickedBy::Adding, type_name::<T>(), self.serials[place]);
        Pick(place)
    }

    #[track_caller]
    fn place(&self, Pick(nth): Pick) -> Option<usize> {
        let place = nth.checked_rem(self.all.len())?;
        Picked::note(PickedBy::Number(nth), type_name::<T>(), self.serials[place]);
        Some(place)
    }

    /// `None` only if there are none.
    #[track_caller]
    pub fn get(&self, pick: Pick) -> Option<&T> {
        self.place(pick).map(|place| &self.all[place])
    }

    /// As [`get`](Self::get).
    #[track_caller]
    pub fn get_mut(&mut self, pick: Pick) -> Option<&mut T> {
        self.place(pick).map(|place| &mut self.all[place])
    }

    /// Removes it, for a call that consumes it or to drop a guard. Later ones move up.
    #[track_caller]
    pub fn take(&mut self, pick: Pick) -> Option<T> {
        let place = self.place(pick)?;
        self.serials.remove(place);
        Some(self.all.remove(place))
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.all.iter()
    }
}
