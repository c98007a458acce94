//! What the search of one test has found so far, and how that is told.

use crate::gate::TestResult;
use indicatif::HumanDuration;
use pac_engine::model::variant_of;
use pac_engine::text::{counted, printable};
use pac_runtime::__protocol::FaultNote;
use pac_runtime::Report;
use std::time::{Duration, Instant};

/// Where there is no terminal for a progress bar, a line is printed this often.
const LINE_INTERVAL: Duration = Duration::from_secs(30);

/// The account of one test in one run of `cargo pac fuzz`.
#[derive(Default)]
pub struct Tally {
    name: String,
    /// The result of gathering before the search, which adds what a stopped run had left.
    before: Option<Report>,
    lines_before: usize,
    executions: usize,
    /// Those that are not known, with the ones from before this run first.
    faults: Vec<FaultNote>,
    old_faults: usize,
    last_find: Option<Instant>,
    last_line: Option<Instant>,
}

impl Tally {
    pub fn starting_from(result: &TestResult) -> Self {
        let faults = Vec::from_iter(result.report.unknown_faults().cloned());
        Self {
            name: printable(&result.report.name).into_owned(),
            before: Some(result.report.clone()),
            lines_before: result.code.as_ref().map_or(0, |it| it.reached),
            old_faults: faults.len(),
            faults,
            ..Self::default()
        }
    }

    /// Whether `fault` is neither known nor found so far.
    pub fn is_new(&self, fault: &FaultNote) -> bool {
        !fault.known && !self.faults.iter().any(|it| is_alike(it, fault))
    }

    /// Takes in a stretch, and gives the faults that are new.
    pub fn add(&mut self, report: &Report) -> Vec<FaultNote> {
        let known = self.faults.len();
        for fault in &report.details.faults {
            if self.is_new(fault) {
                self.faults.push(fault.clone());
            }
        }
        let seconds = report.details.fuzz.as_ref().and_then(|it| it.seconds_since_find);
        let since = seconds.map(Duration::from_secs_f64);
        let since = if self.faults.len() > known { Some(Duration::ZERO) } else { since };
        self.last_find = self.last_find.max(since.and_then(|it| Instant::now().checked_sub(it)));
        self.executions += report.executions;
        self.faults[known..].to_vec()
    }

    /// The hangs and crashes, which later stretches keep away from.
    pub fn fatal_faults(&self) -> Vec<FaultNote> {
        self.faults
            .iter()
            .filter(|it| it.kind.is_fatal() && !it.witness.is_empty())
            .cloned()
            .collect()
    }

    pub fn has_new_faults(&self) -> bool {
        self.faults.len() > self.old_faults
    }

    pub fn is_line_due(&mut self) -> bool {
        let is_due = self.last_line.is_none_or(|it| it.elapsed() >= LINE_INTERVAL);
        self.last_line = is_due.then(Instant::now).or(self.last_line);
        is_due
    }

    pub fn describe(&self) -> String {
        let faults = match self.faults.len() - self.old_faults {
            0 => "no new fault".to_owned(),
            count => counted(count, "new fault"),
        };
        let older =
            (self.old_faults > 0).then(|| format!(", beside {} from before", self.old_faults));
        let faults = faults + &older.unwrap_or_default();
        let last = match self.last_find {
            Some(time) => format!("it last found something {} ago", HumanDuration(time.elapsed())),
            None => "it has reached no new code".to_owned(),
        };
        format!("{}: {} and {faults}; {last}", self.name, counted(self.executions, "sequence"))
    }

    /// `result` is that of gathering after the search.
    pub fn conclude(&self, result: &TestResult) -> String {
        let notes =
            || self.before.iter().chain([&result.report]).filter_map(|it| it.details.fuzz.as_ref());
        let mut lines = vec![self.describe()];
        if let Some(code) = &result.code {
            let more = counted(code.reached.saturating_sub(self.lines_before), "line");
            lines.push(format!("its corpus {}, which is {more} more than before", code.describe()));
            lines.extend(code.describe_unreached().map(|it| format!("it never ran {it}")));
        }
        let no_type = result.code.is_none().then_some("it tests no type that has methods");
        if let Some(why) = result.unmeasured.as_deref().or(no_type) {
            lines.push(format!("it could not follow new code, since {why}"));
        }
        if let Some(file) = notes().find_map(|it| it.written.as_ref()) {
            let added = counted(notes().map(|it| it.added).sum(), "new sequence");
            lines.push(format!(
                "{file} has {added}; commit it, and run `cargo pac accept` to add their answers to the snapshot"
            ));
        }
        Vec::from_iter(lines.iter().map(|it| printable(it))).join("\n  ")
    }
}

/// Two workers may shrink one fault to different witnesses.
fn is_alike(one: &FaultNote, other: &FaultNote) -> bool {
    let last = |fault: &FaultNote| fault.witness.last().map(|it| variant_of(it).to_owned());
    (one.kind, &one.location, &one.law) == (other.kind, &other.location, &other.law)
        && (one.location.is_some() || last(one) == last(other))
}
