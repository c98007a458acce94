//! An event log as CSV, with any usual delimiter, perhaps below a title.

use super::{Reader, Row, Rows, Table, outcome};
use crate::formats::traces::Lines;
use csv::StringRecord;
use pac_runtime::Error;
use std::path::Path;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down a header may be, below a title and notes.
const MOST_TITLE_ROWS: usize = 20;
const UNKNOWN: &str = "this is in no known format. An event log needs a header that names a column of trace ids and one of actions, or --case-column and --action-column; --input-format chooses another format";

#[derive(Clone, Copy)]
struct Text<'t> {
    path: &'t Path,
    text: &'t str,
    first_line: usize,
    delimiter: u8,
}

impl<'t> Text<'t> {
    /// Without those that are empty, or plainly comments.
    fn rows(self) -> impl Iterator<Item = Result<Row, Error>> + 't {
        let mut parser = csv::ReaderBuilder::new();
        parser.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(self.delimiter);
        let mut parser = parser.from_reader(self.text.as_bytes());
        let next = move || {
            loop {
                let (from, mut cells) = (parser.position().clone(), StringRecord::new());
                match parser.read_record(&mut cells) {
                    Ok(true) => {}
                    Ok(false) => return None,
                    Err(error) => return Some(Err(Error::line(self.path, self.first_line, error))),
                }
                let whole = &self.text[from.byte() as usize..parser.position().byte() as usize];
                let written = whole.trim_start_matches('\n');
                let line = self.first_line + from.line() as usize - 1 + whole.len() - written.len();
                if self.swallows_rows(written.trim_end()) {
                    return Some(Err(Error::line(
                        self.path,
                        line,
                        "a quote in this row is never closed",
                    )));
                }
                let is_comment = written.trim_start().starts_with("# ");
                if !is_comment && cells.iter().any(|cell| !cell.is_empty()) {
                    let cells =
                        if written.contains(" \"") { unquoted(&cells, written) } else { cells };
                    return Some(Ok(Row { line, cells }));
                }
            }
        };
        std::iter::from_fn(next)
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

/// The parser takes a quote after a space for part of the text.
fn unquoted(cells: &StringRecord, row: &str) -> StringRecord {
    let text = |cell: &str| {
        let inner = cell.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
        let inner = inner.filter(|_| row.contains(&format!(" {cell}")));
        inner.map_or(cell.to_owned(), |it| it.replace("\"\"", "\""))
    };
    cells.iter().map(text).collect()
}

/// The text with its delimiter, its header, and the number of rows before its data.
fn layout<'t>(text: Text<'t>, reader: &mut Reader) -> Option<(Text<'t>, Row, usize)> {
    let ways = DELIMITERS.map(|delimiter| Text { delimiter, ..text });
    let top = |text: Text<'t>| text.rows().take(MOST_TITLE_ROWS).map_while(Result::ok).enumerate();
    let named = |text| {
        let (place, header) = top(text).find(|(_, row)| reader.columns.is_header(row))?;
        Some((text, header, place + 1))
    };
    if let Some(layout) = ways.into_iter().find_map(named) {
        return Some(layout);
    }
    // Without known names the order is fixed. A first row with no outcome is then a header.
    let is_step = |row: &Row| row.cells.len() == 3 && outcome(row.cell(2)).is_ok();
    ways.into_iter().find_map(|text| {
        let mut rows = top(text).filter(|(_, row)| is_step(row) || !row.cell(0).starts_with('#'));
        let (place, first) = rows.next()?;
        let cells = StringRecord::from(vec!["trace id", "action", "outcome"]);
        let header = Row { line: first.line, cells };
        if is_step(&first) {
            return Some((text, header, place));
        }
        rows.next().filter(|(_, row)| is_step(row))?;
        reader.warn(format!("line {} has no known outcome, and is taken for a header", first.line));
        Some((text, header, place + 1))
    })
}

pub(in crate::formats::traces) fn read(
    lines: &mut Lines,
    reader: &mut Reader,
) -> Result<(), Error> {
    let (first_line, text) = lines.whole()?;
    let text = Text { path: reader.path, text: &text, first_line, delimiter: b',' };
    let (text, header, skipped) =
        layout(text, reader).ok_or_else(|| reader.error(first_line, UNKNOWN))?;
    let width = header.cells.len();
    let checked = move |row: Result<Row, Error>| match row {
        // A row of the full width is data, with an id such as `#1001`.
        Ok(row)
            if row.cells.len() != width
                && row.cell(0).starts_with('#')
                && !row.cell(0).contains(|it: char| it.is_ascii_digit()) =>
        {
            None
        }
        Ok(row) if row.cells.iter().skip(width).any(|cell| !cell.is_empty()) => {
            let cause = format!(
                "this row has {} cells, and the others have {width}; is a quote missing?",
                row.cells.len()
            );
            Some(Err(Error::line(text.path, row.line, cause)))
        }
        row => Some(row),
    };
    let rows = || -> Rows { Box::new(text.rows().skip(skipped).filter_map(checked)) };
    super::read(&Table { header, rows: &rows }, reader)
}
