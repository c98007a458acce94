//! Files that list sequences, one JSON array of names a line. Names outlive seeds and numberings.

use super::{Header, read_text, write_atomically};
use crate::model::Word;
use crate::{Error, json};
use std::path::Path;

pub struct SequenceFile {
    pub header: Header,
    pub preface: &'static str,
}

pub const FAULTS: SequenceFile = SequenceFile {
    header: Header { kind: "faults", version: 1 },
    preface: "# Sequences that once showed a fault. The test replays them first. Commit this file.",
};

fn line(names: &[String]) -> String {
    json::list(names) + "\n"
}

impl SequenceFile {
    /// Each sequence with its line. A missing file holds none.
    pub fn read(&self, path: &Path) -> Result<Vec<(usize, Vec<String>)>, Error> {
        if !path.exists() {
            return Ok(Vec::new());
        }
        let text = read_text(path)?;
        let sequence = |(number, line): (usize, &str)| match json::unlisted(line) {
            Some(names) => Ok((number, names)),
            None => Err(Error::line(
                path,
                number,
                r#"expected a list of action names, such as ["Open", "Close"]"#,
            )),
        };
        self.header.body(&text, path)?.into_iter().map(sequence).collect()
    }

    /// A sequence that can no longer be run is an error: dropping it would drop a check unseen.
    pub fn words(
        &self,
        path: &Path,
        mut read: impl FnMut(&[String]) -> Result<Word, String>,
        remedy: &str,
    ) -> Result<Vec<Word>, Error> {
        let word = |(line, names): (usize, Vec<String>)| {
            read(&names).map_err(|cause| Error::line(path, line, format!("{cause}. {remedy}")))
        };
        self.read(path)?.into_iter().map(word).collect()
    }

    pub fn write(&self, path: &Path, sequences: &[Vec<String>]) -> Result<(), Error> {
        let lines: String = sequences.iter().map(|names| line(names)).collect();
        write_atomically(path, &format!("{}\n{}\n{lines}", self.preface, self.header))
    }

    /// Appends the sequence, keeping whatever people wrote. False if it was there already.
    pub fn remember(&self, path: &Path, names: &[String]) -> Result<bool, Error> {
        if self.read(path)?.iter().any(|(_, saved)| saved == names) {
            return Ok(false);
        }
        match path.exists() {
            true => {
                write_atomically(path, &format!("{}\n{}", read_text(path)?.trim_end(), line(names)))
            }
            false => self.write(path, &[names.to_vec()]),
        }
        .map(|()| true)
    }

    /// Puts `new` in the place of `old`, which was the last to be remembered.
    pub fn replace(&self, path: &Path, old: &[String], new: &[String]) -> Result<(), Error> {
        if old != new {
            self.remember(path, new)?;
            write_atomically(
                path,
                &read_text(path)?.replacen(&format!("\n{}", line(old)), "\n", 1),
            )?;
        }
        Ok(())
    }
}
