//! Puts each trace's steps in the order of their times.
//!
//! Every way to read every column of times is followed to the end. They need only agree on the order.

use super::columns::{Columns, plain};
use super::table::{Row, Step};
use crate::formats::traces::Reader;
use chrono::format::{Parsed, StrftimeItems, parse_and_remainder};
use chrono::{NaiveTime, TimeDelta, Timelike};
use pac_engine::text::printable;
use pac_runtime::Error;
use std::borrow::Cow;
use std::collections::BTreeMap;

const TIMES: [&str; 5] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S,%3f", "%H:%M:%S%.f", "%H:%M"];

/// Times of day that lie further apart may be of two days.
const HALF_A_DAY: i64 = 12 * 3_600;
/// The names of columns that number a trace's steps, as [`plain`] spells them.
const STEP_NUMBERS: [&str; 8] =
    ["step", "stepno", "stepnumber", "seq", "seqno", "sequence", "sequencenumber", "position"];
const BY_ROWS: &str = "pass `--time-column none` if the rows are in order";

/// One way to write a time: as a number, as a time of day, or in any of some formats of dates.
#[derive(Clone, Copy, PartialEq)]
enum Notation {
    Number,
    TimeOfDay,
    Dates(&'static [&'static str]),
}

const NOTATIONS: [Notation; 5] = [
    Notation::Number,
    Notation::TimeOfDay,
    Notation::Dates(&["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d-%b-%Y", "%B %d, %Y", "%a, %d %b %Y"]),
    Notation::Dates(&["%d.%m.%Y", "%d/%m/%Y", "%d-%m-%Y"]),
    Notation::Dates(&["%m/%d/%Y", "%m-%d-%Y"]),
];

/// A point in time, as its whole part and the rest in billionths.
type Moment = (i64, i64);
/// The moment of an empty cell.
const UNKNOWN: Moment = (0, -1);

/// What the first of `formats` to fit makes of the start of `text`, and what is left.
fn start<'t>(text: &'t str, formats: &[&str]) -> Option<(Parsed, &'t str)> {
    formats.iter().find_map(|format| {
        let mut parsed = Parsed::new();
        let rest = parse_and_remainder(&mut parsed, text, StrftimeItems::new(format)).ok()?;
        Some((parsed, rest.trim_start()))
    })
}

/// The time of day with which `text` starts, and what is left.
fn time_of_day(text: &str) -> Option<(NaiveTime, &str)> {
    let (time, rest) = start(text, &TIMES)?;
    Some((time.to_naive_time().ok()?, rest))
}

fn read_number(text: &str) -> Option<Moment> {
    if let Ok(whole) = text.parse() {
        return Some((whole, 0));
    }
    let number = text.parse::<f64>().ok().filter(|it| it.abs() < i64::MAX as f64)?;
    Some((number.floor() as i64, ((number - number.floor()) * 1e9) as i64))
}

/// A date in one of `formats`, which a time of day and a time zone may follow.
fn read_date(text: &str, formats: &[&str]) -> Option<Moment> {
    let (date, rest) = start(text, formats)?;
    // With a year of two digits, any part could be the day.
    let date = date.to_naive_date().ok().filter(|_| date.year() >= Some(1_000))?;
    let (time, rest) = match rest.trim_start_matches(['T', ',', ' ']) {
        "" => (NaiveTime::MIN, ""),
        rest => time_of_day(rest)?,
    };
    let offset = match rest {
        "" | "UTC" | "GMT" => 0,
        _ => {
            // Go writes the zone's name after its offset.
            let (parsed, zone) = start(rest, &["%#z"])?;
            parsed.offset().filter(|_| zone.chars().all(|it| it.is_ascii_uppercase()))?
        }
    };
    let moment =
        date.and_time(time).checked_sub_signed(TimeDelta::seconds(offset.into()))?.and_utc();
    Some((moment.timestamp(), moment.timestamp_subsec_nanos().into()))
}

impl Notation {
    fn read(self, text: &str) -> Option<Moment> {
        match self {
            Self::Number => read_number(text),
            Self::TimeOfDay => {
                let (time, _) = time_of_day(text).filter(|(_, rest)| rest.is_empty())?;
                Some((time.num_seconds_from_midnight().into(), time.nanosecond().into()))
            }
            Self::Dates(formats) => read_date(text, formats),
        }
    }
}

