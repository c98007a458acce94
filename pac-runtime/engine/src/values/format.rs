//! Takes a value's `Debug` text, when it is wanted.

use super::ReturnTypes;
use crate::placeholders::{conceal, conceal_in_value};
use std::cell::Cell;
use std::fmt::{self, Debug, Write};

/// So much of a value is kept as text.
const MOST_VALUE_BYTES: usize = 16 << 10;
/// The text past `MOST_VALUE_BYTES` is replaced by its hash. The text past this limit is not read.
const MOST_HASHED_BYTES: usize = 4 << 20;

thread_local! {
    static IS_WANTED: Cell<bool> = const { Cell::new(true) };
}

/// Does `work` with the formatting of values on or off. Most executions need no values, and are
/// faster without them.
pub fn wanting<T>(is_wanted: bool, work: impl FnOnce() -> T) -> T {
    let outer = IS_WANTED.replace(is_wanted);
    let result = work();
    IS_WANTED.set(outer);
    result
}

/// Whether anything will read the values of the current execution.
pub fn is_wanted() -> bool {
    IS_WANTED.get()
}

/// The start of a value's `Debug` text, with secrets concealed.
pub fn excerpt(value: &dyn Debug, most_bytes: usize) -> String {
    // A secret that is cut short is not recognised. So it reads on by the length of the longest
    // secret, and drops that much of the end afterwards.
    let spare = crate::secrets::longest();
    let start = start_of(value, most_bytes + spare);
    let dropped = if start.len() >= most_bytes + spare { spare } else { 0 };
    let mut text = conceal(start);
    let end = most_bytes.min(text.len().saturating_sub(dropped));
    text.truncate((end..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len()));
    text
}

/// `format!` fills its string with code that the standard library has optimised, even in a debug build.
fn start_of(value: &dyn Debug, most_bytes: usize) -> String {
    /// It refuses to pass on more than is `left`, which stops the formatting too.
    struct Limited<'w> {
        output: &'w mut dyn Write,
        left: usize,
    }

    impl Write for Limited<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let bytes = text.len();
            if bytes <= self.left {
                self.left -= bytes;
                return self.output.write_str(text);
            }
            let start = String::from_iter(text.chars().take(std::mem::take(&mut self.left)));
            self.output.write_str(&start).and(Err(fmt::Error))
        }
    }

    /// The start of a value's `Debug` text.
    struct Start<'v>(&'v dyn Debug, usize);

    impl Debug for Start<'_> {
        fn fmt(&self, output: &mut fmt::Formatter<'_>) -> fmt::Result {
            // An error means only that the text was cut.
            let _ = write!(Limited { output, left: self.1 }, "{:?}", self.0);
            Ok(())
        }
    }

    pac_world::unobserved(|| format!("{:?}", Start(value, most_bytes)))
}

/// The `Debug` text of what a call returned. It is `None` if there is no text, or none was wanted.
pub type Value = Option<Box<str>>;

/// A value's `Debug` text, with secrets concealed, and a hash in place of a long end.
pub fn digested(value: &dyn Debug) -> String {
    let text = conceal_in_value(start_of(value, MOST_HASHED_BYTES));
    ReturnTypes::note_text(&text);
    match (MOST_VALUE_BYTES..text.len()).find(|&at| text.is_char_boundary(at)) {
        Some(end) => format!("{}… #{:016x}", &text[..end], crate::text::stable_hash(&text[end..])),
        None => text,
    }
}

/// A `Debug` that panics gives no value: the test never asked for it to be called.
fn formatted(value: &dyn Debug) -> Value {
    let mut text = String::new();
    let _ = crate::panics::catch_panic(&mut || text = digested(value));
    (!["", "()"].contains(&text.as_str())).then(|| text.into())
}

pub(super) fn text<T: Debug + ?Sized>(value: &T) -> Value {
    ReturnTypes::note_value::<T>();
    if is_wanted() { formatted(&value) } else { None }
}

pub(super) fn lost<T: ?Sized>() -> Value {
    ReturnTypes::note_loss::<T>();
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::placeholders::with_made_up_secret;

    #[test]
    fn an_excerpt_never_ends_in_the_start_of_a_secret() {
        with_made_up_secret("an_excerpt_never_ends_in_the_start_of_a_secret", |secret| {
            for most_bytes in 1_000..1_100 {
                assert!(!excerpt(&secret.repeat(500), most_bytes).contains("made"));
            }
        });
    }
}
