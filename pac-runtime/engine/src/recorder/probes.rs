//! Reads what it can from a value of any type, with no bound on it.
//!
//! Method lookup does the choosing: an inherent method first, then a trait's that takes `self`,
//! then one that takes `&self`, and last one that takes `&mut self`. Generated code imports this
//! module whole, hence the prefixes.

pub use super::Recorded as PacRecorded;
use super::{Call, End, KEY_MARK, Recorded};
use std::fmt::{self, Debug, Write};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// Wraps an argument or a result, so that method lookup picks the best way to read its type.
pub struct Probe<'a, T>(pub &'a T);

/// The last resort for any type: the call succeeded, and the value has no text and holds no object.
pub trait PacAnything {
    fn pac_outcome(&self) -> End {
        End::Ok
    }

    fn pac_text(&mut self) -> Option<String> {
        None
    }

    fn pac_inherit(&self, _: &mut Call) {}
}

impl<T> PacAnything for Probe<'_, T> {}

fn outcome(is_ok: bool) -> End {
    if is_ok { End::Ok } else { End::Refused }
}

impl<T, E> Probe<'_, Option<Result<T, E>>> {
    pub fn pac_outcome(self) -> End {
        self.0.as_ref().map_or(End::Skipped, |result| outcome(result.is_ok()))
    }
}

/// A result that says whether the call was refused.
pub trait PacOutcome {
    fn pac_outcome(self) -> End;
}

impl PacOutcome for Probe<'_, bool> {
    fn pac_outcome(self) -> End {
        outcome(*self.0)
    }
}

impl<T> PacOutcome for Probe<'_, Option<T>> {
    fn pac_outcome(self) -> End {
        outcome(self.0.is_some())
    }
}

impl<T, E> PacOutcome for Probe<'_, Result<T, E>> {
    fn pac_outcome(self) -> End {
        outcome(self.0.is_ok())
    }
}

/// A value that can be logged by its `Debug` text.
pub trait PacText {
    fn pac_text(self) -> Option<String>;
}

impl<T: Debug> PacText for Probe<'_, T> {
    fn pac_text(self) -> Option<String> {
        let mut text = Short(String::new());
        write!(text, "{:?}", self.0).ok().map(|()| text.0)
    }
}

/// A generic key seldom has `Debug`, but its hash tells it from other keys.
pub trait PacKey {
    fn pac_text(&self) -> Option<String>;
}

impl<T: Hash> PacKey for Probe<'_, T> {
    fn pac_text(&self) -> Option<String> {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(self.0);
        Some(format!("{KEY_MARK}{hash:x}"))
    }
}

/// Gives up early, so that a large buffer costs no more than a small one.
struct Short(String);

impl Write for Short {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const MOST_BYTES: usize = 1_000;
        if self.0.len() + text.len() > MOST_BYTES {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}

/// A result that is the receiver's next self.
pub trait PacHeir {
    fn pac_inherit(self, call: &mut Call);
}

impl<T: Recorded> PacHeir for Probe<'_, T> {
    fn pac_inherit(self, call: &mut Call) {
        call.hand_to(self.0);
    }
}

/// A result that may hold the receiver's next self.
pub trait PacHoldsHeir {
    fn pac_inherit(self, call: &mut Call);
}

impl<T: Recorded> PacHoldsHeir for Probe<'_, &mut T> {
    fn pac_inherit(self, call: &mut Call) {
        call.hand_to::<T>(self.0);
    }
}

impl<T: Recorded> PacHoldsHeir for Probe<'_, Option<T>> {
    fn pac_inherit(self, call: &mut Call) {
        self.0.iter().for_each(|heir| call.hand_to(heir));
    }
}

impl<T: Recorded, E> PacHoldsHeir for Probe<'_, Result<T, E>> {
    fn pac_inherit(self, call: &mut Call) {
        self.0.iter().for_each(|heir| call.hand_to(heir));
    }
}

/// A result that is several objects which belong together.
pub trait PacFamily {
    fn pac_inherit(self, call: &mut Call);
}

impl<A: Recorded, B: Recorded> PacFamily for Probe<'_, (A, B)> {
    fn pac_inherit(self, call: &mut Call) {
        call.hand_to(&self.0.0);
        call.hand_to(&self.0.1);
    }
}

impl<A: Recorded, B: Recorded, E> PacFamily for Probe<'_, Result<(A, B), E>> {
    fn pac_inherit(self, call: &mut Call) {
        self.0.iter().for_each(|pair| PacFamily::pac_inherit(Probe(pair), call));
    }
}
