//! Files that list sequences, one JSON array of names a line. Names outlive seeds and numberings.

use super::{Header, read_text, write_atomically};
use crate::model::Word;
use crate::{Error, json};
use std::path::Path;

/// A kind of file that lists sequences: its header, and the comment above that.
pub struct SequenceFile {
    pub header: Header,
    pub preface: &'static str,
}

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
}
