//! Event logs: a row for each step. Rows of different traces may be interleaved.

mod columns;
pub(super) mod csv;
pub(super) mod json;
mod records;
mod table;
#[cfg(test)]
mod tests;
mod times;
pub(super) mod xes;

use super::Reader;
use columns::Columns;
use pac_engine::model::{Form, Interner, Label, Symbol};
use pac_engine::text::printable;
use pac_runtime::{Error, Outcome, Reply};
use table::{Row, Step, Table};
use times::Timeline;
use unicode_normalization::UnicodeNormalization;

/// How databases and data frames write a missing value.
const NULLS: [&str; 7] = ["NULL", "null", r"\N", "None", "NA", "NaN", "nan"];

fn outcome(text: &str) -> Result<Outcome, String> {
    match Outcome::of_word(text).ok_or(text) {
        Ok(outcome) => Ok(outcome),
        Err("0" | "1") => Err(format!(
            "the outcome `{text}` could be a truth value or an exit status; write ok or refused"
        )),
        _ => Err(format!(
            "the outcome must be ok, refused or skipped, but is `{:.40}`; if this column holds no outcomes, pass `--outcome-column none`",
            printable(text)
        )),
    }
}

fn read(table: &Table, reader: &mut Reader) -> Result<(), Error> {
    let columns = Columns::choose(table, reader)?;
    let mut timeline = Timeline::new(&table.header, &columns, table.is_xes);
    let (mut ids, mut traces) = (Interner::default(), Vec::<Vec<Step>>::new());
    let (mut rows, mut unread) = (0, (table.rows)().peekable());
    while let Some(row) = unread.next() {
        let row = row?;
        if rows > 0
            && unread.peek().is_none()
            && is_total(&row, &columns)
            && ids.find(row.cell(columns.case)).is_none()
        {
            reader.note(format!("line {} is a total, and is left out", row.line));
            break;
        }
        let (case, symbol, label) =
            step(&row, &columns, reader).map_err(|cause| reader.error(row.line, cause))?;
        let trace = ids.intern(&String::from_iter(case.nfc())) as usize;
        traces.resize_with(traces.len().max(trace + 1), Vec::new);
        traces[trace].push(Step { symbol, label, line: row.line, row: rows });
        timeline.add_row(&row);
        rows += 1;
    }
    let order = timeline.order(&mut traces, reader)?;
    if rows > 1 && traces.len() == rows && reader.columns.case_column.is_none() && !table.is_xes {
        let name = printable(table.header.cell(columns.case));
        return Err(reader.error(table.header.line, format!(
            "no two rows have the same `{name}`, so each would be a trace of one step; name the column of traces with --case-column"
        )));
    }
    if let Some(nth) = ids.texts().iter().position(|id| NULLS.contains(&id.as_str())) {
        let cause =
            format!("the rows whose trace id is `{}` are taken for one trace", ids.texts()[nth]);
        reader.doubt(traces[nth][0].line, &cause)?;
    }
    let used = columns.describe(&table.header);
    reader.note(format!("{used}; {order}"));
    reader.remarks.lacks_outcomes = columns.outcome.or(columns.output).is_none();
    traces.into_iter().try_for_each(|steps| {
        reader.word.extend(steps.iter().map(|step| step.symbol));
        let (labels, lines): (Vec<_>, Vec<_>) = steps.iter().map(|it| (it.label, it.line)).unzip();
        reader.finish(Form::Steps, &labels, &lines)
    })
}

/// Whether it is like `Total,42`, with which a spreadsheet may end.
fn is_total(row: &Row, columns: &Columns) -> bool {
    let label = columns::plain(row.cell(0));
    ["total", "grandtotal", "sum", "count"].contains(&&*label)
        && (columns.action == 0 && row.cell(columns.case).is_empty()
            || !row.cell(columns.action).contains(char::is_alphabetic))
}

fn step<'r>(
    row: &'r Row,
    columns: &Columns,
    reader: &mut Reader,
) -> Result<(&'r str, Symbol, Label), String> {
    let filled = |column, name: &str| match row.cell(column) {
        "" => Err(format!("this row has no {name}")),
        cell => Ok(cell),
    };
    let (case, action) = (filled(columns.case, "trace id")?, filled(columns.action, "action")?);
    let said = columns.outcome.map(|column| outcome(filled(column, "outcome")?));
    let output = columns.output.map_or("", |column| row.cell(column));
    let reply = Reply::new(said.unwrap_or(Ok(Outcome::Ok))?).with_output(output);
    let mut name = action.to_owned();
    for part in columns.more_of_action.iter().map(|&it| row.cell(it)).filter(|it| !it.is_empty()) {
        name.extend(["+", &part.to_lowercase()]);
    }
    let symbol = reader.vocabulary.add_action(&name);
    Ok((case, symbol, reader.vocabulary.label(&reply)))
}
