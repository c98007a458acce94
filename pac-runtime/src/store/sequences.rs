//! A sequence as a line of a stored file: a JSON array of names, which outlive seeds and numberings.

use crate::json;

pub fn parse_sequence(line: &str) -> Result<Vec<String>, &'static str> {
    json::unlisted(line).ok_or(r#"expected a list of action names, such as ["Open", "Close"]"#)
}
