//! What the readers of all formats share: checks, remarks, and the sample that they fill.

use super::dialect::ColumnFlags;
use super::sample::{Record, Rejection, Sample};
use super::sorting::SampleBuilder;
use pac_engine::model::{Form, Label, Symbol, Vocabulary, Word};
use pac_runtime::Error;
use std::path::Path;

/// A model has a cell for each state and action.
const MOST_ACTIONS: usize = 65_536;

/// What there is to say about a file that was read.
#[derive(Debug, Default)]
pub struct Remarks {
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// It is a log of what happened, with no reply to any step.
    pub lacks_outcomes: bool,
}

/// Takes the actions of one trace at a time from a format's parser, checks them, and adds them to the
/// sample.
pub(super) struct Reader<'a> {
    pub path: &'a Path,
    pub vocabulary: &'a mut Vocabulary,
    sample: SampleBuilder,
    /// Most benchmark alphabets are single characters, and this spares them a hash.
    by_byte: [Option<Symbol>; 128],
    pub word: Word,
    first: Option<(Form, usize)>,
    unlabelled: usize,
    pub columns: &'a ColumnFlags,
    pub remarks: Remarks,
}

impl<'a> Reader<'a> {
    pub fn new(path: &'a Path, columns: &'a ColumnFlags, vocabulary: &'a mut Vocabulary) -> Self {
        let (sample, word, first, unlabelled, remarks) = Default::default();
        Self {
            path,
            vocabulary,
            sample,
            by_byte: [None; 128],
            word,
            first,
            unlabelled,
            columns,
            remarks,
        }
    }

    pub fn error(&self, line: usize, cause: impl std::fmt::Display) -> Error {
        Error::line(self.path, line, cause)
    }

    pub fn warn(&mut self, text: String) {
        self.remarks.warnings.push(format!("{}: {text}", self.path.display()));
    }

    /// For a reading of `line` that may be wrong, and that no column's flag can settle.
    pub fn doubt(&mut self, line: usize, cause: &str) -> Result<(), Error> {
        if !self.columns.accept_guesses {
            return Err(
                self.error(line, format!("{cause}; if that is right, pass --accept-guesses"))
            );
        }
        self.note(format!("on line {line}, {cause}"));
        Ok(())
    }

    pub fn note(&mut self, text: impl std::fmt::Display) {
        self.remarks.notes.push(format!("{}: {text}", self.path.display()));
    }

    pub fn push(&mut self, name: &str) -> Symbol {
        let symbol = match *name.as_bytes() {
            [byte] => *self.by_byte[usize::from(byte)]
                .get_or_insert_with(|| self.vocabulary.add_action(name)),
            _ => self.vocabulary.add_action(name),
        };
        self.word.push(symbol);
        symbol
    }

    /// Hands on the actions pushed since the last trace.
    pub fn finish(&mut self, form: Form, labels: &[Label], lines: &[usize]) -> Result<(), Error> {
        let &mut (first_form, first_line) = self.first.get_or_insert((form, lines[0]));
        if form != first_form {
            return Err(self.error(lines[0], format!("one of this line and line {first_line} judges each step and the other a whole sequence; a file holds one kind")));
        }
        if self.vocabulary.actions().len() > MOST_ACTIONS {
            return Err(self.error(lines[0], format!("there are more than {MOST_ACTIONS} different actions; do their names hold ids or times?")));
        }
        let taken =
            self.sample.add(&Record { form, word: &self.word, labels, lines }, self.vocabulary);
        self.word.clear();
        taken.map_err(|rejection| self.rejected(rejection))
    }

    /// Two traces may contradict each other only because of how the file was read.
    fn rejected(&self, (line, cause): Rejection) -> Error {
        let remarks = self.remarks.warnings.iter().chain(&self.remarks.notes);
        self.error(line, remarks.fold(cause, |text, remark| format!("{text}. In {remark}")))
    }

    /// `None` for a sequence that the file leaves unlabelled.
    pub fn finish_whole(&mut self, accepted: Option<bool>, line: usize) -> Result<(), Error> {
        let Some(accepted) = accepted else {
            self.unlabelled += 1;
            self.word.clear();
            return Ok(());
        };
        self.finish(Form::Sequences, &[if accepted { Label::OK } else { Label::REFUSED }], &[line])
    }

    /// Call it after the last trace.
    pub fn close(mut self) -> Result<(Sample, Remarks), Error> {
        let sample =
            self.sample.finish(self.vocabulary).map_err(|rejection| self.rejected(rejection))?;
        match (self.first, self.unlabelled) {
            (None, 0) => return Err(Error::file(self.path, "there is no trace in it")),
            (None, _) => return Err(Error::file(self.path, "none of its sequences has a label")),
            (_, 0) => {}
            (_, count) => {
                self.warn(format!("{count} of its sequences have no label, and are left out"))
            }
        }
        Ok((sample, self.remarks))
    }
}