/// The times in one column, if it is read in one notation.
struct Reading {
    column: usize,
    /// Such as `time`, beside the column `date`.
    time_of_day: Option<usize>,
    notation: Notation,
    /// By row.
    moments: Vec<Moment>,
}

impl Reading {
    fn new(column: usize, time_of_day: Option<usize>, notation: Notation) -> Self {
        Self { column, time_of_day, notation, moments: Vec::new() }
    }

    /// The error is the column that can't be read.
    fn add_row(&mut self, row: &Row) -> Result<(), usize> {
        let date = row.cell(self.column);
        let mut moment = self.notation.read(date).ok_or(self.column)?;
        if let Some(column) = self.time_of_day {
            let time = Some(row.cell(column)).filter(|time| !time.is_empty());
            moment =
                time.and_then(|it| self.notation.read(&format!("{date} {it}"))).ok_or(column)?;
        }
        self.moments.push(moment);
        Ok(())
    }

    fn is_in_order(&self, steps: &[Step]) -> bool {
        steps.iter().map(|step| self.moments[step.row]).filter(|&it| it != UNKNOWN).is_sorted()
    }

    fn is_of_dates(&self) -> bool {
        matches!(self.notation, Notation::Dates(_))
    }
}

/// Gathers the times of an event log's rows, and then puts each trace's steps in their order.
pub(super) struct Timeline<'h> {
    header: &'h Row,
    /// The format says that the rows are in order, as XES does.
    has_ordered_rows: bool,
    readings: Vec<Reading>,
    /// The readings of columns that are not named like a time, and hold dates or the numbers of steps.
    spare: Vec<Reading>,
    /// By column, the line that ended the last reading to fail, and its cell.
    unread: BTreeMap<usize, (usize, String)>,
}

impl<'h> Timeline<'h> {
    pub fn new(header: &'h Row, columns: &Columns, has_ordered_rows: bool) -> Self {
        let readings = |&column: &usize| {
            let name = plain(header.cell(column));
            let partner = name.strip_suffix("date").map(|start| format!("{start}time"));
            let partner = header.cells.iter().position(|it| Some(plain(it)) == partner);
            partner.map(Some).into_iter().chain([None]).flat_map(move |time_of_day| {
                NOTATIONS.map(|notation| Reading::new(column, time_of_day, notation))
            })
        };
        let may_order = |it: &Reading| {
            it.is_of_dates()
                || it.notation == Notation::Number
                    && STEP_NUMBERS.contains(&&*plain(header.cell(it.column)))
        };
        Self {
            header,
            has_ordered_rows,
            readings: columns.times.iter().flat_map(readings).collect(),
            spare: columns.spare.iter().flat_map(readings).filter(may_order).collect(),
            unread: BTreeMap::new(),
        }
    }

    pub fn add_row(&mut self, row: &Row) {
        self.spare.retain_mut(|reading| {
            let is_empty = row.cell(reading.column).is_empty();
            reading.moments.extend(is_empty.then_some(UNKNOWN));
            is_empty || reading.add_row(row).is_ok()
        });
        self.readings.retain_mut(|reading| {
            let Err(column) = reading.add_row(row) else { return true };
            self.unread.insert(column, (row.line, row.cell(column).to_owned()));
            false
        });
    }

