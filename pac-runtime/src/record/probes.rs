//! Reads what it can from a value of any type, with no bound on it.
//!
//! Method lookup does the choosing: an inherent method first, then a trait's that takes `self`,
//! then one that takes `&self`, and last one that takes `&mut self`. Generated code imports this
//! module whole, hence the prefixes.

use super::log::KEY_MARK;
use super::{Call, Recorded};
use crate::Outcome;
use std::fmt::{self, Debug, Write};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

pub struct Probe<'a, T>(pub &'a T);

pub trait PacAnything {
    fn pac_outcome(&self) -> Outcome {
        Outcome::Ok
    }

    fn pac_text(&mut self) -> Option<String> {
        None
    }

    fn pac_inherit(&self, _: &Call) {}
}

impl<T> PacAnything for Probe<'_, T> {}

fn outcome(is_ok: bool) -> Outcome {
    if is_ok { Outcome::Ok } else { Outcome::Refused }
}

impl<T, E> Probe<'_, Option<Result<T, E>>> {
    pub fn pac_outcome(self) -> Outcome {
        self.0.as_ref().map_or(Outcome::Skipped, |result| outcome(result.is_ok()))
    }
}

pub trait PacOutcome {
    fn pac_outcome(self) -> Outcome;
}

impl PacOutcome for Probe<'_, bool> {
    fn pac_outcome(self) -> Outcome {
        outcome(*self.0)
    }
}

impl<T> PacOutcome for Probe<'_, Option<T>> {
    fn pac_outcome(self) -> Outcome {
        outcome(self.0.is_some())
    }
}

impl<T, E> PacOutcome for Probe<'_, Result<T, E>> {
    fn pac_outcome(self) -> Outcome {
        outcome(self.0.is_ok())
    }
}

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
    fn pac_inherit(self, call: &Call);
}

impl<T: Recorded> PacHeir for Probe<'_, T> {
    fn pac_inherit(self, call: &Call) {
        call.hand_to(self.0);
    }
}

/// A result that may hold the receiver's next self.
pub trait PacHoldsHeir {
    fn pac_inherit(self, call: &Call);
}

impl<T: Recorded> PacHoldsHeir for Probe<'_, &mut T> {
    fn pac_inherit(self, call: &Call) {
        call.hand_to::<T>(self.0);
    }
}

impl<T: Recorded> PacHoldsHeir for Probe<'_, Option<T>> {
    fn pac_inherit(self, call: &Call) {
        self.0.iter().for_each(|heir| call.hand_to(heir));
    }
}

impl<T: Recorded, E> PacHoldsHeir for Probe<'_, Result<T, E>> {
    fn pac_inherit(self, call: &Call) {
        self.0.iter().for_each(|heir| call.hand_to(heir));
    }
}
