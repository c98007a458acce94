//! The writing end of a cache. It gives up old answers only for a system that works.

use pac_engine::Error;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

/// A system that answers this many sequences is no mistyped name or broken build.
const ANSWERS_TO_REPLACE: usize = 16;

/// The file of a cache, to which answers are added as they come.
pub struct CacheFile {
    path: PathBuf,
    file: File,
    /// The header, and what the answers are of.
    preamble: String,
    mode: Mode,
}

/// What happens to the answers that are added.
enum Mode {
    Appending,
    /// The file's answers are stale. These lines take their place once there are enough.
    Replacing(Vec<String>),
    /// The system failed before there were enough.
    Keeping,
    /// The run goes on, and this is told after its verdict.
    Failed(io::Error),
}

impl CacheFile {
    /// `file` is open for appending.
    pub fn new(path: PathBuf, file: File, preamble: String) -> Self {
        Self { path, file, preamble, mode: Mode::Appending }
    }

    pub fn supersede(&mut self) {
        if !matches!(self.mode, Mode::Failed(_)) {
            self.mode = Mode::Replacing(Vec::new());
        }
    }

    pub fn note_failure(&mut self) {
        if matches!(self.mode, Mode::Replacing(_)) {
            self.mode = Mode::Keeping;
        }
    }

    pub fn add(&mut self, line: String) {
        let written = match &mut self.mode {
            // One write for the whole line, straight to the kernel, which outlives a kill.
            Mode::Appending => self.file.write_all(line.as_bytes()),
            Mode::Replacing(lines) if lines.len() + 1 < ANSWERS_TO_REPLACE => {
                return lines.push(line);
            }
            Mode::Replacing(lines) => {
                let text = [self.preamble.clone(), lines.concat(), line].concat();
                self.file.set_len(0).and_then(|()| self.file.write_all(text.as_bytes()))
            }
            Mode::Keeping | Mode::Failed(_) => return,
        };
        self.mode = written.map_or_else(Mode::Failed, |()| Mode::Appending);
    }

    pub fn written(&self) -> Result<(), Error> {
        match &self.mode {
            Mode::Failed(error) => Err(Error::file(&self.path, error)),
            _ => Ok(()),
        }
    }
}