    fn name(&self, column: usize) -> Cow<'_, str> {
        printable(self.header.cell(column))
    }

    /// Sorts each trace, and says in words which order was used.
    pub fn order(mut self, traces: &mut [Vec<Step>], reader: &Reader) -> Result<String, Error> {
        let timed = self.readings.iter().filter(|it| it.time_of_day.is_some());
        let timed = Vec::from_iter(timed.map(|it| it.column));
        self.readings.retain(|it| it.time_of_day.is_some() || !timed.contains(&it.column));
        self.refuse_unread(reader)?;
        // Beside dates, a time of day says too little.
        let has_dates = self.readings.iter().any(Reading::is_of_dates);
        self.readings.retain(|it| !has_dates || it.notation != Notation::TimeOfDay);
        let (order, is_settled) = match self.readings.first() {
            None => ("the rows".to_owned(), false),
            Some(first) => {
                let varies = self.sort(first, traces, reader)?;
                let time = first.time_of_day.map(|it| format!(" and `{}`", self.name(it)));
                let order = format!("`{}`{}", self.name(first.column), time.unwrap_or_default());
                // A number may be a duration.
                (order, varies && first.is_of_dates())
            }
        };
        let agrees = |spare: &Reading| traces.iter().all(|steps| spare.is_in_order(steps));
        let mut columns = self.spare.chunk_by(|a, b| a.column == b.column);
        if let Some([spare, ..]) = columns.find(|it| !is_settled && !it.iter().any(agrees)) {
            let (name, what) =
                (self.name(spare.column), if spare.is_of_dates() { "dates" } else { "numbers" });
            return Err(reader.error(self.header.line, format!(
                "the {what} in `{name}` give another order than {order}; choose with --time-column, which may be `none`"
            )));
        }
        Ok(format!("steps in the order of {order}"))
    }

    fn refuse_unread(&self, reader: &Reader) -> Result<(), Error> {
        let is_read = |column| {
            self.readings.iter().any(|it| it.column == column || it.time_of_day == Some(column))
        };
        let Some((&column, (line, cell))) = self.unread.iter().find(|it| !is_read(*it.0)) else {
            return Ok(());
        };
        Err(reader.error(*line, format!(
            "`{:.40}` in `{}` is no time such as 2024-03-01T10:00:00Z; name another column with --time-column, or {BY_ROWS}",
            printable(cell),
            self.name(column)
        )))
    }

    /// Sorts each trace by one reading, and says whether any trace has two different times.
    fn sort(&self, by: &Reading, traces: &mut [Vec<Step>], reader: &Reader) -> Result<bool, Error> {
        let name = self.name(by.column);
        let time = |step: &Step| by.moments[step.row];
        let varies = traces.iter().any(|steps| steps.iter().any(|it| time(it) != time(&steps[0])));
        // Steps at one time keep the order of their rows, so the rows must run one way. The order of the traces
        // can't show that they run backwards: an export may list the newest case first, and its steps in order.
        let [is_oldest_first, is_newest_first] = match varies {
            true => [
                traces.iter().all(|steps| steps.iter().map(time).is_sorted()),
                traces.iter().all(|steps| steps.iter().rev().map(time).is_sorted()),
            ],
            false => [by.moments.is_sorted() && !by.moments.iter().rev().is_sorted(), false],
        };
        let doubt = match by.notation {
            Notation::Number if !plain(&name).contains("stamp") && plain(&name) != "ts" => {
                "may hold durations"
            }
            Notation::TimeOfDay if !is_newest_first => "may be on a 12-hour clock",
            _ => "",
        };
        if varies && !is_oldest_first && !doubt.is_empty() && reader.columns.time_column.is_none() {
            return Err(reader.error(self.header.line, format!(
                "`{name}` gives another order than the rows, and {doubt}; name it with --time-column to sort by it, or {BY_ROWS}"
            )));
        }
        for steps in &mut *traces {
            if is_newest_first && !is_oldest_first {
                steps.reverse();
            }
            steps.sort_by_key(|step| by.moments[step.row]);
            if let Some(other) = self.readings.iter().find(|it| !it.is_in_order(steps)) {
                let cause = match other.column == by.column {
                    true => format!(
                        "the order of this trace depends on whether `{name}` has the day or the month first; write dates as 2024-03-01, or pass `--time-column none`"
                    ),
                    false => format!(
                        "`{name}` and `{}` put this trace in different orders; choose one with --time-column",
                        self.name(other.column)
                    ),
                };
                return Err(reader.error(steps[0].line, cause));
            }
        }
        let is_too_long = |steps: &&Vec<Step>| {
            time(&steps[steps.len() - 1]).0.saturating_sub(time(&steps[0]).0) > HALF_A_DAY
        };
        if let Some(steps) = traces
            .iter()
            .find(is_too_long)
            .filter(|_| by.notation == Notation::TimeOfDay && !is_oldest_first)
        {
            let cause = format!(
                "`{name}` has no dates, and this trace may pass midnight; add the dates, or {BY_ROWS}"
            );
            return Err(reader.error(steps[0].line, cause));
        }
        let is_open = |it: &&[Step]| {
            time(&it[0]) == time(&it[1])
                && (it[0].symbol, it[0].label) != (it[1].symbol, it[1].label)
        };
        match traces.iter().flat_map(|steps| steps.windows(2)).find(is_open) {
            Some([a, b]) if is_oldest_first == is_newest_first && !self.has_ordered_rows => Err(reader.error(a.line, format!(
                "this step and that on line {} have the same `{name}`, and the other times don't show which way the rows run; {BY_ROWS}",
                b.line
            ))),
            _ => Ok(varies),
        }
    }
}
