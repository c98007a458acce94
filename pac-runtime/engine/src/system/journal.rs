//! A note of the sequence that is running, for when the system takes the process down with it.

use crate::collections::CollectVec;
use crate::json;
use crate::model::Symbol;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::{fs, io};

/// The first line lists the model's actions. The second counts the steps that have begun, of the sequence in the
/// third. That holds each by number or else by name. It takes a system call a step, so only a run after a crash keeps one.
pub struct Journal {
    file: File,
    /// How many actions the first line lists.
    listed: usize,
    second_line: u64,
}

impl Journal {
    pub fn create(path: &Path, actions: &[String]) -> io::Result<Self> {
        let mut file = File::create(path)?;
        writeln!(file, "{}", json::list(actions))?;
        let second_line = file.stream_position()?;
        Ok(Self { file, listed: actions.len(), second_line })
    }

    pub(super) fn begin(&self, word: &[Symbol], name: impl Fn(Symbol) -> String) -> io::Result<()> {
        let step = |&symbol: &Symbol| match symbol.index() < self.listed {
            true => symbol.0.to_string(),
            false => json::quoted(&name(symbol)),
        };
        self.write(0, &format!("[{}]\n", word.iter().map(step).collect_vec().join(",")))
    }

    pub(super) fn begin_step(&self, steps: usize) -> io::Result<()> {
        self.write(steps, "")
    }

    /// The count has a fixed width, so that it can be rewritten alone.
    fn write(&self, steps: usize, rest: &str) -> io::Result<()> {
        let mut file = &self.file;
        file.seek(io::SeekFrom::Start(self.second_line))?;
        file.write_all(format!("{steps:010}\n{rest}").as_bytes())
    }

    /// The names of the steps that had begun when the process ended.
    pub fn last_sequence(path: &Path) -> Option<Vec<String>> {
        // The end of a longer sequence may follow the third line, from the middle of a character on.
        let bytes = fs::read(path).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines();
        let actions = json::unlisted(lines.next()?)?;
        let begun = lines.next()?.parse().ok()?;
        let steps = nojson::RawJson::parse(lines.next()?).ok()?;
        let name = |step: nojson::RawJsonValue| match usize::try_from(step) {
            Ok(place) => actions.get(place).cloned(),
            Err(_) => step.try_into().ok(),
        };
        steps.value().to_array().ok()?.take(begun).map(name).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_sequence_is_read_over_the_remains_of_any_longer_one() {
        let path = std::env::temp_dir().join(format!("pac-journal-{}", std::process::id()));
        let journal = Journal::create(&path, &["Go".to_owned()]).unwrap();
        for symbol in [Symbol(1), Symbol(0)] {
            journal.begin(&[symbol, symbol], |_| "日本語".to_owned()).unwrap();
            journal.begin_step(1).unwrap();
        }
        let last = Journal::last_sequence(&path);
        fs::remove_file(&path).unwrap();
        assert_eq!(last, Some(vec!["Go".to_owned()]));
    }
}
