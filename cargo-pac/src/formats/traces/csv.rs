//! Event logs: a row for each step. Rows of different traces may be interleaved.

use super::{Lines, Reader};
use pac_engine::model::{Form, Interner, Label, Word};
use pac_engine::text::printable;
use pac_runtime::{Error, Outcome, Reply};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down a header may be, below a title and notes.
const MOST_TITLE_ROWS: usize = 20;

/// Likeliest first, so that `trace id` wins over a row's own `id`.
const NAMES: [&[&str]; 4] = [
    &[
        "traceid",
        "trace",
        "caseid",
        "caseconceptname",
        "case",
        "sessionid",
        "session",
        "runid",
        "run",
        "test",
        "id",
    ],
    &["action", "activity", "conceptname", "event", "symbol", "symb", "input", "operation", "op"],
    &["outcome", "result", "status"],
    &["output"],
];

struct Layout {
    delimiter: u8,
    /// Rows before the data.
    skipped: usize,
    /// Of the trace id, the action and the outcome.
    columns: [usize; 3],
    output: Option<usize>,
    width: usize,
    is_header_guessed: bool,
}

fn outcome(text: &str) -> Option<Outcome> {
    let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let ok = is_among(&["ok", "true", "yes", "accepted", "success", "pass"]).then_some(Outcome::Ok);
    let refused =
        is_among(&["refused", "false", "no", "rejected", "failure", "fail", "error", "err"])
            .then_some(Outcome::Refused);
    ok.or(refused).or(is_among(&["skipped"]).then_some(Outcome::Skipped))
}

fn rows(text: &str, delimiter: u8) -> csv::StringRecordsIntoIter<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
        .into_records()
}

impl Layout {
    fn find(text: &str) -> Option<Self> {
        let named = |delimiter| {
            rows(text, delimiter)
                .take(MOST_TITLE_ROWS)
                .enumerate()
                .find_map(|(place, row)| Self::named(&row.ok()?, delimiter, place))
        };
        // Without known names the order is fixed. A first row with no outcome is then a header.
        let unnamed = |delimiter| {
            let is_step = |row: csv::Result<csv::StringRecord>| {
                row.is_ok_and(|row| row.len() == 3 && outcome(&row[2]).is_some())
            };
            let skipped = rows(text, delimiter).take(2).position(is_step)?;
            Some(Self {
                delimiter,
                skipped,
                columns: [0, 1, 2],
                output: None,
                width: 3,
                is_header_guessed: skipped > 0,
            })
        };
        DELIMITERS.into_iter().find_map(named).or_else(|| DELIMITERS.into_iter().find_map(unnamed))
    }

    fn named(row: &csv::StringRecord, delimiter: u8, place: usize) -> Option<Self> {
        let plain = |cell: &str| {
            cell.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
        };
        let cells: Vec<String> = row.iter().map(plain).collect();
        let [id, action, outcome, output] = NAMES
            .map(|names| names.iter().find_map(|name| cells.iter().position(|cell| cell == name)));
        Some(Self {
            delimiter,
            skipped: place + 1,
            columns: [id?, action?, outcome?],
            output,
            width: row.len(),
            is_header_guessed: false,
        })
    }
}

#[derive(Default)]
struct Steps {
    word: Word,
    labels: Vec<Label>,
    lines: Vec<usize>,
}

pub(super) fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
    let (first, text) = lines.rest()?;
    let unknown = "this is in no known format. An event log needs the columns trace id, action and outcome (ok, refused or skipped); --input-format chooses another format";
    let layout = Layout::find(&text).ok_or_else(|| reader.error(first, unknown))?;
    if layout.is_header_guessed {
        reader.warnings.push(format!(
            "{}:{first}: this row has no known outcome, and is taken for a header",
            reader.path.display()
        ));
    }
    let (mut ids, mut traces) = (Interner::default(), Vec::<Steps>::new());
    for row in rows(&text, layout.delimiter).skip(layout.skipped) {
        let row = row.map_err(|error| reader.error(first, error))?;
        // The parser counts a row from before the blank lines that it skipped.
        let start = row
            .position()
            .map_or((0, 1), |position| (position.byte() as usize, position.line() as usize));
        let line = first + start.1 - 1
            + text.as_bytes()[start.0..].iter().take_while(|&&byte| byte == b'\n').count();
        if row.iter().all(str::is_empty) {
            continue;
        }
        let (id, action, reply) = step(&row, &layout).map_err(|cause| reader.error(line, cause))?;
        let trace = ids.intern(id) as usize;
        traces.resize_with(traces.len().max(trace + 1), Steps::default);
        traces[trace].word.push(reader.vocabulary.add_action(action));
        traces[trace].labels.push(reader.vocabulary.label(&reply));
        traces[trace].lines.push(line);
    }
    traces.into_iter().try_for_each(|Steps { word, labels, lines }| {
        reader.word = word;
        reader.finish(Form::Steps, &labels, &lines)
    })
}

fn step<'r>(
    row: &'r csv::StringRecord,
    layout: &Layout,
) -> Result<(&'r str, &'r str, Reply), String> {
    if row.iter().skip(layout.width).any(|cell| !cell.is_empty()) {
        return Err(format!(
            "this row has {} cells, and the others have {}; is a quote missing?",
            row.len(),
            layout.width
        ));
    }
    let cell = |column: usize, name: &str| {
        row.get(layout.columns[column])
            .filter(|cell| !cell.is_empty())
            .ok_or_else(|| format!("this row has no {name}"))
    };
    let (id, action, said) = (cell(0, "trace id")?, cell(1, "action")?, cell(2, "outcome")?);
    let outcome = outcome(said).ok_or_else(|| match said {
        "0" | "1" => format!(
            "the outcome `{said}` could be a truth value or an exit status; write ok or refused"
        ),
        _ => {
            format!("the outcome must be ok, refused or skipped, but is `{:.40}`", printable(said))
        }
    })?;
    Ok((
        id,
        action,
        Reply::new(outcome)
            .with_output(layout.output.and_then(|column| row.get(column)).unwrap_or_default()),
    ))
}
