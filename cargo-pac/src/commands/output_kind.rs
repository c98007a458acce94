//! Tells a file that an earlier run wrote, and that may be replaced, from one of the user's.

use crate::formats::model;
use crate::reports;
use pac_runtime::__protocol::Trace;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

/// Room for the opening of any report or model.
const OPENING: u64 = 1024;
/// So that a large file of another kind is not held in memory.
const LONGEST_TRACE: u64 = 256 << 20;

/// A kind of file that a command writes.
#[derive(Clone, Copy)]
pub enum OutputKind {
    Report,
    Model,
    Traces,
}

impl OutputKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Report => "an earlier report",
            Self::Model => "a model that --save-model wrote",
            Self::Traces => "a file that --save-traces wrote",
        }
    }

    /// Whether the file holds nothing, or only an output of this kind.
    pub fn may_replace(self, path: &Path) -> io::Result<bool> {
        let file = File::open(path)?;
        let is_ours = match self {
            Self::Report => reports::is_report,
            Self::Model => model::is_saved,
            Self::Traces => return holds_saved_traces(file),
        };
        let mut opening = Vec::new();
        file.take(OPENING).read_to_end(&mut opening)?;
        let opening = String::from_utf8_lossy(&opening).replace("\r\n", "\n");
        Ok(opening.is_empty() || is_ours(&opening))
    }
}

/// Traces have no header, and people add their own to saved ones. So each line must be spelt just as
/// we would spell it, with no test's name, and the file must hold answers.
fn holds_saved_traces(file: File) -> io::Result<bool> {
    let (mut input, mut line) = (BufReader::new(file), Vec::new());
    let (mut is_empty, mut has_answer) = (true, false);
    while input.by_ref().take(LONGEST_TRACE).read_until(b'\n', &mut line)? > 0 {
        let Ok(Ok(trace)) = str::from_utf8(&line).map(Trace::parse) else { return Ok(false) };
        if trace.name.is_some() || serde_json::to_vec(&trace)? != line.trim_ascii_end() {
            return Ok(false);
        }
        (is_empty, has_answer) = (false, has_answer || trace.said().is_some());
        line.clear();
    }
    Ok(is_empty || has_answer)
}
