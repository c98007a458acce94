//! The error of the engine and of the runtime.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why an assessment could not be made. A failing system is not an error, but a
/// `Verdict`.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or does not go with another.
    Options(String),
    /// The driver broke a rule, such as one `report` for each `next`, or one name for each action;
    /// or a program could not be started.
    Driver(String),
    /// A file could not be read, understood or written.
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// The line at fault, counted from 1.
        line: Option<usize>,
        /// What is wrong.
        cause: String,
    },
}

impl Error {
    #[doc(hidden)]
    pub fn file(path: &Path, cause: impl fmt::Display) -> Self {
        Self::File { path: path.to_owned(), line: None, cause: cause.to_string() }
    }

    #[doc(hidden)]
    pub fn line(path: &Path, line: usize, cause: impl fmt::Display) -> Self {
        Self::File { path: path.to_owned(), line: Some(line), cause: cause.to_string() }
    }

    /// Adds `sentence` to the cause of a [`Self::File`]. Any other error stays as it is.
    #[doc(hidden)]
    pub fn with_remark(mut self, sentence: &str) -> Self {
        if let Self::File { cause, .. } = &mut self {
            *cause = format!("{cause}. {sentence}");
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Options(cause) | Self::Driver(cause) => f.write_str(cause),
            Self::File { path, line: Some(line), cause } => {
                write!(f, "{}:{line}: {cause}", path.display())
            }
            Self::File { path, line: None, cause } => write!(f, "{}: {cause}", path.display()),
        }
    }
}

impl std::error::Error for Error {}
