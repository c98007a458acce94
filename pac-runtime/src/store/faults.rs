//! Sequences that once showed a fault. They are kept as names, since a seed goes stale.

use super::{Header, read_text, write_atomically};
use crate::model::{Vocabulary, Word};
use crate::{Error, text};
use std::path::Path;

const HEADER: Header = Header { kind: "faults", version: 1 };
const PREFACE: &str =
    "# Sequences that once showed a fault. The test replays them first. Commit this file.\n";

/// Each sequence with its line. A missing file holds none.
pub fn read(path: &Path) -> Result<Vec<(usize, Vec<String>)>, Error> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = read_text(path)?;
    let sequence = |(number, line): (usize, &str)| match serde_json::from_str(line) {
        Ok(names) => Ok((number, names)),
        Err(_) => Err(Error::line(
            path,
            number,
            r#"expected a list of action names, such as ["Open", "Close"]"#,
        )),
    };
    HEADER.body(&text, path)?.into_iter().map(sequence).collect()
}

/// A sequence that can no longer be run is an error: dropping it would drop a regression test.
pub fn words(path: &Path, vocabulary: &Vocabulary) -> Result<Vec<Word>, Error> {
    let word = |(line, names): (usize, Vec<String>)| {
        vocabulary.word(&names).map_err(|name| {
            Error::line(
                path,
                line,
                format!(
                    "{}. Edit this line, or delete it",
                    text::unknown_action(name, vocabulary.actions())
                ),
            )
        })
    };
    read(path)?.into_iter().map(word).collect()
}

/// Appends the sequence unless it is there, keeping whatever people wrote.
pub fn remember(path: &Path, names: &[String]) -> Result<(), Error> {
    if read(path)?.iter().any(|(_, saved)| saved == names) {
        return Ok(());
    }
    let before = if path.exists() { read_text(path)? } else { format!("{PREFACE}{HEADER}") };
    let quoted: Vec<String> =
        names.iter().map(|name| serde_json::Value::from(name.as_str()).to_string()).collect();
    write_atomically(path, &format!("{}\n[{}]\n", before.trim_end(), quoted.join(", ")))
}
