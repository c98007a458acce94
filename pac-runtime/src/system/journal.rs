//! A note of the sequence that is running, for when the system takes the process down with it.

use crate::model::Symbol;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::{fs, io};

/// The first line lists the actions. The second holds the steps begun so far, and is rewritten
/// before each step. That is a system call a step, so only a rerun after a crash keeps one.
pub struct Journal {
    file: File,
    second_line: u64,
}

impl Journal {
    pub fn create(path: &Path, actions: &[String]) -> io::Result<Self> {
        let mut file = File::create(path)?;
        writeln!(file, "{}", serde_json::to_string(actions)?)?;
        let second_line = file.stream_position()?;
        Ok(Self { file, second_line })
    }

    pub(super) fn note(&self, steps: &[Symbol]) -> io::Result<()> {
        let numbers: Vec<u32> = steps.iter().map(|symbol| symbol.0).collect();
        let mut file = &self.file;
        file.seek(io::SeekFrom::Start(self.second_line))?;
        file.write_all(format!("{numbers:?}\n").as_bytes())
    }

    /// The names of the steps that had begun when the process ended.
    pub fn last_sequence(path: &Path) -> Option<Vec<String>> {
        let text = fs::read_to_string(path).ok()?;
        let mut lines = text.lines();
        let actions: Vec<String> = serde_json::from_str(lines.next()?).ok()?;
        let steps: Vec<usize> = serde_json::from_str(lines.next()?).ok()?;
        steps.into_iter().map(|step| actions.get(step).cloned()).collect()
    }
}
