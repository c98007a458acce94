//! What the readers of trace files hand their traces to.

use pac_engine::model::{Form, Label, Symbol, Vocabulary};

/// One trace, as it was just read.
pub struct Record<'a> {
    pub form: Form,
    pub word: &'a [Symbol],
    /// One for each step, or one for the whole.
    pub labels: &'a [Label],
    /// The line of each step, or the one line of them all.
    pub lines: &'a [usize],
}

/// Where traces go as they are read.
pub trait Sink {
    /// The error is a line and a cause.
    fn take(&mut self, record: &Record, vocabulary: &Vocabulary) -> Result<(), (usize, String)>;

    /// Called after the last trace.
    fn flush(&mut self, _: &Vocabulary) -> Result<(), (usize, String)> {
        Ok(())
    }
}
