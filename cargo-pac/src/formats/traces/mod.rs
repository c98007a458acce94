//! Reads trace files of five kinds, one trace at a time. `docs/formats.md` describes them.

mod abbadingo;
mod backlog;
mod json_lines;
mod lines;
mod log;
mod lookalikes;
mod sample;
mod stamina;
#[cfg(test)]
mod tests;

pub use backlog::Backlog;
pub use log::ColumnFlags;
pub use lookalikes::lookalikes;
pub use sample::{Cases, Sample};

use lines::Lines;
use pac_engine::model::{Form, Label, Symbol, Vocabulary, Word};
use pac_runtime::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A model has a cell for each state and action.
const MOST_ACTIONS: usize = 65_536;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Kind {
    /// Our own JSON Lines
    Jsonl,
    /// Abbadingo and FlexFringe
    #[value(alias = "flexfringe")]
    Abbadingo,
    /// Lines such as `+ a b` and `- a b`
    Stamina,
    /// An event log, with a row for each step
    Csv,
    /// An event log, in XML
    Xes,
}

impl Kind {
    fn guess(first_line: &str) -> Self {
        let words: Vec<&str> = first_line.split_whitespace().take(3).collect();
        let is_number =
            |word: &str| word.split(':').next().is_some_and(|count| count.parse::<i64>().is_ok());
        match words[..] {
            [first, ..] if first.starts_with(['{', '[']) => Self::Jsonl,
            [first, ..] if ["<?xml", "<log", "<!--"].iter().any(|it| first.starts_with(it)) => {
                Self::Xes
            }
            ["+" | "-" | "?", ..] => Self::Stamina,
            [first, second, ..] if is_number(first) && is_number(second) => Self::Abbadingo,
            _ => Self::Csv,
        }
    }
}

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

#[derive(clap::Args, Default)]
pub struct Dialect {
    /// The files' format [default: told from the first line]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<Kind>,
    #[command(flatten)]
    columns: ColumnFlags,
}

/// What there is to say about a file that was read.
#[derive(Debug, Default)]
pub struct Remarks {
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    /// It is a log of what happened, with no reply to any step.
    pub lacks_outcomes: bool,
}

/// What the readers share.
struct Reader<'a> {
    path: &'a Path,
    vocabulary: &'a mut Vocabulary,
    sink: &'a mut dyn Sink,
    /// Most benchmark alphabets are single characters, and this spares them a hash.
    by_byte: [Option<Symbol>; 128],
    word: Word,
    first: Option<(Form, usize)>,
    unlabelled: usize,
    columns: &'a ColumnFlags,
    remarks: Remarks,
}

impl Reader<'_> {
    fn error(&self, line: usize, cause: impl std::fmt::Display) -> Error {
        Error::line(self.path, line, cause)
    }

    fn warn(&mut self, text: String) {
        self.remarks.warnings.push(format!("{}: {text}", self.path.display()));
    }

    fn note(&mut self, text: impl std::fmt::Display) {
        self.remarks.notes.push(format!("{}: {text}", self.path.display()));
    }

    fn push(&mut self, name: &str) -> Symbol {
        let symbol = match *name.as_bytes() {
            [byte] => *self.by_byte[usize::from(byte)]
                .get_or_insert_with(|| self.vocabulary.add_action(name)),
            _ => self.vocabulary.add_action(name),
        };
        self.word.push(symbol);
        symbol
    }

    /// Hands on the actions pushed since the last trace.
    fn finish(&mut self, form: Form, labels: &[Label], lines: &[usize]) -> Result<(), Error> {
        let &mut (first_form, first_line) = self.first.get_or_insert((form, lines[0]));
        if form != first_form {
            return Err(self.error(lines[0], format!("one of this line and line {first_line} judges each step and the other a whole sequence; a file holds one kind")));
        }
        if self.vocabulary.actions().len() > MOST_ACTIONS {
            return Err(self.error(lines[0], format!("there are more than {MOST_ACTIONS} different actions; do their names hold ids or times?")));
        }
        let taken =
            self.sink.take(&Record { form, word: &self.word, labels, lines }, self.vocabulary);
        self.word.clear();
        taken.map_err(|refusal| self.refused(refusal))
    }

    /// Two traces may contradict each other only because of how the file was read.
    fn refused(&self, (line, cause): (usize, String)) -> Error {
        let remarks = self.remarks.warnings.iter().chain(&self.remarks.notes);
        self.error(line, remarks.fold(cause, |text, remark| format!("{text}. In {remark}")))
    }

    /// `None` for a sequence that the file leaves unlabelled.
    fn finish_whole(&mut self, accepted: Option<bool>, line: usize) -> Result<(), Error> {
        let Some(accepted) = accepted else {
            self.unlabelled += 1;
            self.word.clear();
            return Ok(());
        };
        self.finish(Form::Sequences, &[if accepted { Label::OK } else { Label::REFUSED }], &[line])
    }
}

/// Reads a file, or standard input for `-`.
pub fn read(
    path: &Path,
    dialect: &Dialect,
    vocabulary: &mut Vocabulary,
    sink: &mut dyn Sink,
) -> Result<Remarks, Error> {
    if path == Path::new("-") {
        return parse(
            &mut std::io::stdin().lock(),
            Path::new("standard input"),
            dialect,
            vocabulary,
            sink,
        );
    }
    parse(
        &mut File::open(path).map_err(|error| Error::file(path, error))?,
        path,
        dialect,
        vocabulary,
        sink,
    )
}

pub fn parse(
    input: &mut dyn Read,
    path: &Path,
    dialect: &Dialect,
    vocabulary: &mut Vocabulary,
    sink: &mut dyn Sink,
) -> Result<Remarks, Error> {
    let mut lines = Lines::new(input, path)?;
    let guess = lines.peek()?.map(Kind::guess);
    // Rows whose ids start with `#` look like comments.
    let guess = guess.unwrap_or(if lines.has_comments() { Kind::Csv } else { Kind::Jsonl });
    let kind = dialect.input_format.unwrap_or(guess);
    if dialect.columns.are_given() && ![Kind::Csv, Kind::Xes].contains(&kind) {
        return Err(Error::file(path, "this is no event log, so it has no columns to name"));
    }
    let mut reader = Reader {
        path,
        vocabulary,
        sink,
        by_byte: [None; 128],
        word: Word::new(),
        first: None,
        unlabelled: 0,
        columns: &dialect.columns,
        remarks: Remarks::default(),
    };
    match kind {
        Kind::Jsonl => json_lines::read(&mut lines, &mut reader)?,
        Kind::Abbadingo => abbadingo::read(&mut lines, &mut reader)?,
        Kind::Stamina => stamina::read(&mut lines, &mut reader)?,
        Kind::Csv => log::csv::read(&mut lines, &mut reader)?,
        Kind::Xes => log::xes::read(&mut lines, &mut reader)?,
    }
    reader.sink.flush(reader.vocabulary).map_err(|refusal| reader.refused(refusal))?;
    match (reader.first, reader.unlabelled) {
        (None, 0) => return Err(Error::file(path, "there is no trace in it")),
        (None, _) => return Err(Error::file(path, "none of its sequences has a label")),
        (_, 0) => {}
        (_, count) => {
            reader.warn(format!("{count} of its sequences have no label, and are left out"))
        }
    }
    Ok(reader.remarks)
}
