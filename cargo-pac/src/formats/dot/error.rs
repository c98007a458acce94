//! What is wrong with a DOT file, and on which line.

use pac_engine::text;

/// An error that does not know its file yet.
#[derive(Debug)]
pub struct LineError {
    pub line: usize,
    pub cause: String,
}

pub fn error_at<T>(line: usize, cause: impl Into<String>) -> Result<T, LineError> {
    Err(LineError { line, cause: cause.into() })
}

/// A piece of the file, fit for a message.
pub fn cited(piece: &str) -> String {
    const MOST_CHARS: usize = 60;
    format!("`{}`", text::printable(&text::shortened(piece, MOST_CHARS)))
}
