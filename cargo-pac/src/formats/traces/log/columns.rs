//! Which column of an event log holds what.

use super::table::{Row, Table};
use crate::formats::traces::dialect::ColumnFlags;
use crate::formats::traces::reader::Reader;
use pac_engine::text::{list, printable};
use pac_runtime::{Error, Outcome};
use std::collections::HashSet;

/// Likeliest first, as [`plain`] spells them.
const CASES: &[&str] = &[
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
];
const ACTIONS: &[&str] = &[
    "action",
    "activity",
    "conceptname",
    "event",
    "symbol",
    "symb",
    "input",
    "operation",
    "op",
    "activityname",
    "eventname",
    "eventtype",
];
const OUTCOMES: &[&str] =
    &["outcome", "result", "status", "success", "accepted", "ok", "succeeded"];
const STANDARD_ACTION: &str = "conceptname";
/// The standard's name for a time, which settles the choice.
const STANDARD_TIME: &str = "timetimestamp";
const STAGE: &str = "lifecycletransition";
/// In a flag, this says that there is no such column.
const NONE: &str = "none";

impl ColumnFlags {
    pub(super) fn names_actions(&self, row: &Row) -> bool {
        let given = self.action_column.as_ref().and_then(|name| named(row, name));
        given.or(known(row, ACTIONS)).is_some() && row.cells.len() > 1
    }

    /// Whether this row names a column of actions, and one that may be of cases.
    pub(super) fn is_header(&self, row: &Row) -> bool {
        let given = self.case_column.as_ref().and_then(|name| named(row, name));
        (given.or(known(row, CASES)).is_some() || !ids(row).is_empty()) && self.names_actions(row)
    }
}

/// The position of each column of an event log that has a meaning.
pub(super) struct Columns {
    pub case: usize,
    pub action: usize,
    /// These are added to the action's name, as `start` and `complete` are where a log has both.
    pub more_of_action: Vec<usize>,
    pub outcome: Option<usize>,
    pub output: Option<usize>,
    /// Any of these may order the steps.
    pub times: Vec<usize>,
    /// These order nothing, but one that holds dates or numbers the steps may put the order in doubt.
    pub spare: Vec<usize>,
}

pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase()
}

fn named(header: &Row, name: &str) -> Option<usize> {
    header.cells.iter().position(|cell| cell == name).or_else(|| known(header, &[&plain(name)]))
}

fn known(header: &Row, names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| header.cells.iter().position(|cell| plain(cell) == *name))
}

fn those(header: &Row, is_it: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..header.cells.len()).filter(|&column| is_it(header.cell(column))).collect()
}

/// As `id`, `order_id` and `orderId` are, and `paid` is not.
fn ids(header: &Row) -> Vec<usize> {
    let last_word =
        |name: &str| heck::AsSnakeCase(name).to_string().rsplit('_').next() == Some("id");
    those(header, last_word)
}

impl Table<'_> {
    /// The rows before the first that can't be read. Reading the steps reports that one.
    fn readable_rows(&self) -> impl Iterator<Item = Row> {
        (self.rows)().map_while(Result::ok)
    }

    /// Whether two cells of the column are the same, ignoring case.
    fn repeats(&self, column: usize) -> bool {
        let mut seen = HashSet::new();
        self.readable_rows().any(|row| !seen.insert(row.cell(column).to_lowercase()))
    }

    /// Whether two cells of the column differ, ignoring case.
    fn varies(&self, column: usize) -> bool {
        let mut cells = self.readable_rows().map(|row| row.cell(column).to_lowercase());
        cells.next().is_some_and(|first| cells.any(|cell| cell != first))
    }

    /// Whether every row has an outcome there, and some row a refusal.
    fn holds_outcomes(&self, column: usize) -> bool {
        let outcomes = || self.readable_rows().map(|row| Outcome::of_word(row.cell(column)));
        outcomes().all(|it| it.is_some()) && outcomes().any(|it| it == Some(Outcome::Refused))
    }

    fn has_gaps(&self, column: usize) -> bool {
        self.readable_rows().any(|row| row.cell(column).is_empty())
    }

    fn names(&self, columns: impl IntoIterator<Item = usize>) -> String {
        list(&Vec::from_iter(columns.into_iter().map(|column| self.header.cell(column))), 20)
    }

    /// A column of ids, of which none comes twice, only numbers the rows.
    fn case(&self) -> Result<usize, String> {
        let (all, bare) = (ids(&self.header), known(&self.header, &["id"]));
        let mut repeating = all.clone();
        repeating.retain(|&column| all.len() == 1 || self.repeats(column));
        let ask = |names: String| {
            format!(
                "which column says what trace a row is in? Name one of {names} with --case-column"
            )
        };
        match (bare, &repeating[..]) {
            (Some(bare), _) if repeating.is_empty() || repeating.contains(&bare) => Ok(bare),
            (_, &[only]) => Ok(only),
            (_, []) => Err(ask(self.names(0..self.header.cells.len()))),
            _ => Err(ask(self.names(repeating))),
        }
    }
}

