//! Event logs: a row for each step. Rows of different traces may be interleaved.

mod columns;
pub(super) mod csv;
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
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    match text {
        _ if is_among(&["ok", "true", "yes", "accepted", "success", "pass"]) => Ok(Outcome::Ok),
        _ if is_among(&[
            "refused", "false", "no", "rejected", "failure", "fail", "error", "err",
        ]) =>
        {
            Ok(Outcome::Refused)
        }
        _ if is_among(&["skipped"]) => Ok(Outcome::Skipped),
        "0" | "1" => Err(format!(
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
    let mut timeline = Timeline::new(&table.header, &columns);
    let (mut ids, mut traces) = (Interner::default(), Vec::<Vec<Step>>::new());
    let mut rows = 0;
    for row in (table.rows)() {
        let row = row?;
        let (case, symbol, label) =
            step(&row, &columns, reader).map_err(|cause| reader.error(row.line, cause))?;
        let trace = ids.intern(&String::from_iter(case.nfc())) as usize;
        traces.resize_with(traces.len().max(trace + 1), Vec::new);
        traces[trace].push(Step { symbol, label, line: row.line, row: rows });
        timeline.add_row(&row);
        rows += 1;
    }
    let order = timeline.order(&mut traces, reader)?;
    if rows > 1 && traces.len() == rows {
        let name = printable(table.header.cell(columns.case));
        reader.warn(format!("no two rows have the same `{name}`, so each is a trace of one step; --case-column names another column"));
    }
    if let Some(id) = ids.texts().iter().find(|id| NULLS.contains(&id.as_str())) {
        reader.warn(format!("the rows whose trace id is `{id}` are taken for one trace"));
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
    let symbol = match columns.stage.map_or("", |column| row.cell(column)) {
        "" => reader.vocabulary.add_action(action),
        stage => reader.vocabulary.add_action(&format!("{action}+{}", stage.to_lowercase())),
    };
    Ok((case, symbol, reader.vocabulary.label(&reply)))
}
