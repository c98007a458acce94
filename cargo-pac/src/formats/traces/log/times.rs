//! Puts each trace's steps in the order of their times.
//!
//! Every way to read every column of times is followed to the end. They need only agree on the order.

use super::columns::plain;
use super::{Reader, Row, Step};
use chrono::format::{Parsed, StrftimeItems, parse_and_remainder};
use chrono::{NaiveTime, TimeDelta};
use pac_engine::text::printable;
use pac_runtime::Error;
use std::collections::BTreeMap;

const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

#[derive(Clone, Copy)]
enum Notation {
    Number,
    Dates(&'static [&'static str]),
}

const NOTATIONS: [Notation; 4] = [
    Notation::Number,
    Notation::Dates(&["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d-%b-%Y", "%B %d, %Y"]),
    Notation::Dates(&["%d.%m.%Y", "%d/%m/%Y", "%d-%m-%Y"]),
    Notation::Dates(&["%m/%d/%Y", "%m-%d-%Y"]),
];

/// Its whole part, and the rest in billionths.
type Moment = (i64, i64);

/// What the first of `formats` to fit makes of the start of `text`, and what is left.
fn start<'t>(text: &'t str, formats: &[&str]) -> Option<(Parsed, &'t str)> {
    formats.iter().find_map(|format| {
        let mut parsed = Parsed::new();
        let rest = parse_and_remainder(&mut parsed, text, StrftimeItems::new(format)).ok()?;
        Some((parsed, rest.trim_start()))
    })
}

impl Notation {
    fn read(self, text: &str) -> Option<Moment> {
        let Self::Dates(formats) = self else {
            let number = || text.parse::<f64>().ok().filter(|it| it.is_finite());
            let split = |it: f64| (it.floor() as i64, ((it - it.floor()) * 1e9) as i64);
            return text.parse().ok().map(|whole| (whole, 0)).or_else(|| number().map(split));
        };
        let (date, rest) = start(text, formats)?;
        // With a year of two digits, any part could be the day.
        let date = date.to_naive_date().ok().filter(|_| date.year() >= Some(1_000))?;
        let (time, rest) = match rest.trim_start_matches(['T', ',', ' ']) {
            "" => (NaiveTime::MIN, ""),
            rest => {
                start(rest, &TIMES).and_then(|(it, rest)| Some((it.to_naive_time().ok()?, rest)))?
            }
        };
        let offset = match rest {
            "" | "UTC" => 0,
            _ => start(rest, &["%#z"]).filter(|(_, rest)| rest.is_empty())?.0.offset()?,
        };
        let moment =
            date.and_time(time).checked_sub_signed(TimeDelta::seconds(offset.into()))?.and_utc();
        Some((moment.timestamp(), moment.timestamp_subsec_nanos().into()))
    }
}

struct Reading {
    column: usize,
    /// Such as `time`, beside the column `date`.
    time_of_day: Option<usize>,
    notation: Notation,
    /// By row.
    moments: Vec<Moment>,
}

pub(super) struct Clock<'h> {
    header: &'h Row,
    readings: Vec<Reading>,
    /// By column, the line that ended the last reading to fail, and its cell.
    unread: BTreeMap<usize, (usize, String)>,
}

impl<'h> Clock<'h> {
    pub fn new(header: &'h Row, columns: &[usize]) -> Self {
        let readings = |&column: &usize| {
            let name = plain(header.cell(column));
            let partner = name.strip_suffix("date").map(|start| format!("{start}time"));
            let partner = header.cells.iter().position(|it| Some(plain(it)) == partner);
            partner.map(Some).into_iter().chain([None]).flat_map(move |time_of_day| {
                NOTATIONS.map(|notation| Reading {
                    column,
                    time_of_day,
                    notation,
                    moments: Vec::new(),
                })
            })
        };
        Self {
            header,
            readings: columns.iter().flat_map(readings).collect(),
            unread: BTreeMap::new(),
        }
    }

    pub fn hear(&mut self, row: &Row) {
        self.readings.retain_mut(|Reading { column, time_of_day, notation, moments }| {
            let cell = row.cell(*column);
            let moment = match time_of_day {
                Some(time) => notation.read(&format!("{cell} {}", row.cell(*time))),
                None => notation.read(cell),
            };
            if moment.is_none() {
                self.unread.insert(*column, (row.line, cell.to_owned()));
            }
            moments.extend(moment);
            moment.is_some()
        });
    }

    /// Gives the order that it chose, in words.
    pub fn order(mut self, traces: &mut [Vec<Step>], reader: &mut Reader) -> Result<String, Error> {
        let timed = self.readings.iter().filter(|it| it.time_of_day.is_some());
        let timed = Vec::from_iter(timed.map(|it| it.column));
        self.readings.retain(|it| it.time_of_day.is_some() || !timed.contains(&it.column));
        let name = |reading: &Reading| printable(self.header.cell(reading.column));
        for (&column, (line, cell)) in &self.unread {
            if self.readings.iter().any(|it| it.column == column || it.time_of_day == Some(column))
            {
                continue;
            }
            let cause =
                format!("`{:.40}` is no time such as 2024-03-01T10:00:00Z", printable(cell));
            if reader.columns.time_column.is_some() {
                return Err(reader.error(*line, cause));
            }
            let column = printable(self.header.cell(column));
            reader.warn(format!("on line {line}, {cause}, so `{column}` orders no steps"));
        }
        let Some((first, others)) = self.readings.split_first() else {
            return Ok("steps in the order of the rows".to_owned());
        };
        let mut doubtful_tie = None;
        for steps in traces {
            let was_in_order = steps.is_sorted_by_key(|step| first.moments[step.row]);
            steps.sort_by_key(|step| first.moments[step.row]);
            let disagrees = |other: &&Reading| {
                !steps.is_sorted_by_key(|step| (other.moments[step.row], step.row))
            };
            if let Some(other) = others.iter().find(disagrees) {
                let cause = match other.column == first.column {
                    true => format!(
                        "the order of this trace depends on whether `{}` has the day or the month first; write dates as 2024-03-01, or pass `--time-column none`",
                        name(first)
                    ),
                    false => format!(
                        "`{}` and `{}` put this trace in different orders; choose one with --time-column",
                        name(first),
                        name(other)
                    ),
                };
                return Err(reader.error(steps[0].line, cause));
            }
            let is_tie = |it: &&[Step]| first.moments[it[0].row] == first.moments[it[1].row];
            let tie = steps.windows(2).find(is_tie).filter(|_| !was_in_order);
            doubtful_tie = doubtful_tie.or(tie.map(|it| (it[0].line, it[1].line)));
        }
        if let Some((a, b)) = doubtful_tie {
            reader.warn(format!("the rows are not in order of time, and lines {a} and {b} have the same time; such steps keep the order of their rows"));
        }
        let time =
            first.time_of_day.map(|it| format!(" and `{}`", printable(self.header.cell(it))));
        Ok(format!("steps in the order of `{}`{}", name(first), time.unwrap_or_default()))
    }
}
