//! An event log as CSV, with any usual delimiter, perhaps below a title.

use super::columns::plain;
use super::outcome;
use super::records::{Record, Text, is_comment};
use super::table::{Row, Rows, Table};
use crate::formats::traces::{Lines, Reader};
use csv::StringRecord;
use pac_runtime::Error;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down a header may be, below a title and notes.
const MOST_TITLE_ROWS: usize = 20;
const UNKNOWN: &str = "this is in no known format. An event log needs a header that names a column of trace ids and one of actions, or --case-column and --action-column; --input-format chooses another format";

/// How a file is laid out.
struct Layout<'t> {
    /// With its delimiter.
    text: Text<'t>,
    header: Row,
    /// The number of rows before its data.
    skipped: usize,
    /// The first row has no name that is known, and may be a step with a misspelt outcome.
    is_header_guessed: bool,
}

fn layout<'t>(text: Text<'t>, reader: &Reader) -> Option<Layout<'t>> {
    let ways = DELIMITERS.map(|delimiter| Text { delimiter, ..text });
    let top = |text: Text<'t>| text.rows().take(MOST_TITLE_ROWS).map_while(Result::ok).enumerate();
    let is_step = |row: &Row| row.cells.len() == 3 && outcome(row.cell(2)).is_ok();
    let named = |text| {
        // Such as `test,input,ok`, among other steps of the trace `test`.
        let is_data = |row: &Row| {
            let is_fellow = |it: &Row| it.cell(0) == row.cell(0) && it.cells != row.cells;
            is_step(row) && top(text).any(|(_, it)| is_step(&it) && is_fellow(&it))
        };
        let (place, header) =
            top(text).find(|(_, row)| reader.columns.is_header(row) && !is_data(row))?;
        Some(Layout { text, header, skipped: place + 1, is_header_guessed: false })
    };
    // A first row that names only the actions is a header too, and the user is asked for the cases.
    let partly_named = |text| {
        let (_, header) =
            top(text).next().filter(|(_, it)| reader.columns.names_actions(it) && !is_step(it))?;
        Some(Layout { text, header, skipped: 1, is_header_guessed: false })
    };
    // Without known names the order is fixed. A first row with no outcome is then a header.
    let unnamed = |text| {
        let mut rows = top(text).filter(|(_, row)| is_step(row) || !row.cell(0).starts_with('#'));
        let (place, first) = rows.next()?;
        let cells = StringRecord::from(vec!["trace id", "action", "outcome"]);
        let header = Row { line: first.line, cells };
        if is_step(&first) {
            return Some(Layout { text, header, skipped: place, is_header_guessed: false });
        }
        rows.next().filter(|(_, row)| is_step(row))?;
        Some(Layout { text, header, skipped: place + 1, is_header_guessed: true })
    };
    (ways.into_iter().find_map(named))
        .or_else(|| ways.into_iter().find_map(partly_named))
        .or_else(|| ways.into_iter().find_map(unnamed))
}

/// A row of the full width is data, with an id such as `#1001`.
fn is_remark(row: &Row, width: usize) -> bool {
    row.cells.len() != width
        && row.cell(0).starts_with('#')
        && !row.cell(0).contains(|it: char| it.is_ascii_digit())
}

/// Exports that were joined each bring their header, and whatever unseen mark starts their file.
fn is_header_again(row: &Row, header: &Row) -> bool {
    row.cells.iter().skip(1).eq(header.cells.iter().skip(1))
        && plain(row.cell(0)) == plain(header.cell(0))
}

/// Why what is not read as a row may have been meant as one.
fn doubt(Record { row, written }: &Record, text: Text, header: &Row) -> Option<(usize, String)> {
    let width = header.cells.len();
    let is_full = |line: &str| line.split(char::from(text.delimiter)).count() == width;
    // A spreadsheet pads its title to the full width, and an id is one word.
    let is_filled = 2 * row.cells.iter().filter(|cell| !cell.is_empty()).count() > width;
    let has_id = !row.cell(0).trim_start_matches(['#', ' ']).contains(' ');
    let what = match is_comment(written) {
        true if row.cells.len() == width && is_filled && has_id => "is taken for a comment",
        false if row.line < header.line => is_filled.then_some("is taken for a title")?,
        false if is_remark(row, width) && row.cells.len() > 1 => "is taken for a comment",
        false if written.lines().skip(1).any(is_full) => "has a quote that spans the next lines",
        _ => return None,
    };
    Some((row.line, format!("this line {what}, though that looks like data")))
}

pub fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
    let (first_line, text) = lines.whole()?;
    let text = Text { path: reader.path, text: &text, first_line, delimiter: b',' };
    let Layout { text, header, skipped, is_header_guessed } =
        layout(text, reader).ok_or_else(|| reader.error(first_line, UNKNOWN))?;
    if is_header_guessed {
        reader.doubt(header.line, "this line has no known outcome, and is taken for a header")?;
    }
    let width = header.cells.len();
    let (flags, is_plain) = (reader.columns, !text.text.contains(['#', '"']));
    let records = text.records().map_while(Result::ok);
    let mut doubts = (records.take_while(|it| !is_plain || it.row.line < header.line))
        .filter(|it| it.row.line > header.line || !flags.is_header(&it.row))
        .filter_map(|it| doubt(&it, text, &header));
    if let Some((line, first)) = doubts.next() {
        let cause = match doubts.count() {
            0 => first,
            more => format!("{first}; there are {more} more such lines"),
        };
        reader.doubt(line, &cause)?;
    }
    let names = &header.clone();
    let checked = move |row: Result<Row, Error>| match row {
        Ok(row) if is_remark(&row, width) || is_header_again(&row, names) => None,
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
    super::read(&Table::new(header, &rows), reader)
}
