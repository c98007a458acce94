//! A sequence as a line of a stored file: a JSON array of names, which outlive seeds and numberings.

use super::Header;
use crate::{Error, json};
use std::path::Path;

/// A sequence by the names of its actions.
pub type Sequence = Vec<String>;

pub fn parse_sequence(line: &str) -> Result<Sequence, &'static str> {
    json::unlisted(line).ok_or(r#"expected a list of action names, such as ["Open", "Close"]"#)
}

/// Reads a file that has one sequence on each line after its `header`. Each comes with the number of its line.
pub fn parse_sequences(
    header: Header,
    text: &str,
    path: &Path,
) -> Result<Vec<(usize, Sequence)>, Error> {
    let mut sequences = Vec::new();
    for (number, line) in header.body(text, path)? {
        let sequence = parse_sequence(line).map_err(|cause| Error::line(path, number, cause))?;
        sequences.push((number, sequence));
    }
    Ok(sequences)
}
