//! cargo-mutants' edits of a crate, in a seeded order.

use anyhow::{Context, Result, ensure};
use pac_engine::random::Random;
use serde::Deserialize;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Deserialize)]
pub struct Edit {
    pub name: String,
    file: PathBuf,
    span: Span,
    replacement: String,
}

#[derive(Deserialize)]
struct Span {
    start: Position,
    end: Position,
}

/// Both count from 1, and a column counts characters.
#[derive(Deserialize)]
struct Position {
    line: usize,
    column: usize,
}

impl Position {
    fn offset(&self, text: &str) -> Option<usize> {
        let start: usize = text.split_inclusive('\n').take(self.line - 1).map(str::len).sum();
        Some(start + text[start..].char_indices().nth(self.column - 1)?.0)
    }
}

impl Edit {
    pub fn all(package: &Path, seed: u64) -> Result<Vec<Self>> {
        let mut list = Command::new("cargo");
        let output = list.args(["mutants", "--list", "--json"]).current_dir(package).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let mut edits: Vec<Self> = serde_json::from_slice(&output.stdout)?;
        Random::new(seed).shuffle(&mut edits);
        Ok(edits)
    }

    /// Does `work` with the edit in place. Other lines keep their numbers, so that a test which
    /// has none of the edited code is built to the same bytes.
    pub fn applied<T>(&self, package: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let path = package.join(&self.file);
        let original = fs::read_to_string(&path)?;
        let [start, end] = [&self.span.start, &self.span.end].map(|it| it.offset(&original));
        let (start, end) = start.zip(end).context("an edit lies outside its file")?;
        let padding = "\n".repeat(self.span.end.line - self.span.start.line);
        let parts = [&original[..start], &self.replacement, &padding, &original[end..]];
        fs::write(&path, parts.concat())?;
        let result = work();
        fs::write(&path, original)?;
        result
    }
}
