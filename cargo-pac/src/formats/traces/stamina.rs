//! StaMInA's files: `+ a b` is accepted, `- a b` is rejected, and `? a b` has no label.

use super::{Lines, Reader};
use pac_runtime::Error;

pub(super) fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
    while let Some((number, line)) = lines.next()? {
        let mut words = line.split_whitespace();
        let accepted = match words.next() {
            Some("+") => Some(true),
            Some("-") => Some(false),
            Some("?") => None,
            _ => {
                return Err(reader.error(
                    number,
                    "expected `+`, `-` or `?`, and then a space before each action",
                ));
            }
        };
        words.for_each(|name| _ = reader.push(name));
        reader.finish_whole(accepted, number)?;
    }
    Ok(())
}
