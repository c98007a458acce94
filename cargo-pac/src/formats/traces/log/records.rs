//! Splits CSV text into rows and comments.

use super::table::Row;
use csv::{Position, StringRecord};
use pac_runtime::Error;
use std::io::{Cursor, SeekFrom};
use std::path::Path;

/// The text of a CSV file, with the delimiter that it is to be split at.
#[derive(Clone, Copy)]
pub(super) struct Text<'t> {
    pub path: &'t Path,
    pub text: &'t str,
    pub first_line: usize,
    pub delimiter: u8,
}

/// A row, with its text as it was written.
pub(super) struct Record<'t> {
    pub row: Row,
    pub written: &'t str,
}

pub(super) fn is_comment(written: &str) -> bool {
    written.trim_start().starts_with("# ")
}

impl<'t> Text<'t> {
    /// The rows, without those that are plainly comments.
    pub fn rows(self) -> impl Iterator<Item = Result<Row, Error>> + 't {
        let records = self.records();
        records
            .filter(|it| !it.as_ref().is_ok_and(|it| is_comment(it.written)))
            .map(|it| Ok(it?.row))
    }

    /// The rows and comments, without those that are empty.
    pub fn records(self) -> impl Iterator<Item = Result<Record<'t>, Error>> + 't {
        let mut parser = self.parser(self.text);
        let all = std::iter::from_fn(move || self.next(&mut parser).transpose());
        all.filter(|it| !it.as_ref().is_ok_and(|it| it.row.cells.iter().all(str::is_empty)))
    }

    fn parser(self, text: &str) -> csv::Reader<Cursor<&str>> {
        let mut parser = csv::ReaderBuilder::new();
        parser.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(self.delimiter);
        parser.from_reader(Cursor::new(text))
    }

    fn next(self, parser: &mut csv::Reader<Cursor<&str>>) -> Result<Option<Record<'t>>, Error> {
        let from = parser.position().clone();
        let rest = self.text[from.byte() as usize..].trim_start_matches('\n');
        let start = self.text.len() - rest.len();
        let lines_before = from.line() as usize - 1 + start - from.byte() as usize;
        let line = self.first_line + lines_before;
        let failed = |error: csv::Error| Error::line(self.path, line, error);
        let first_line = rest.split_inclusive('\n').next().unwrap_or_default();
        if is_comment(first_line) {
            // The parser must not see it, since a quote in it would run on.
            let (end, mut after) = ((start + first_line.len()) as u64, Position::new());
            after.set_byte(end).set_line(lines_before as u64 + 2);
            parser.seek_raw(SeekFrom::Start(end), after).map_err(failed)?;
            let mut cells = StringRecord::new();
            self.parser(first_line).read_record(&mut cells).map_err(failed)?;
            return Ok(Some(Record { row: Row { line, cells }, written: first_line }));
        }
        let mut cells = StringRecord::new();
        if !parser.read_record(&mut cells).map_err(failed)? {
            return Ok(None);
        }
        let written = self.text[start..parser.position().byte() as usize].trim_end();
        if written.contains('"') {
            let tight = self.tightened(written).filter(|_| !self.swallows_rows(written));
            let unclosed = || Error::line(self.path, line, "a quote in this row is never closed");
            let tight = tight.ok_or_else(unclosed)?;
            if tight.len() < written.len() {
                self.parser(&tight).read_record(&mut cells).map_err(failed)?;
            }
        }
        Ok(Some(Record { row: Row { line, cells }, written }))
    }

    /// The row without any spaces before its opening quotes, since the parser takes a quote after a
    /// space for text. `None` if a quote stays open.
    fn tightened(self, row: &str) -> Option<String> {
        let (mut tight, mut is_open, mut just_closed) = (String::new(), false, false);
        for letter in row.chars() {
            let (is_quote, was_open) = (letter == '"', is_open);
            if is_quote && (is_open || just_closed) {
                is_open = !is_open;
            } else if is_quote {
                let before = tight.trim_end_matches(' ');
                is_open = before.bytes().last().is_none_or(|it| it == self.delimiter);
                tight.truncate(if is_open { before.len() } else { tight.len() });
            }
            just_closed = was_open && !is_open;
            tight.push(letter);
        }
        (!is_open).then_some(tight)
    }

    /// The parser lets a quote run on to the next one, wherever that is, or to the end of the file.
    fn swallows_rows(self, row: &str) -> bool {
        let ends_cell = |after: &str| {
            after.trim_start_matches(' ').bytes().next().is_none_or(|it| it == self.delimiter)
        };
        row.contains('\n')
            && (row.matches('"').count() % 2 == 1
                || !row.split('"').skip(2).step_by(2).all(ends_cell))
    }
}
