//! Arguments of which a driver has only one value.

use std::cell::RefCell;

thread_local! {
    static NAMES: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

/// Gives `value` back, and has the report say that the argument `name` was never varied.
///
/// `cargo pac init` writes this where it can't draw an argument. Draw it yourself, and take this out.
pub fn constant<T>(name: &'static str, value: T) -> T {
    NAMES.with_borrow_mut(|names| names.extend((!names.contains(&name)).then_some(name)));
    value
}

/// The names that this thread has given since the last call.
pub(super) fn take_names() -> Vec<&'static str> {
    NAMES.take()
}
