//! Which handles each step picked or added, so that rules and guards can tell one entity from another.

use crate::collections::SortedMap;
use std::cell::RefCell;
use std::panic::Location;

/// One use of a driver's handles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    pub by: PickedBy,
    /// The name of the handle's type.
    pub ty: &'static str,
    /// How many handles of its type the sequence had added before that one.
    pub serial: usize,
    /// Where the driver did this.
    pub place: &'static Location<'static>,
}

/// How a step came by a handle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PickedBy {
    /// The number in a `Pick`.
    Number(usize),
    /// The value in a `PickOr::New`.
    Value,
    /// The step added it, or returned it again.
    Adding,
}

thread_local! {
    static PICKED: RefCell<Vec<Picked>> = const { RefCell::new(Vec::new()) };
    /// The `Debug` text of each value that a `PickOr` has given, with its type and its serial.
    static GIVEN: RefCell<Vec<(&'static str, String, usize)>> = const { RefCell::new(Vec::new()) };
    /// By type, how many handles the sequence has added.
    static ADDED: RefCell<SortedMap<&'static str, usize>> = const { RefCell::new(SortedMap::new()) };
}

impl Picked {
    pub(crate) fn begin_sequence() {
        ADDED.with_borrow_mut(SortedMap::clear);
        GIVEN.with_borrow_mut(Vec::clear);
    }

    /// The serial of a new handle of the type with this name.
    pub(crate) fn next_serial(ty: &'static str) -> usize {
        ADDED.with_borrow_mut(|added| {
            let count = added.get_or_default(ty);
            std::mem::replace(count, *count + 1)
        })
    }

    /// Equal ids are one entity, whether they were picked or drawn. `serial` is that of a handle which equals it.
    pub(crate) fn serial_of(ty: &'static str, text: String, serial: Option<usize>) -> usize {
        /// Outside a test, nothing ever clears them.
        const MOST_KEPT: usize = 4_096;
        GIVEN.with_borrow_mut(|given| {
            given.iter().find(|it| it.0 == ty && it.1 == text).map(|it| it.2).unwrap_or_else(|| {
                let serial = serial.unwrap_or_else(|| Self::next_serial(ty));
                given.extend((given.len() < MOST_KEPT).then_some((ty, text, serial)));
                serial
            })
        })
    }

    #[track_caller]
    pub(crate) fn note(by: PickedBy, ty: &'static str, serial: usize) {
        /// Outside a test, nothing ever takes them. In the sequence form, a whole sequence is one step.
        const MOST_IN_A_STEP: usize = 1 << 16;
        let picked = Self { by, ty, serial, place: Location::caller() };
        PICKED.with_borrow_mut(|all| {
            // Of the handles that are added in a row, only the last is of use.
            all.pop_if(|last| (last.by, by) == (PickedBy::Adding, PickedBy::Adding));
            all.extend((all.len() < MOST_IN_A_STEP).then_some(picked));
        });
    }

    /// Visits and forgets those of this thread since the last call.
    pub(crate) fn take(visit: impl FnMut(Self)) {
        PICKED.with_borrow_mut(|all| {
            // Most steps pick nothing, and an unoptimised `drain` is slow even then.
            if !all.is_empty() {
                all.drain(..).for_each(visit);
            }
        });
    }

    /// The `Debug` text of an argument, with the handle in place of each pick. `None` if the step had
    /// equal picks that led to unlike handles, so that it can't be told which is which.
    pub fn resolve(argument: &str, picked: &[Self]) -> Option<String> {
        let serial = |by| {
            let mut serials = picked.iter().filter(|it| it.by == by).map(|it| it.serial);
            let first = serials.next();
            serials.all(|it| Some(it) == first).then_some(first)
        };
        if argument.starts_with("New(")
            && let Some(serial) = serial(PickedBy::Value)?
        {
            return Some(format!("#{serial}"));
        }
        let mut pieces = argument.split("Pick(");
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (number, rest) = piece.split_once(')').unwrap_or_default();
            let handle = match number.parse() {
                Ok(number) => serial(PickedBy::Number(number))?,
                Err(_) => None,
            };
            text += &match handle {
                Some(serial) => format!("#{serial}{rest}"),
                None => format!("Pick({piece}"),
            };
        }
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::Picked;
    use super::PickedBy::{Adding, Number, Value};

    #[test]
    fn a_pick_stands_for_its_handle_unless_that_is_in_doubt() {
        let picked =
            |(by, serial)| Picked { by, ty: "Id", serial, place: std::panic::Location::caller() };
        let step =
            [(Number(3), 1), (Number(0), 0), (Number(0), 2), (Value, 4), (Adding, 5)].map(picked);
        let resolved =
            ["(Pick(3), 7)", "Pick(9)", "New(70)", "Pick(0)"].map(|it| Picked::resolve(it, &step));
        assert_eq!(
            resolved.each_ref().map(Option::as_deref),
            [Some("(#1, 7)"), Some("Pick(9)"), Some("#4"), None]
        );
    }
}