impl Columns {
    pub fn choose(table: &Table, reader: &Reader) -> Result<Self, Error> {
        let flags = reader.columns;
        let this =
            Self::of(table, flags).map_err(|cause| reader.error(table.header.line, cause))?;
        let among = |names: &[&str]| those(&table.header, |name| names.contains(&&*plain(name)));
        let mut cases = among(CASES);
        if cases.is_empty() {
            cases = ids(&table.header);
            cases.retain(|&column| column != this.case && table.repeats(column));
        }
        let guessed =
            |column, flag: &Option<String>| (flag.is_none() && !table.is_xes).then_some(column);
        let mut outcomes = among(OUTCOMES);
        outcomes.retain(|&it| Some(it) != this.outcome && table.holds_outcomes(it));
        for (flag, chosen, mut rivals) in [
            ("case", guessed(this.case, &flags.case_column), cases),
            ("action", guessed(this.action, &flags.action_column), among(ACTIONS)),
            ("outcome", this.outcome.filter(|_| flags.outcome_column.is_none()), outcomes),
        ] {
            rivals.retain(|&it| {
                ![Some(this.case), Some(this.action), this.outcome].contains(&Some(it))
            });
            if let Some(chosen) = chosen.filter(|_| !rivals.is_empty()) {
                let (chosen, rivals) = (table.names([chosen]), table.names(rivals));
                let cause = format!(
                    "{chosen} may be the {flag}, and so may {rivals}; choose with --{flag}-column"
                );
                return Err(reader.error(table.header.line, cause));
            }
        }
        let mut free =
            (0..table.header.cells.len()).filter(|&it| ![this.case, this.action].contains(&it));
        let is_open = this.outcome.or(this.output).is_none()
            && flags.outcome_column.is_none()
            && !table.is_xes;
        if let Some(column) = free.find(|&it| is_open && table.holds_outcomes(it)) {
            return Err(reader.error(table.header.line, format!(
                "{} may hold the outcomes; name it with --outcome-column, or pass `--outcome-column none` if every step is ok",
                table.names([column])
            )));
        }
        Ok(this)
    }

    fn of(table: &Table, flags: &ColumnFlags) -> Result<Self, String> {
        let header = &table.header;
        let all = || table.names(0..header.cells.len());
        let find = |name: &String| {
            named(header, name)
                .ok_or_else(|| format!("there is no column `{}`, only {}", printable(name), all()))
        };
        let optional = |name: &String| (name != NONE).then(|| find(name)).transpose();
        let case = match &flags.case_column {
            Some(name) => find(name)?,
            None if table.is_xes => 0,
            None => known(header, CASES).map_or_else(|| table.case(), Ok)?,
        };
        let classifier = table.classifier.iter().filter(|_| flags.action_column.is_none());
        let keys = Vec::from_iter(classifier.cloned());
        // Some logs leave out the quotes around a key that has a space.
        let mut classifier = match named(header, &keys.join(" ")).filter(|_| keys.len() > 1) {
            Some(whole) => vec![whole],
            None => Vec::from_iter(keys.iter().filter_map(|key| named(header, key))),
        };
        let standard = classifier
            .first()
            .copied()
            .or(known(header, &[STANDARD_ACTION]).filter(|_| table.is_xes));
        let action = match &flags.action_column {
            Some(name) => find(name)?,
            None => standard.or(known(header, ACTIONS)).ok_or_else(|| {
                format!(
                    "which column holds the actions? Name one of {} with --action-column",
                    all()
                )
            })?,
        };
        let is_free = |column: &usize| ![case, action].contains(column);
        let outcome = match &flags.outcome_column {
            Some(name) => optional(name)?,
            // In XES, a key that only some events have is data of those, such as whether an offer was `Accepted`.
            None => known(header, OUTCOMES).filter(|&it| {
                let may_be_data = table.is_xes && plain(header.cell(it)) != OUTCOMES[0];
                is_free(&it) && !(may_be_data && table.has_gaps(it))
            }),
        };
        let output = known(header, &["output"]);
        let (times, spare) = match (&flags.time_column, known(header, &[STANDARD_TIME])) {
            (Some(name), _) => (Vec::from_iter(optional(name)?), Vec::new()),
            (None, Some(standard)) => (vec![standard], Vec::new()),
            (None, None) => {
                let free = (0..header.cells.len()).filter(|it| is_free(it) && Some(*it) != output);
                free.partition(|&it| is_time(header.cell(it)))
            }
        };
        let mut more_of_action = match classifier.is_empty() {
            true => Vec::from_iter(known(header, &[STAGE])),
            false => classifier.split_off(1),
        };
        more_of_action.retain(|&it| table.varies(it));
        Ok(Self { case, action, more_of_action, outcome, output, times, spare })
    }

    pub fn describe(&self, header: &Row) -> String {
        let name = |column| format!("`{}`", printable(header.cell(column)));
        let stage =
            String::from_iter(self.more_of_action.iter().map(|&it| format!(" and {}", name(it))));
        let outcome = self
            .outcome
            .map_or("every step is ok".into(), |it| format!("outcomes from {}", name(it)));
        let output = self.output.map_or(String::new(), |it| format!("; outputs from {}", name(it)));
        let (case, action) = (name(self.case), name(self.action));
        format!("traces by {case}; actions from {action}{stage}; {outcome}{output}")
    }
}

/// When the step happened. A duration, a plan or a later edit, such as `response_time`,
/// `planned_date` or `updated_at`, must not reorder a log.
fn is_time(name: &str) -> bool {
    const MOMENTS: [&str; 7] = ["", "date", "event", "start", "end", "complete", "completion"];
    const HAPPENED: [&str; 5] = ["created", "occurred", "logged", "inserted", "recorded"];
    let name = plain(name);
    let name = name.strip_suffix("utc").unwrap_or(&name);
    let joins = |starts: &[&str], endings: &[&str]| {
        endings.iter().filter_map(|it| name.strip_suffix(it)).any(|it| starts.contains(&it))
    };
    const LATER: [&str; 6] = ["update", "modif", "planned", "scheduled", "due", "expir"];
    name.ends_with("timestamp") && !LATER.iter().any(|it| name.contains(it))
        || ["ts", "eventts", "timestampms", "timegenerated"].contains(&name)
        || joins(&MOMENTS, &["time", "date", "datetime"])
        || joins(&HAPPENED, &["at", "on", "date"])
}
