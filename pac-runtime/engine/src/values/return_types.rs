//! What is known of a driver's values without formatting any.

use std::any::type_name;
use std::cell::Cell;

/// What the types that a driver returned say about its values. It is collected on every step, even
/// when no value is formatted, so that a run can tell whether there are values to compare.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReturnTypes {
    /// Something was returned that has a value, which may say more than its outcome.
    pub has_value: bool,
    /// The type of something that was returned, and gave no value.
    pub lost: Option<&'static str>,
    /// How much text was formatted, where values were wanted.
    pub bytes: usize,
}

thread_local! {
    static LATEST: Cell<ReturnTypes> = const { Cell::new(ReturnTypes { has_value: false, lost: None, bytes: 0 }) };
}

/// Whether a `T` can hold more than an outcome.
fn is_telling<T: ?Sized>() -> bool {
    let name = type_name::<T>().trim_start_matches('&');
    name != "()"
        && name != "bool"
        && !name.ends_with("Option<()>")
        && !name.ends_with("Result<(), ()>")
}

impl ReturnTypes {
    pub fn note_value<T: ?Sized>() {
        if !LATEST.get().has_value && is_telling::<T>() {
            LATEST.set(Self { has_value: true, ..LATEST.get() });
        }
    }

    pub fn note_loss<T: ?Sized>() {
        if LATEST.get().lost.is_none() && is_telling::<T>() {
            LATEST.set(Self { lost: Some(type_name::<T>()), ..LATEST.get() });
        }
    }

    pub(super) fn note_text(text: &str) {
        LATEST.set(Self { bytes: LATEST.get().bytes + text.len(), ..LATEST.get() });
    }

    /// Does `work` without noting any type, for a result whose value has been taken already.
    pub fn sparing<T>(work: impl FnOnce() -> T) -> T {
        let (before, result) = (LATEST.get(), work());
        LATEST.set(before);
        result
    }

    /// Gives what this thread has noted since the last call.
    pub fn take() -> Self {
        LATEST.take()
    }
}
